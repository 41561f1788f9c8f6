//! Designs are run in the interpreter, and their signals compared with Verilog's rules.

use std::cell::RefCell;

use tenon_core::program::Statement;
use tenon_core::run::Interpreter;
use tenon_core::term::{Sort, Value, Variable};

use super::*;

fn read(text: &str, options: &Options) -> Result<Unit, Vec<Diagnostic>> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("t.sv");
    std::fs::write(&file, text).unwrap();
    Unit::read(&[file], options, None)
}

/// The values of `shown` in each step. Variables that `inputs` does not list are all ones.
fn run(text: &str, inputs: &[(&str, &[i64])], shown: &str) -> Vec<String> {
    let mut program = Program::default();
    let component = read(text, &Options::default()).unwrap().lower(&mut program).unwrap();
    let step = RefCell::new(0);
    let choose = |variable: &Variable| {
        let given = inputs.iter().find(|it| it.0 == variable.name);
        let number = given.map_or(-1, |it| it.1[*step.borrow()]);
        Some(match variable.ty.sort() {
            Sort::Bits(width) => Value::bits(width, number),
            Sort::Array(element) => Value::filled(element, Value::bits(8, number)),
            _ => Value::Bool(number != 0),
        })
    };
    let mut interpreter = Interpreter::new(&program, choose);
    interpreter.run(component.initialise.unwrap()).unwrap();
    for index in 0..inputs.first().map_or(1, |it| it.1.len()) {
        step.replace(index);
        interpreter.run(component.step.unwrap()).unwrap();
    }
    let ticks = interpreter.trace.steps.iter();
    ticks.map(|it| it.values.iter().find(|it| it.name == shown).unwrap().value.clone()).collect()
}

#[test]
fn operators_follow_verilog_on_all_small_operands() {
    type Rule = fn(i64, i64) -> i64;
    // `a` and `b` are signed, and `u` has the bits of `b`. An undefined bit is one.
    let rules: &[(&str, Rule)] = &[
        ("a + b", |a, b| a + b),
        ("a + u", |a, b| (a & 7) + (b & 7)),
        ("a - b", |a, b| a - b),
        ("a * b", |a, b| a * b),
        ("-a", |a, _| -a),
        ("a ~^ b", |a, b| !(a ^ b)),
        ("a / b", |a, b| a.checked_div(b).unwrap_or(-1)),
        ("a % b", |a, b| a.checked_rem(b).unwrap_or(-1)),
        ("a < b", |a, b| (a < b).into()),
        ("a >= u", |a, b| (a & 7 >= b & 7).into()),
        ("a > 1", |a, _| (a > 1).into()),
        ("u <= 5", |_, b| (b & 7 <= 5).into()),
        ("a != -1", |a, _| (a != -1).into()),
        ("a << u", |a, b| a << (b & 7)),
        ("a >>> u", |a, b| a >> (b & 7)),
        ("a >> u", |a, b| (a & 255) >> (b & 7)),
        ("a >> {u, 9'd0}", |a, b| if b == 0 { a } else { 0 }),
        ("^a", |a, _| i64::from((a & 7).count_ones() % 2)),
        ("&a || !b", |a, b| (a == -1 || b == 0).into()),
        ("a[b]", |a, b| if (0..3).contains(&b) { a >> b & 1 } else { 1 }),
        ("a[u +: 2]", |a, b| (a | !7) >> (b & 7) & 3),
        ("a ** b", |a, b| match a {
            _ if b >= 0 => a.pow(b as u32),
            1 | -1 => a.pow(-b as u32),
            0 => -1,
            _ => 0,
        }),
    ];
    let (a, b): (Vec<_>, Vec<_>) = (-4..4).flat_map(|a| (-4..4).map(move |b| (a, b))).unzip();
    for (expression, rule) in rules {
        let text = format!(
            "module t(input signed [2:0] a, b); wire [2:0] u = b; wire [7:0] y = {expression}; endmodule"
        );
        let expected: Vec<_> =
            a.iter().zip(&b).map(|(&a, &b)| (rule(a, b) & 255).to_string()).collect();
        assert_eq!(run(&text, &[("a", &a), ("b", &b)], "y"), expected, "{expression}");
    }
}

#[test]
fn the_first_matching_case_wins_and_a_missing_one_holds() {
    let text = "module t(input [1:0] s); reg [3:0] y = 9;
        always @* (* parallel_case *) casez (s) 2'b?1: y = 1; 2'b1?: y = 2; endcase endmodule";
    assert_eq!(run(text, &[("s", &[0, 3, 0, 2, 0, 1])], "y"), ["9", "1", "1", "2", "2", "1"]);
}

#[test]
fn an_index_out_of_range_writes_nothing_and_reads_anything() {
    // Yosys keeps the first memory, and makes registers of the second.
    for (assign, last) in [("<=", 5), ("=", 5), ("=", 3), ("<=", 9000)] {
        let text = format!(
            "module t(input clk, input [15:0] at, input [7:0] d); reg [7:0] m [0:{last}];
            initial m[1] = 7; always @(posedge clk) m[at] {assign} d; wire [7:0] y = m[at]; endmodule"
        );
        let inputs: &[(_, &[_])] = &[("at", &[16385, 1, 1, 16385, 1]), ("d", &[1, 2, 3, 4, 5])];
        assert_eq!(run(&text, inputs, "y"), ["255", "7", "2", "255", "3"], "{assign} {last}");
    }
}

#[test]
fn memories_take_parts_of_words_and_are_shown_as_arrays() {
    let text = "module t(input clk, input [1:0] at, lanes); reg [7:0] m [1:2];
        initial begin m[1] = 0; m[2] = 0; end
        always @(posedge clk) begin if (lanes[0]) m[at][3:0] <= 1; if (lanes[1]) m[at][7:4] <= 2; end
        endmodule";
    let values = run(text, &[("at", &[1, 2, 0, 1, 1]), ("lanes", &[1, 2, 3, 2, 0])], "m");
    assert_eq!(values, ["[0, 0]", "[1, 0]", "[1, 32]", "[1, 32]", "[33, 32]"]);
}

#[test]
fn an_asynchronous_reset_acts_at_once_and_holds_what_it_does_not_set() {
    let text = "module t(input clk, rst_n); reg signed [3:0] a = 5, b = 5;
        always @(posedge clk, negedge rst_n) if (!rst_n) a <= -2; else begin a <= a + 1; b <= b + 1; end
        endmodule";
    let inputs: &[(_, &[_])] = &[("rst_n", &[1, 0, 1, 1])];
    assert_eq!(run(text, inputs, "a"), ["5", "-2", "-2", "-1"]);
    assert_eq!(run(text, inputs, "b"), ["5", "6", "6", "7"]);
}

#[test]
fn with_several_edges_each_register_takes_what_was_there_before_its_own() {
    let text = "module t(input c, input [3:0] d); reg [3:0] up = 0, down = 0; reg [3:0] m [0:1];
        initial m[0] = 0; wire [3:0] word = m[0];
        always @(posedge c) up <= d; always @(negedge c) down <= up; always @(negedge c) m[d[3]] <= d;
        endmodule";
    let inputs: &[(_, &[_])] = &[("c", &[1, 0, 1, 1, 0, 0]), ("d", &[1, 2, 3, 4, 5, 6])];
    assert_eq!(run(text, inputs, "up"), ["0", "0", "2", "2", "2", "2"]);
    assert_eq!(run(text, inputs, "down"), ["0", "0", "0", "0", "2", "2"]);
    assert_eq!(run(text, inputs, "word"), ["0", "1", "1", "1", "4", "4"]);
}

#[test]
fn a_chain_through_one_vector_is_no_loop() {
    let text = "module t(input [2:0] p); wire [3:0] c; assign c = {c[2:0] & p, 1'b1}; endmodule";
    assert_eq!(run(text, &[("p", &[7, 5, 6])], "c"), ["15", "3", "1"]);
}

#[test]
fn instances_have_their_own_state_and_parameters() {
    let text = "module count #(parameter BY = 1) (input clk, output reg [7:0] n = 0);
        always @(posedge clk) n <= n + BY; endmodule
        module t(input clk, i); count a(clk); count #(3) b(.clk(clk)); endmodule";
    assert_eq!(run(text, &[("i", &[0; 3])], "a.n"), ["0", "1", "2"]);
    assert_eq!(run(text, &[("i", &[0; 3])], "b.n"), ["0", "3", "6"]);
}

#[test]
fn macros_expand_as_text() {
    let text = "`define W 8\n`define ADD(a, b = 2) ((a) + \\\n (b)) // sum\n`define JOIN(a) a``_x\n\
        `ifdef NONE\n `ifndef NONE\n nonsense `UNKNOWN\n `endif\n`elsif W\n`define HEX 1f\n`else\n more\n`endif\n\
        module t; wire [7:0] `JOIN(v) = `W'h`HEX; wire [7:0] y = `ADD(`ADD(v_x), {1'b1, 2'b0}); endmodule";
    assert_eq!(run(text, &[], "y"), ["37"]);
    for line_end in ["\r\n", "\r"] {
        assert_eq!(run(&text.replace('\n', line_end), &[], "y"), ["37"]);
    }
}

#[test]
fn an_overridden_parameter_keeps_its_sign_and_shapes_the_ports() {
    let text = "module t #(parameter W = 1, LOW = 0) (output signed [(LOW < 0 ? W : 1) - 1:0] y, input clk, e);
        reg r; always @(posedge clk) r <= e; endmodule";
    let parameters = vec![("W".into(), 6.into()), ("LOW".into(), (-3).into())];
    let unit = read(text, &Options { parameters, ..Options::default() }).unwrap();
    let port =
        |name: &str, is_input, width, signed| Port { name: name.into(), is_input, width, signed };
    assert_eq!(unit.ports(), [port("e", true, 1, false), port("y", false, 6, true)]);
    assert_eq!(unit.clock(), Some("clk"));
}

#[test]
fn a_step_picks_only_what_is_free_and_assumes_before_it_checks() {
    let text = "module t(input clk, a, b, input [1:0] at); reg [3:0] n, m [0:3];
        always @(posedge clk) if (a) begin if (b) begin n = n + 1; m[at] <= n; assert (n != 3); end end
        assume property (a); endmodule";
    let mut program = Program::default();
    let component = read(text, &Options::default()).unwrap().lower(&mut program).unwrap();
    let body = program[component.step.unwrap()].body.as_ref().unwrap();
    let word = |statement: &Statement| match statement {
        Statement::Havoc(var) => &program.terms.variable(*var).name,
        Statement::Given(..) => "given",
        Statement::Note(_) => "tick",
        Statement::Check(_) => "check",
        _ => "move",
    };
    let words: Vec<_> = body.statements().map(word).collect();
    assert_eq!(words, ["a", "b", "at", "given", "tick", "check", "move"]);
}
