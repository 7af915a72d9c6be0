//! The commands in the manual do what it shows.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, Folder, Outcome, project_path};

/// Follows one section of a page. A code block with a path after its language is that file; in a `console` block, what
/// follows a `$` line is that command's output.
pub fn follow(page: &str, heading: &str) -> Folder {
    let page = std::fs::read_to_string(project_path(page)).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let folder = Folder::new();
    for (info, body) in section.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        if let Some((_, path)) = info.split_once(' ') {
            folder.write(path, body);
        } else if info == "console" {
            for (command, shown) in body.split("$ ").skip(1).map(|run| run.split_once('\n').unwrap()) {
                let outcome = shell(&folder, command);
                assert_eq!(outcome.status, i32::from(shown.contains("FAILED")), "{command}: {outcome:#?}");
                assert_eq!(outcome.stdout + &outcome.stderr, shown, "{command}");
            }
        }
    }
    folder
}

pub fn shell(folder: &Folder, command: &str) -> Outcome {
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    Outcome::of(Command::new("sh").args(["-c", command]).env("PATH", path).current_dir(folder.path("")))
}

#[test]
#[ignore = "needs glslang"]
fn testing_a_compiler() {
    assert!(follow("docs/golden-tests.md", "Testing a compiler").path("report.xml").exists());
}

#[test]
#[ignore = "needs glslang"]
fn variants_and_errors() {
    assert!(follow("docs/golden-tests.md", "Variants, errors").path("tests/blend.frag").exists());
}

#[test]
#[ignore = "needs Python"]
fn moving_a_suite_from_lit() {
    let moved = follow("docs/golden-tests.md", "Moving a suite").read("suite/bad.hlsl");
    assert!(moved.ends_with(b"// ERROR: error\n"));
}

#[test]
fn testing_passes() {
    assert!(follow("docs/golden-tests.md", "Testing passes").path("passes/fold.spvasm").exists());
}

#[test]
#[ignore = "needs glslang, Make and CMake"]
fn the_build_rules_optimize_a_shader() {
    let folder = follow("docs/command-line.md", "In a build");
    folder.write("shaders/a.frag", "#version 450\nvoid main() { float unused = 1.0; }");
    shell(&folder, "make && cmake -B cmake && cmake --build cmake").success();
    for module in ["build/a.frag.spv", "cmake/a.frag.spv"] {
        let text = folder.run(["dis", module]).success();
        assert!(text.contains("OpEntryPoint Fragment") && !text.contains("OpStore"), "{text}");
    }
}
