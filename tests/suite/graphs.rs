//! The data graphs of `SPV_ARM_graph`, which every command keeps and none looks into.

use crate::support::Folder;

const MIXED: &str = include_str!("graphs/mixed.spvasm");

/// [`MIXED`] without its shader.
fn graph_alone() -> String {
    let is_shader =
        |line: &&str| ["%main", "%uncalled", "OpReturn", "OpFunctionEnd"].iter().any(|part| line.contains(part));
    MIXED.lines().filter(|line| !is_shader(line)).flat_map(|line| [line, "\n"]).collect()
}

/// What follows the graph's entry point, whose name in the text is canonical.
fn graph_of(text: &str) -> &str {
    &text[text.find("OpGraphEntryPointARM").expect("the graph is there")..]
}

#[test]
fn the_recipes_keep_a_graph_and_all_that_it_uses() {
    for text in [MIXED.to_owned(), graph_alone()] {
        let folder = Folder::new();
        let before = folder.write("in.spvasm", text).run(["fmt", "in.spvasm"]).success();
        for recipe in ["-O", "-Os", "--legalize-hlsl"] {
            let after = folder.run([recipe, "--deny-warnings", "in.spvasm"]).success();
            assert_eq!(graph_of(&after), graph_of(&before), "{recipe}");
            assert!(!after.contains("%unused") && !after.contains("%uncalled"), "{recipe}: {after}");
            folder.write("out.spvasm", after).run(["check", "out.spvasm"]).success();
        }
    }
}

#[test]
fn a_description_of_a_graph_can_be_stripped() {
    let after = Folder::new().write("in.spvasm", MIXED).run(["--strip-nonsemantic", "in.spvasm"]).success();
    assert!(!after.contains("NonSemantic") && after.trim_end().ends_with("OpGraphEndARM"), "{after}");
}

#[test]
fn linked_graphs_follow_the_functions_of_every_module() {
    let folder = Folder::new();
    folder.write("first.spvasm", graph_alone().replace("\"weigh\"", "\"other\"").replace("%Row 7", "%Row 8"));
    folder.write("second.spvasm", MIXED).run(["link", "first.spvasm", "second.spvasm", "-o", "out.spvasm"]).success();
    folder.run(["check", "out.spvasm"]).success();
    let linked = String::from_utf8(folder.read("out.spvasm")).unwrap();
    assert_eq!(graph_of(&linked).matches("OpGraphEndARM").count(), 2);
    assert!(!graph_of(&linked).contains("OpFunction"), "{linked}");
}

#[test]
fn diff_shows_the_line_of_a_graph_that_changed() {
    let folder = Folder::new();
    folder.write("a.spvasm", MIXED).run(["as", "a.spvasm", "-o", "a.spv"]).success();
    folder.run(["diff", "a.spvasm", "a.spv"]).success();
    let outcome = folder.write("b.spvasm", MIXED.replace("ADD", "SUB")).run(["diff", "a.spvasm", "b.spvasm"]);
    let changed: Vec<_> =
        outcome.stdout.lines().filter(|line| line.starts_with("+ ") || line.starts_with("- ")).collect();
    assert!(matches!(changed[..], [old, new] if old.contains("ADD") && new.contains("SUB")), "{outcome:?}");
    assert_eq!(outcome.status, 1);
}

#[test]
fn equiv_passes_only_graphs_that_are_the_same_term() {
    const UNDECIDED: i32 = 3;
    let edits = [
        ("ADD", "SUB"),
        ("%both 1", "%both 0"),
        ("%Row 7", "%Row 8"),
        ("%uint 64", "%uint 32"),
        ("%sum Binding 1", "%sum Binding 2"),
        ("\"weigh\" %signals", "\"other\" %signals"),
    ];
    for text in [MIXED.to_owned(), graph_alone()] {
        let folder = Folder::new();
        folder.write("a.spvasm", &text);
        folder.run(["-O", "--strip-nonsemantic", "--verify", "--deny-warnings", "a.spvasm", "-o", "a.spv"]).success();
        folder.run(["equiv", "a.spvasm", "a.spv"]).success();
        for (old, new) in edits {
            let outcome = folder.write("b.spvasm", text.replace(old, new)).run(["equiv", "a.spvasm", "b.spvasm"]);
            assert!([1, UNDECIDED].contains(&outcome.status), "{new}: {outcome:?}");
        }
    }
}
