//! `link`, on the real binary.

use crate::support::{Folder, Outcome};

const HEAD: &str = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n";
const TYPES: &str = "%uint = OpTypeInt 32 0\n%step = OpTypeFunction %uint %uint\n";
const DECLARATION: &str = "%f = OpFunction %uint None %step\n%f_x = OpFunctionParameter %uint\nOpFunctionEnd\n";

/// Applies the imported `f` to the first word of a buffer.
fn program() -> String {
    format!(
        r#"{HEAD}
        OpEntryPoint GLCompute %main "main" %data
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %f LinkageAttributes "f" Import
        OpDecorate %Data Block
        OpMemberDecorate %Data 0 Offset 0
        OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 0
        {TYPES}
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %zero = OpConstant %uint 0
        %Data = OpTypeStruct %uint
        %to_data = OpTypePointer StorageBuffer %Data
        %to_word = OpTypePointer StorageBuffer %uint
        %data = OpVariable %to_data StorageBuffer
        {DECLARATION}
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %at = OpAccessChain %to_word %data %zero
        %x = OpLoad %uint %at
        %y = OpFunctionCall %uint %f %x
        OpStore %at %y
        OpReturn
        OpFunctionEnd
        "#
    )
}

/// Defines `f`, which adds `amount`.
fn adder(linkage: &str, amount: u32) -> String {
    format!(
        r#"OpCapability Shader
        OpCapability Linkage
        OpExtension "SPV_KHR_linkonce_odr"
        OpMemoryModel Logical GLSL450
        OpDecorate %f LinkageAttributes "f" {linkage}
        {TYPES}
        %amount = OpConstant %uint {amount}
        %f = OpFunction %uint None %step
        %x = OpFunctionParameter %uint
        %start = OpLabel
        %sum = OpIAdd %uint %x %amount ; may wrap
        OpReturnValue %sum
        OpFunctionEnd
        "#
    )
}

/// Defines `f`, which adds the imported variable `bias`.
fn bias_user() -> String {
    adder("Export", 0)
        .replace("%uint = ", "OpName %uint \"word\"\nOpDecorate %bias LinkageAttributes \"bias\" Import\n%uint = ")
        .replace("%amount = OpConstant %uint 0", "%to = OpTypePointer Private %uint\n%bias = OpVariable %to Private")
        .replace("%sum =", "%amount = OpLoad %uint %bias\n%sum =")
}

fn bias() -> String {
    format!(
        r#"{HEAD}
        OpName %uint "number"
        OpDecorate %bias LinkageAttributes "bias" Export
        {TYPES}
        %to = OpTypePointer Private %uint
        %five = OpConstant %uint 5
        %bias = OpVariable %to Private %five
        "#
    )
}

/// A compute shader whose `WorkgroupSize` is `size` wide, and whose `LocalSize` is 1.
fn sized(name: &str, size: u32) -> String {
    format!(
        r#"{HEAD}
        OpEntryPoint GLCompute %main "{name}"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %size BuiltIn WorkgroupSize
        %uint = OpTypeInt 32 0
        %v3uint = OpTypeVector %uint 3
        %one = OpConstant %uint 1
        %width = OpConstant %uint {size}
        %size = OpConstantComposite %v3uint %width %one %one
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %main = OpFunction %void None %fn
        %entry = OpLabel
        OpReturn
        OpFunctionEnd
        "#
    )
}

/// Links the modules, as `a.spvasm`, `b.spvasm` and so on, into `out.spvasm`.
fn link(modules: &[String], options: &[&str]) -> (Folder, Outcome) {
    let folder = Folder::new();
    let names: Vec<_> = ('a'..).take(modules.len()).map(|letter| format!("{letter}.spvasm")).collect();
    names.iter().zip(modules).for_each(|(name, text)| _ = folder.write(name, text));
    let args = ["link", "-o", "out.spvasm"].iter().chain(options).copied().chain(names.iter().map(String::as_str));
    let outcome = folder.run(args);
    (folder, outcome)
}

/// The folder and the text of a result that must be valid.
#[track_caller]
fn linked(modules: &[String], options: &[&str]) -> (Folder, String) {
    let (folder, outcome) = link(modules, options);
    outcome.success();
    folder.run(["check", "out.spvasm"]).success();
    let text = String::from_utf8(folder.read("out.spvasm")).unwrap();
    (folder, text)
}

/// What the linked program makes of 10.
#[track_caller]
fn result(modules: &[String], options: &[&str]) -> String {
    linked(modules, options).0.run(["run", "out.spvasm", "--buffer", "0:0=10"]).success().trim().to_owned()
}

#[track_caller]
fn assert_refused(modules: &[String], message: &str) {
    let (folder, outcome) = link(modules, &[]);
    assert_eq!(outcome.status, 1);
    assert!(outcome.stderr.contains(message), "{}", outcome.stderr);
    assert!(!folder.path("out.spvasm").exists());
}

#[test]
fn functions_and_variables_are_resolved() {
    let modules = [program(), bias_user(), bias()];
    assert_eq!(result(&modules, &[]), "0:0 = 15");
    insta::assert_snapshot!(linked(&modules, &[]).1);
}

#[test]
fn pass_flags_run_on_the_result() {
    let modules = [program(), bias_user(), bias()];
    assert!(!linked(&modules, &["--strip-debug"]).1.contains("OpName"));
    assert_eq!(result(&modules, &["-O"]), "0:0 = 15");
}

#[test]
fn a_binary_library_links_again() {
    let (folder, library) = linked(&[bias_user(), bias()], &["--create-library"]);
    assert!(library.contains(r#""f" Export"#) && !library.contains("Import"));
    folder.write("main.spvasm", program()).run(["as", "out.spvasm", "-o", "library.spv"]).success();
    folder.run(["link", "library.spv", "main.spvasm", "-o", "all.spv"]).success();
    assert_eq!(folder.run(["run", "all.spv", "--buffer", "0:0=1"]).success().trim(), "0:0 = 6");
}

#[test]
fn partial_linkage_keeps_one_declaration_before_the_definitions() {
    let modules = [sized("first", 1), program(), program().replace("\"main\"", "\"other\"")];
    let (_, text) = linked(&modules, &["--allow-partial-linkage"]);
    assert_eq!(text.matches(r#""f" Import"#).count(), 1);
}

#[test]
fn an_export_wins_over_link_once_definitions_and_else_the_first_does() {
    let once = |amount| adder("LinkOnceODR", amount);
    assert_eq!(result(&[program(), once(1), once(2)], &[]), "0:0 = 11");
    assert_eq!(result(&[program(), once(1), adder("Export", 3), once(2)], &[]), "0:0 = 13");
}

#[test]
fn bad_symbols_are_named_with_their_files() {
    let export = adder("Export", 1);
    assert_refused(&[program()], r#"the symbol "f" is imported by a.spvasm, but no module exports it"#);
    assert_refused(
        &[program(), export.clone(), export.clone()],
        r#""f" is exported twice, by b.spvasm and by c.spvasm"#,
    );
    assert_refused(
        &[program(), export.replace("32 0", "32 1")],
        r#""f" has another type in a.spvasm than in b.spvasm"#,
    );
}

#[test]
fn modules_must_agree() {
    let export = adder("Export", 1);
    assert_refused(&[program(), export.replace("GLSL450", "Simple")], "a.spvasm and b.spvasm have different");
    let modules = [program(), format!("; Version: 1.4\n{export}")];
    assert_refused(&modules, "a.spvasm is SPIR-V 1.6, but b.spvasm is SPIR-V 1.4");
    assert!(linked(&modules, &["--use-highest-version"]).1.contains("; Version: 1.6"));
}

#[test]
fn a_program_needs_distinct_entry_points() {
    assert_refused(&[adder("Export", 1)], "none of the modules has an entry point");
    assert_refused(&[sized("main", 1), sized("main", 1)], r#""main" is defined twice, by a.spvasm and by b.spvasm"#);
}

#[test]
fn a_workgroup_size_does_not_reach_other_modules() {
    assert!(linked(&[sized("a", 8), bias()], &[]).1.contains("WorkgroupSize"));
    assert!(!linked(&[sized("a", 1), sized("b", 1)], &[]).1.contains("WorkgroupSize"));
    assert_refused(&[sized("a", 1), sized("b", 8)], "the WorkgroupSize of b.spvasm would apply");
}

#[test]
fn one_workgroup_size_stays_if_all_kernels_have_it() {
    let specialized = |name, spec_id: u32, default| {
        sized(name, default)
            .replace("%width = OpConstant", "%width = OpSpecConstant")
            .replace("OpConstantComposite", "OpSpecConstantComposite")
            .replace("OpDecorate", &format!("OpDecorate %width SpecId {spec_id}\nOpDecorate"))
    };
    for modules in [[sized("a", 8), sized("b", 8)], [specialized("a", 0, 1), specialized("b", 0, 1)]] {
        assert_eq!(linked(&modules, &[]).1.matches("BuiltIn WorkgroupSize").count(), 1);
    }
    for other in [specialized("b", 1, 1), specialized("b", 0, 2), sized("b", 1)] {
        assert_refused(&[specialized("a", 0, 1), other], "the WorkgroupSize of a.spvasm would apply");
    }
}

#[test]
fn a_resource_of_two_modules_is_one_variable_if_they_declare_it_alike() {
    let variables = |edits: &[(&str, &str)]| {
        let second =
            edits.iter().fold(program().replace("\"main\"", "\"second\""), |text, (from, to)| text.replace(from, to));
        linked(&[program(), second, adder("Export", 1)], &[]).1.matches("OpVariable").count()
    };
    assert_eq!(variables(&[]), 1);
    assert_eq!(variables(&[("Binding 0", "Binding 1")]), 2);
    assert_eq!(variables(&[("Offset 0", "Offset 4")]), 2);
    assert_eq!(variables(&[("Binding 0", "Binding 0 OpDecorate %data Coherent")]), 2);
    let twin = "OpDecorate %twin DescriptorSet 0 OpDecorate %twin Binding 0 OpDecorate %Data Block";
    assert_eq!(
        variables(&[
            ("OpDecorate %Data Block", twin),
            ("%data =", "%twin = OpVariable %to_data StorageBuffer %data =")
        ]),
        2
    );
}

#[test]
fn a_pointer_mismatch_is_cast_on_request() {
    let kernel = |linkage: &str, width: u32, rest: &str| {
        format!(
            r#"OpCapability Kernel OpCapability Addresses OpCapability Linkage OpCapability Int8
            OpMemoryModel Physical32 OpenCL
            OpDecorate %f LinkageAttributes "f" {linkage}
            %void = OpTypeVoid
            %pointee = OpTypeInt {width} 0
            %pointer = OpTypePointer CrossWorkgroup %pointee
            %fn = OpTypeFunction %void %pointer
            %f = OpFunction %void None %fn
            %p = OpFunctionParameter %pointer
            {rest} OpReturn OpFunctionEnd"#
        )
    };
    let caller = "OpFunctionEnd %g = OpFunction %void None %fn %q = OpFunctionParameter %pointer
        %start = OpLabel %call = OpFunctionCall %void %f %q";
    let modules = [kernel("Import", 8, caller), kernel("Export", 32, "%entry = OpLabel")];
    assert_refused(&modules, "has another type");
    let flags = ["--create-library", "--allow-pointer-mismatch"];
    assert_eq!(linked(&modules, &flags).1.matches("OpBitcast").count(), 1);
    let elsewhere = [modules[0].clone(), modules[1].replace("CrossWorkgroup", "Workgroup")];
    assert_eq!(link(&elsewhere, &flags).1.status, 1);
}

#[test]
fn an_error_points_into_its_own_file() {
    let broken = adder("Export", 1).replace("OpIAdd", "OpFAdd");
    let line = broken.lines().position(|line| line.contains("OpFAdd")).unwrap() + 1;
    assert_refused(&[program(), broken], &format!("b.spvasm:{line}:"));
}

#[test]
#[ignore = "needs SPIRV-Tools"]
fn the_reference_accepts_the_result() {
    let (folder, _) = linked(&[program(), bias_user(), bias()], &[]);
    folder.run_tool("spirv-as", ["out.spvasm", "-o", "out.spv"]).success();
    folder.run_tool("spirv-val", ["--target-env", "vulkan1.3", "out.spv"]).success();
}

#[test]
fn every_unreadable_input_is_named() {
    let (_, outcome) = link(&["OpWrong".into(), program(), "OpWorse".into()], &[]);
    assert!(outcome.status == 1 && outcome.stderr.contains("a.spvasm") && outcome.stderr.contains("c.spvasm"));
}

#[test]
fn the_passes_on_the_result_are_reported() {
    let (_, outcome) = link(&[program(), adder("Export", 1)], &["-O", "--explain", "--deny-warnings"]);
    assert!(outcome.status == 0 && outcome.stderr.contains("<linked> after inline"), "{outcome:?}");
}

#[test]
fn a_newer_version_may_not_make_a_module_invalid() {
    let module = |version: &str, decoration: &str| {
        format!(
            "; Version: {version}\nOpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450
             OpDecorate %Data {decoration}\n%uint = OpTypeInt 32 0\n%Data = OpTypeStruct %uint"
        )
    };
    let folder = Folder::new();
    folder.write("old.spvasm", module("1.0", "BufferBlock")).write("new.spvasm", module("1.5", "Block"));
    let outcome = folder.run(["link", "--create-library", "--use-highest-version", "old.spvasm", "new.spvasm"]);
    assert_eq!(outcome.status, 1);
    assert!(outcome.stderr.contains("BufferBlock does not exist after SPIR-V 1.3"), "{}", outcome.stderr);
}

#[test]
fn what_precedes_the_globals_of_a_later_module_precedes_all_globals() {
    let with_line = program().replace(TYPES, &format!("OpLine %file 1 1\n{TYPES}"));
    let with_line = with_line.replacen("OpDecorate", "%file = OpString \"a.comp\"\nOpDecorate", 1);
    let aliasing = "OpCapability MemoryAccessAliasingINTEL\nOpExtension \"SPV_INTEL_memory_access_aliasing\"\n";
    let library = adder("Export", 1)
        .replace("OpCapability Shader\n", "")
        .replace(TYPES, &format!("%domain = OpAliasDomainDeclINTEL\n{TYPES}"));
    let library = library.replacen(
        "OpCapability Linkage",
        &format!("OpCapability Geometry\nOpCapability Linkage\n{aliasing}"),
        1,
    );
    let (_, text) = linked(&[with_line, library], &[]);
    let order = ["Geometry", "OpAliasDomainDeclINTEL", "OpLine", "OpTypeInt", "OpNoLine", "%amount"];
    assert!(order.map(|part| text.find(part).unwrap()).is_sorted(), "{text}");
}

#[test]
fn a_library_shares_the_outputs_of_its_programs() {
    let with_output = |text: String| {
        let declared = format!("{TYPES}%to_out = OpTypePointer Output %uint\n%out = OpVariable %to_out Output\n");
        let decorated = text.replacen("OpDecorate", "OpDecorate %out Location 0\nOpDecorate", 1);
        decorated.replace(TYPES, &declared).replace("\"main\" %data", "\"main\" %data %out")
    };
    let first = with_output(program());
    let second = first.replace("\"main\"", "\"second\"");
    let outputs = |library: String| {
        let (_, text) = linked(&[first.clone(), second.clone(), library], &[]);
        text.matches("OpVariable %to_out").count()
    };
    assert_eq!(outputs(adder("Export", 1)), 2);
    assert_eq!(outputs(with_output(adder("Export", 1)).replace("OpReturnValue", "OpStore %out %x\nOpReturnValue")), 1);
}
