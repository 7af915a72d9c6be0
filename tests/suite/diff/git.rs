//! The review guide, and the settings that it gives, under real git.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use super::{MODULE, edited};
use crate::convert::assembled;
use crate::support::{BINARY, Folder, Outcome, project_path};

/// Runs a shell script in `folder`, with `spvasm-opt` on the path and none of the user's git settings.
fn shell(folder: &Folder, script: &str) -> Outcome {
    let inherited = env::var_os("PATH").unwrap();
    let path =
        env::join_paths([Path::new(BINARY).parent().unwrap().into()].into_iter().chain(env::split_paths(&inherited)));
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(folder.path("")).env_clear().env("PATH", path.unwrap());
    let identity = [("GIT_AUTHOR_NAME", "test"), ("GIT_COMMITTER_NAME", "test"), ("EMAIL", "test@example.com")];
    Outcome::of(command.env("GIT_CONFIG_NOSYSTEM", "1").envs(identity))
}

/// The guide's fenced blocks: the words after the fence, and the lines inside it.
fn guide() -> Vec<(String, String)> {
    let text = fs::read_to_string(project_path("docs/review.md")).unwrap();
    let blocks = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    blocks.map(|(info, lines)| (info.into(), lines.into())).collect()
}

/// A block with a file name is written to that file. In a `console` block, each command must print what follows it.
#[test]
#[ignore = "needs git and glslang"]
fn the_guide_is_true() {
    let (folder, mut commands) = (Folder::new(), 0);
    for (info, lines) in guide() {
        match info.split_once(' ') {
            Some((_, file)) => _ = folder.write(file, lines),
            None if info == "sh" => _ = shell(&folder, &lines).success(),
            None if info == "console" => {
                for step in format!("\n{lines}").split("\n$ ").skip(1) {
                    let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
                    let outcome = shell(&folder, command);
                    assert_eq!((outcome.stdout + &outcome.stderr).trim_end(), expected.trim_end(), "{command}");
                    commands += 1;
                }
            }
            None => {}
        }
    }
    assert!(commands > 3);
}

#[test]
fn the_review_in_the_readme_is_the_guides() {
    let readme = fs::read_to_string(project_path("README.md")).unwrap();
    let review = readme.split("```").find(|block| block.starts_with("console\n$ spvasm-opt diff --code")).unwrap();
    assert!(guide().iter().any(|(info, lines)| format!("{info}\n{lines}") == review));
}

/// A repository with one committed binary, after `git-setup` with these flags.
fn repository(flags: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.spv", assembled(MODULE));
    shell(&folder, &format!("git init -q\nspvasm-opt git-setup {flags}\ngit add .\ngit commit -qm first")).success();
    folder
}

#[test]
#[ignore = "needs git"]
fn setting_up_keeps_what_is_there_and_can_be_repeated() {
    let folder = Folder::new();
    folder.write(".gitattributes", b"# caf\xe9\r\n*.spv binary").write("deep/down/file", "");
    assert_eq!(shell(&folder, "GIT_CEILING_DIRECTORIES=$(dirname \"$PWD\") spvasm-opt git-setup").status, 1);
    shell(&folder, "git init -q\ngit config diff.spirv.wordRegex mine\ncd deep/down\nspvasm-opt git-setup").success();
    let settings = || [".gitattributes", ".git/config"].map(|name| folder.read(name));
    let first = settings();
    assert_eq!(first[0], b"# caf\xe9\r\n*.spv binary\r\n*.spv diff=spirv\r\n");
    assert_eq!(shell(&folder, "spvasm-opt git-setup").success(), "");
    assert_eq!(settings(), first);
    assert!(shell(&folder, "spvasm-opt git-setup --code").success().contains("in place of"));
    assert_eq!(shell(&folder, "git config diff.spirv.wordRegex").success(), "mine\n");

    folder.write(".git/info/attributes", "*.spv -diff\n");
    assert_eq!(shell(&folder, "spvasm-opt git-setup").status, 1);
    assert_eq!(settings()[0], first[0]);
}

#[test]
#[ignore = "needs git"]
fn code_is_shown_past_files_that_are_broken() {
    let folder = repository("--code");
    shell(&folder, "cp a.spv ./-b.spv\ncp a.spv z.spv\ngit add .\ngit commit -qm more").success();
    folder.write("-b.spv", &assembled(MODULE)[..50]).write("a.spv", assembled(edited(MODULE, "OpIMul", "OpFMul")));
    folder.write("z.spv", assembled(edited(MODULE, "SpecId 4", "SpecId 5")));
    for script in ["git diff", "git commit -qam second\ngit log -p -1"] {
        let shown = shell(&folder, script).success();
        let adds = |text: &str| shown.lines().any(|line| line.starts_with('+') && line.contains(text));
        assert!(adds("OpFMul") && adds("constant_id = 5"), "{shown}");
    }
}

#[test]
#[ignore = "needs git"]
fn textconv_shows_binaries_in_the_log() {
    let folder = repository("");
    folder.write("a.spv", assembled(edited(MODULE, "SpecId 4", "SpecId 5")));
    let log = shell(&folder, "git commit -qam second\ngit log -p").success();
    assert!(log.lines().any(|line| line.starts_with('+') && line.ends_with("SpecId 5")), "{log}");
}

#[test]
#[ignore = "needs git"]
fn the_external_driver_shows_changed_added_deleted_and_renamed_files() {
    let folder = repository("");
    let staged = |script: &str| {
        shell(&folder, &format!("{script}\ngit add -A\ngit diff --cached\ngit commit -qm next")).success()
    };
    folder.write("a.spv", assembled(edited(MODULE, "SpecId 4", "SpecId 5")));
    let changed = staged("");
    assert!(changed.contains("--- a/a.spv\n+++ b/a.spv\n") && changed.contains("SpecId 5"), "{changed}");
    let renamed = staged("mv a.spv './-b c.spv'");
    assert!(renamed.contains("rename from a.spv\nrename to -b c.spv\n") && !renamed.contains("@@"), "{renamed}");
    let added = staged("cp './-b c.spv' d.spv");
    assert!(added.contains("--- /dev/null\n+++ b/d.spv\n@@ -0,0 "), "{added}");
    let deleted = staged("rm './-b c.spv'");
    assert!(deleted.contains("--- a/-b c.spv\n+++ /dev/null\n") && deleted.contains("\n-; SPIR-V\n"), "{deleted}");
    let unreadable = staged("echo nonsense > d.spv\necho more > z.txt");
    assert!(unreadable.contains("+more"), "{unreadable}");
}

#[test]
#[ignore = "needs git"]
fn the_hooks_refuse_an_untidy_file() {
    let (_, script) = guide().into_iter().find(|(info, _)| info.ends_with("hooks/pre-commit")).unwrap();
    let definition = fs::read_to_string(project_path(".pre-commit-hooks.yaml")).unwrap();
    let entry = definition.lines().find_map(|line| line.trim().strip_prefix("entry: ")).unwrap();
    // The pre-commit framework runs the entry with the names of the staged files.
    for hook in [script, format!("#!/bin/sh\nexec {entry} 'a b.spvasm'")] {
        let folder = Folder::new();
        shell(&folder, "git init -q").success();
        folder.write(".git/hooks/pre-commit", hook).write("a b.spvasm", MODULE);
        let refused = shell(&folder, "chmod +x .git/hooks/pre-commit\ngit add .\ngit commit -qm untidy");
        assert!(refused.status != 0 && refused.stderr.contains("\n-OpCapability Shader\n"), "{refused:?}");
        shell(&folder, "spvasm-opt fmt --write .\ngit commit -qam tidy").success();
    }
}
