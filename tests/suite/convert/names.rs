//! Stable names. Users commit them, so a snapshot here changes only with an upgrade step in the changelog.

use std::fs;

use super::{assembled, cases, printed};
use crate::corpus::{run_on_each, skip_unless};
use crate::support::{Folder, project_path, sample_modules};

const MODULE: &str = include_str!("names.spvasm");

fn stable(text: &str) -> String {
    printed(&["dis"], assembled(text))
}

#[test]
fn the_scheme_is_pinned() {
    insta::assert_snapshot!(stable(MODULE));
}

#[test]
fn other_numbers_give_the_same_text() {
    assert_eq!(stable(&MODULE.replace("%float", "%900").replace("%main", "%3")), stable(MODULE));
}

#[test]
fn an_edit_renames_nothing_else() {
    let edited = MODULE.replace(
        "%sum = OpFAdd %float %root %half",
        "%squared = OpFMul %float %root %root\n%sum = OpFAdd %float %squared %half",
    );
    let (before, after) = (stable(MODULE), stable(&edited));
    let lost: Vec<_> = before.lines().filter(|line| !after.contains(line)).collect();
    assert!(matches!(lost[..], [line] if line.contains("OpFAdd")), "{lost:?}");
}

#[test]
fn the_names_of_deep_types_stay_short() {
    let levels = (1..200).map(|level| format!("%t{level} = OpTypeStruct %t{0} %t{0}\n", level - 1));
    let text = stable(&format!("%t0 = OpTypeBool\n{}", levels.collect::<String>()));
    assert!(text.split_whitespace().all(|word| word.len() <= 45), "{text}");
}

/// Loads a block of two members as a whole and in part. `BLOCK` stands for its members.
const STRIPPED: &str = "OpDecorate %Block Block
    OpDecorate %resource DescriptorSet 2  OpDecorate %resource Binding 5
    OpDecorate %out Location 1  OpDecorate %out Component 2
    %void = OpTypeVoid  %fn = OpTypeFunction %void  %float = OpTypeFloat 32  %int = OpTypeInt 32 1
    %zero = OpConstant %int 0
    %Block = OpTypeStruct BLOCK
    %to_block = OpTypePointer CLASS %Block  %to_float = OpTypePointer CLASS %float
    %to_output = OpTypePointer Output %float
    %resource = OpVariable %to_block CLASS  %out = OpVariable %to_output Output
    %main = OpFunction %void None %fn  %entry = OpLabel
    %whole = OpLoad %Block %resource  %first = OpCompositeExtract %float %whole 0
    %pointer = OpAccessChain %to_float %resource %zero  %again = OpLoad %float %pointer
    %sum = OpFAdd %float %first %again  OpStore %out %sum
    OpReturn  OpFunctionEnd";

#[test]
fn a_new_member_of_an_unnamed_block_renames_nothing() {
    let unbound = STRIPPED.replace("OpDecorate %resource DescriptorSet 2  OpDecorate %resource Binding 5", "");
    for (module, class, name) in
        [(STRIPPED, "Uniform", "%set2_binding5 ="), (&unbound, "PushConstant", "%pushconstant =")]
    {
        let with = |members| stable(&module.replace("CLASS", class).replace("BLOCK", members));
        let (before, after) = (with("%float"), with("%float %int"));
        let changed: Vec<_> = after.lines().filter(|line| !before.lines().any(|old| old == *line)).collect();
        assert!(matches!(changed[..], [line] if line.contains("OpTypeStruct")), "{changed:?}");
        assert!(after.contains(name) && after.contains("%output_loc1_component2 ="), "{after}");
    }
}

/// The file is what release 0.1 printed for the module, when resources and locals had other names.
#[test]
fn text_with_the_names_of_an_earlier_release_keeps_passing() {
    let stored = include_str!("names-0.1.spvasm");
    assert_ne!(stored, stable(MODULE));
    let folder = Folder::new();
    folder.write("a.expected.spvasm", stored);
    folder.write("a.spvasm", format!("; RUN: -O0 --skip-validation\n{}", stable(MODULE)));
    folder.run(["fmt", "--check", "a.expected.spvasm"]).success();
    assert!(folder.run(["test", "--bless", "."]).success().contains("1 passed"));

    folder.run(["fmt", "--stable-ids", "--write", "a.expected.spvasm"]).success();
    assert_eq!(folder.read("a.expected.spvasm"), stable(MODULE).as_bytes());
}

/// The snapshot is also what `spirv-dis` prints, as the next test shows.
#[test]
fn the_text_of_spirv_dis_is_pinned() {
    insta::assert_snapshot!(printed(&["dis", "--names=spirv-dis"], assembled(include_str!("friendly.spvasm"))));
}

#[test]
#[ignore = "needs SPIRV-Tools"]
fn the_text_of_spirv_dis_is_that_of_the_reference() {
    let corners = project_path("tests/suite/convert/friendly.spvasm");
    run_on_each([corners].into_iter().chain(cases("accept")).chain(sample_modules()), |path| {
        let folder = Folder::new();
        let ours = folder.write("in", fs::read(path).unwrap()).run(["as", "in", "-o", "in.spv"]);
        let theirs = folder.run_tool("spirv-dis", ["in.spv"]);
        skip_unless(ours.status == 0 && theirs.status == 0, "refused")?;
        assert_eq!(folder.run(["dis", "--names=spirv-dis", "in.spv"]).success(), theirs.stdout, "{path:?}");
        Ok(())
    });
}
