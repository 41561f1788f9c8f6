//! What is undefined fails a check, which is named by its position.

use tenon_lang::c::{Options, Target};

use crate::support::Files;

/// The first failure in `body`, which starts line 2 of `main`.
fn failure(before: &str, body: &str, target: Target) -> Option<String> {
    Files::new(&[&format!("{before} int main(void) {{\n{body}\n}}")])
        .first_failure(&Options { target, ..Options::default() })
}

#[test]
fn each_fault_has_its_check() {
    let before = "int *gone(void) { int local = 1; return &local; } int one(int x) { return x; }";
    for (body, check) in [
        ("int x = 2147483647; x + 1;", "overflow@a.c:2:23"),
        ("int x = -2147483647 - 1; -x;", "overflow@a.c:2:26"),
        ("int x = -2147483647 - 1; x % -1;", "overflow@a.c:2:28"),
        ("long x = 1L << 62; x *= 2;", "overflow@a.c:2:22"),
        ("unsigned short x = 65535; x * x;", "overflow@a.c:2:29"),
        ("int x = 1; x << 31;", "overflow@a.c:2:14"),
        ("int x = 0; 1 / x;", "divisor@a.c:2:14"),
        ("int x = -1; 1u >> x;", "shift@a.c:2:16"),
        ("float x = 256; (unsigned char)x;", "conversion@a.c:2:16"),
        ("int a[2][2]; a[0][2] = 1;", "bounds@a.c:2:18"),
        ("int a[2]; a[1L << 32];", "bounds@a.c:2:12"),
        ("int n = 2, a[n]; a[2];", "bounds@a.c:2:19"),
        ("int n = 0, a[n];", "length@a.c:2:14"),
        ("int *p = 0; *p;", "pointer@a.c:2:13"),
        ("int a[2], *p = a + 2; *p = 1;", "pointer@a.c:2:23"),
        ("int a[2], *p = a; p[1L << 62];", "offset@a.c:2:20"),
        ("char c; *(int *)&c;", "pointer@a.c:2:9"),
        ("char *s = \"text\"; *s = 0;", "pointer@a.c:2:19"),
        ("*(int *)0x4000 = 1;", "pointer@a.c:2:1"),
        ("*gone();", "pointer@a.c:2:1"),
        (
            "int *p = 0; for (int i = 0; i < 2; i++) { int x; if (p) *p = 1; p = &x; }",
            "pointer@a.c:2:57",
        ),
        ("int *p; { int x; p = &x; goto out; } out: *p;", "pointer@a.c:2:43"),
        ("int a, b; &a < &b;", "pointer@a.c:2:14"),
        ("int (*f)(int) = 0; if (!one(1)) f = one; f(1);", "pointer@a.c:2:42"),
        ("char a[4]; memset(a, 1, 5);", "pointer@a.c:2:12"),
        ("char a[4]; memcpy(a, a + 1, 2);", "library@a.c:2:12"),
        ("\treach_error();", "assertion@a.c:2:2"),
        ("int x = 1; //@ assert x > 1;", "assert@a.c:2:16"),
    ] {
        assert_eq!(failure(before, body, Target::Lp64).as_deref(), Some(check), "{body}");
    }
}

#[test]
fn what_is_not_evaluated_or_only_wraps_is_no_fault() {
    let body = "int zero = 0, *p = 0, a[2], *end = &a[2]; unsigned u = 0; signed char c = 127;
        zero && 1 / zero; p ? *p : 0; sizeof *p; &*p; u--; c++; 1.0 / zero; (unsigned)-0.5;
        *(volatile int *)0x4000 = 1;";
    assert_eq!(failure("", body, Target::Lp64), None);
}

#[test]
fn each_target_has_its_widths() {
    let sizes = |target, int, long, pointer, mixed| {
        let body = format!(
            "struct {{ char c; long long n; }} mixed; unsigned short most = 65535;
            assert(sizeof(int) == {int} && sizeof(long) == {long} && sizeof &most == {pointer});
            assert(sizeof mixed == {mixed} && (most > -1) == ({int} > 2) && (-1L < 1u) == ({long} > {int}));"
        );
        assert_eq!(failure("", &body, target), None, "{target:?}");
    };
    sizes(Target::Lp64, 4, 8, 8, 16);
    sizes(Target::Ilp32, 4, 4, 4, 12);
    sizes(Target::Ip16, 2, 4, 2, 10);
    assert_eq!(
        failure("", "int x = 200; x * x;", Target::Ip16).as_deref(),
        Some("overflow@a.c:2:16")
    );
}

#[test]
fn files_are_linked_and_keep_their_statics() {
    let shared =
        "struct pair { int a, b; }; extern struct pair pair; extern int table[]; int next(void);";
    let first = format!("{shared} static int own = 1; __attribute__((weak)) int hook(void) {{ return 1; }}
        int main(void) {{ assert(next() == 6 && own == 1 && pair.b == 2 && table[1] == 4 && hook() == 2); }}");
    let second = format!(
        "{shared} static int own = 5; struct pair pair = {{1, 2}}; int table[] = {{3, 4}};
        int next(void) {{ return ++own; }} int hook(void) {{ return 2; }}"
    );
    assert_eq!(Files::new(&[&first, &second]).first_failure(&Options::default()), None);
}

#[test]
fn a_saved_file_keeps_its_positions() {
    let text = "\u{feff}#define TWICE(x) ((x) * 2)\r\nint main(void) {\r\n\t/* é */ int e = 1 << 30;   TWICE(e);\r\n}";
    let failure = Files::new(&[text]).first_failure(&Options::default());
    assert_eq!(failure.as_deref(), Some("overflow@a.c:3:29"));
}

#[test]
fn long_chains_are_not_nesting() {
    let arms: String = (0..5000).map(|it| format!("if (x == {it}) y = {it}; else ")).collect();
    let body = format!(
        "unsigned x = 4999, y; {arms} y = 0; assert(y{} == 4999u * 5001);",
        " + x".repeat(5000)
    );
    assert_eq!(failure("", &body, Target::Lp64), None);
}
