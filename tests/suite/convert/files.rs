//! Arguments, standard streams and the writing of files.

use std::fs::{self, File};
use std::process::Command;

use super::assembled;
use crate::support::{BINARY, Folder, Outcome};

const MODULE: &str = "OpCapability Shader\n";

#[test]
fn a_dash_is_standard_input_and_output() {
    let folder = Folder::new();
    let input = File::open(folder.write("in", MODULE).path("in")).unwrap();
    let output = Command::new(BINARY).args(["as", "-", "-o", "-"]).stdin(input).output().unwrap();
    assert_eq!(output.stdout, assembled(MODULE));
}

#[test]
fn response_files_nest_and_end_at_two_dashes() {
    let folder = Folder::new();
    folder.write("my shader", MODULE).write("outer", "as\r\n@inner").write("inner", "'my shader' -o out.spv");
    folder.run(["@outer"]).success();
    assert_eq!(folder.read("out.spv"), assembled(MODULE));
    assert!(folder.write("@literal", MODULE).run(["dis", "--", "@literal"]).success().contains(MODULE));
    assert_eq!(folder.write("loop", "@loop").run(["@loop"]).status, 2);
    assert_eq!(folder.run(["@missing"]).status, 2);
}

#[test]
fn wrong_usage_is_2_and_bad_input_1() {
    let folder = Folder::new();
    folder.write("in", MODULE);
    for args in
        [&["as", "in"][..], &["dis"], &["dis", "--target-env=vulkan9", "in"], &["fmt", "--check", "--write", "in"]]
    {
        assert_eq!(folder.run(args).status, 2, "{args:?}");
    }
    for args in [&["dis", "missing"][..], &["dis", "."], &["dis", "in", "-o", "missing/out"]] {
        let Outcome { status, stderr, .. } = folder.run(args);
        assert!(status == 1 && stderr.starts_with("error: cannot "), "{args:?}: {stderr}");
    }
}

#[test]
fn the_output_may_be_the_input_and_nothing_else_is_left() {
    let folder = Folder::new();
    folder.write("module", MODULE).run(["as", "module", "-o", "module"]).success();
    assert_eq!(folder.read("module"), assembled(MODULE));
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    let folder = Folder::new();
    File::create(folder.path("huge")).unwrap().set_len((512 << 20) + 1).unwrap();
    assert!(folder.run(["dis", "huge"]).stderr.contains("512 MiB"));
}

#[cfg(unix)]
#[test]
fn links_and_devices_are_written_through_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    folder.write("in", MODULE).write("target", "earlier");
    fs::set_permissions(folder.path("target"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("target", folder.path("link")).unwrap();
    folder.run(["as", "in", "-o", "link"]).success();
    assert!(folder.path("link").is_symlink());
    assert_eq!(folder.read("target"), assembled(MODULE));
    assert_eq!(fs::metadata(folder.path("target")).unwrap().permissions().mode() & 0o777, 0o640);
    assert!(folder.run(["dis", "in", "-o", "/dev/stdout"]).success().contains(MODULE));
}
