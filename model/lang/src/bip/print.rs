//! Prints a tree as BIP2, which has no way to name the root.

use std::fmt::{Display, Formatter, Result, from_fn};

use super::tree::{
    Atom, Compound, Connector, Declaration, Expr, Function, Name, Package, Pattern, Port, Ports,
    Priority, Side, Statement, Variable,
};
use crate::syntax::with_stack;

fn joined<T: Display>(items: &[T], separator: &str) -> impl Display {
    from_fn(move |f| {
        let mut numbered = items.iter().enumerate();
        numbered.try_for_each(|(at, it)| write!(f, "{}{it}", if at == 0 { "" } else { separator }))
    })
}

fn list<T: Display>(items: &[T]) -> impl Display {
    joined(items, ", ")
}

fn guard(guard: &Option<Expr>) -> impl Display {
    from_fn(move |f| guard.iter().try_for_each(|it| write!(f, " provided ({it})")))
}

fn action(introducer: &str, statements: &[Statement]) -> impl Display {
    from_fn(move |f| match statements {
        [] => Ok(()),
        _ => write!(f, " {introducer} {{ {} }}", joined(statements, " ")),
    })
}

fn data(f: &mut Formatter, variables: &[Variable]) -> Result {
    let mark = |it: &Variable| match (it.exported, it.external) {
        (true, _) => "export ",
        (_, true) => "extern ",
        _ => "",
    };
    variables.iter().try_for_each(|it| writeln!(f, "    {}data {it}", mark(it)))
}

/// Ports that are declared together, and so merged.
fn ports(f: &mut Formatter, ports: &[&Port]) -> Result {
    let [first, ..] = ports else { return Ok(()) };
    let export = if first.export.is_some() { "export " } else { "" };
    let each: Vec<_> = ports.iter().map(|it| format!("{}({})", it.name, list(&it.data))).collect();
    write!(f, "    {export}port {} {}", first.ty, list(&each))?;
    match &first.export {
        Some(name) if ports.len() > 1 || name.text != first.name.text => writeln!(f, " as {name}"),
        _ => writeln!(f),
    }
}

/// `all` follows a side that lists no ports.
fn priorities(f: &mut Formatter, rules: &[Priority], all: &str) -> Result {
    let side = |side: &Option<Side>| match side {
        None => format!("*{all}"),
        Some(Side { name, ports }) if ports.is_empty() => format!("{name}{all}"),
        Some(Side { name, ports }) => format!("{name}:{}", list(ports)),
    };
    rules.iter().try_for_each(|it| {
        let (low, high) = (side(&it.low), side(&it.high));
        writeln!(f, "    priority {} {low} < {high}{}", it.name, guard(&it.guard))
    })
}

impl Display for Package {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "package {}", self.name)?;
        self.uses.iter().try_for_each(|it| writeln!(f, "  use {it}"))?;
        writeln!(f, "  {}\nend", joined(&self.declarations, "\n\n  "))
    }
}

impl Display for Declaration {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Constant(it) => {
                write!(f, "const data {}", Variable { constant: false, ..it.clone() })
            }
            Self::DataType(name) => write!(f, "extern data type {name}"),
            Self::Function(Function { name, result, parameters }) => {
                let named = name.text.starts_with(|it: char| it.is_alphabetic() || it == '_');
                write!(f, "extern {} ", if named { "function" } else { "operator" })?;
                result.iter().try_for_each(|it| write!(f, "{it} "))?;
                write!(f, "{name}({})", list(parameters))
            }
            Self::Port(name, fields) => write!(f, "port type {name}({})", list(fields)),
            Self::Atom(atom) => write!(f, "{atom}  end"),
            Self::Connector(connector) => write!(f, "{connector}  end"),
            Self::Compound(compound) => write!(f, "{compound}  end"),
        }
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "atom type {}({})", self.name, list(&self.parameters))?;
        data(f, &self.data)?;
        let mut groups = indexmap::IndexMap::<_, Vec<_>>::new();
        for port in &self.ports {
            let outside = (port.export.is_some(), &port.export.as_ref().unwrap_or(&port.name).text);
            groups.entry(outside).or_default().push(port);
        }
        groups.values().try_for_each(|group| ports(f, group))?;
        writeln!(f, "    place {}", list(&self.places))?;
        writeln!(
            f,
            "    initial to {}{}",
            list(&self.initial.to),
            action("do", &self.initial.action)
        )?;
        for it in &self.transitions {
            let label = it.port.as_ref().map_or("internal".to_owned(), |port| format!("on {port}"));
            write!(f, "    {label} from {} to {}", list(&it.from), list(&it.to))?;
            writeln!(f, "{}{}", guard(&it.guard), action("do", &it.action))?;
        }
        priorities(f, &self.priorities, "")?;
        self.invariants.iter().try_for_each(|it| {
            let at = if it.places.is_empty() { "" } else { " at " };
            writeln!(
                f,
                "    invariant {}{at}{} provided ({})",
                it.name,
                list(&it.places),
                it.condition
            )
        })
    }
}

impl Display for Connector {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "connector type {}({})", self.name, list(&self.ports))?;
        data(f, &self.data)?;
        ports(f, self.export.as_ref().as_slice())?;
        writeln!(f, "    define {}", joined(&self.define, " "))?;
        self.interactions.iter().try_for_each(|it| {
            let (up, down) = (action("up", &it.up), action("down", &it.down));
            writeln!(f, "    on {}{}{up}{down}", joined(&it.ports, " "), guard(&it.guard))
        })
    }
}

impl Display for Compound {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "compound type {}({})", self.name, list(&self.parameters))?;
        for it in &self.components {
            writeln!(f, "    component {} {}({})", it.ty, it.name, list(&it.arguments))?;
        }
        for it in &self.connectors {
            writeln!(f, "    connector {} {}({})", it.ty, it.name, list(&it.ports))?;
        }
        priorities(f, &self.priorities, ":*")?;
        let ports = self.ports.iter().map(|it| ("port", it));
        let mut exports = ports.chain(self.data.iter().map(|it| ("data", it)));
        exports.try_for_each(|(kind, it)| {
            writeln!(f, "    export {kind} {} as {}", list(&it.sources), it.name)
        })
    }
}

impl Display for Pattern {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let quote = if self.trigger { "'" } else { "" };
        match &self.ports {
            Ports::One(port) => write!(f, "{port}{quote}"),
            Ports::Group(group) => with_stack(|| write!(f, "({}){quote}", joined(group, " "))),
        }
    }
}

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let space = if self.name.text.is_empty() { "" } else { " " };
        write!(f, "{}{}{space}{}", if self.constant { "const " } else { "" }, self.ty, self.name)?;
        self.value.iter().try_for_each(|it| write!(f, " = {it}"))
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&self.text)
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Assign(target, value) => write!(f, "{target} = {value};"),
            Self::Evaluate(value) => write!(f, "{};", operand(value)),
            Self::If(arms, otherwise) => with_stack(|| {
                let arm =
                    |(test, body): &(_, Vec<_>)| format!("if ({test}) then {}", joined(body, " "));
                write!(f, "{}", joined(&arms.iter().map(arm).collect::<Vec<_>>(), " else "))?;
                if !otherwise.is_empty() {
                    write!(f, " else {}", joined(otherwise, " "))?;
                }
                f.write_str(&" fi".repeat(arms.len()))
            }),
        }
    }
}

/// `expr`, in parentheses if it has an operator.
fn operand(expr: &Expr) -> impl Display {
    from_fn(move |f| match expr {
        Expr::Prefix(..) | Expr::Chain(..) => write!(f, "({expr})"),
        Expr::Int(number) if number.sign() == num_bigint::Sign::Minus => write!(f, "({expr})"),
        Expr::Float(number) if number.is_sign_negative() => write!(f, "({expr})"),
        _ => write!(f, "{expr}"),
    })
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> Result {
        with_stack(|| match self {
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Text(text) => write!(f, "\"{text}\""),
            Self::Name(name) => write!(f, "{name}"),
            Self::Call(name, arguments) => write!(f, "{name}({})", list(arguments)),
            Self::Prefix(operator, inner) => write!(f, "{}{}", operator.symbol, operand(inner)),
            Self::Chain(first, rest) => {
                write!(f, "{}", operand(first))?;
                rest.iter().try_for_each(|(it, next)| write!(f, " {} {}", it.symbol, operand(next)))
            }
        })
    }
}
