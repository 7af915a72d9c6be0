//! The public API. Its everyday uses are doctests; these are its promises.

use std::fs;

use spvasm_opt::spirv::Op;
use spvasm_opt::{
    Builder, CheckOptions, Diff, DiffOptions, Dispatch, Error, ErrorKind, LinkOptions, Module, Optimized, Options,
    Position, Version, assert_same, stable_text,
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
