//! The public API. Its everyday uses are doctests; these are its promises.

use std::fs;

use spvasm_opt::inspect::Operand;
use spvasm_opt::spirv::{Op, StorageClass};
use spvasm_opt::{
    Builder, CheckOptions, Diff, DiffOptions, Dispatch, Error, ErrorKind, FileCheckOptions, LinkOptions, Module,
    Naming, Optimized, Options, Position, Version, assert_same, stable_text,
};

use crate::corpus::run_on_each;
use crate::support::{Folder, modules_in, project_path};

const HEAD: &str = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n";

/// Stores specialization constant 0 to the word of a buffer that a push constant picks.
const STORE: &str = r#"OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %data %push
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %words ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %Push Block
OpMemberDecorate %Push 0 Offset 0
OpDecorate %data DescriptorSet 1
OpDecorate %data Binding 2
OpDecorate %value SpecId 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%value = OpSpecConstant %uint 7
%words = OpTypeRuntimeArray %uint
%Data = OpTypeStruct %words
%Push = OpTypeStruct %uint
%to_data = OpTypePointer StorageBuffer %Data
%to_push = OpTypePointer PushConstant %Push
%to_word = OpTypePointer StorageBuffer %uint
%data = OpVariable %to_data StorageBuffer
%push = OpVariable %to_push PushConstant
%main = OpFunction %void None %fn
%entry = OpLabel
%pushed = OpLoad %Push %push
%index = OpCompositeExtract %uint %pushed 0
%word = OpAccessChain %to_word %data %zero %index
OpStore %word %value
OpReturn
OpFunctionEnd
"#;

fn place_of(error: &Error) -> String {
    error.messages()[0].location().map(ToString::to_string).unwrap_or_default()
}

#[test]
fn threads_share_modules_and_options() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Builder, CheckOptions, Diff, Dispatch, Error, LinkOptions, Optimized)>();

    let (module, options) = (Module::from_text(STORE).unwrap(), Options::default());
    let optimize = || module.optimize(&options).unwrap().module.to_words().unwrap();
    let [one, other] =
        std::thread::scope(|scope| [scope.spawn(optimize), scope.spawn(optimize)].map(|job| job.join().unwrap()));
    assert_eq!(one, other);
}

#[test]
fn results_are_those_of_the_command_line() {
    let folder = Folder::new();
    run_on_each(modules_in(&project_path("spvasm-examples")), |path| {
        let module = Module::read("example", fs::read(path).unwrap()).unwrap();
        let optimized = module.optimize(&"-Os --compact-ids".parse().unwrap()).unwrap().module;
        let flags = ["-Os", "--compact-ids", path.to_str().unwrap()];
        assert_eq!(optimized.to_text(), folder.run(flags).success());
        folder.run(flags.into_iter().chain(["-o", "out.spv"])).success();
        assert_eq!(optimized.to_bytes().unwrap(), folder.read("out.spv"));
        Ok(())
    });
}

#[test]
fn errors_point_into_the_input_after_it_was_read() {
    let module = Module::read("a.spvasm", STORE.replace("OpStore %word %value", "OpStore %word %pushed")).unwrap();
    let (checked, optimized) =
        (module.check(&CheckOptions::default()).unwrap_err(), module.optimize(&Options::default()).unwrap_err());
    assert_eq!((checked.kind(), optimized.kind()), (ErrorKind::Check, ErrorKind::Optimize));
    assert_eq!(place_of(&checked), "a.spvasm:31:1");
    assert_eq!(checked.messages(), optimized.messages());
    assert!(checked.to_string().contains("OpStore %word %pushed"));

    let words = module.to_words().unwrap();
    let error = Module::from_words(&words).unwrap().check(&CheckOptions::default()).unwrap_err();
    let Position::Word(index) = error.messages()[0].location().unwrap().position else { panic!("{error}") };
    assert_eq!(words[index] & 0xffff, Op::Store.word());
}

#[test]
fn errors_point_through_linking() {
    let read = |name, text: &str| Module::read(name, format!("{HEAD}{text}")).unwrap();
    let (good, wide) = (read("good", "%uint = OpTypeInt 32 0"), read("wide", "%ulong = OpTypeInt 64 0"));
    let mut options = LinkOptions::default();
    options.create_library = true;
    let inner = Module::link([&good, &wide], options).unwrap();
    let outer = Module::link([&good, &inner], options).unwrap();
    assert_eq!(place_of(&outer.check(&CheckOptions::default()).unwrap_err()), "wide:4:1");
    assert_eq!(Module::link([], options).unwrap_err().kind(), ErrorKind::Link);
}

#[test]
fn each_step_has_its_kind_of_error() {
    let kind = |outcome: Result<Module, Error>| outcome.unwrap_err().kind();
    assert_eq!(kind(Module::from_words(&[])), ErrorKind::Read);
    assert_eq!(
        kind(Module::from_words(&[u32::from_le_bytes(*b"OpNo"), u32::from_le_bytes(*b"p   ")])),
        ErrorKind::Read
    );
    assert_eq!(Options::from_flags(["-o", "out.spv"]).unwrap_err().kind(), ErrorKind::Flags);

    let mut builder = Builder::new(Version::V1_0);
    builder.emit(Op::Capability, ());
    assert_eq!(kind(builder.finish()), ErrorKind::Build);

    let module = Module::from_text(STORE).unwrap();
    let too_old = Options::default().with_target_env("vulkan1.0".parse().unwrap());
    assert!(module.optimize(&too_old).unwrap_err().to_string().contains("runs at most 1.0"));
    let bounded = module.optimize(&"-O0 --max-id-bound=5".parse().unwrap()).and_then(|result| result.module.to_words());
    assert!(bounded.unwrap_err().to_string().contains("bound"));
}

#[test]
fn warnings_come_with_the_result() {
    let module = Module::from_text(&format!("{HEAD}OpUnknown(60000, 1)")).unwrap();
    let Optimized { module: result, warnings, .. } = module.optimize(&Options::default()).unwrap();
    assert_eq!(result.to_words(), module.to_words());
    assert_eq!(warnings[0].location().unwrap().position, Position::Text { line: 4, column: 1 });
    assert!(module.optimize(&"--deny-warnings".parse().unwrap()).is_err());
}

#[test]
fn a_run_writes_buffers_only_if_it_succeeds() {
    let (module, mut words) = (Module::from_text(STORE).unwrap(), [1, 2]);
    module
        .run(Dispatch::default().entry("main").push_constants(&[1]).specialize(0, 9).buffer(1, 2, &mut words))
        .unwrap();
    assert_eq!(words, [1, 9]);
    let error = module.run(Dispatch::default().push_constants(&[2]).buffer(1, 2, &mut words)).unwrap_err();
    assert_eq!((error.kind(), place_of(&error), words), (ErrorKind::Run, "<text>:31:1".into(), [1, 9]));
}

#[test]
fn id_numbers_change_neither_stable_text_nor_sameness() {
    let [one, other] = [STORE.to_owned(), STORE.replace("%uint", "%90").replace("%index", "%1")]
        .map(|text| Module::from_text(&text).unwrap());
    let words = [&one, &other].map(|module| module.to_words().unwrap());
    assert_ne!(words[0], words[1]);
    assert_eq!(stable_text(&words[0]), stable_text(&words[1]));
    assert_same(&one, &other);
}

#[test]
fn debug_information_can_be_left_out_of_a_diff() {
    let named =
        Module::from_text(&STORE.replace("OpDecorate %words", "OpName %data \"data\"\nOpDecorate %words")).unwrap();
    let (plain, mut options) = (Module::from_text(STORE).unwrap(), DiffOptions::default());
    assert!(!plain.diff(&named, options).is_same());
    options.ignore_debug = true;
    assert_eq!(plain.diff(&named, options).to_string(), "");
}

#[test]
#[should_panic(expected = "OpSpecConstant %uint 8")]
fn the_assertion_fails_with_the_diff() {
    let actual = Module::from_text(&STORE.replace("%uint 7", "%uint 8")).unwrap();
    assert_same(&actual, &Module::from_text(STORE).unwrap());
}

#[test]
fn operands_have_the_types_that_the_grammar_gives_them() {
    let module = Module::from_text(
        r#"%glsl = OpExtInstImport "GLSL.std.450"
        %long = OpTypeInt 64 1  %byte = OpTypeInt 8 0  %half = OpTypeFloat 16  %pointer = OpTypePointer Private %half
        %wide = OpConstant %long -5000000000  %top = OpConstant %byte 255
        %tiny = OpConstant %half -0x1p-24  %huge = OpConstant %half 0x1p+16
        %sum = OpSpecConstantOp %long IAdd %wide %wide
        %root = OpExtInst %half %glsl Sqrt %tiny
        %loaded = OpLoad %half %root Volatile|Aligned 2
        OpSwitch %wide %root -1 %root
        OpUnknown(9999, 2) 7"#,
    )
    .unwrap();
    let named = |name| module.instructions().find(|inst| inst.name() == Some(name)).unwrap();
    let id = |name| Operand::Id(named(name).result().unwrap());
    let private = Operand::Enumerant { kind: "StorageClass", name: "Private", word: StorageClass::Private.word() };
    for (name, operands) in [
        ("glsl", vec![Operand::String("GLSL.std.450".into())]),
        ("pointer", vec![private, id("half")]),
        ("wide", vec![Operand::Int(-5_000_000_000)]),
        ("top", vec![Operand::Int(255)]),
        ("tiny", vec![Operand::Float(-1.0 / f64::from(1 << 24))]),
        ("huge", vec![Operand::Float(f64::INFINITY)]),
        ("sum", vec![Operand::Op(Op::IAdd), id("wide"), id("wide")]),
        ("root", vec![id("glsl"), Operand::Extended("Sqrt"), id("tiny")]),
        ("loaded", vec![id("root"), Operand::Mask { kind: "MemoryAccess", word: 3 }, Operand::Int(2)]),
    ] {
        assert_eq!(named(name).operands(), operands);
    }
    let last: Vec<_> = module.instructions().rev().take(2).map(|inst| inst.operands()).collect();
    assert_eq!(last[0], [Operand::Word(2 << 16 | 9999), Operand::Word(7)]);
    assert_eq!(last[1], [id("wide"), id("root"), Operand::Int(-1), id("root")]);
    assert_eq!(
        module.users(named("wide").result().unwrap()).map(|user| user.op()).collect::<Vec<_>>(),
        [Op::SpecConstantOp, Op::Switch]
    );
}

#[test]
fn functions_and_blocks_end_where_they_should_even_in_a_fragment() {
    let module = Module::from_text(
        "%f = OpFunction %void None %fn  %x = OpFunctionParameter %bool
         %head = OpLabel  OpSelectionMerge %end None  OpBranchConditional %x %open %end
         %open = OpLabel  OpNop
         %end = OpLabel  OpReturn
         %g = OpFunction %void None %fn  %only = OpLabel  OpFunctionEnd  OpNop",
    )
    .unwrap();
    let outline = module.functions().map(|function| {
        let blocks = function.blocks().map(|block| {
            let successors: Vec<_> = block.successors().filter_map(|next| next.label().name()).collect();
            format!("{} {} {successors:?}", block.label().name().unwrap(), block.instructions().count())
        });
        format!("{}/{}: {}", function.name(), function.parameters().count(), blocks.collect::<Vec<_>>().join(", "))
    });
    assert_eq!(outline.collect::<Vec<_>>(), [r#"f/1: head 2 ["open", "end"], open 1 [], end 1 []"#, "g/0: only 0 []"]);
}

#[test]
fn check_lines_take_prefixes_and_names_and_are_never_absent() {
    let module = Module::from_text("%a = OpTypeFloat 32 ; a comment\n%b = OpConstant %a 0.1").unwrap();
    let error = module.file_check("// CHECK: %b =\n// CHECK-NOT: 0.1").unwrap_err();
    assert_eq!((error.kind(), place_of(&error)), (ErrorKind::FileCheck, "<checks>:2:4".into()));
    assert!(module.file_check("CHECK: a comment").is_err() && module.file_check("CHEK: %b").is_err());

    let mut options = FileCheckOptions::default();
    (options.prefixes, options.names) = (vec!["DIS".into()], Naming::SpirvDis);
    module.file_check_with("DIS: ; Bound: 3\nCHECK: nothing\nDIS: %float_0_100000001 =", &options).unwrap();
    assert!(module.file_check_with("CHECK: OpConstant", &options).is_err());
}
