//! `tenon verify` on C files.

use crate::support::Folder;

fn verdict(text: &str) -> String {
    let verified =
        Folder::with(&[("a.c", text)]).verify(&["a.c", "--no-cache", "--timeout", "120"]);
    verified.verdict().to_owned()
}

/// Each text is proved as `[[good|bad]]` reads on the left, and refuted as it reads on the right.
fn assert_pairs(texts: &[&str]) {
    let mut wrong = vec![];
    for text in texts {
        let (before, rest) = text.split_once("[[").expect("an opening mark");
        let (choice, after) = rest.rsplit_once("]]").expect("a closing mark");
        let (good, bad) = choice.split_once('|').expect("two readings");
        for (reading, expected) in [(good, "proved"), (bad, "refuted")] {
            let text = format!("{before}{reading}{after}");
            let found = verdict(&text);
            wrong.extend((found != expected).then(|| format!("{found}: {text}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_contract_holds_for_all_globals_and_all_aliasing() {
    assert_pairs(&[
        r"int level = 3; /*@ [[requires level == 3;|]] ensures \result == 3; */ int f(void) { return level; }",
        r"[[static|]] int total; /*@ requires \valid(p); ensures total == 1; */ void f(int *p) { total = 1; *p = 2; }",
        r"struct s { int a; float b; }; /*@ requires \valid(s) && \valid(p) [[&& \separated(p, &s->a)|]]; ensures s->a == 1; */
          void f(struct s *s, int *p) { s->a = 1; *p = 2; }",
        r"/*@ requires \valid(n) && \valid(p); ensures *n == 256; */ void f(int *n, [[short|char]] *p) { *n = 256; *p = 7; }",
        r"/*@ requires \valid(a + (0 .. 1)) && \valid(b + (0 .. 1)) && [[\separated(a + (0 .. 1), b + (0 .. 1))|a != b]];
              ensures a[1] == 1; */ void f(int *a, int *b) { a[1] = 1; b[0] = 2; }",
        r"struct node { struct node *next; int n; };
          /*@ requires \valid(p) && \valid(p->next) [[&& p->next != p|]]; ensures p->n == 1; */
          void f(struct node *p) { p->n = 1; p->next->n = 2; }",
        r"int one(void) { return 1; } int two(void) { return 2; }
          /*@ requires get == [[one|two]]; ensures \result == 1; */ int f(int (*get)(void)) { return get(); }",
    ]);
}

#[test]
fn only_what_is_required_is_valid() {
    assert_pairs(&[
        r"/*@ requires [[\valid|\valid_read]](p); */ void f(int *p) { *p = 1; }",
        r"/*@ requires [[\valid_read(p) &&|]] *p > 0; */ int f(int *p) { return *p; }",
        r"/*@ requires [[\valid(p)|p != \null]]; */ int f(int *p) { return *p; }",
        r"/*@ requires n > 0 && \valid(p + (0 .. n - 1)); */ int f(int *p, int n) { return p[n [[- 1|]] ]; }",
        r"/*@ requires \valid(p + (0 .. n - 1)); */ void g(int *p, int n) {}
          int main(void) { struct { int grid[2][3], after; } s; g(s.grid[0], [[6|7]]); }",
    ]);
}

#[test]
fn frames_and_behaviors() {
    assert_pairs(&[
        r"int a, b; /*@ assigns a [[, b|]]; */ void f(void) { a = 1; b = 2; }",
        r"int big[500]; /*@ requires 0 <= i < 499; assigns big[i .. i + 1]; */ void f(int i) { big[ [[i + 1|499]] ] = 1; }",
        r"struct s { char a; int b; }; /*@ requires \valid(p); assigns p->[[b|a]]; ensures p->a == \old(p->a); */
          void f(struct s *p) { p->b = 0; }",
        r"/*@ behavior low: assumes x < 0; ensures \result == 0; behavior high: assumes x [[>=|>]] 0; ensures \result == 1;
              complete behaviors; */ int f(int x) { return x >= 0; }",
        r"/*@ behavior low: assumes x [[<|<=]] 0; behavior high: assumes x >= 0; disjoint behaviors low, high; */ void f(int x) {}",
        r"/*@ requires x < 9; ensures \result == x + [[1|0]]; */ int f(int x) { return ++x; }",
    ]);
}

#[test]
fn quantifiers_and_loops() {
    assert_pairs(&[
        r"/*@ requires n >= 0 && \valid(a + (0 .. n - 1)); assigns a[0 .. n - 1];
              ensures \forall integer k; 0 <= k < n ==> a[k] == 7; */
          void fill(int *a, int n) {
            /*@ loop invariant 0 <= i <= n; loop invariant \forall integer k; 0 <= k < i ==> a[k] == 7;
                loop assigns i, a[0 .. n - 1]; loop variant n - i; */
            for (int i = 0; i < n; i++) a[i] = [[7|i < 2 ? 7 : 0]];
          }",
        r"int a[8]; /*@ requires \forall integer k; 0 <= k < n ==> a[k] > 0; requires 0 < n <= 8; ensures \result > 0; */
          int f(int n) { return a[n [[- 1|% 8]] ]; }",
        r"int a[3]; /*@ ensures \exists integer k; 0 <= k < 3 && a[k] == \result; */ int f(void) { return [[a[2]|0]]; }",
        r"/*@ ensures (\forall int k; 0 < k < 3 ==> k != n) [[==> n <= 0|]]; requires -3 < n < 3; */ void f(int n) {}",
        r"int main(void) { int sum = 0;
            //@ loop assigns i [[, sum|]];
            for (int i = 0; i < 3; i++) sum++; }",
        r"int main(void) {
            //@ loop variant [[3 - i|i]];
            for (int i = 0; i < 3; i++) {} }",
    ]);
}

#[test]
fn what_is_unknown_is_arbitrary() {
    assert_pairs(&[
        "void read([[const|]] int *p); int main(void) { int x = 1; read(&x); assert(x == 1); }",
        "void read(int *p); int main(void) { struct { int a, b; } s = {1, 2}; read(&s.[[a|b]]); assert(s.b == 2); }",
        "[[|volatile]] int flag; int main(void) { assert(flag == flag); }",
        r"int level; /*@ [[assigns \nothing;|]] ensures \result > 0; */ int poll(void); int main(void) { poll(); assert(!level); }",
        "int main(void) { [[|goto in;]] { int x = 0; in: assert(x == 0); } }",
        "int f(int n) { if (n) return 0; } int main(void) { assert(f([[1|0]]) == 0); }",
        "int main(void) { union { float f; unsigned u; } x = {[[1.0f / 0|0.0f / 0]]}; assert(x.u >> 23 == 255); }",
        "int main(void) { int a, b; long x = (long)&a, y = (long)&b; assert(x [[!=|<]] y); }",
        r"/*@ requires \valid(p); assigns *p; ensures 0 <= *p <= \result <= 9; */ int sense(int *p);
          int main(void) { int a[2] = {0, 5}; sense(a); assert(a[1] == 5 && a[0] < [[10|9]]); }",
    ]);
}

#[test]
fn an_undefined_result_is_arbitrary_and_an_overflow_wraps() {
    let text = "int main(void) { int zero = 0, most = 2147483647;\nassert(most + 1 < 0);\nassert(1 / zero == -1); }";
    let verified = Folder::with(&[("a.c", text)]).verify(&["a.c"]);
    let ids = ["overflow@a.c:2:13", "assertion@a.c:2:1", "divisor@a.c:3:10", "assertion@a.c:3:1"];
    let verdicts = ids.map(|id| verified.check(&format!("main/{id}"))["verdict"].as_str());
    assert_eq!(verdicts, ["refuted", "proved", "refuted", "refuted"].map(Some));
}

#[test]
fn nothing_is_proved_after_a_stray_write() {
    let text =
        "int a[2], b; int main(void) { a[__VERIFIER_nondet_uint() % 3] = 1;\nassert(b == 0); }";
    let verified = Folder::with(&[("a.c", text)]).verify(&["a.c", "--kind", "assertion"]);
    assert_eq!(verified.check("main/assertion@a.c:2:1")["verdict"], "conditional");
}

#[test]
fn headers_macros_and_assumptions() {
    let folder = Folder::with(&[
        ("my headers/hal.h", "int sense(void);\nint clamp(int x);"),
        ("clamp.c", "#include <hal.h>\nint clamp(int x) { return x > LIMIT ? LIMIT : x; }"),
        (
            "main.c",
            "#include <assert.h>\n#include <hal.h>\nint main(void) { assert(clamp(sense()) <= 9); }",
        ),
    ]);
    let with = |limit| folder.verify(&["main.c", "clamp.c", "-I", "my headers", "-D", limit]);
    let proved = with("LIMIT=9");
    assert_eq!(proved.verdict(), "proved");
    assert!(proved.0["assumptions"].to_string().contains("`sense` has no body"));
    let trace = with("LIMIT=10").check("main/assertion@main.c:3:18")["trace"].to_string();
    assert!(trace.contains("clamp.c") && trace.contains("sense()"), "{trace}");
}

#[test]
fn calls_run_in_every_order_that_c_allows() {
    assert_pairs(&[
        "int n; int next(void) { return ++n; } int main(void) { assert(next() [[+ next() == 3|- next() == -1]]); }",
        "int n; int next(void) { return ++n; } int first(int a, int b) { return a; }
         int main(void) { assert(first(next(), next()) [[<= 2|== 1]]); }",
        "int n, m; int set(void) { return [[m|n]] = 1; } int main(void) { assert(n + set() == 1); }",
        "int n, a[2]; int set(void) { return n = 1; } int main(void) { a[n] = set(); assert(a[1] [[+ a[0]|]] == 1); }",
        "int log; int say(int x) { log = log * 10 + x; return 0; }
         int main(void) { (say(1) + say(2)) + say(3); assert(log != [[122|132]]); }",
        "int log; int say(int x) { log = log * 10 + x; return x + 1; }
         int main(void) { say(say(1)) + say(5); assert(log != [[215|152]]); }",
        "int n; int next(void) { return ++n; } int main(void) { int a[] = {next(), next()}; assert(a[0] [[!= a[1]|== 1]]); }",
        "int main(void) { int n = 0, a[] = {n++, n++}; assert(a[0] [[!= a[1]|== 0]]); }",
        "int n; int next(void) { return ++n; } int main(void) { int c = 1; assert((c ? next() : 0) - next() [[!= 0|< 0]]); }",
        "int fetch(int *p); int main(void) { int x = 1, y = 1; assert(x + 0 * fetch(&[[y|x]]) == 1); }",
        "int sure(int x) { if (!x) abort(); return 0; } int main(void) { int x = __VERIFIER_nondet_bool(); sure(x) [[,|+]] 1 / x; }",
        "int sure(int **p) { if (!p) abort(); return 0; } int main(void) { int **p = 0; [[sure(p);|]] **p = sure(p); }",
        "int n; int set(void) { n = 5; return 1; } int main(void) { n += set(); assert(n == [[6|1]]); }",
    ]);
}

#[test]
fn side_effects_that_meet_in_no_order_are_undefined() {
    assert_pairs(&[
        "int main(void) { int i = 0, j = 0; [[j|i]] = i++; }",
        "int main(void) { int i = 0, j = 0, a[2]; a[ [[j|i]] ] = i++; }",
        "int main(void) { int a[2] = {0}, i = 0, j = [[1|0]]; return a[i]++ + a[j]; }",
        "int main(void) { int x = 0, y = 0, *p = &x, *q = &x; [[q = &y;|]] *p = (*q)++; }",
        "int id(int x) { return x; } int main(void) { int i = 0; i = [[id|]](i++); }",
        "int main(void) { int i = 0; i = [[(i++, 1)|(1, i++)]]; }",
        "int main(void) { int i = 0, c = [[0|1]]; return i++ + (c ? i : 0); }",
        "int main(void) { union { struct { int a : 3, b : 3; }; int all; } u = {0}; u.a = u.[[b|all]] = 1; }",
        "int main(void) { struct { int n, a[2]; } s = {0}; s.a[s.n++] = s.[[a[1]|n]]; }",
    ]);
}

#[test]
fn an_annotation_is_checked_where_no_call_reaches_it() {
    assert_pairs(&[
        "void f(int x) { /*@ assert x > 0; */ } void (*table[])(int) = {f}; int main(void) { table[0][[(1)|]]; }",
        "void f(int x) { /*@ assert x > 0; */ } void attach(void (*)(int)); int main(void) { f(1); attach([[0|f]]); }",
    ]);
}

#[test]
fn a_copy_reads_volatile_members_anew() {
    assert_pairs(&["struct { int id; struct { volatile int data; } ports[2]; } device;
         int main(void) { __typeof__(device) copy = device; assert(copy.[[id|ports[1].data]] == 0); }"]);
}

#[test]
fn what_c_leaves_to_the_compiler_is_not_assumed() {
    assert_pairs(&[
        r#"int main(void) { assert(strcmp("a", "c") [[< 0|== -2]]); }"#,
        "int main(void) { assert(!isdigit('a') && isdigit('1') [[!= 0|== 1]]); }",
        r#"int main(void) { const char *state = "on"; assert(state != [["off"|"on"]]); }"#,
        r#"int main(void) { const char *state = "neon"; assert(state + [[1|2]] != "on"); }"#,
    ]);
}

#[test]
fn an_empty_compound_literal_is_zero() {
    assert_pairs(&["struct s { int a[2], b; }; void (*nothing(void))(void) {}
         int main(void) { struct s s = {{1, 2}, 3}; if (s.b) {} s = (struct s){}; assert(s.b + s.a[1] == [[0|5]]); }"]);
}

#[test]
fn dead_code_is_no_way_into_a_loop() {
    let text = "int main(void) { int i = 0; goto start; goto inside; start:
           //@ loop invariant i <= 2000000000;
           while (i < 2000000000) { inside: i++; } assert(i == 2000000000); }";
    assert_eq!(verdict(text), "proved");
}
