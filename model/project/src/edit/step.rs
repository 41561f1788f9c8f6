//! The operation `step`, by which a composite calls a Lustre node.

use std::path::Path;
use std::sync::Arc;

use tenon_core::source::Diagnostic;
use tenon_lang::lustre::{Parameter, Shape, Unit};

use super::fresh_name;
use crate::document::{Document, Implementation, Operation, Table, TypeDefinition};

/// Gives the design `name`, which runs by itself, the operation `step` with the signals of its node
/// as ports. Their records and enumerations become types of the project.
pub fn add_step(document: &mut Document, folder: &Path, name: &str) -> Result<(), String> {
    let design = document.designs.get(name).ok_or(super::tree::GONE)?;
    let Some(Implementation::Lustre(source)) = &design.implementation else {
        return Err(format!("{name} runs by itself, so no composite can call it"));
    };
    let unread = |faults: Vec<Diagnostic>| {
        let first = faults.into_iter().next().map(|it| it.message).unwrap_or_default();
        format!("the source of {name} cannot be read: {first}")
    };
    let files: Vec<_> = source.sources.iter().map(|it| folder.join(it)).collect();
    let unit = Unit::read(&files).map_err(unread)?;
    let node = match (source.node.trim(), &unit.roots()[..]) {
        ("", [only]) => unit.node(only),
        ("", _) => return Err(format!("name the node of {name} first")),
        (node, _) => unit.node(node),
    };
    let node = node.map_err(unread)?;
    let mut ports = |signals: &[Parameter]| {
        let port =
            |it: &Parameter| (it.name.clone(), spelt(&it.shape, &it.name, &mut document.types));
        signals.iter().map(port).collect()
    };
    let step = Operation {
        inputs: ports(&node.inputs),
        outputs: ports(&node.outputs),
        ..Operation::default()
    };
    Arc::make_mut(&mut document.designs[name]).operations.insert("step".into(), step);
    Ok(())
}

/// The type of the signal or field `name`, with what it needs added to `types`.
fn spelt(shape: &Shape, name: &str, types: &mut Table<TypeDefinition>) -> String {
    let (stem, definition) = match shape {
        Shape::Int { min: Some(min), max: Some(max) } => return format!("{min}..{max}"),
        Shape::Int { .. } | Shape::Abstract(_) => return "int".into(),
        Shape::Bool | Shape::Real | Shape::Machine { .. } => return shape.to_string(),
        Shape::Array(element, length) => {
            let element = spelt(element, name, types);
            let (scalar, lengths) = element.split_at(element.find('[').unwrap_or(element.len()));
            let is_range = scalar.contains("..") && !scalar.starts_with('(');
            let scalar = if is_range { format!("({scalar})") } else { scalar.to_owned() };
            return format!("{scalar}[{length}]{lengths}");
        }
        Shape::Enum(name, names) => (
            name.to_string(),
            TypeDefinition::Enum(names.members.iter().map(|it| it.0.clone()).collect()),
        ),
        Shape::Record(fields) => {
            let fields = fields.iter().map(|(field, it)| (field.clone(), spelt(it, field, types)));
            (format!("{name}_t"), TypeDefinition::Record(fields.collect()))
        }
    };
    // Tables are equal in any order, but the order of fields has meaning.
    let text = |definition: &TypeDefinition| serde_json::json!(definition).to_string();
    if let Some((known, _)) = types.iter().find(|it| text(it.1) == text(&definition)) {
        return known.clone();
    }
    let name = fresh_name(&stem, |it| types.contains_key(it));
    types.insert(name.clone(), definition);
    name
}
