//! Random C, from a seed.

const INTEGERS: [&str; 12] = [
    "_Bool",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
];
const NUMBERS: [&str; 22] = [
    "0",
    "1",
    "2",
    "3",
    "7",
    "31",
    "-1",
    "-5",
    "100",
    "127",
    "0x80",
    "255u",
    "0177777",
    "32768L",
    "'\\xf0'",
    "2147483647",
    "0x80000000",
    "4294967295u",
    "-2147483648",
    "1LL << 40",
    "0xfffffffffffffffe",
    "9007199254740993",
];
const FLOATS: [&str; 9] =
    ["0.0", "-0.0f", "0.1f", "-2.5", "1e10", "16777217.0", "3e38f", "0x1.8p-140", "255.99"];
const OF_NUMBERS: [&str; 12] = ["+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=", "&&", "||"];
const OF_INTEGERS: [&str; 6] = ["%", "&", "|", "^", "<<", ">>"];

/// The data that random statements work on.
pub const DATA: &str = "
#include <string.h>
struct point { signed char tag; unsigned x; short y[3]; };
struct flags { unsigned a : 3; int b : 7; _Bool c : 1; unsigned : 0; unsigned long d : 20; unsigned char e; } flags;
union word { unsigned all; unsigned char bytes[4]; struct { unsigned short low, high; }; } word;
struct point points[4] = {{1, 2, {3}}, [2].y[1] = 9, 10}, point;
unsigned grid[3][5] = {1, 2, 3, [1] = {4, 5}}, big[200] = {[7 ... 9] = 11}, raw[4], a = 1, b = 2;
unsigned *cursor = &a;
struct point *chosen = points;
static unsigned mix(unsigned x, unsigned *out) { static unsigned calls; *out += ++calls; return x * 31 + 7; }
static unsigned fold(unsigned x, unsigned *out) { return x % 5 ? fold(x % 5 - 1, out) * 3 + x : *out; }
static unsigned (*const table[])(unsigned, unsigned *) = {mix, fold};
static struct point swapped(struct point p) { p.tag = p.y[0]; p.y[2] = p.x; return p; }
";
/// Places in [`DATA`]; each `#` stands for an index.
const PLACES: [&str; 22] = [
    "a",
    "b",
    "*cursor",
    "flags.a",
    "flags.b",
    "flags.c",
    "flags.d",
    "flags.e",
    "word.all",
    "word.bytes[# % 4]",
    "word.high",
    "points[# % 4].x",
    "points[# % 4].y[# % 3]",
    "point.tag",
    "point.x",
    "chosen->x",
    "chosen->y[# % 3]",
    "grid[# % 3][# % 5]",
    "big[# % 200]",
    "*(big + # % 10)",
    "raw[# % 4]",
    "((unsigned char *)raw)[# % 16]",
];
/// Each `@` stands for a place, `#` for a number, `$` for statements and `~` for a fresh name.
const STATEMENTS: [&str; 22] = [
    "@ = #;",
    "@ += # % 1000;",
    "@ ^= #;",
    "(@)++;",
    "--(@);",
    "{ unsigned ~ = (@)--; @ = ~; }",
    "if (# & 1) { $ } else { $ }",
    "for (unsigned ~ = 0; ~ < 3; ~++) { $ if (# % 4 == 0) break; if (# & 1) continue; a += ~; }",
    "{ unsigned ~ = # % 3; do { $ } while (~--); }",
    "switch (# % 5) { case 0: $ case 1 ... 2: $ break; default: $ case 3: b++; }",
    "if (# & 2) goto ~; $ ~:;",
    "cursor = # & 1 ? &grid[# % 3][# % 5] : &chosen->x;",
    "cursor = # & 1 ? &word.all : big + # % 200;",
    "chosen = # & 1 ? &point : &points[# % 4];",
    "*chosen = swapped(points[# % 4]);",
    "{ unsigned ~ = table[# % 2](#, cursor); @ = ~; }",
    "{ unsigned ~ = #; # & 1 && mix(1, &~); @ = ~; }",
    "memmove((char *)raw + # % 8, (char *)raw + # % 8, # % 8);",
    "memcpy(raw + # % 4, &word, sizeof word);",
    "memset(&points[# % 4], 0, sizeof point);",
    "point = (struct point){.x = #, {#, 2}};",
    "{ unsigned ~ = ({ unsigned t = #; t * t; }); @ = ~; }",
];

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % count as u64) as usize
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    /// A block that computes with variables of random types, and keeps the result's bits and size.
    pub fn computation(&mut self) -> String {
        let integers =
            (0..3).map(|it| format!("{} i{it} = {}; ", self.pick(&INTEGERS), self.pick(&NUMBERS)));
        let integers: String = integers.collect();
        let floats =
            format!("float f0 = {}; double f1 = {};", self.pick(&FLOATS), self.pick(&FLOATS));
        let is_float = self.below(3) == 0;
        let target = if is_float { self.pick(&["f0", "f1", "i0"]) } else { "i0" };
        let operator = self.pick(if is_float {
            &["+", "-", "*", "/", ""]
        } else {
            &["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ""]
        });
        let update = match self.below(6) {
            0 => format!("{target}{};", self.pick(&["++", "--"])),
            1 | 2 => format!("{target} {operator}= {};", self.expression(1, is_float)),
            _ => String::new(),
        };
        let value = self.expression(3, is_float);
        let keep = if is_float {
            "double d = v; memcpy(out, &d, 8); if (v != v) out[0] = 1;"
        } else {
            "out[0] = v;"
        };
        format!(
            "{integers}{floats} {update} __typeof__({value}) v = {value}; {keep} out[1] = sizeof v;"
        )
    }

    fn expression(&mut self, depth: u32, floats: bool) -> String {
        let inner = |random: &mut Self, floats| random.expression(depth - 1, floats);
        match self.below(if depth == 0 { 4 } else { 14 }) {
            0 if floats => format!("({})", self.pick(&FLOATS)),
            1 if floats => self.pick(&["f0", "f1"]).into(),
            0 | 2 => format!("({})", self.pick(&NUMBERS)),
            1 | 3 => self.pick(&["i0", "i1", "i2"]).into(),
            4 => format!("({}{})", self.pick(&["-", "+", "!"]), inner(self, floats)),
            5 => format!("(~{})", inner(self, false)),
            6 if floats => format!("(({}){})", self.pick(&["float", "double"]), inner(self, true)),
            6 | 7 => format!("(({}){})", self.pick(&INTEGERS), inner(self, true)),
            8 => format!(
                "({} ? {} : {})",
                inner(self, true),
                inner(self, floats),
                inner(self, floats)
            ),
            9 | 10 => format!(
                "({} {} {})",
                inner(self, false),
                self.pick(&OF_INTEGERS),
                inner(self, false)
            ),
            _ => format!(
                "({} {} {})",
                inner(self, floats),
                self.pick(&OF_NUMBERS),
                inner(self, floats)
            ),
        }
    }

    /// Statements over [`DATA`].
    pub fn statements(&mut self, count: usize, depth: u32) -> String {
        let choices: Vec<_> =
            STATEMENTS.into_iter().filter(|it| depth > 0 || !it.contains('$')).collect();
        (0..count)
            .map(|_| {
                let pattern = self.pick(&choices);
                self.fill(pattern, depth) + "\n"
            })
            .collect()
    }

    fn fill(&mut self, pattern: &str, depth: u32) -> String {
        let name = format!("n{}", self.below(1 << 40));
        let part = |mark: char| match mark {
            '@' => {
                let place = self.pick(&PLACES);
                self.fill(place, 0)
            }
            '#' => {
                let form = self.pick(&[
                    "7u",
                    "a",
                    "(b >> 1)",
                    "(a * 2654435761u >> 9)",
                    "(0u + (unsigned)@)",
                    "(unsigned)(@ ^ 77777)",
                ]);
                self.fill(form, 0)
            }
            '$' => self.statements(2, depth - 1),
            '~' => name.clone(),
            other => other.into(),
        };
        pattern.chars().map(part).collect()
    }
}
