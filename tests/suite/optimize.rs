//! The optimizer's command line, on the real binary.

mod batch;
mod cfg;
mod flags;
mod help;
mod reports;

use std::fs::File;
use std::process::Command;

use crate::corpus::{run_on_each, skip_unless};
use crate::support::{BINARY, Folder, Outcome, project_path, sample_modules};

/// Exports a function that returns 6 * 7.
pub const PRODUCT: &str = r#"OpCapability Shader
OpCapability Linkage
OpMemoryModel Logical GLSL450
OpName %f "f"
OpDecorate %f LinkageAttributes "f" Export
%uint = OpTypeInt 32 0
%fn = OpTypeFunction %uint
%six = OpConstant %uint 6
%seven = OpConstant %uint 7
%f = OpFunction %uint None %fn
%entry = OpLabel
%product = OpIMul %uint %six %seven
OpReturnValue %product
OpFunctionEnd
"#;

/// A folder with `PRODUCT` as `in.spvasm` and as `in.spv`.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("in.spvasm", PRODUCT).run(["as", "in.spvasm", "-o", "in.spv"]).success();
    folder
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&0x0723_0203_u32.to_le_bytes())
}

#[track_caller]
fn assert_fails(outcome: &Outcome, status: i32, message: &str) {
    assert!(outcome.status == status && outcome.stderr.contains(message), "{outcome:#?}");
}

#[test]
fn without_flags_it_optimizes_and_prints_text() {
    let outcome = folder().run(["in.spv"]);
    assert_eq!(outcome.stderr, "");
    assert!(outcome.success().contains("OpConstant %uint 42"));
}

#[test]
fn level_0_changes_no_word() {
    let folder = folder();
    folder.run(["-O0", "in.spvasm", "-o", "out.spv"]).success();
    assert_eq!(folder.read("out.spv"), folder.read("in.spv"));
}

#[test]
fn the_form_follows_the_name_then_the_input() {
    let folder = folder();
    for (args, binary) in [
        (&["in.spvasm", "-o", "out.spv"][..], true),
        (&["in.spv", "-o", "out.spvasm"], false),
        (&["in.spv", "-o", "out.bin"], true),
        (&["in.spvasm", "-o", "out.bin"], false),
        (&["in.spv", "-o", "out.spv", "--emit", "text"], false),
    ] {
        folder.run(args).success();
        assert_eq!(is_binary(&folder.read(args[2])), binary, "{args:?}");
    }
}

#[test]
fn a_dash_is_a_standard_stream() {
    let input = File::open(folder().path("in.spvasm")).unwrap();
    assert!(Outcome::of(Command::new(BINARY).args(["-", "-o", "-"]).stdin(input)).success().contains("%uint 42"));
}

#[test]
fn two_dashes_end_the_options() {
    assert!(folder().write("-O0", PRODUCT).run(["--", "-O0"]).success().contains("%uint 42"));
}

#[test]
fn bad_input_is_placed_and_leaves_the_output_alone() {
    let folder = folder();
    folder.write("bad.spvasm", PRODUCT.replace("%six %seven", "%six %sevem")).write("out.spv", "earlier");
    assert_fails(&folder.run(["bad.spvasm", "-o", "out.spv"]), 1, "bad.spvasm:12:");
    assert_fails(&folder.run(["--fallback", "bad.spvasm", "-o", "out.spv"]), 1, "bad.spvasm:12:");
    assert_eq!(folder.read("out.spv"), b"earlier");
}

#[test]
fn the_input_is_checked_unless_validation_is_skipped() {
    let folder = folder();
    folder.write("bad.spvasm", PRODUCT.replace("OpIMul", "OpFMul"));
    assert_fails(&folder.run(["-O0", "bad.spvasm"]), 1, "bad.spvasm:12:");
    assert!(folder.run(["-O0", "--skip-validation", "bad.spvasm"]).success().contains("OpFMul"));
}

#[test]
fn wrong_usage_is_status_2() {
    let folder = folder();
    assert_fails(&folder.run([""; 0]), 2, "Usage:");
    assert_fails(&folder.run(["-O"]), 2, "<INPUT>");
    assert_fails(&folder.run(["in.spv", "in.spvasm"]), 2, "--out-dir");
    assert_fails(&folder.run(["chek", "in.spv"]), 2, "`chek` is neither a file nor a command");
    assert_fails(&folder.run(["in.spv", "-o", "out.spv", "--out-dir", "out"]), 2, "cannot be used with");
}

#[test]
fn an_unknown_opcode_passes_through_unless_work_is_owed() {
    let folder = folder();
    let binary = [folder.read("in.spv"), 0x0001_fff0_u32.to_le_bytes().into()].concat();
    folder.write("new.spv", &binary);
    assert_fails(&folder.run(["new.spv", "-o", "out.spv"]), 0, "warning");
    assert_eq!(folder.read("out.spv"), binary);
    assert_fails(&folder.run(["new.spv", "--deny-warnings"]), 1, "error");
    assert_fails(&folder.run(["new.spv", "--legalize-hlsl", "--fallback"]), 1, "--legalize-hlsl");
}

#[test]
fn the_examples_pass_their_check_lines() {
    Folder::new().run(["test".into(), project_path("spvasm-examples")]).success();
}

#[test]
#[ignore = "needs SPIRV-Tools"]
fn valid_modules_stay_valid_under_each_recipe() {
    let folder = Folder::new();
    let is_valid = |file| folder.run_tool("spirv-val", ["--scalar-block-layout", file]).status == 0;
    run_on_each(sample_modules(), |path| {
        let path = path.to_str().unwrap();
        skip_unless(folder.run(["as", path, "-o", "in.spv"]).status == 0 && is_valid("in.spv"), "invalid")?;
        for flag in ["-O", "--canonicalize-ids", "-Os"] {
            folder.run([flag, "in.spv", "-o", "out.spv"]).success();
            assert!(is_valid("out.spv"), "{flag} {path}");
        }
        assert!(folder.read("out.spv").len() <= folder.read("in.spv").len(), "-Os grew {path}");
        Ok(())
    });
}

#[test]
fn a_tie_of_doubles_rounds_to_even() {
    for (tie, even) in [("0.5", "0"), ("1.5", "2"), ("2.5", "2"), ("-1.5", "-2")] {
        let text = format!(
            r#"OpCapability Shader
            OpCapability Float64
            %glsl = OpExtInstImport "GLSL.std.450"
            OpMemoryModel Logical GLSL450
            OpEntryPoint Vertex %main "main" %result
            OpDecorate %result Location 0
            %void = OpTypeVoid
            %fn = OpTypeFunction %void
            %double = OpTypeFloat 64
            %out = OpTypePointer Output %double
            %tie = OpConstant %double {tie}
            %result = OpVariable %out Output
            %main = OpFunction %void None %fn
            %entry = OpLabel
            %rounded = OpExtInst %double %glsl RoundEven %tie
            OpStore %result %rounded
            OpReturn
            OpFunctionEnd"#
        );
        let optimized = Folder::new().write("in.spvasm", text).run(["in.spvasm"]).success();
        assert!(optimized.contains(&format!("OpConstant %double {even}\n")), "{optimized}");
    }
}
