//! Random BIP packages, with data, broadcasts, priorities and hierarchy.

use fastrand::Rng;

use crate::support::pick;

/// The constant `K` and the variable `t` are also parameters of `Box`, which connectors do not see.
const CONNECTORS: &str = "
  const data int K = 1
  const data bool YES = K > 0
  port type V(int v)
  port type Plain()
  connector type One(V a) define a end
  connector type Two(V a, V b) define a b end
  connector type Swap(V a, V b) define a b
    on a b provided (a.v <= b.v + K - 1 && YES) down { a.v = b.v; b.v = 1 - b.v; } end
  connector type Cast(V a, V b) define a' b end
  connector type Tell(V a, V b) define a' b
    on a provided (a.v != K) on a b provided (a.v != b.v) down { b.v = a.v; } end
  connector type Either(V a, V b) define a' b' on b down { b.v = K; } end
  connector type Both(V a, V b, V c) define a' (b c) on a b c down { c.v = a.v; } end
  connector type Sum(V a, V b) data int t = 1 export port V out(t) define a' b
    on a down { a.v = t; }
    on a b up { t = (a.v + b.v) % 2; } down { b.v = t; } end";

fn atom(rng: &mut Rng, name: &str) -> String {
    let guards = ["", "", "", "provided (n != k)", "provided (!(m == 1 && n == 0))"];
    let effects = [
        "",
        "do { n = 1 - n; }",
        "do { m = (m - (n - 3)) % 2; }",
        "do { if (n == m) then n = k; else if (n > m) then m = -(-n); fi fi }",
    ];
    let mut text = format!(
        "atom type {name}(int k) export data int n = k data int m
           export port V p(n) export port V q(n), r(m) as both port Plain own()
           place s0, s1, s2 initial to s0 do {{ m = {}; }}\n",
        rng.u8(..2)
    );
    for (count, port) in ["p", "q", "r", "p", "own"].into_iter().enumerate() {
        let (from, to) = (count % 2, rng.u8(..3));
        let (guard, effect) = (pick(rng, &guards), pick(rng, &effects));
        text += &format!("on {port} from s{from} to s{to} {guard} {effect}\n");
    }
    text += &format!("internal from s2 to s{} {}\n", rng.u8(..2), pick(rng, &effects));
    let rules =
        ["", "priority a p < q", "priority a * < r provided (n == k)", "priority a own < *"];
    text + pick(rng, &rules) + " end\n"
}

/// Connectors `c0` and `c1` between two of `ports`.
fn connectors(rng: &mut Rng, mut ports: [&[&str]; 2]) -> String {
    let mut connector = |at| {
        rng.shuffle(&mut ports);
        let ty = pick(rng, &["Two", "Swap", "Cast", "Tell", "Either"]);
        format!("connector {ty} c{at}({}, {})\n", pick(rng, ports[0]), pick(rng, ports[1]))
    };
    connector(0) + &connector(1)
}

/// A package whose root is `Top`.
pub fn package(rng: &mut Rng) -> String {
    let atoms = atom(rng, "A") + &atom(rng, "B");
    let inner = connectors(rng, [&["a.p", "a.both"], &["b.p", "b.both"]]);
    let rules = ["", "priority x c0:* < c1:*", "priority x sum:a.p < c0:* provided (a.n == K + t)"];
    let (inner_rule, offered) = (pick(rng, &rules), pick(rng, &["a.p", "a.both, b.p"]));
    let outer = connectors(rng, [&["box.out", "box.side"], &["c.p", "c.both"]]);
    let third =
        pick(rng, &["One c2(box.out)", "Both c2(c.p, box.left, box.right)", "One c2(c.both)"]);
    let rules = ["", "priority x c0:* < *:*", "priority x *:* < c2:* provided (box.level == 1)"];
    format!(
        "package p {CONNECTORS}\n{atoms}
         compound type Box(int K, int t) component A a(K) component B b(1 - t)
           {inner} connector Sum sum(a.p, b.both) {inner_rule}
           export port sum.out as out export port {offered} as side
           export port a.both as left export port b.p as right export data b.n as level end
         compound type Top() component Box box({}, {}) component A c(K)
           {outer} connector {third} {} end end",
        rng.u8(..2),
        rng.u8(..2),
        pick(rng, &rules)
    )
}
