//! `diff --code`, `--interface` and `--markdown`.

use super::{sample, shader};
use crate::convert::assembled;
use crate::support::{Folder, Outcome};

#[track_caller]
fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    })
}

fn diff(options: &[&str], old: &str, new: &str) -> Outcome {
    let folder = Folder::new();
    folder.write("old", assembled(old)).write("new", assembled(new));
    folder.run(["diff"].iter().chain(options).chain(&["old", "new"]))
}

#[track_caller]
fn different(options: &[&str], old: &str, new: &str) -> String {
    let outcome = diff(options, old, new);
    assert_eq!((outcome.status, &outcome.stderr[..]), (1, ""), "{}", outcome.stdout);
    outcome.stdout
}

fn without_names(text: &str) -> String {
    text.lines().filter(|line| !line.contains("Name ")).flat_map(|line| [line, "\n"]).collect()
}

/// A `Light` gets a member between its two.
fn grown(surface: &str) -> String {
    let edits = [
        ("OpMemberName %Light_2 1 \"range\"", "OpMemberName %Light_2 1 \"range\" OpMemberName %Light_2 2 \"kind\""),
        ("%Light_2 1 Offset 12", "%Light_2 1 Offset 16 OpMemberDecorate %Light_2 2 Offset 12"),
        ("%Light_2 = OpTypeStruct %v3float %float", "%Light_2 = OpTypeStruct %v3float %float %int"),
        ("ArrayStride 16", "ArrayStride 32"),
        ("Offset 96", "Offset 128"),
    ];
    edited(surface, &edits)
}

#[test]
fn a_review_tells_the_meaning_the_cost_and_the_source_line() {
    let body = "%old = OpLoad %uint %sink OpLine %file 7 1 %new = OpIAdd %uint %old %v0 OpStore %sink %new";
    let old = edited(&shader("", body), &[("%void = ", "%file = OpString \"count.comp\" %void = ")]);
    let old = edited(
        &old,
        &[("Workgroup", "Output"), ("GLCompute", "Vertex"), ("OpExecutionMode %main LocalSize 1 1 1", "")],
    );
    let old = edited(
        &old,
        &[
            ("%void = ", "OpName %sink \"count\" OpDecorate %sink Location 0 %void = "),
            ("%sink = OpVariable %to_uint Output", "%sink = OpVariable %to_uint Output %v0"),
        ],
    );
    let commuted = edited(&old, &[("%old %v0", "%v0 %old")]);
    let longer =
        edited(&old, &[("%new = OpIAdd %uint %old", "%square = OpIMul %uint %old %old %new = OpIAdd %uint %square")]);
    insta::assert_snapshot!(
        different(&["--code", "-U0"], &old, &commuted) + "\n" + &different(&["--markdown"], &old, &longer)
    );
    assert_eq!(diff(&["--code"], &old, &edited(&old, &[("%file 7", "%file 8")])).success(), "");
    assert_eq!(diff(&["--interface"], &old, &longer).success(), "");
    assert_eq!(different(&["--code", "--stat"], &old, &longer), "new | +2 -1\n");
}

#[test]
fn the_interface_says_what_came_went_and_moved() {
    let (surface, histogram) = (sample("surface"), sample("histogram"));
    let rebound = [
        ("%shadow Binding 2", "%shadow Binding 5"),
        ("%material Component 1", "%material Component 2"),
        ("\"mode\"", "\"style\""),
        ("OpDecorate %color RelaxedPrecision", ""),
        ("OpCapability Shader\n", "OpCapability Shader OpCapability Int64\n"),
        ("OriginUpperLeft", "OriginUpperLeft OpExecutionMode %main EarlyFragmentTests"),
    ];
    let respecialized = [
        ("SpecId 0", "SpecId 3"),
        ("OpSpecConstant %uint 16", "OpSpecConstant %uint 8"),
        ("ArrayStride 4", "ArrayStride 8"),
    ];
    let reviews = [
        different(&["--interface"], &surface, &grown(&surface)),
        different(&["--interface"], &without_names(&surface), &without_names(&grown(&surface))),
        different(&["--interface"], &surface, &edited(&surface, &rebound)),
        different(&["--interface", "--markdown"], &histogram, &edited(&histogram, &respecialized)),
    ];
    insta::assert_snapshot!(reviews.join("\n"));
}

#[test]
fn made_up_names_are_those_of_the_old_module() {
    let old = sample("phis");
    let stat = different(&["--code", "--stat"], &old, &edited(&old, &[("%next_j = OpIAdd", "%next_j = OpISub")]));
    assert_eq!(stat, "new | +1 -1\n");
}

#[test]
fn names_are_a_difference_unless_debug_information_is_ignored() {
    let old = sample("surface");
    for new in [edited(&old, &[("\"range\"", "\"reach\""), ("\"total\"", "\"sum\"")]), without_names(&old)] {
        different(&["--code", "--stat"], &old, &new);
        assert_eq!(diff(&["--code", "--ignore-debug"], &old, &new).success(), "");
        assert_eq!(diff(&["--interface", "--ignore-debug"], &new, &old).success(), "");
    }
}

#[test]
fn the_extension_of_debug_information_is_ignored_with_it() {
    let old = sample("phis");
    let new = edited(&old, &[("OpMemoryModel", "OpExtension \"SPV_KHR_non_semantic_info\" OpMemoryModel")]);
    let new = edited(&new, &[("%next_j = OpIAdd", "%next_j = OpISub")]);
    assert!(different(&["--interface"], &old, &new).contains("added extension"));
    assert_eq!(diff(&["--interface", "--ignore-debug"], &old, &new).success(), "");
}

/// Each function takes on the other's body.
#[test]
fn ignored_names_guide_the_pairing_and_make_no_difference() {
    let module = |names: [&str; 2], functions: [(&str, &str); 2]| {
        let functions = functions.map(|(id, value)| {
            format!("%{id} = OpFunction %void None %main_type %{id}_entry = OpLabel OpStore %sink %{value} OpReturn OpFunctionEnd ")
        });
        let text = shader(
            "%v1 = OpConstant %uint 8 %v2 = OpConstant %uint 9",
            "%a = OpFunctionCall %void %f %b = OpFunctionCall %void %g",
        );
        let names = format!("OpName %f \"{}\" OpName %g \"{}\" %void = ", names[0], names[1]);
        edited(&text, &[("%void = ", &names)]) + " " + &functions.concat()
    };
    let old = module(["f", "g"], [("f", "v0"), ("g", "v1")]);
    let shifted = different(&["--ignore-debug", "-U0"], &old, &module(["f", "g"], [("f", "v1"), ("g", "v2")]));
    assert!(!shifted.contains("OpFunctionCall"), "{shifted}");
    let renamed = module(["g", "f"], [("g", "v1"), ("f", "v0")]);
    assert_eq!(diff(&["--ignore-debug"], &old, &renamed).success(), "");
    assert_eq!(diff(&["--code", "--ignore-debug"], &old, &renamed).success(), "");
}

#[test]
fn folders_are_reviewed_module_by_module() {
    let (folder, small) = (Folder::new(), shader("", "OpStore %sink %v0"));
    folder.write("a/same.spvasm", &small).write("b/same.spvasm", &small);
    folder.write("a/bad.spvasm", &small).write("b/bad.spvasm", shader("", "OpStore %sink %flag"));
    folder.write("a/gone.spvasm", &small).write("b/new.spvasm", &small);
    let outcome = folder.run(["diff", "--code", "a", "b"]);
    assert!(outcome.status == 2 && outcome.stderr.contains("bad.spvasm:6"), "{outcome:?}");
    insta::assert_snapshot!(outcome.stdout.replace('\\', "/"));
}

#[test]
fn flags_that_cannot_both_be_followed_are_refused() {
    let module = sample("phis");
    for flags in
        [["--code", "--interface"], ["--interface", "--stat"], ["--markdown", "--color"], ["--interface", "-U1"]]
    {
        assert_eq!(diff(&flags, &module, &module).status, 2, "{flags:?}");
    }
}
