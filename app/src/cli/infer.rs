//! `tenon infer`.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use tenon_project::elaborate::{elaborate, offered_operations};

use super::arguments::Infer;
use super::{Failure, print};
use crate::infer::{Inferred, infer};
use crate::report::plain;

/// Prints the contracts that the parts of a composite imply.
pub fn run(arguments: &Infer) -> Result<u8, Failure> {
    let started = Instant::now();
    let mut options = arguments.limits.options(&arguments.file)?;
    let limit = options.timeout;
    let (document, reading) = arguments.reading.project(&arguments.file)?;
    elaborate(&document, &reading).map_err(|faults| Failure::in_file(&arguments.file, faults))?;
    let design = reading.top.as_ref().unwrap_or(&document.top);
    if document.designs.get(design).and_then(|it| it.composite()).is_none() {
        return Err(Failure::Usage("name a composite with --top".into()));
    }
    let mut operations: Vec<_> = offered_operations(&document, design).into_keys().collect();
    if let Some(wanted) = &arguments.operation {
        operations.retain(|operation| operation == wanted);
    }
    if operations.is_empty() {
        return Err(Failure::Usage(format!("`{design}` has no such operation")));
    }
    let mut code = 0;
    for operation in operations {
        options.timeout = limit.saturating_sub(started.elapsed());
        let mut lines = vec![format!("{design}.{operation}")];
        match infer(&document, &reading, design, &operation, &options, &AtomicBool::new(false)) {
            Ok(found) => {
                for Inferred { name, post } in found {
                    lines.push(format!("  {name}:"));
                    lines.extend(post.lines().map(|line| format!("    {line}")));
                }
            }
            Err(reason) => {
                lines.push(format!("  unknown: {reason}"));
                code = 3;
            }
        }
        print(&lines.iter().map(|line| plain(line)).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(code)
}
