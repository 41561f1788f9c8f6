//! Makes projects of Verilog and Lustre.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenon_core::source::{Diagnostic, Position};
use tenon_lang::{lustre, verilog};

use super::{design_name, relative};
use crate::document::{Design, Document, Implementation, LustreSource, Settings, VerilogSource};

/// A project in `folder` whose one design is the module `top` of `files`, or their only top module.
pub fn verilog(
    files: &[PathBuf],
    options: &verilog::Options,
    top: Option<&str>,
    folder: &Path,
) -> Result<Document, Vec<Diagnostic>> {
    let unit = verilog::Unit::read(files, options, top)?;
    let relative = |paths: &[PathBuf]| paths.iter().map(|path| relative(path, folder)).collect();
    let (module, clock) = (unit.name().to_owned(), unit.clock().unwrap_or_default().to_owned());
    let source = VerilogSource { sources: relative(files), module, clock, reset: String::new() };
    let settings = Settings {
        include: relative(&options.include),
        defines: options.defines.clone(),
        ..Settings::default()
    };
    Ok(Document { settings, ..project([(unit.name(), Implementation::Verilog(source))]) })
}

/// A project in `folder` with a running design for the node `top` of `files`, or else for each
/// that is marked `--%MAIN`, or else for each that nothing calls.
pub fn lustre(
    files: &[PathBuf],
    top: Option<&str>,
    folder: &Path,
) -> Result<Document, Vec<Diagnostic>> {
    let unit = lustre::Unit::read(files)?;
    let nodes = top.map_or_else(|| unit.roots(), |top| vec![top]);
    if nodes.is_empty() {
        let start = Position::at_offset(files.first().cloned().unwrap_or_default().into(), "", 0);
        return Err(vec![Diagnostic::new(start, "there is no node to import")]);
    }
    let sources: Vec<_> = files.iter().map(|path| relative(path, folder)).collect();
    let design = |name| {
        let source = LustreSource { sources: sources.clone(), node: unit.node(name)?.name };
        Ok((name, Implementation::Lustre(source)))
    };
    Ok(project(nodes.into_iter().map(design).collect::<Result<Vec<_>, Vec<_>>>()?))
}

/// If `file` is Verilog or Lustre, a project for it that lies in the same folder. The file is not
/// read, so this is quick, and a source with faults opens too.
pub fn project_beside(file: &Path) -> Option<Document> {
    let sources = vec![file.file_name()?.to_string_lossy().into_owned()];
    let implementation = if verilog::is_source(file) {
        Implementation::Verilog(VerilogSource { sources, ..VerilogSource::default() })
    } else if file.extension()?.eq_ignore_ascii_case("lus") {
        Implementation::Lustre(LustreSource { sources, ..LustreSource::default() })
    } else {
        return None;
    };
    Some(project([(&*file.file_stem()?.to_string_lossy(), implementation)]))
}

fn project<'a>(designs: impl IntoIterator<Item = (&'a str, Implementation)>) -> Document {
    let mut document = Document::default();
    for (name, implementation) in designs {
        let mut name = design_name(Path::new(name));
        while document.designs.contains_key(&name) {
            name.push('_');
        }
        document.top.clone_from(&name);
        document.designs.insert(
            name,
            Arc::new(Design { implementation: Some(implementation), ..Design::default() }),
        );
    }
    document
}
