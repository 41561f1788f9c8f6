//! Bad and unsupported C is refused by name and position.

use tenon_lang::c::{self, Options};

use crate::support::{Files, describe};

fn fault(text: &str) -> String {
    let faults = c::model(&Files::new(&[text]).paths, &Options::default(), None).err();
    describe(&faults.unwrap_or_else(|| panic!("no fault in {text}"))[0])
}

fn assert_faults(wrap: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let found = cases.iter().map(|(text, expected)| (text, fault(&wrap(text)), expected));
    let wrong: Vec<_> = found.filter(|it| !it.1.starts_with(&format!("a.c:{}", it.2))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn in_main(body: &str) -> String {
    format!("int main(void) {{\n{body}\n}}")
}

#[test]
fn unsupported_statements() {
    assert_faults(
        in_main,
        &[
            ("int *p = malloc(4);", "2:10: dynamic memory (`malloc`) is not supported"),
            ("pthread_create(0, 0, 0, 0);", "2:1: concurrency (`pthread_create`)"),
            ("int x; __sync_fetch_and_add(&x, 1);", "2:8: concurrency (`__sync_fetch_and_add`)"),
            ("long b[8]; setjmp(b);", "2:12: a non-local jump (`setjmp`)"),
            ("fesetround(0);", "2:1: a change of the rounding mode"),
            ("__asm__(\"nop\");", "2:1: inline assembly"),
            ("__builtin_frame_address(0);", "2:1: `__builtin_frame_address` is not supported"),
            ("int x = 1 ?: 2;", "2:12: `?:` without a middle operand"),
            ("#define SURE(x) /*@ assert x; */", "2:1: an annotation in a macro"),
            ("#define SURE(x) \\\n f(x); \\\n /*@ assert x; */", "2:1: an annotation in a macro"),
            ("int x, f(int *); (f(&x) && f(&x)) + x;", "2:25: an order of evaluation"),
            ("long double x;", "2:13: `long double`"),
            ("double x = 1.0L;", "2:12: `long double`"),
            ("_Complex double z;", "2:17: `_Complex`"),
            ("_Atomic int x;", "2:13: `_Atomic`"),
            ("__builtin_va_list list;", "2:19: `va_list`"),
            ("L\"wide\";", "2:1: a wide character or string"),
            ("int n = 2, a[n][n];", "2:12: a type made from an array of variable length"),
            ("int x __attribute__((cleanup(f)));", "2:22: the attribute `cleanup`"),
            ("static _Thread_local int x;", "2:8: thread-local storage"),
            ("register int x __asm__(\"r0\");", "2:14: an `asm` label"),
            ("extern int a[]; a[0];", "2:18: this may reach `a`, whose size no file gives"),
        ],
    );
}

#[test]
fn invalid_statements() {
    assert_faults(
        in_main,
        &[
            ("int level; levle = 1;", "2:12: `levle` is not declared; did you mean `level`?"),
            ("int x = 1 return x;", "2:11: `return` is not expected here; is a `;` missing"),
            ("uint8_t x;", "2:1: `uint8_t` is not a known type"),
            ("int x; int x;", "2:12: `x` is declared twice"),
            ("const int x = 1; x++;", "2:18: `x` is not something that can be assigned to"),
            (
                "struct { int mass; } s; s.mas;",
                "2:27: there is no member `mas` here; did you mean `mass`?",
            ),
            ("struct { int a; } s; s + 1;", "2:24: this operator does not take"),
            ("int x; *x;", "2:9: `x` is not a pointer"),
            ("goto nowhere;", "2:1: there is no label `nowhere`"),
            ("break;", "2:1: this is outside any loop"),
            ("switch (1) { case 1: case 1:; }", "2:9: this `switch` has two cases for 1"),
            ("int a[1] = {1, 2};", "2:16: there is nothing left"),
            ("int x; static int y = x;", "2:23: a static variable needs a constant initialiser"),
            ("main(1);", "2:1: this function takes 0 arguments"),
            (
                "_Static_assert(sizeof(int) == 1, \"int\");",
                "2:1: the static assertion \"int\" fails",
            ),
            ("#include \"missing.h\"", "2:10: missing.h: No such file"),
            ("#error stop", "2:2: #error stop"),
        ],
    );
}

#[test]
fn unsupported_and_invalid_contracts() {
    assert_faults(
        |contract| format!("/*@\n{contract} */ int f(int n, int *p) {{ return n; }}"),
        &[
            ("ensures \\result == m;", "2:20: unknown name `m`"),
            ("ensures n > 0", "2:1: `ensures` lacks its `;`"),
            ("requires \\result > 0;", "2:10: there is no `\\result` here"),
            ("terminates \\true;", "2:1: the ACSL clause `terminates` is not supported"),
            ("predicate small(integer n) = n < 3;", "2:1: the ACSL clause `predicate`"),
            ("requires \\initialized(p);", "2:10: `\\initialized` is not supported"),
            ("assigns *p \\from n;", "2:12: `\\from` is not supported"),
            ("ensures \\at(n, Init) == 0;", "2:16: the label `Init`"),
            ("ensures \\forall real x; x == x;", "2:9: `x` is not an integer"),
            ("requires \\forall integer i; 0 <= i < n ==> p[i] > 0;", "2:10: `i` needs bounds"),
            ("requires \\valid((char *)p);", "2:17: a cast between pointers"),
            ("ensures p[0 .. 1] == 0;", "2:9: a range is not supported here"),
            ("complete behaviors low;", "2:1: there is no behavior `low`"),
            ("loop invariant n > 0;", "2:1: `loop invariant` is supported only just before a loop"),
        ],
    );
}

#[test]
fn faults_of_whole_programs() {
    let deep = format!("int x = {}1{};", "(".repeat(600), ")".repeat(600));
    assert_faults(
        str::to_owned,
        &[
            (
                "int f(void) { return 0; }",
                "1:1: there is no `main` and no function with an ACSL contract",
            ),
            ("int main(void) {", "1:16: the file ends too early"),
            ("int x = 1;\nint x = 2;", "2:5: `x` is defined already, at a.c:1:5"),
            ("int x;\nlong x;", "2:6: `x` is declared with another type"),
            (
                "int main(int n, char **words) { return *words[0]; }",
                "1:24: reading the command line",
            ),
            (
                "void f(int *p) { int x;\nif (p) f(&x); } int main(void) { f(0); }",
                "2:11: passing the address of `x`",
            ),
            ("int main(void) { int n = 1;\n//@ cost 0 .. n;\n}", "2:5: a cost must be constant"),
            (
                "int main(void) { return 1 + /*@ assert 1; */ 2; }",
                "1:33: `assert` is supported only just before a statement",
            ),
            (&deep, "1:521: this nests deeper than the limit of 512 levels"),
        ],
    );
}

#[test]
fn what_no_check_needs_may_be_unsupported() {
    let text =
        "static inline void sleep(void) { __asm__(\"wfi\"); } long double precise(long double);
        int main(void) { return 0; }";
    assert_eq!(Files::new(&[text]).first_failure(&Options::default()), None);
}
