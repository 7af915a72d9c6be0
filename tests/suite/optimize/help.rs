//! Help, completions and man pages.

use crate::support::Folder;

#[test]
fn help_leads_with_examples_and_lists_single_passes_when_long() {
    let [short, long] = ["-h", "--help"].map(|flag| Folder::new().run([flag]).success());
    assert!(short.find("Examples:").unwrap() < short.find("Usage:").unwrap());
    assert!(long.contains("--merge-blocks") && !short.contains("--merge-blocks"));
    assert!(!long.contains("--loop-fission"), "a refused flag is offered");
}

#[test]
fn version_is_the_crates() {
    assert_eq!(Folder::new().run(["--version"]).success().trim(), concat!("spvasm-opt ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn completions_know_passes_and_commands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Folder::new().run(["completions", shell]).success();
        assert!(script.contains("ssa-rewrite") && script.contains("bless"), "{shell}");
    }
}

#[test]
fn bash_has_a_case_for_each_command() {
    let script = Folder::new().run(["completions", "bash"]).success();
    let states: Vec<_> =
        script.lines().filter_map(|line| line.trim().strip_prefix("cmd=\"")?.strip_suffix('"')).collect();
    assert!(states.len() > 10 && states.iter().all(|state| script.contains(&format!(" {state})"))), "{states:?}");
}

#[test]
fn each_command_gets_a_man_page() {
    let folder = Folder::new();
    folder.run(["completions", "--man", "man1"]).success();
    let page = |name| String::from_utf8(folder.read(name)).unwrap();
    assert!(page("man1/spvasm-opt.1").contains(r"\-\-ssa\-rewrite"));
    assert!(page("man1/spvasm-opt-test.1").contains(r"\-\-bless"));
}
