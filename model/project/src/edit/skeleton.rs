//! The first source of a design.

use std::io::Write;
use std::path::Path;

use serde_json::json;

use super::{Edit, apply, fresh_name, place};
use crate::document::{Design, Document, Operation, TypeDefinition};

/// Implements the design `name` by a new file in `folder`, which has an empty function for each
/// operation and a global for each state variable.
pub fn write_in_c(document: &mut Document, folder: &Path, name: &str) -> Result<(), String> {
    let design = document.designs.get(name).ok_or(super::tree::GONE)?;
    let file = create(folder, name, "c", |_| skeleton(document, design))?;
    let implementation = place::design(name).child("implementation");
    apply(document, &Edit::Set(implementation, json!({"c": {"sources": [file]}})))
}

/// Implements the design `name` by a new file in `folder`, which has a small clocked module.
pub fn write_in_verilog(document: &mut Document, folder: &Path, name: &str) -> Result<(), String> {
    let file = create(folder, name, "v", |module| {
        let ports = "input clk, input rst, input start, output reg done";
        let body = "always @(posedge clk) done <= !rst && start;";
        format!("module {module}({ports});\n  {body}\nendmodule\n")
    })?;
    let verilog = json!({"verilog": {"sources": [file], "reset": "rst"}});
    apply(document, &Edit::Set(place::design(name).child("implementation"), verilog))
}

/// Implements the design `name` by a new file in `folder`, which has a small node.
pub fn write_in_lustre(document: &mut Document, folder: &Path, name: &str) -> Result<(), String> {
    let lustre =
        json!({"lustre": {"sources": [create(folder, name, "lus", |_| NODE.to_owned())?]}});
    apply(document, &Edit::Set(place::design(name).child("implementation"), lustre))
}

const NODE: &str = "node main(tick: bool) returns (count: int);
let
  count = (0 -> pre count) + (if tick then 1 else 0);
  check \"natural\" count >= 0;
tel
";

/// Writes the `text` for its stem to a new file that is named after `design`, and returns its name.
fn create(
    folder: &Path,
    design: &str,
    extension: &str,
    text: impl FnOnce(&str) -> String,
) -> Result<String, String> {
    let stem = design.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "_");
    let is_taken =
        |stem: &str| folder.join(format!("{stem}.{extension}")).symlink_metadata().is_ok();
    let stem = fresh_name(&stem, is_taken);
    let file = format!("{stem}.{extension}");
    std::fs::File::create_new(folder.join(&file))
        .and_then(|mut it| it.write_all(text(&stem).as_bytes()))
        .map_err(|error| format!("cannot write {file}: {error}"))?;
    Ok(file)
}

fn skeleton(document: &Document, design: &Design) -> String {
    let mut text = "#include <stdbool.h>\n#include <stdint.h>\n".to_owned();
    for (name, variable) in design.state.iter().filter(|(_, variable)| !variable.ghost) {
        let (scalar, lengths) = c_type(document, &variable.ty);
        let initial = Some(&variable.initial).filter(|it| !it.is_empty());
        let initial = initial.map(|it| format!(" = {it}")).unwrap_or_default();
        text += &format!("\nstatic {scalar} {name}{lengths}{initial};\n");
    }
    for (name, operation) in &design.operations {
        text += &function(document, name, operation);
    }
    text
}

fn function(document: &Document, name: &str, operation: &Operation) -> String {
    let (mut parameters, mut body) = (vec![], String::new());
    for (port, ty) in operation.inputs.iter().filter(|it| !operation.outputs.contains_key(it.0)) {
        let (scalar, lengths) = c_type(document, ty);
        let constant = if lengths.is_empty() { "" } else { "const " };
        parameters.push(format!("{constant}{scalar} {port}{lengths}"));
    }
    for (port, ty) in &operation.outputs {
        let (scalar, lengths) = c_type(document, ty);
        if lengths.is_empty() {
            body += &format!("    *{port} = 0;\n");
        }
        parameters
            .push(format!("{scalar} {}{port}{lengths}", if lengths.is_empty() { "*" } else { "" }));
    }
    let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
    format!("\nvoid {name}({parameters})\n{{\n{body}}}\n")
}

/// The C type that is proposed for `ty`, and its array lengths. Elaboration checks the match.
fn c_type<'a>(document: &'a Document, mut ty: &'a str) -> (String, String) {
    let mut lengths = String::new();
    // Aliases may go round in a circle.
    for _ in 0..=document.types.len() {
        let (element, brackets) = ty.split_at(ty.find('[').unwrap_or(ty.len()));
        lengths += brackets;
        ty = element.trim();
        let Some(TypeDefinition::Alias(meaning)) = document.types.get(ty) else { break };
        ty = meaning;
    }
    let width = ty.trim_end_matches("_t").trim_start_matches('u').strip_prefix("int");
    let scalar = match ty {
        "bool" | "float" | "double" => ty.to_owned(),
        _ if matches!(width, Some("8" | "16" | "32" | "64")) => {
            format!("{}_t", ty.trim_end_matches("_t"))
        }
        _ => "int32_t".to_owned(),
    };
    (scalar, lengths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ports_become_parameters_and_no_file_is_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("pump.c"), "mine").unwrap();
        let run =
            json!({"inputs": {"on": "bool", "levels": "Levels"}, "outputs": {"flow": "0..9"}});
        let file = json!({"tenon": 1, "types": {"Levels": {"alias": "uint8[4]"}},
            "designs": {"Pump": {"operations": {"run": run}}}});
        let mut document: Document = serde_json::from_value(file).unwrap();
        write_in_c(&mut document, folder.path(), "Pump").unwrap();
        assert_eq!(document.designs["Pump"].sources(), ["pump2.c"]);
        let text = std::fs::read_to_string(folder.path().join("pump2.c")).unwrap();
        assert!(
            text.contains("void run(bool on, const uint8_t levels[4], int32_t *flow)"),
            "{text}"
        );
    }
}
