//! What happens when a pass goes wrong. The faults are planted by wrapping the real passes.

use super::*;
use crate::base::Id;
use crate::ir::Module;
use crate::listing::Operand;
use crate::passes::{Context, Recipe, Transform};
use crate::source::Source;
use crate::spec::Op;
use crate::text;

/// Adds 1 to the first word of a buffer, by way of a local variable and beside dead code.
const SHADER: &str = r#"; Version: 1.3
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpName %main "main"
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%Data = OpTypeStruct %uint
%buffer_Data = OpTypePointer StorageBuffer %Data
%buffer = OpTypePointer StorageBuffer %uint
%local = OpTypePointer Function %uint
%fn = OpTypeFunction %void
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%data = OpVariable %buffer_Data StorageBuffer
%main = OpFunction %void None %fn
%entry = OpLabel
%copy = OpVariable %local Function
%word = OpAccessChain %buffer %data %zero
%old = OpLoad %uint %word
OpStore %copy %old
%again = OpLoad %uint %copy
%dead = OpIMul %uint %again %again
%new = OpIAdd %uint %again %one
OpStore %word %new
OpReturn
OpFunctionEnd
"#;

fn input() -> Listing {
    Source::new("in.spvasm", SHADER).read(None).unwrap()
}

fn printed(listing: &Listing) -> String {
    String::from_utf8(text::print(listing)).unwrap()
}

/// Optimizes `SHADER` with `damage` done each time that the pass `promote` has changed it.
fn planted(flags: &str, damage: fn(&mut Module)) -> Result<Optimized, Vec<Diagnostic>> {
    let apply = move |pass: &Pass, module: &mut Module, context: &mut Context| {
        let changed = pass.run(module, context)?;
        if changed && pass.name() == "promote" {
            damage(module);
        }
        Ok(changed)
    };
    let options = Options::parse(flags.split_whitespace()).unwrap();
    Pipeline::new(&options, &input, &apply).optimize(input(), None)
}

fn replace_addition(module: &mut Module, op: Op) {
    let addition: Option<Id> = module.functions[0].body().find(|&id| module.op(id) == Op::IAdd);
    if let Some(id) = addition {
        let operands = module.operands(id).to_vec();
        module.rewrite(id, op, &operands);
    }
}

fn mistype(module: &mut Module) {
    replace_addition(module, Op::FAdd);
}

fn miscompute(module: &mut Module) {
    replace_addition(module, Op::ISub);
}

fn crash(_: &mut Module) {
    panic!("planted");
}

#[track_caller]
fn assert_blamed(outcome: Result<Optimized, Vec<Diagnostic>>, deed: &str) {
    let error = outcome.unwrap_err().remove(0);
    assert!(error.message.starts_with(&format!("the pass `promote` {deed}")), "{error:?}");
    assert!(error.help.unwrap().contains("--skip-pass promote"));
}

#[test]
fn an_invalid_result_names_its_pass() {
    assert_blamed(planted("-O", mistype), "made the module invalid");
    assert_blamed(planted("--skip-validation --validate-after-all", mistype), "made the module invalid");
}

#[test]
fn a_result_breaks_no_rule_that_its_input_kept() {
    let repeat_a_type = |module: &mut Module| _ = module.declare(Op::TypeVoid, None, &[]);
    assert_blamed(planted("--ssa-rewrite", repeat_a_type), "made the module invalid: OpTypeVoid");

    let repeating =
        || Source::new("in.spvasm", SHADER.replace("%fn =", "%none = OpTypeVoid\n%fn =")).read(None).unwrap();
    let result = optimize(repeating(), &repeating, &Options::parse(["--ssa-rewrite"]).unwrap()).unwrap();
    assert_eq!(printed(&result.listing).matches("OpTypeVoid").count(), 2);
}

#[test]
fn the_result_keeps_the_rules_of_the_environment() {
    let unbind = |module: &mut Module| {
        let is_binding = |module: &Module, id| module.word(id, 1) == crate::spec::Decoration::Binding.word();
        module.retain(crate::spec::Section::Annotations, |module, id| !is_binding(module, id));
    };
    assert!(planted("-O", unbind).is_ok());
    assert_blamed(planted("-O --target-env=vulkan1.1", unbind), "made the module invalid");
}

#[test]
fn only_validate_after_all_sees_damage_that_a_later_pass_removes() {
    let mistype_dead_code = |module: &mut Module| {
        let dead = module.functions[0].body().find(|&id| module.op(id) == Op::IMul).unwrap();
        module.rewrite(dead, Op::FNegate, &[module.operands(dead)[0]]);
    };
    let flags = "--ssa-rewrite --eliminate-dead-code-aggressive";
    assert!(planted(flags, mistype_dead_code).is_ok());
    assert_blamed(planted(&format!("{flags} --validate-after-all"), mistype_dead_code), "made the module invalid");
}

#[test]
fn a_panic_names_its_pass() {
    assert_blamed(planted("-O", crash), "stopped: internal error: planted");
}

#[test]
fn verify_names_the_first_pass_that_changes_the_result() {
    assert!(planted("-O", miscompute).is_ok());
    assert_blamed(planted("--verify", miscompute), "changed what the module computes");
    assert_eq!(planted("--verify", |_| {}).unwrap().warnings, []);
}

#[test]
fn verify_judges_both_sides_of_a_pass_that_may_change_the_meaning() {
    let rebind = "--switch-descriptorset=0:1";
    assert_eq!(planted(&format!("--verify -O {rebind} -O"), |_| {}).unwrap().warnings, []);
    for flags in [format!("--verify -O {rebind}"), format!("--verify {rebind} -O")] {
        assert_blamed(planted(&flags, miscompute), "changed what the module computes");
    }
}

#[test]
fn the_advice_to_skip_the_pass_works() {
    assert_eq!(planted("--skip-pass promote", crash).unwrap().warnings, []);
}

#[test]
fn fallback_gives_the_input_with_a_warning() {
    for damage in [mistype, miscompute, crash] {
        let Optimized { listing, warnings, .. } = planted("--fallback --verify", damage).unwrap();
        assert_eq!(printed(&listing), printed(&input()));
        assert!(warnings[0].severity == Severity::Warning && warnings[0].message.contains("`promote`"));
    }
    assert_eq!(planted("--fallback --deny-warnings", crash).unwrap_err()[0].severity, Severity::Error);
}

#[test]
fn fallback_still_meets_obligations() {
    let text = printed(&planted("--fallback -O --strip-debug", crash).unwrap().listing);
    assert!(text.contains("OpIMul") && !text.contains("OpName"), "{text}");
    assert_blamed(planted("--fallback --legalize-hlsl", crash), "stopped");
}

#[test]
fn size_never_grows() {
    let bloat = |module: &mut Module| {
        let text: Vec<Operand> = crate::listing::string_operands(&[b'x'; 1000]).collect();
        module.declare(Op::ModuleProcessed, None, &text);
    };
    assert!(printed(&planted("-O", bloat).unwrap().listing).contains("xxx"));
    assert_eq!(printed(&planted("-Os", bloat).unwrap().listing), printed(&input()));
    let before = printed(&planted("--eliminate-dead-code-aggressive", |_| {}).unwrap().listing);
    assert_ne!(before, printed(&input()));
    assert_eq!(printed(&planted("--eliminate-dead-code-aggressive -Os", bloat).unwrap().listing), before);
}

#[test]
fn every_pass_can_be_skipped_by_its_name() {
    let mut names = Vec::new();
    for recipe in [Recipe::Speed, Recipe::Size, Recipe::Legalize] {
        // A recipe may repeat passes until nothing changes, so the claims of a change have to end.
        let enough = names.len() + 1000;
        let mut note = |pass: &Pass, _: &mut Module| {
            names.push(pass.name());
            Ok::<_, Diagnostic>(names.len() < enough)
        };
        recipe.run(&mut Module::lower(input()).unwrap(), &mut note).unwrap();
    }
    names.extend(flags::Flag::all().filter_map(flags::Flag::pass_name));
    assert!(names.contains(&"dce"));
    for name in names {
        assert!(Options::parse(["--skip-pass", name]).is_ok(), "{name}");
    }
}

#[test]
fn a_recipe_says_when_any_of_its_loops_runs_out_of_rounds() {
    let ending_with = |restless: Option<Pass>| {
        let mut step = |pass: &Pass, _: &mut Module| Ok::<_, Diagnostic>(restless.as_ref() == Some(pass));
        let mut module = Module::lower(input()).unwrap();
        // Inlining needs two functions.
        module.functions.extend_from_within(..);
        Recipe::Size.run(&mut module, &mut step).unwrap()
    };
    assert!(ending_with(None).warning().is_none());
    for pass in [Pass::ShareVariables, Pass::RepeatedCalls, Pass::Transform(Transform::UnifySigns)] {
        assert!(ending_with(Some(pass.clone())).warning().is_some(), "{pass:?}");
    }
}

#[test]
fn a_report_that_nobody_collects_is_not_dropped_silently() {
    assert!(planted("--stats", |_| {}).unwrap().warnings[0].message.contains("--stats"));
}
