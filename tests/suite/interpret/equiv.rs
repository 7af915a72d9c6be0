mod endings;
mod matrices;
mod proofs;
mod reach;
mod refinement;
mod search;

use super::{ONE_INVOCATION, Shader};
use crate::corpus::{run_on_each, skip_unless};
use crate::support::{Folder, Outcome, sample_modules};

const SAME: i32 = 0;
const DIFFERENT: i32 = 1;
const TROUBLE: i32 = 2;
const UNDECIDED: i32 = 3;

/// What the trials say. Where they find a difference, there must be no proof.
#[track_caller]
fn equiv(a: &str, b: &str) -> Outcome {
    let outcome = compare(&["--trials-only"], a, b);
    if outcome.status == DIFFERENT {
        assert_eq!(compare(&["--prove"], a, b).status, DIFFERENT, "{a}\n{b}");
    }
    outcome
}

fn compare(options: &[&str], a: &str, b: &str) -> Outcome {
    Folder::new().write("a.spvasm", a).write("b.spvasm", b).run([&["equiv", "a.spvasm", "b.spvasm"], options].concat())
}

/// Compares `shader` with itself after an edit.
#[track_caller]
fn edited(shader: Shader, from: &str, to: &str, status: i32) -> String {
    let text = shader.text();
    assert!(text.contains(from), "{text}");
    let outcome = equiv(&text, &text.replace(from, to));
    assert_eq!(outcome.status, status, "{}{}", outcome.stdout, outcome.stderr);
    outcome.stdout
}

const TEXTURED: Shader = Shader {
    capabilities: "",
    head: "OpEntryPoint Fragment %main \"main\" %uv %color
        OpExecutionMode %main OriginUpperLeft
        OpDecorate %uv Location 1
        OpDecorate %color Location 0
        OpDecorate %texture DescriptorSet 0
        OpDecorate %texture Binding 1",
    globals: "%Image = OpTypeImage %float 2D 0 0 0 1 Unknown
        %Texture = OpTypeSampledImage %Image
        %texture_type = OpTypePointer UniformConstant %Texture
        %uv_type = OpTypePointer Input %vec2
        %color_type = OpTypePointer Output %vec4
        %texture = OpVariable %texture_type UniformConstant
        %uv = OpVariable %uv_type Input
        %color = OpVariable %color_type Output",
    body: "%at = OpLoad %vec2 %uv
        %swapped = OpVectorShuffle %vec2 %at %at 1 0
        %sampler = OpLoad %Texture %texture
        %texel = OpImageSampleImplicitLod %vec4 %sampler %swapped
        OpStore %color %texel",
};

#[test]
fn a_difference_comes_with_its_output_lines_and_inputs() {
    insta::assert_snapshot!(edited(TEXTURED, "%sampler %swapped", "%sampler %at", DIFFERENT));
}

#[test]
fn the_interface_counts_and_ids_do_not() {
    assert!(edited(TEXTURED, "%swapped", "%other", SAME).contains("not a proof"));
    edited(TEXTURED, "Binding 1", "Binding 2", DIFFERENT);
    edited(TEXTURED, "Location 1", "Location 2", DIFFERENT);
    edited(TEXTURED, "Location 0", "Location 2", DIFFERENT);
    edited(TEXTURED, "OpStore %color %texel", "", DIFFERENT);
    edited(TEXTURED, "OpReturn", "OpKill", DIFFERENT);
    edited(TEXTURED, "\"main\"", "\"other\"", DIFFERENT);
    edited(Shader::compute(""), "LocalSize 1 1 1", "LocalSize 2 1 1", DIFFERENT);
}

#[test]
fn what_is_undefined_may_become_anything_but_not_the_reverse() {
    edited(Shader::compute("OpStore %w0 %undef"), "%w0 %undef", "%w0 %u3", SAME);
    edited(Shader::compute("OpStore %w0 %undef"), "OpStore %w0 %undef", "", SAME);
    edited(Shader::compute("OpStore %w0 %u0"), "%w0 %u0\n", "%w0 %undef\n", DIFFERENT);
    edited(
        Shader::compute("%y = OpLoad %uint %w1\n%x = OpUDiv %uint %u0 %y\nOpStore %w0 %x"),
        "%w0 %x",
        "%w0 %u0",
        SAME,
    );
    edited(
        Shader::compute("OpStore %w0 %u0"),
        "OpStore %w0 %u0",
        "%x = OpBitwiseAnd %uint %undef %u0\nOpStore %w0 %x",
        SAME,
    );
    edited(Shader::compute(""), "OpReturn", "OpUnreachable", DIFFERENT);
}

#[test]
fn memory_is_compared_by_its_bytes() {
    let copy = Shader::compute("%x = OpLoad %uint %w1\nOpStore %w1 %x\nOpStore %w0 %x");
    edited(copy, "OpStore %w1 %x", "", SAME);
    edited(copy, "OpStore %w1 %x", "OpStore %w2 %x", DIFFERENT);
    edited(copy, "ArrayStride 4", "ArrayStride 8", DIFFERENT);
    let shifted = copy
        .text()
        .replace("Offset 0", "Offset 0\nOpMemberDecorate %Block 1 Offset 4")
        .replace("Struct %words", "Struct %uint %words");
    let without_member = copy.text().replace("Offset 0", "Offset 4");
    assert_eq!(equiv(&shifted.replace("%buffer %u0", "%buffer %u1"), &without_member).status, SAME);
}

#[test]
fn rare_inputs_are_tried() {
    let zeros = Shader::compute("%x = OpLoad %uint %w0\n%y = OpShiftRightLogical %uint %x %u1\nOpStore %w0 %y");
    edited(zeros, "RightLogical", "RightArithmetic", DIFFERENT);
    let head = &format!("{ONE_INVOCATION}\nOpDecorate %n SpecId 0");
    let specialized = Shader { head, globals: "%n = OpSpecConstant %uint 2", ..Shader::compute("OpStore %w0 %n") };
    assert!(edited(specialized, "%w0 %n", "%w0 %u2", DIFFERENT).contains("SpecId 0 = "));
    edited(specialized, "OpSpecConstant %uint 2", "OpSpecConstant %uint 3", DIFFERENT);
}

#[test]
fn a_nan_is_among_the_inputs() {
    let body = "%at = OpLoad %vec2 %uv
        %u = OpCompositeExtract %float %at 0
        %v = OpCompositeExtract %float %at 1
        %less = OpFOrdLessThan %bool %u %v
        %grey = OpSelect %float %less %f0 %f1
        %all = OpCompositeConstruct %vec4 %grey %grey %grey %grey
        OpStore %color %all";
    assert!(edited(Shader { body, ..TEXTURED }, "FOrdLess", "FUnordLess", DIFFERENT).contains("NaN"));
}

#[test]
fn effects_keep_their_order() {
    let (barrier, atomic) = ("OpMemoryBarrier %u1 %u0\n", "%old = OpAtomicLoad %uint %w0 %u1 %u0\n");
    let both = &format!("{barrier}{atomic}");
    edited(Shader::compute(both), both, &format!("{atomic}{barrier}"), DIFFERENT);
    edited(Shader::compute(both), atomic, "", DIFFERENT);
    edited(Shader::compute("%x = OpLoad %uint %w0 Volatile"), "%x = OpLoad %uint %w0 Volatile", "", DIFFERENT);
    edited(Shader::compute("%x = OpLoad %uint %w0"), "%x = OpLoad %uint %w0", "", SAME);
}

#[test]
fn each_emitted_vertex_is_compared() {
    let geometry = Shader {
        capabilities: "Geometry",
        head: "OpEntryPoint Geometry %main \"main\" %size
            OpExecutionMode %main InputPoints
            OpExecutionMode %main OutputPoints
            OpExecutionMode %main OutputVertices 2
            OpDecorate %size Location 0",
        globals: "%size_type = OpTypePointer Output %float\n%size = OpVariable %size_type Output",
        body: "OpStore %size %f0\nOpEmitVertex\nOpStore %size %f1\nOpEmitVertex",
    };
    assert!(edited(geometry, "OpStore %size %f0", "", DIFFERENT).contains("at OpEmitVertex"));
    edited(geometry, "OpReturn", "OpStore %size %f0\nOpReturn", SAME);
}

#[test]
fn what_cannot_be_tested_is_undecided() {
    let broken = Shader::compute("").text().replace("OpReturn", "OpUnreachable");
    let outcome = equiv(&broken, &broken);
    assert!(outcome.status == UNDECIDED && outcome.stdout.contains("OpUnreachable is reached"), "{outcome:?}");
    assert_eq!(equiv(&broken, "OpNope").status, TROUBLE);
}

#[test]
fn no_sample_differs_from_its_optimized_form() {
    let folder = Folder::new();
    run_on_each(sample_modules(), |path| {
        let path = path.to_str().unwrap();
        skip_unless(folder.run(["check", path]).status == 0, "invalid")?;
        folder.run(["-O", path, "-o", "out.spv"]).success();
        let outcome = folder.run(["equiv", path, "out.spv"]);
        assert!([SAME, UNDECIDED].contains(&outcome.status), "{path}: {outcome:?}");
        skip_unless(outcome.status == SAME, "undecided")?;
        Ok(())
    });
}
