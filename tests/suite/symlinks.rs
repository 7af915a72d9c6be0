//! Symbolic links, in every command that takes a folder.
#![cfg(unix)]

use crate::optimize::PRODUCT;
use crate::support::{Folder, modules_in};

/// The commands, and the status with which each reports a file that it cannot read.
const COMMANDS: &[(&[&str], i32)] = &[
    (&["check", "tree"], 1),
    (&["fmt", "tree"], 1),
    (&["fmt", "--check", "tree"], 2),
    (&["diff", "tree", "tree"], 2),
    (&["test", "tree"], 2),
    (&["tree", "--out-dir", "out"], 1),
    (&["tree", "--in-place"], 1),
];

/// A folder in which every command succeeds.
fn with_tree() -> Folder {
    let folder = Folder::new();
    folder.write("tree/a.spvasm", format!("{PRODUCT}; CHECK: 42\n")).run(["fmt", "--write", "tree"]).success();
    folder
}

#[test]
fn what_lies_behind_a_link_counts() {
    for (link, target) in [("tree/sub", "../other"), ("tree/bad.spvasm", "../other/bad.spvasm")] {
        for (args, _) in COMMANDS {
            let outcome = with_tree().write("other/bad.spvasm", "OpNope").symlink(link, target).run(*args);
            assert!(outcome.status != 0 && (outcome.stdout + &outcome.stderr).contains("OpNope"), "{link}: {args:?}");
        }
    }
}

#[test]
fn a_link_to_nothing_is_trouble_whatever_its_name() {
    for (name, target) in [("lost.spvasm", "gone"), ("sub", "../gone"), ("itself", "itself")] {
        for &(args, status) in COMMANDS {
            let outcome = with_tree().symlink(&format!("tree/{name}"), target).run(args);
            assert_eq!(outcome.status, status, "{name}: {args:?}");
            let message = format!("tree/{name}: it is a link to {target}");
            assert!((outcome.stdout + &outcome.stderr).contains(&message), "{name}: {args:?}");
        }
    }
}

#[test]
fn a_link_to_nothing_does_not_stop_the_others() {
    let folder = with_tree();
    assert_eq!(folder.symlink("tree/0.spv", "gone").run(["tree", "--out-dir", "out"]).status, 1);
    assert_eq!(modules_in(&folder.path("out")), [folder.path("out/a.spvasm")]);
}

#[test]
fn a_cycle_is_walked_once() {
    let folder = with_tree();
    folder.symlink("tree/again", ".").symlink("tree/deep/up", "..");
    for (args, _) in COMMANDS {
        folder.run(*args).success();
    }
    assert_eq!(modules_in(&folder.path("out")), [folder.path("out/a.spvasm")]);
}

#[test]
fn links_that_multiply_are_refused() {
    let folder = Folder::new();
    for (level, name) in (0..15).flat_map(|level| [(level, "left"), (level, "right")]) {
        folder.symlink(&format!("{level}/{name}"), &format!("../{}", level + 1));
    }
    let outcome = folder.write("15/notes.txt", "").run(["check", "0"]);
    assert!(outcome.status == 1 && outcome.stderr.contains("more than 10000 ways"), "{outcome:?}");
}

#[test]
fn out_dir_reaches_no_input_through_a_link() {
    for (link, target) in [("out", "tree"), ("out/a.spvasm", "../tree/a.spvasm")] {
        let outcome = with_tree().symlink(link, target).run(["tree", "--out-dir", "out"]);
        assert!(outcome.status == 2 && outcome.stderr.contains("would overwrite the input"), "{outcome:?}");
    }
    assert_eq!(with_tree().symlink("in/a.spvasm", "../tree/a.spvasm").run(["in", "--out-dir", "tree"]).status, 2);
    assert_eq!(with_tree().symlink("tree/same", ".").run(["tree", "--out-dir", "tree/same"]).status, 2);
}

#[test]
fn two_results_do_not_meet_behind_a_link() {
    let folder = with_tree();
    let outcome = folder.write("tree/sub/a.spvasm", PRODUCT).symlink("out/sub", ".").run(["tree", "--out-dir", "out"]);
    assert!(outcome.status == 2 && outcome.stderr.contains("would both be written"), "{outcome:?}");
}

#[test]
fn earlier_results_behind_a_link_are_no_input() {
    let folder = with_tree();
    folder.write("elsewhere/notes.txt", "").symlink("tree/build", "../elsewhere");
    for _ in 0..2 {
        folder.run(["tree", "--out-dir", "tree/build"]).success();
    }
    assert_eq!(modules_in(&folder.path("elsewhere")), [folder.path("elsewhere/a.spvasm")]);
}

#[test]
fn in_place_keeps_a_link_and_optimizes_its_file_once() {
    let folder = with_tree();
    let outcome = folder.symlink("tree/0.spvasm", "a.spvasm").run(["--in-place", "--stats=json", "tree", "./tree"]);
    assert_eq!((outcome.status, outcome.stderr.lines().count()), (0, 1), "{outcome:?}");
    assert!(folder.path("tree/0.spvasm").is_symlink());
    assert!(String::from_utf8(folder.read("tree/a.spvasm")).unwrap().contains("OpConstant %uint 42"));
}

#[test]
fn an_expected_file_that_is_a_link_to_nothing_is_trouble() {
    let folder = with_tree();
    assert_eq!(folder.symlink("tree/a.expected.spvasm", "gone").run(["test", "--bless", "tree/a.spvasm"]).status, 2);
    assert!(!folder.path("tree/gone").exists());
}
