//! How flags are read, and those that the pipeline carries out itself.

use super::{PRODUCT, assert_fails, folder};
use crate::support::{Folder, project_path};

#[test]
fn passes_run_in_the_order_given() {
    let (fold, prune) = ("--simplify-instructions", "--eliminate-dead-const");
    let folder = folder();
    assert!(!folder.run([fold, "in.spvasm", prune]).success().contains("%seven"));
    assert!(folder.run([prune, "in.spvasm", fold]).success().contains("%seven"));
}

#[test]
fn mistakes_are_refused_by_name() {
    let folder = folder();
    for (flag, message) in [
        ("--loop-fission=3", "`--loop-fission` is not implemented"),
        ("--ssa-rewrit", "'--ssa-rewrite'"),
        ("-O3", "`-O3` is not a flag"),
        ("--ssa-rewrite=1", "takes no value"),
        ("--scalar-replacement=many", "`many` is no value"),
        ("--scalar-replacement=", "a value is missing"),
        ("--target-env", "a value is missing"),
        ("--target-env=vulkan9", "unknown environment"),
        ("--skip-pass=nothing", "`nothing` is no value"),
    ] {
        assert_fails(&folder.run(["in.spv", flag]), 2, message);
    }
}

#[test]
fn a_config_file_stands_for_its_flags() {
    let folder = folder();
    folder.write("fold.cfg", "# Don't prune.\r\n--simplify-instructions\r\n").write("empty.cfg", "");
    let direct = folder.run(["--simplify-instructions", "in.spvasm"]).success();
    assert_eq!(folder.run(["-Oconfig=fold.cfg", "in.spvasm"]).success(), direct);
    assert_eq!(folder.run(["-Oconfig", "fold.cfg", "in.spvasm"]).success(), direct);
    assert_fails(&folder.run(["-Oconfig=", "in.spvasm"]), 2, "a value is missing");
    assert!(folder.run(["-Oconfig=empty.cfg", "in.spvasm"]).success().contains("OpIMul"));
    assert_fails(&folder.write("self.cfg", "-Oconfig=self.cfg").run(["-Oconfig=self.cfg", "in.spv"]), 2, "self.cfg");
}

#[test]
fn the_environment_gives_a_version_and_limits_it() {
    let folder = folder();
    assert!(folder.run(["--target-env", "vulkan1.1", "in.spvasm"]).success().contains("; Version: 1.3"));
    assert_fails(&folder.run(["--target-env=vulkan1.1", "in.spv"]), 1, "vulkan1.1");
}

#[test]
fn the_id_bound_is_limited() {
    assert_fails(&folder().run(["--max-id-bound=4", "in.spv"]), 1, "bound");
}

#[test]
fn a_skipped_pass_does_not_run() {
    let folder = folder();
    for name in ["simplify", "simplify-instructions"] {
        assert!(folder.run(["--simplify-instructions", "--skip-pass", name, "in.spv"]).success().contains("OpIMul"));
    }
    let stats = folder.run(["-O", "--skip-pass=eliminate-dead-code-aggressive", "--stats", "in.spv"]).stderr;
    assert!(stats.contains("simplify") && !stats.contains("dce"), "{stats}");
}

fn bound(binary: &[u8]) -> u32 {
    u32::from_le_bytes(binary.as_chunks().0[3])
}

#[test]
fn compact_ids_leaves_no_gap() {
    let folder = folder();
    folder.write("sparse.spvasm", PRODUCT.replace("%product", "%900"));
    folder.run(["--compact-ids", "sparse.spvasm", "-o", "out.spv"]).success();
    assert_eq!(bound(&folder.read("out.spv")), 8);
}

#[test]
fn canonical_ids_survive_an_edit_and_a_renumbering() {
    let folder = folder();
    let edited = PRODUCT.replace("%six", "%3").replace("%fn =", "%bool = OpTypeBool\n%fn =");
    folder.write("edited.spvasm", edited);
    let [before, after] = ["in.spv", "edited.spvasm"].map(|input| folder.run(["--canonicalize-ids", input]).success());
    let kept: Vec<_> = after.lines().filter(|line| !line.contains("OpTypeBool")).collect();
    assert_eq!(before.lines().collect::<Vec<_>>(), kept);
    assert_eq!(folder.write("out.spvasm", before).run(["diff", "in.spv", "out.spvasm"]).success(), "");
}

#[test]
fn canonical_ids_stay_below_the_bound() {
    let folder = folder();
    folder.run(["--canonicalize-ids", "--max-id-bound=8", "in.spv", "-o", "out.spv"]).success();
    assert_eq!(bound(&folder.read("out.spv")), 8);
}

#[test]
#[ignore = "needs SPIRV-Tools"]
fn the_manual_has_every_flag_of_spirv_opt() {
    let manual = std::fs::read_to_string(project_path("docs/flags.md")).unwrap();
    let help = Folder::new().run_tool("spirv-opt", ["--help"]).success();
    let names =
        help.lines().filter(|line| line.starts_with("  -")).filter_map(|line| line[2..].split([' ', '=', '[']).next());
    let is_listed = |name: &&str| ['`', '=', '['].iter().any(|end| manual.contains(&format!("| `{name}{end}")));
    assert_eq!(names.filter(|name| !is_listed(name)).collect::<Vec<_>>(), ["-h,", "--version"]);
}

#[test]
fn a_command_must_come_first() {
    assert_fails(&folder().run(["--target-env=vulkan1.3", "check", "in.spv"]), 2, "must be the first argument");
}

#[test]
fn strip_debug_leaves_no_name_or_comment_in_text() {
    let folder = folder();
    let text = PRODUCT.replace('%', "%secret_").replace("\nOpReturnValue", " ; secret\n\n; secret\nOpReturnValue");
    folder.write("a.spvasm", format!("; secret\n{text}; secret\n"));
    for flags in [&["--strip-debug"][..], &["--strip-debug", "-O"], &["link", "--create-library", "--strip-debug"]] {
        let stripped = folder.run(flags.iter().chain(&["a.spvasm"])).success();
        assert!(stripped.contains("%f = OpFunction %uint") && !stripped.contains("secret"), "{stripped}");
    }
    let skipped = folder.run(["--strip-debug", "--skip-pass=strip-debug", "a.spvasm"]).success();
    assert!(skipped.contains("%secret_seven ; secret"), "{skipped}");
}

#[test]
fn a_file_of_flags_is_read_however_it_was_saved() {
    let text = "# What we ship.\n-O0\n--strip-debug\n";
    let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin_1 = [b"# \xe9\n", text.as_bytes()].concat();
    for saved in [text.replace('\n', "\r\n").into(), text.replace('\n', "\r").into(), wide, latin_1] {
        for argument in ["@flags", "-Oconfig=flags"] {
            let result = folder().write("flags", &saved).run([argument, "in.spvasm"]).success();
            assert!(result.contains("OpIMul") && !result.contains("OpName"), "{result}");
        }
    }
    assert_fails(&folder().write("flags", b"-o \xe9.spv").run(["@flags", "in.spv"]), 2, "is not UTF-8");
}
