//! Writes machines and systems as BIP2.

use tenon_core::source::Diagnostic;

use crate::document::Document;
use crate::edit::reach::parts_of;
use crate::elaborate;

/// A package of BIP2.
#[derive(Clone, Debug)]
pub struct Exported {
    /// Its text.
    pub text: String,
    /// The claims that BIP2 cannot express, which the text has only as comments.
    pub omitted: Vec<String>,
}

/// The machine or system `top`, by default the project's, as the package `package`. Its arrays are
/// unfolded, and its last type is the root.
pub fn bip(
    document: &Document,
    top: Option<&str>,
    package: &str,
) -> Result<Exported, Vec<Diagnostic>> {
    let top = top.unwrap_or(&document.top);
    let package = elaborate::bip_package(document, top, package)?;
    let parts = parts_of(document, top);
    let designs = document.designs.iter().filter(|it| parts.contains(it.0.as_str()));
    let claims = designs.flat_map(|(design, it)| {
        let temporal = it.assumptions.iter().chain(&it.guarantees).map(|it| (it.0, &it.1.holds));
        let checks = it.system().map(|it| it.checks).unwrap_or_default();
        let further = [("progress", checks.progress), ("strict", checks.strict)];
        let further = further.into_iter().filter(|it| it.1);
        let stated = it.invariants.iter().chain(temporal);
        stated
            .map(move |(name, text)| format!("{design}.{name}: {text}"))
            .chain(further.map(move |it| format!("the check `{}` of {design}", it.0)))
    });
    let omitted: Vec<_> =
        claims.map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let comments: String = omitted.iter().map(|it| format!("// Not expressed: {it}\n")).collect();
    Ok(Exported { text: format!("{comments}{package}"), omitted })
}
