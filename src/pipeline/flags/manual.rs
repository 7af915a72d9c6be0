//! Keeps `docs/flags.md` current. `BLESS=1 cargo test --lib flags` writes it.

use super::{FLAGS, Flag, Group, Kind, Likeness};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/flags.md");
const INTRODUCTION: &str = "\
<!-- Made from src/pipeline/flags by `BLESS=1 cargo test --lib flags`. -->
# Flags

Every flag of `spirv-opt`, and those that `spvasm-opt` adds. [The command line](command-line.md) says how they combine.
\"Same\" means the same job, not the same bytes. A value without brackets may also be the next argument.

An *obligation* is carried out or is an error, while an optimization may be skipped, as by `--fallback`. `--prove`
and `--verify` do not judge a pass that *changes the meaning*. The name in the last column is the one that reports and
`--skip-pass` use, where that is not the flag's own.
";

fn section(group: &Group) -> String {
    let has_passes = group.flags.iter().any(|flag| engine(flag).is_some());
    let columns = match group.flags.first().map(|flag| flag.kind) {
        Some(Kind::Refused) => &["Flag", "Why"][..],
        _ if has_passes => &["Flag", "Effect", "Beside `spirv-opt`", "Pass"],
        _ => &["Flag", "Effect", "Beside `spirv-opt`"],
    };
    let rows = group.flags.iter().map(|flag| format!("| {} |\n", cells(flag)[..columns.len()].join(" | ")));
    let (headings, rule) = (columns.join(" | "), "---|".repeat(columns.len()));
    format!("\n## {}\n\n| {headings} |\n|{rule}\n{}", group.title, rows.collect::<String>())
}

fn cells(flag: &Flag) -> [String; 4] {
    let duty = match (flag.is_obligation, flag.keeps_meaning) {
        (false, _) => "",
        (true, true) => ". *Obligation*",
        (true, false) => ". *Obligation; changes the meaning*",
    };
    let likeness = match flag.likeness {
        Likeness::Same => "Same".into(),
        Likeness::Differs(how) => format!("Differs: {how}"),
        Likeness::Ours => "New".into(),
    };
    let engine = engine(flag).map(|name| format!("`{name}`")).unwrap_or_default();
    [format!("`{}`", flag.usage().replace('|', "\\|")), format!("{}{duty}", flag.summary), likeness, engine]
}

fn engine(flag: &Flag) -> Option<&'static str> {
    flag.pass_name().filter(|name| *name != flag.name.trim_start_matches('-'))
}

#[test]
fn the_manual_is_current() {
    let page = FLAGS.iter().fold(INTRODUCTION.to_owned(), |page, group| page + &section(group));
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    let written = std::fs::read_to_string(PAGE).unwrap();
    assert!(written.lines().eq(page.lines()), "docs/flags.md is stale; run `BLESS=1 cargo test --lib flags`");
}

#[test]
fn no_flag_has_two_rows() {
    assert!(Flag::all().all(|flag| Flag::all().filter(|other| other.name == flag.name).count() == 1));
}
