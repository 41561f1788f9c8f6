//! Verilog files on the command line.

use std::process::Command;

use crate::support::{Folder, TENON};

/// Checks the verdict of each labelled assertion of `text`.
fn expect(text: &str, verdicts: &[(&str, &str)]) {
    let verified =
        Folder::with(&[("t.sv", text)]).verify(&["t.sv", "--kind", "assertion,temporal"]);
    for (id, verdict) in verdicts {
        assert_eq!(verified.check(&format!("t/{id}"))["verdict"], *verdict, "{id}");
    }
    assert_eq!(verified.checks().len(), verdicts.len());
}

#[test]
fn what_is_undefined_is_arbitrary() {
    expect(
        "module t(input clk, input [2:0] at);
          reg [3:0] unset, part, m [0:5]; wire [3:0] loose; wire [3:0] unknown = 4'b1x00;
          wire [3:0] fixed = $anyconst, wild = $anyseq;
          initial begin part[1:0] = 0; for (int i = 0; i < 6; i++) m[i] = 0; end
          always @(posedge clk) begin unset <= unset; part <= part; end
          register: assert property (unset == 0);
          set_bits: assert property (part[1:0] == 0);
          other_bits: assert property (part == 0);
          undriven: assert property (loose == 0);
          x_bit: assert property (unknown == 8);
          one_value: assert property (unknown == 8 || unknown == 12);
          outside: assert property (m[at] == 0);
          within_range: assert property (at > 5 || m[at] == 0);
          always @(posedge clk) if (!$initstate) begin
            constant: assert ($stable(fixed));
            varying: assert ($stable(wild));
          end
        endmodule",
        &[
            ("register", "refuted"),
            ("set_bits", "proved"),
            ("other_bits", "refuted"),
            ("undriven", "refuted"),
            ("x_bit", "refuted"),
            ("one_value", "proved"),
            ("outside", "refuted"),
            ("within_range", "proved"),
            ("constant", "proved"),
            ("varying", "refuted"),
        ],
    );
}

/// Checks that the assertions of `body` named `ok…` hold, and that those named `no…` do not.
fn expect_as_named(body: &str) {
    let ports = "input clk, rst, a, input [1:0] i, j, input signed [1:0] s, input [3:0] d";
    let labels = body.split_whitespace().filter_map(|word| word.strip_suffix(':'));
    let labels = labels.filter(|label| !label.is_empty());
    let verdict = |label: &str| if label.starts_with("ok") { "proved" } else { "refuted" };
    let verdicts: Vec<_> = labels.map(|label| (label, verdict(label))).collect();
    expect(&format!("module t({ports});\n{body}\nendmodule"), &verdicts);
}

#[test]
fn an_index_out_of_range_reaches_no_other_element() {
    // Yosys keeps a memory for `<=`, and makes registers for `=` with a read after it.
    for write in ["m[i][j] <= 0;", "begin m[i][j] = 0; q = m[0][1]; end"] {
        expect_as_named(&format!(
            "reg [3:0] q, m [0:2][1:2];
            initial for (int x = 0; x < 3; x++) for (int y = 1; y < 3; y++) m[x][y] = 2 * x + y;
            always @(posedge clk) if (j == 0 || j == 3) {write}
            ok: assert property (i == 3 || j == 0 || j == 3 || m[i][j] == 2 * i + j);
            no_row: assert property (i != 0 || j != 3 || m[i][j] == 3);
            no_constant: assert property (m[0][3] == 3);
            no_wrap: assert property (m[{{a, 31'd0}}][1] == 1);"
        ));
    }
    expect_as_named(
        "typedef logic [3:0] row [3]; row m [2]; initial m[1][0] = 0;
        always @(posedge clk) m[0][i] <= 1; ok_rows: assert property (m[1][0] == 0);
        reg [3:0] n [1:3];
        always @(posedge clk) begin
          n[i] = d; if (i == 0) no_below: assert (n[i] == d); else ok_within: assert (n[i] == d);
        end",
    );
}

#[test]
fn an_index_has_its_own_width_and_sign() {
    expect_as_named(
        "reg [3:0] m [4]; initial for (int x = 0; x < 4; x++) m[x] = 0;
        always @(posedge clk) if (s < 0) m[s] <= 1;
        ok_unwritten: assert property (m[i] == 0);
        no_negative: assert property (m[s] == 0);
        no_sum: assert property (m[s + s] == 0);
        wire [3:0] w [0:7]; for (genvar x = 0; x < 8; x++) assign w[x] = x;
        ok_wraps: assert property (w[i + j] == ((i + j) & 3) && w[~i] < 4);
        ok_wide: assert property (w[i + 1] == i + 1 && w[a ? i : j] < 4);
        ok_bits: assert property ($bits(w[0]) == 4 && $bits(m) == 16 && $bits(d[2:1]) == 2);
        wire [4:1] v = 0; no_offset: assert property (v[i] == 0);",
    );
}

#[test]
fn a_part_of_a_word_is_found_however_its_bits_count() {
    for (range, word) in [("0:3", 4), ("3:0", 2), ("4:1", 1)] {
        expect_as_named(&format!(
            "reg [{range}] m [0:3]; initial m[0] = 0; always @(posedge clk) m[i][1] <= 1;
            reg [{range}] rom [0:1]; initial begin rom[0] = {word}; rom[1] = 15; end
            ok_read: assert property (rom[a][1]);
            reg [3:0] n [0:3]; initial n[0] = 0; always @(posedge clk) n[i][s] <= 1;
            ok_signed: assert property (n[0] < 4); no_signed: assert property (n[0] < 3);
            ok: assert property (m[0] == 0 || m[0] == {word}); no: assert property (m[0] == 0);"
        ));
    }
}

#[test]
fn a_nonblocking_assignment_acts_last_among_blocking_ones() {
    expect_as_named(
        "reg [3:0] r = 0, q = 0, p = 0;
        always @(posedge clk) begin if (a) r <= r + 1; else r = 0; q <= r; end
        always @(posedge clk) p <= a ? r : 0;
        ok_not_early: assert property (p == q); no_counts: assert property (r != 5);
        reg [3:0] w = 1; task spoil; w = 2; endtask
        always @(posedge clk) begin w <= 1; spoil; ok_meanwhile: assert (w == 2); end
        ok_not_lost: assert property (w == 1);
        reg [4:1] v = 1;
        always @(posedge clk or posedge rst) if (rst) v = 1; else begin v[1] <= 1; if (a) v--; end
        ok_bit: assert property (v[1]);
        reg [3:0] m [0:3];
        always @(posedge clk) if (rst) for (int x = 0; x < 4; x++) m[x] = 0; else m[i] <= d;
        ok_cleared: assert property (@(posedge clk) rst |=> m[j] == 0);",
    );
}

#[test]
fn an_initial_block_follows_the_declaration_and_no_case_matches_x() {
    expect_as_named(
        "reg [3:0] n = 0; initial n = 1; always @(posedge clk) n <= n; ok: assert property (n == 1);
        reg y; always @* case (i) 2'b1x:y = 1; default y = 0; endcase ok_x: assert property (!y);",
    );
}

#[test]
fn a_register_may_clock_what_does_not_race_with_it() {
    expect_as_named(
        "reg low = 0, high = 0; reg [1:0] n = 0;
        always @(posedge clk) begin low <= ~low; n <= n + 1; end
        always @(negedge low) high <= ~high;
        ok_counts: assert property (n == {high, low}); no: assert property (!high);
        ok_moves: assert property (s_eventually high);",
    );
}

#[test]
fn a_property_sees_every_name_of_its_module() {
    expect(
        "module t(input a); assign implied = a; wire seen = a;
          struct packed { logic f; logic g; } pair; assign pair = {a, ~a};
          for (genvar i = 0; i < 2; i++) begin : lane wire x = a; own: assert property (x == a); end
          all: assert property (implied == a && seen == a && lane[1].x == a && pair.f != pair.g);
        endmodule",
        &[("all", "proved"), ("lane[0].own", "proved"), ("lane[1].own", "proved")],
    );
}

#[test]
fn clocks_are_never_merged() {
    let counters = |edge: &str| {
        format!(
            "module t(input c, d); reg [1:0] a = 0, b = 0;
              always @(posedge c) a <= a + 1; always @({edge}) b <= b + 1;
              same: assert property (a == b);
              own: assert property (@(posedge c) a == 1 |=> a == 2);
              moves: assert property (s_eventually a == 3);
            endmodule"
        )
    };
    for (edge, same) in
        [("posedge c", "proved"), ("negedge c", "refuted"), ("posedge d", "refuted")]
    {
        expect(&counters(edge), &[("same", same), ("own", "proved"), ("moves", "proved")]);
    }
}

#[test]
fn either_of_two_racing_writes_may_win() {
    expect(
        "module t(input clk, at); reg [1:0] m [0:1]; initial m[0] = 0;
          always @(posedge clk) m[at] <= 1;
          always @(posedge clk) m[at] <= 2;
          one: assert property (m[0] != 1);
          two: assert property (m[0] != 2);
          no_mixture: assert property (m[0] != 3);
        endmodule",
        &[("one", "refuted"), ("two", "refuted"), ("no_mixture", "proved")],
    );
}

#[test]
fn concurrent_assertions_count_ticks() {
    let properties = [
        ("go |=> a", "proved"),
        ("go |-> a", "refuted"),
        ("go |-> ##3 c", "proved"),
        ("go |-> ##2 c", "refuted"),
        ("go |-> ##[1:3] c", "proved"),
        ("go |-> ##[0:2] c", "refuted"),
        ("go |=> a ##1 b ##1 c", "proved"),
        ("go |=> a ##1 c", "refuted"),
        ("go ##1 go |=> a && b", "proved"),
        ("go ##[1:2] 1 |-> a || b", "proved"),
        ("go ##[1:3] 1 |-> a || b", "refuted"),
        ("not (go ##1 !a)", "proved"),
        ("go |-> nexttime always ever", "proved"),
        ("go |=> always a", "refuted"),
        ("go |=> b", "refuted"),
        ("disable iff (!go) go |=> a && go", "proved"),
        ("disable iff (b) go |-> ##3 0", "proved"),
        ("disable iff (b) go |-> ##1 0", "refuted"),
        ("b == $past(a) && c == $past(a, 2)", "proved"),
        ("a == $past(go)", "refuted"),
        ("go |-> s_eventually c", "proved"),
        ("s_eventually c", "refuted"),
    ];
    let mut text = "module t(input clk, go); reg a = 0, b = 0, c = 0, ever = 0;
        always @(posedge clk) {a, b, c, ever} <= {go, a, b, ever | go};
        initial once: assert property (@(posedge clk) ##1 !b);\n"
        .to_owned();
    let labels: Vec<_> = (0..properties.len()).map(|index| format!("p{index}")).collect();
    let mut verdicts = vec![("once", "proved")];
    for (label, (property, verdict)) in labels.iter().zip(properties) {
        text +=
            &format!("{label}: assert property (@(posedge clk) {property}) else $error(\"no\");\n");
        verdicts.push((label, verdict));
    }
    expect(&(text + "endmodule"), &verdicts);
}

#[test]
fn assumptions_are_listed_and_covers_need_a_run() {
    let text = "module t(input clk, up, stall); reg [2:0] n = 0;
          always @(posedge clk) begin
            if (up && !stall) n <= n + 1;
            assume (up == (n < 5));
            reached: cover (n == 5);
            beyond: cover (n == 6);
          end
          assert small: n <= 5;
          ends: assert property (s_eventually n == 5);
          FAIR
        endmodule";
    let verdicts =
        |ends| [("reached", "proved"), ("beyond", "refuted"), ("small", "proved"), ("ends", ends)];
    expect(&text.replace("FAIR", ""), &verdicts("refuted"));
    let fair = text.replace("FAIR", "assume property (s_eventually !stall);");
    expect(&fair, &verdicts("proved"));
    let listed = Folder::with(&[("t.sv", &fair)]).verify(&["t.sv"]).0["assumptions"].to_string();
    assert!(listed.contains("up == (n < 5)") && listed.contains("s_eventually !stall"), "{listed}");
}

#[test]
fn a_trace_ends_in_the_cycle_that_breaks_the_assertion() {
    let text = "module t(input clk); reg signed [3:0] n = 0;\nalways @(posedge clk) begin\n  n <= n - 1;\n  assert (n != -2);\nend endmodule";
    let verified = Folder::with(&[("t.v", text)]).verify(&["t.v"]);
    let trace = verified.check("t/assert@t.v:4:3")["trace"]["steps"].to_string();
    assert!(trace.contains("\"-2\"") && !trace.contains("\"-3\""), "{trace}");
}

#[test]
fn names_and_defines_are_only_data() {
    let (top, part) = ("my top; shell touch ran #.v", "a \"b\"/*.sv");
    let folder = Folder::with(&[
        (top, "\u{feff}`include \"limit.vh\"\r\nmodule top(input clk);\r\n\tpart #(`LIMIT) u(clk);\r\nendmodule"),
        (part, "module part #(parameter L = 0) (input clk); reg [3:0] n = 0;
            always @(posedge clk) if (n < L) n <= n + 1; low: assert property (n <= `MOST); endmodule"),
        ("inc; dir/limit.vh", "\u{feff}`define LIMIT 5"),
    ]);
    let verify =
        |most| folder.verify(&[top, part, "-I", "inc; dir", "-D", most, "-DX=; shell touch ran"]);
    assert_eq!(verify("MOST=2 + 3").check("top/u.low")["verdict"], "proved");
    assert_eq!(verify("MOST=4").verdict(), "refuted");
    let ended = folder.run(&["verify", part, "-DMOST", "--top", "part; shell touch ran"]);
    assert!(ended.code == 2 && ended.stderr.contains("the modules are part"), "{ended:?}");
    assert!(!folder.path("ran").exists());
}

#[test]
fn faults_are_refused_by_name_and_position() {
    let cases = [
        ("wire w = + ;", "2:12", "syntax error"),
        ("absent u(a);", "2:1", "`absent`"),
        ("wire w = `NONE;", "2:10", "`NONE`"),
        ("`include \"none.vh\"", "2:1", "cannot find `none.vh`"),
        ("`define LOOP `LOOP\n`LOOP", "3:1", "nest more than 512"),
        ("/* open", "2:1", "never ends"),
        ("assert property (u.inner);", "2:18", "`u.inner` is not declared"),
        ("`default_nettype none\nwire w = typo;", "3:10", "`typo` is not declared"),
        ("bind t other u();", "2:1", "`bind`"),
        ("// synopsys translate_off\nassert property (a);", "3:1", "`translate_off` hides"),
        ("assert property (a until b);", "2:20", "`until`"),
        ("assert property (a[*2] |-> b);", "2:19", "`[*`"),
        ("always @(posedge clk) assert property (a |=> b);", "2:23", "inside a process"),
        ("wire w = ~w;", "2:10", "`w` depends on itself"),
        ("assign q = a; assign q = b;", "1:", "`q` is driven from several places"),
        (
            "reg h, r, d; always @(posedge clk) {h, d} <= {~h, a};\nalways @(posedge h) r <= d;",
            "3:1",
            "`h` is a clock that comes from a register, and races with `d`",
        ),
        (
            "reg e, r; wire g = clk & e; always @(posedge clk) e <= a;\nalways @(posedge g) r <= b;",
            "3:1",
            "`g` is a clock that logic makes",
        ),
        ("assert property (a !== 1'bx);", "2:18", "a test for `x` or `z`"),
        ("assert property (!$isunknown(a));", "", "a test for `x` or `z`"),
        ("reg r; initial begin r = 1; #5 r = 0; end", "2:29", "`initial` block that waits"),
        ("reg [2:1] v; always @* v[a + 1] = b;", "2:14", "varying index"),
        ("always @(posedge clk) $error(1);", "2:23", "`$error`"),
        ("wire [0:1] w [2];\nassign q = w[a][0];", "3:12", "misread this part of a word of `w`"),
        ("reg m [3:0]; assign q = $left(m);", "2:25", "`$left` of an array"),
        ("reg m [-1:1];", "2:5", "negative addresses"),
        (
            "reg m [2]; always @(posedge clk) begin\nm[a] <= 1; m[b] = 0; end",
            "3:1",
            "both `=` and `<=`",
        ),
        (
            "reg r; task set;\nr <= 1; endtask always @(posedge clk) begin set; r = 0; end",
            "3:1",
            "both `=`",
        ),
        ("reg r; always @(posedge clk) r <= clk;", "2:8", "read as data"),
        ("reg r; always @(posedge clk, posedge a) r <= b;", "2:8", "one clock edge"),
        (
            "reg r; always @(posedge clk, posedge a, posedge b) if (a) r <= 0; else if (b) r <= 1;",
            "2:8",
            "different values",
        ),
        ("reg r = a; always @(posedge clk) r <= b;", "2:12", "depends on an input"),
        ("wire [1:0] w = $allseq;", "2:", "`$allseq`"),
        ("import \"DPI-C\" function integer abs(integer);", "", "DPI"),
    ];
    for (body, position, message) in cases {
        let text = format!("module t(input clk, a, b, output q);\n{body}\nendmodule");
        let ended = Folder::with(&[("t.sv", &text)]).run(&["verify", "t.sv"]);
        let is_named =
            ended.stderr.contains(&format!("t.sv:{position}")) && ended.stderr.contains(message);
        assert!(ended.code == 2 && is_named, "{body}: {ended:?}");
    }
}

#[test]
fn without_yosys_the_message_says_what_to_install() {
    let folder = Folder::with(&[("t.v", "module t(input a); assert property (a); endmodule")]);
    let mut command = Command::new(TENON);
    let output = command
        .arg("verify")
        .arg(folder.path("t.v"))
        .env("PATH", folder.path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("install the package `yosys`"));
}

#[test]
fn yosys_ends_with_the_run() {
    let endless = "module t; function integer f(input integer n); while (n) f = n; endfunction
        assert property (f(1)); endmodule";
    let folder = Folder::with(&[("t.sv", endless)]);
    assert_eq!(folder.verify(&["t.sv", "--timeout", "0.5"]).verdict(), "unknown");
    // Yosys works in the folder of the source. A killed process takes a moment to go.
    let home = folder.path("").canonicalize().unwrap();
    let is_there = |process: std::fs::DirEntry| {
        process.path().join("cwd").read_link().is_ok_and(|it| it == home)
    };
    let is_gone = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        !std::fs::read_dir("/proc").unwrap().flatten().any(is_there)
    };
    assert!((0..1000).any(is_gone));
}
