//! Partners for a system that has yet to be used, so that its claims hold wherever it will be.

use tenon_lang::bip::tree::{
    Compound, Connector, Declaration, Expr, Instance, Interaction, Link, Name, Pattern, Ports,
    Statement, Variable,
};

use super::translation::{Shape, Translation};

impl<'t, 'd: 't> Translation<'t, 'd> {
    /// A root around `inner`, in which each of its ports may fire and be given any data.
    pub fn with_partners(&mut self, inner: Instance, shape: &Shape) -> Instance {
        let site = inner.name.site;
        let name = |text: &str| Name { text: text.to_owned(), site };
        let mut whole = Compound { name: name(&self.type_name("Partners")), ..<_>::default() };
        for (port, fields) in &shape.ports {
            let data = fields.iter().map(|it| Expr::Name(name(&format!("end.{}", it.0))));
            // A function without a body may set each variable that it is given.
            let call = Statement::Evaluate(Expr::Call(name("a partner"), data.collect()));
            let down = Vec::from_iter((!fields.is_empty()).then_some(call));
            let (end, ty) = (name("end"), name(&self.type_name("Partner")));
            let joined =
                Variable { name: end.clone(), ty: self.port_type(fields, site), ..<_>::default() };
            self.declarations.push(Declaration::Connector(Connector {
                name: ty.clone(),
                ports: vec![joined],
                define: vec![Pattern { trigger: false, ports: Ports::One(end.clone()) }],
                interactions: vec![Interaction {
                    site,
                    ports: vec![end],
                    guard: None,
                    up: vec![],
                    down,
                }],
                ..Connector::default()
            }));
            let ports = vec![name(&format!(".{port}"))];
            whole.connectors.push(Link { name: name(port), ty, ports });
        }
        let root = Instance { name: inner.name.clone(), ty: whole.name.clone(), arguments: vec![] };
        // With no name of its own, it leaves the names of its parts as they are.
        whole.components.push(Instance { name: name(""), ..inner });
        self.declarations.push(Declaration::Compound(whole));
        root
    }
}
