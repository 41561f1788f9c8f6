//! The languages of sources: what their files are called, and how they are spelt.

use std::path::Path;

/// A language that the editor knows.
pub struct Language {
    /// Its name.
    pub name: &'static str,
    /// The extensions of files that can be opened and imported.
    pub sources: &'static [&'static str],
    /// The extensions of files that those include.
    pub headers: &'static [&'static str],
    /// Its reserved words, with a space between each two.
    pub keywords: &'static str,
    /// What starts a comment that ends with its line.
    pub remark: Option<&'static str>,
    /// How the other comments start and end.
    pub comments: &'static [(&'static str, &'static str)],
    /// What starts a directive, or ends one. These go before comments.
    pub directives: &'static [&'static str],
    /// What stands around a string.
    pub quotes: &'static [char],
    /// The words that end a line after which the text is indented further.
    pub openers: &'static [&'static str],
}

/// What any other file is taken for, such as a project that has to be mended as text.
const PLAIN: Language = Language {
    name: "Text",
    sources: &[],
    headers: &[],
    keywords: "",
    remark: None,
    comments: &[],
    directives: &[],
    quotes: &['"'],
    openers: &[],
};

/// All languages.
pub const LANGUAGES: &[Language] = &[
    Language {
        name: "C",
        sources: &["c"],
        headers: &["h"],
        keywords: "auto bool break case char const continue default do double else enum extern \
            false float for goto if inline int long register restrict return short signed sizeof \
            static struct switch true typedef union unsigned void volatile while _Bool",
        remark: Some("//"),
        comments: &[("/*", "*/")],
        directives: &["#"],
        quotes: &['"', '\''],
        openers: &[],
    },
    Language {
        name: "Lustre",
        sources: &["lus"],
        keywords: "activate and any assert assume bool check condact const contract current \
            default div else elsif ensure enum every exists extern false fby fi forall frame \
            function guarantee if import imported include initial int int8 int16 int32 int64 let \
            merge mod mode node not of or pre provided reachable real require restart returns \
            struct subrange subtype tel then true type uint8 uint16 uint32 uint64 var when with xor",
        remark: Some("--"),
        comments: &[("(*", "*)"), ("/*", "*/")],
        directives: &["--%", "--!", "--@", "(*@", "(*%", "/*@", "*)", "*/"],
        openers: &["let", "var"],
        ..PLAIN
    },
    Language {
        name: "Verilog",
        sources: &["v", "sv"],
        headers: &["vh", "svh"],
        keywords: "always always_comb always_ff always_latch and assert assign assume automatic \
            begin bit case casex casez cover default defparam disable else end endcase endfunction \
            endgenerate endmodule endpackage endtask enum for function generate genvar if iff \
            import initial inout input int integer localparam logic module negedge nexttime not or \
            output package packed parameter posedge priority property reg repeat restrict return \
            s_eventually signed struct task typedef unique unsigned while wire",
        remark: Some("//"),
        comments: &[("/*", "*/")],
        directives: &["`", "$"],
        openers: &["begin", "generate"],
        ..PLAIN
    },
    Language {
        name: "BIP",
        sources: &["bip"],
        keywords: "as atom bool component compound connector const data define do down else end \
            export extern false fi float from function if initial int internal on package place \
            places port priority provided string then to true type up use",
        remark: Some("//"),
        comments: &[("/*", "*/")],
        directives: &["@"],
        openers: &["then"],
        ..PLAIN
    },
];

fn has_any(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

impl Language {
    /// The language of the file `path`.
    pub fn of(path: &Path) -> &'static Self {
        let fits = |it: &&Self| has_any(path, it.sources) || has_any(path, it.headers);
        LANGUAGES.iter().find(fits).unwrap_or(&PLAIN)
    }

    /// Whether designs can be made from the file `path`.
    pub fn is_source(path: &Path) -> bool {
        has_any(path, Self::of(path).sources)
    }

    /// Whether `path` is a file that sources include.
    pub fn is_header(path: &Path) -> bool {
        has_any(path, Self::of(path).headers)
    }
}
