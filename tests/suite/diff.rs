//! `diff`, alone and under git.

mod git;

use crate::convert::assembled;
use crate::support::{Folder, Outcome};

/// Has duplicate types, two variables and two functions that only their uses tell apart, and no debug names.
const MODULE: &str = include_str!("diff/module.spvasm");

fn diff(options: &[&str], old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Outcome {
    Folder::new().write("old", old).write("new", new).run(["diff"].iter().chain(options).chain(&["old", "new"]))
}

#[track_caller]
fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "{from}");
    text.replace(from, to)
}

/// The lines that a diff marks, without their indentation.
#[track_caller]
fn marked(old: &str, new: &str) -> Vec<String> {
    let outcome = diff(&["-U0"], old, assembled(new));
    assert_eq!(outcome.status, 1, "{outcome:?}");
    let lines = outcome.stdout.lines().skip(2).filter(|line| !line.starts_with('@'));
    lines.map(|line| format!("{}{}", &line[..1], line[1..].trim())).collect()
}

/// The module with its paragraphs, which are declarations, functions and blocks, in another order.
fn reordered(text: &str) -> String {
    let paragraphs: Vec<&str> = text.split("\n\n").collect();
    let reversed = |lines: &str| lines.lines().rev().collect::<Vec<_>>().join("\n");
    let [preamble, types, twins, left, right, entry, then, otherwise, merge] = paragraphs[..] else { panic!("{text}") };
    [&reversed(preamble), types, &reversed(twins), entry, otherwise, then, merge, right, left].join("\n")
}

#[test]
fn ids_comments_form_and_order_are_no_difference() {
    for same in [MODULE.replace("%uint", "%77").replace('\n', " ; remark\n"), reordered(MODULE)] {
        assert_eq!(diff(&[], MODULE, &same).success(), "");
        assert_eq!(diff(&[], assembled(&same), MODULE).success(), "");
    }
}

#[test]
fn a_change_is_shown_in_the_first_names_under_its_function() {
    let new = reordered(&edited(MODULE, "OpIMul %uint %loaded %two", "OpIMul %uint %loaded %loaded"));
    let outcome = diff(&["-U1"], MODULE, assembled(new));
    assert_eq!(outcome.status, 1);
    insta::assert_snapshot!(outcome.stdout);
}

#[test]
fn a_diff_marks_only_what_changed() {
    let grown = edited(MODULE, "%pair = OpTypeStruct %uint %uint", "%pair = OpTypeStruct %uint %uint %bool");
    assert_eq!(
        marked(MODULE, &grown),
        ["-%pair = OpTypeStruct %uint %uint", "+%pair = OpTypeStruct %uint %uint %bool"]
    );
    let rebound = reordered(&edited(MODULE, "SpecId 4", "SpecId 5"));
    assert_eq!(marked(MODULE, &rebound), ["-OpDecorate %flag SpecId 4", "+OpDecorate %flag SpecId 5"]);
    let longer = edited(MODULE, "%loaded =", "%extra = OpLoad %uint %a\nOpStore %b %extra\n%loaded =");
    assert!(
        matches!(&marked(MODULE, &longer)[..], [load, store] if load.contains("OpLoad") && store.starts_with("+OpStore %b"))
    );
    let renamed = |name: &str| format!("OpName %right \"{name}\"\n{MODULE}");
    assert_eq!(marked(&renamed("f"), &reordered(&renamed("g"))), ["-OpName %right \"f\"", "+OpName %right \"g\""]);
}

#[test]
fn a_fragment_is_compared_too() {
    let fragment = "OpStore %p %v\n%x = OpLoad %t %p\n%y = OpIAdd %t %x %v\nOpStore %q %y\n";
    assert_eq!(marked(fragment, &format!("{fragment}OpStore %p %y")), ["+OpStore %p %y"]);
}

#[test]
fn the_version_and_the_orders_that_matter_are_differences() {
    assert_eq!(marked(MODULE, &format!("; Version: 1.5\n{MODULE}")), ["-; Version: 1.6", "+; Version: 1.5"]);
    let function = |blocks: &str| format!("%f = OpFunction %void None %fn {blocks} OpFunctionEnd");
    let pairs = [
        (MODULE.into(), edited(MODULE, "OpStore %a %two\nOpStore %b %one", "OpStore %b %one\nOpStore %a %two")),
        (function("%a = OpLabel OpReturn %b = OpLabel OpKill"), function("%b = OpLabel OpKill %a = OpLabel OpReturn")),
        (
            r#"OpSourceContinued "a" OpSourceContinued "b""#.into(),
            r#"OpSourceContinued "b" OpSourceContinued "a""#.into(),
        ),
        (
            "OpLine %f 1 1 %a = OpTypeVoid %b = OpTypeBool".into(),
            "%a = OpTypeVoid OpLine %f 1 1 %b = OpTypeBool".into(),
        ),
        (
            "%1 = OpTypeVoid %2 = OpTypeBool OpUnknown(9999, 2) 1".into(),
            "%2 = OpTypeVoid %1 = OpTypeBool OpUnknown(9999, 2) 1".into(),
        ),
    ];
    for (old, new) in pairs {
        assert_eq!(diff(&[], &old, &new).status, 1, "{new}");
    }
}

/// Every word after the header is changed, in a module whose order keeps the matcher from taking a short cut.
#[test]
fn no_changed_word_goes_unnoticed() {
    let (folder, module) = (Folder::new(), assembled(reordered(MODULE)));
    let mut names = Vec::new();
    for (at, flip) in (20..module.len()).step_by(4).flat_map(|at| [1, 2, 7].map(|flip| (at, flip))) {
        let (mut changed, name) = (module.clone(), format!("{at}-{flip}.spv"));
        changed[at] ^= flip;
        folder.write(&format!("old/{name}"), MODULE).write(&format!("new/{name}"), changed);
        names.push(name);
    }
    let outcome = folder.run(["diff", "--stat", "old", "new"]);
    let is_in = |output: &str, name: &str| output.contains(&format!("new{}{name}", std::path::MAIN_SEPARATOR));
    let (different, others): (Vec<_>, Vec<_>) = names.iter().partition(|name| is_in(&outcome.stdout, name));
    assert!(others.iter().all(|name| is_in(&outcome.stderr, name)), "a change was called the same: {others:?}");
    assert!(different.len() > 2 * others.len(), "most changes should leave a module that can be read");
}

#[test]
fn ignore_debug_leaves_out_names_lines_and_what_only_they_use() {
    let debug = |line: u32| {
        let module = edited(
            MODULE,
            "%loaded =",
            "OpLine %file 3 1\n%at = OpExtInst %void %set DebugLine %source %line %line %one %one\n%loaded =",
        );
        format!(
            "OpExtension \"SPV_KHR_non_semantic_info\" %set = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"
            %file = OpString \"{line}.comp\" OpSource GLSL 450 %file OpName %a \"v{line}\" {module}
            %line = OpConstant %uint {line} %source = OpExtInst %void %set DebugSource %file"
        )
    };
    assert_eq!(diff(&[], debug(10), debug(11)).status, 1);
    assert_eq!(diff(&["--ignore-debug"], debug(10), debug(11)).success(), "");
    assert_eq!(diff(&["--ignore-debug"], MODULE, debug(11)).success(), "");
    assert_eq!(diff(&["--ignore-debug"], debug(10), edited(&debug(11), "OpIMul", "OpIAdd")).status, 1);
    let unused = format!("{MODULE}%unused = OpConstant %uint 10");
    assert_eq!(diff(&["--ignore-debug"], MODULE, &unused).status, 1);
    assert_eq!(diff(&["--ignore-debug"], debug(10), &unused).success(), "");
}

#[test]
fn colour_highlights_the_changed_words() {
    let coloured = diff(&["--color"], MODULE, edited(MODULE, "SpecId 4", "SpecId 5")).stdout;
    assert!(coloured.contains("OpDecorate %flag SpecId \x1b[7m5\x1b[27m\x1b[0m\n"), "{coloured:?}");
    assert!(!diff(&[], "OpName %a \"\x1b[2J\"", "OpName %a \"b\"").stdout.contains('\x1b'));
}

#[test]
fn folders_are_compared_module_by_module() {
    let folder = Folder::new();
    folder.write("a/same.spv", assembled(MODULE)).write("b/same.spv", assembled(reordered(MODULE)));
    assert_eq!(folder.run(["diff", "a", "b"]).success(), "");
    folder.write("a/changed.spvasm", MODULE).write("b/changed.spvasm", edited(MODULE, "OpIMul", "OpIAdd"));
    folder.write("a/gone.spvasm", "OpNop").write("b/new.spvasm", "OpNop OpNop");
    let outcome = folder.run(["diff", "--stat", "a", "b"]);
    assert_eq!(outcome.status, 1);
    insta::assert_snapshot!(outcome.stdout.replace('\\', "/"), @r"
    b/changed.spvasm | +1 -1
    a/gone.spvasm    | +0 -3
    b/new.spvasm     | +4 -0
    3 modules        | +5 -4
    ");
}

#[test]
fn trouble_is_status_2() {
    assert_eq!(diff(&[], MODULE, "OpNope").status, 2);
    let folder = Folder::new();
    folder.write("old", MODULE).write("empty/notes.txt", "");
    for args in [&["old", "missing"][..], &["old"], &["empty", "empty"], &["--git", "old", "old"]] {
        assert_eq!(folder.run(["diff"].iter().chain(args)).status, 2, "{args:?}");
    }
}
