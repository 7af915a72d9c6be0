//! The flags that port a module: what their results compute, and what they refuse. `tests/passes` has their snapshots.

use std::fs;

use crate::support::{Folder, Outcome, project_path};

/// A case of `tests/passes`, after some edits of its text.
struct Ported {
    folder: Folder,
    outcome: Outcome,
}

impl Ported {
    fn new(case: &str, edits: &[[&str; 2]]) -> Self {
        let given = fs::read_to_string(project_path(&format!("tests/passes/{case}.spvasm"))).unwrap();
        let text = edits.iter().fold(given, |text, [from, to]| {
            assert!(text.contains(from), "{case} has no `{from}`");
            text.replace(from, to)
        });
        let flags = shlex::split(text.lines().find_map(|line| line.strip_prefix("; RUN:")).unwrap()).unwrap();
        let folder = Folder::new();
        folder.write("in.spvasm", &text);
        let outcome = folder.run(flags.into_iter().chain(["in.spvasm", "-o", "out.spvasm"].map(String::from)));
        Self { folder, outcome }
    }

    /// The words that the result leaves in its one buffer.
    #[track_caller]
    fn run(&self, words: &str) -> Vec<u32> {
        let printed = self.folder.run(["run", "out.spvasm", "--buffer", &format!("0:0={words}")]).success();
        printed.split_whitespace().skip(2).map(|word| word.parse().unwrap()).collect()
    }
}

#[track_caller]
fn refuses(case: &str, edits: &[[&str; 2]], reason: &str) {
    let Ported { folder, outcome } = Ported::new(case, edits);
    assert!(outcome.status == 1 && outcome.stderr.contains(reason), "{outcome:?}");
    assert!(!outcome.stderr.contains("fault in spvasm-opt") && !folder.path("out.spvasm").exists(), "{outcome:?}");
}

#[test]
fn a_clamped_store_stays_in_its_buffer() {
    let ported = Ported::new("graphics-robust-access/buffer", &[]);
    for (index, words) in [(1, [0, 7, 0]), (3, [0, 0, 7]), (0x7fff_ffff, [0, 0, 7]), (0x8000_0000_u32, [7, 0, 0])] {
        assert_eq!(ported.run(&format!("{index},0*3"))[1..], words, "{index}");
    }
}

#[test]
fn later_passes_neither_drop_a_clamp_nor_double_it() {
    let then_optimized = ["--graphics-robust-access", "--graphics-robust-access -O"];
    let clamps = |case, edits: &[[&str; 2]]| {
        let Ported { folder, outcome } = Ported::new(case, edits);
        outcome.success();
        String::from_utf8(folder.read("out.spvasm")).unwrap().matches("SClamp").count()
    };
    let buffer = "graphics-robust-access/buffer";
    assert_eq!(clamps(buffer, &[then_optimized]), 1);
    let remainder = "%x = OpLoad %uint %first\n%small = OpBitwiseAnd %uint %x %u1\n%i = OpUMod %uint %x %small";
    let fixed = ["%Words = OpTypeRuntimeArray %uint", "%two = OpConstant %uint 2\n%Words = OpTypeArray %uint %two"];
    assert_eq!(clamps(buffer, &[then_optimized, fixed]), 1);
    let masked = "%x = OpLoad %uint %first\n%i = OpBitwiseAnd %uint %x %u1";
    for index in [remainder, masked] {
        assert_eq!(clamps(buffer, &[then_optimized, fixed, ["%i = OpLoad %uint %first", index]]), 1, "{index}");
    }
    let twice = ["--graphics-robust-access", "--graphics-robust-access --graphics-robust-access"];
    assert_eq!(clamps(buffer, &[twice]), 1);
}

#[test]
fn what_cannot_be_kept_in_bounds_is_refused() {
    let (case, store) = ("graphics-robust-access/buffer", "OpStore %word %u7");
    let with = |capability| ["OpCapability Shader", capability];
    let pointers = with("OpCapability Shader\nOpCapability VariablePointers");
    let stride = ["OpDecorate %Data Block", "OpDecorate %Data Block\nOpDecorate %StorageBuffer_uint ArrayStride 4"];
    let step = [store, "%far = OpPtrAccessChain %StorageBuffer_uint %word %i\nOpStore %far %u7"];
    refuses(case, &[pointers, stride, step], "OpPtrAccessChain cannot be kept in bounds");
    let undefined = [store, "%any = OpUndef %StorageBuffer_uint\nOpStore %any %u7"];
    refuses(case, &[pointers, undefined], "does not come from a typed variable");
    let physical = [
        ["Version: 1.3", "Version: 1.5"],
        with("OpCapability Shader\nOpCapability Int64\nOpCapability PhysicalStorageBufferAddresses"),
        ["Logical", "PhysicalStorageBuffer64"],
        ["%main = ", "%ulong = OpTypeInt 64 0\n%Far = OpTypePointer PhysicalStorageBuffer %uint\n%main = "],
        [store, "%wide = OpUConvert %ulong %i\n%far = OpConvertUToPtr %Far %wide\nOpStore %far %u7 Aligned 4"],
    ];
    refuses(case, &physical, "a physical pointer has no known size");
    let open = ["OpTypeArray %Data %u2", "OpTypeRuntimeArray %Data"];
    refuses("graphics-robust-access/array-of-buffers", &[open], "not reached as the member of a block");
}

#[test]
fn amd_instructions_become_what_computes_the_same() {
    assert_eq!(Ported::new("amd-ext-to-khr/three-operands", &[]).run("0,-1,9,4")[1..], [4, 9, 9]);
    // Three invocations, so the fourth of their quad is not active.
    let rows = [[11, 12, 10, 0, 10], [12, 0, 99, 1, 21], [0, 10, 12, 1, 33]];
    assert_eq!(Ported::new("amd-ext-to-khr/ballot", &[]).run("0*15"), rows.concat());
    let cube = Ported::new("amd-ext-to-khr/cube", &[]);
    for (direction, face_and_place) in [
        ("4.0,1.0,2.0", [0.0, 0.25, 0.375]),
        ("-4.0,1.0,2.0", [1.0, 0.75, 0.375]),
        ("1.0,4.0,2.0", [2.0, 0.625, 0.75]),
        ("1.0,-4.0,2.0", [3.0, 0.625, 0.25]),
        ("1.0,2.0,4.0", [4.0, 0.625, 0.25]),
        ("1.0,2.0,-4.0", [5.0, 0.375, 0.25]),
        ("1.0,1.0,1.0", [4.0, 1.0, 0.0]),
    ] {
        assert_eq!(cube.run(direction), face_and_place.map(f32::to_bits), "{direction}");
    }
}

#[test]
fn a_switch_reaches_the_descriptor_that_the_index_did() {
    for case in ["buffers-in-a-loop-header", "image-and-sampler"] {
        let Ported { folder, .. } = Ported::new(&format!("replace-desc-array-access-using-var-index/{case}"), &[]);
        folder.run(["equiv", "in.spvasm", "out.spvasm"]).success();
    }
}

#[test]
fn each_rule_packs_to_its_own_offsets() {
    for (rule, offsets, strides) in [
        ("std140", [0, 16, 32, 48, 80, 96, 144, 160], [16, 16]),
        ("std430", [0, 16, 32, 40, 48, 64, 112, 128], [4, 16]),
        ("scalar", [0, 4, 16, 24, 32, 36, 72, 84], [4, 12]),
        ("hlslCbuffer", [0, 4, 16, 32, 52, 64, 112, 128], [16, 16]),
    ] {
        let flags = format!("{rule} --skip-block-layout");
        let Ported { folder, .. } = Ported::new("struct-packing/std140", &[["std140", &flags]]);
        let text = String::from_utf8(folder.read("out.spvasm")).unwrap();
        let literals = |words: [&str; 2]| -> Vec<u32> {
            let lines = text.lines().filter(|line| words.iter().all(|word| line.contains(word)));
            lines.map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).collect()
        };
        assert_eq!(literals(["%Globals", "Offset"]), offsets, "{rule}");
        assert_eq!(literals(["Decorate", "Stride"]), strides, "{rule}");
    }
}

#[test]
fn a_struct_that_cannot_be_packed_is_refused() {
    let case = "struct-packing/std140";
    refuses(case, &[["=Globals", "=Locals"]], "no struct with an explicit layout has the name `Locals`");
    let other = [
        ["%main = ", "%Other = OpTypeStruct %Pair\n%main = "],
        ["OpDecorate %Globals Block", "OpDecorate %Globals Block\nOpMemberDecorate %Other 0 Offset 0"],
    ];
    refuses(case, &other, "%Pair would change, and is also part of another type");
    refuses(case, &[["%u2 = OpConstant", "%u2 = OpSpecConstant"]], "an array whose length is not known");
}

#[test]
fn a_result_that_the_environment_lacks_is_not_called_a_fault() {
    refuses("struct-packing/std140", &[["std140", "scalar --target-env=vulkan1.1"]], "--scalar-block-layout");
    refuses("upgrade-memory-model/accesses", &[["; RUN:", "; RUN: --target-env=vulkan1.0"]], "needs SPIR-V 1.3");
}

#[test]
fn the_other_flags_name_what_they_cannot_do() {
    let query = ["%texel = ", "%lod = OpImageQueryLod %v2float %both %at\n%texel = "];
    let declared = [["%v4float = ", "%v2float = OpTypeVector %float 2\n%v4float = "], query];
    refuses("replace-desc-array-access-using-var-index/non-uniform-sample", &declared, "its index is NonUniform");
    let in_struct = [
        "%main = ",
        "%Material = OpTypeStruct %Combined\n%p = OpTypePointer UniformConstant %Material\n\
         %material = OpVariable %p UniformConstant\n%main = ",
    ];
    refuses("split-combined-image-sampler/separate", &[in_struct], "of %material are in a struct");
    refuses(
        "convert-to-sampled-image/pair",
        &[["0:0", "0:0 --skip-validation"], ["0 1 Unknown", "0 2 Rgba8"]],
        "no image to sample",
    );
    refuses(
        "resolve-binding-conflicts/ripple",
        &[["Binding 0", "Binding 4294967295"]],
        "no binding is left for %sampler",
    );
    refuses("amd-ext-to-khr/ballot", &[["%u3 InclusiveScan", "%u2 InclusiveScan"]], "only a subgroup");
    refuses("replace-invalid-opcode/vertex", &[["OpReturn", "OpKill"]], "cannot run this OpKill");
    let shared = ["%main \"main\" %color", "%main \"main\" %color\nOpEntryPoint Vertex %main \"vertex\" %color"];
    refuses("replace-invalid-opcode/fragment", &[shared], "another entry point needs it");
    refuses("interpolate-fixup/loaded", &[["OpLoad %v4float %tint", "OpLoad %v4float %color"]], "cannot be traced");
    let local = [
        ["%entry = OpLabel", "%entry = OpLabel\n%own = OpVariable %Function_uint Function"],
        ["%a %copy", "%own %copy"],
    ];
    refuses("fix-storage-class/shared-as-local", &local, "chooses between pointers of different types");
}

#[test]
fn a_sampler_without_an_image_stays_with_a_warning() {
    let Ported { outcome, .. } =
        Ported::new("convert-to-sampled-image/other-binding", &[["%sampler Binding 0", "%sampler Binding 1"]]);
    assert!(outcome.status == 0 && outcome.stderr.contains("%sampler stays one"), "{outcome:?}");
}
