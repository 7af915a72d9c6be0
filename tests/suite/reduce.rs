//! `reduce`, in the library and on the real binary.

use spvasm_opt::spirv::Op;
use spvasm_opt::{CheckOptions, ErrorKind, Module};

use crate::corpus::{run_on_each, skip_unless};
use crate::support::{modules_in, project_path};

const NESTED: &str = include_str!("reduce/nested.spvasm");

fn has(module: &Module, op: Op) -> bool {
    module.instructions().any(|inst| inst.op() == op)
}

fn for_vulkan() -> CheckOptions {
    let mut options = CheckOptions::default();
    options.target_env = Some("vulkan1.1".parse().unwrap());
    options
}

/// Reduces without naming an environment. Each candidate must be valid for Vulkan even so, since the input is.
fn reduced(is_interesting: impl Fn(&Module) -> bool) -> String {
    let test = |candidate: &Module| {
        candidate.check(&for_vulkan()).unwrap();
        is_interesting(candidate)
    };
    Module::from_text(NESTED).unwrap().reduce(&CheckOptions::default(), test).unwrap().to_text()
}

#[test]
fn an_instruction_is_taken_out_of_its_constructs() {
    insta::assert_snapshot!(reduced(|module| has(module, Op::BitReverse)));
}

#[test]
fn a_flow_of_data_keeps_its_names_and_the_decorations_that_vulkan_needs() {
    let stores_reversed = |module: &Module| {
        let mut stores = module.instructions().filter(|inst| inst.op() == Op::Store);
        stores.any(|store| {
            let mut sources = store.inputs().flat_map(|value| value.inputs());
            sources.clone().any(|inst| inst.name() == Some("data")) && sources.any(|inst| inst.op() == Op::BitReverse)
        })
    };
    insta::assert_snapshot!(reduced(stores_reversed));
}

#[test]
fn a_function_that_must_stay_loses_its_parameters() {
    let text = reduced(|module| has(module, Op::FunctionCall) && has(module, Op::Switch));
    assert!(
        !text.contains("OpFunctionParameter")
            && !text.contains("OpLoopMerge")
            && text.contains("OpSwitch %uint_0 %next\n"),
        "{text}"
    );
}

#[test]
fn the_input_must_be_valid_and_interesting() {
    let kind =
        |text: &str, holds| Module::from_text(text).unwrap().reduce(&for_vulkan(), |_| holds).unwrap_err().kind();
    assert_eq!(kind(NESTED, false), ErrorKind::Reduce);
    assert_eq!(kind(&NESTED.replace("OpCapability Shader", ""), true), ErrorKind::Check);
}

/// The test refuses candidates by a hash, which leads the search through all kinds of half-reduced modules.
#[test]
fn any_answers_lead_to_a_valid_module() {
    run_on_each(modules_in(&project_path("tests/passes")).into_iter().step_by(16), |path| {
        let module = Module::read("in", std::fs::read(path).unwrap()).unwrap();
        skip_unless(module.check(&CheckOptions::default()).is_ok(), "invalid")?;
        let input = module.to_words().unwrap();
        let test = |candidate: &Module| {
            let words = candidate.to_words().unwrap();
            words == input || words.iter().fold(0_u32, |sum, &word| sum.rotate_left(5) ^ word) % 5 == 0
        };
        let result = module.reduce(&CheckOptions::default(), test).unwrap();
        assert!(test(&result), "{path:?}");
        Module::from_words(&result.to_words().unwrap()).unwrap().check(&CheckOptions::default()).unwrap();
        Ok(())
    });
}

#[cfg(unix)]
mod command {
    use super::NESTED;
    use crate::golden::guide::{follow, shell};
    use crate::support::{Folder, Outcome, interrupt};

    fn reduce(folder: &Folder, args: &str) -> Outcome {
        folder.write("in.spvasm", NESTED);
        shell(folder, &format!("spvasm-opt reduce {args}"))
    }

    #[test]
    fn the_result_is_the_same_for_any_number_of_jobs() {
        let folder = Folder::new();
        for jobs in [1, 3] {
            let outcome = reduce(&folder, &format!("in.spvasm -o {jobs}.spv -j {jobs} -- grep -q OpPhi {{}}"));
            assert!(outcome.status == 0 && outcome.stderr.contains("removing instructions"), "{outcome:?}");
        }
        assert_eq!(folder.read("1.spv"), folder.read("3.spv"));
        let printed = reduce(&folder, "in.spvasm -o - -- grep -q OpPhi {}").success();
        assert_eq!(crate::convert::assembled(printed), folder.read("1.spv"));
    }

    #[test]
    fn nothing_is_written_unless_the_command_holds_on_a_valid_input() {
        let folder = Folder::new();
        folder.write("invalid.spvasm", NESTED.replace("OpExecutionMode %main LocalSize 1 1 1", "OpCapability Shader"));
        for (status, args, message) in [
            (
                1,
                "in.spvasm -o out -- sh -c 'echo why; false' {}",
                "must exit with 0\n\n`sh` failed (exit status: 1)\nstdout:\nwhy",
            ),
            (1, "in.spvasm -o out --fails-with why -- echo why {}", "must fail and print `why`"),
            (1, "in.spvasm -o out --timeout 1 -- sh -c 'sleep 60' {}", "did not finish"),
            (1, "in.spvasm -o out -- ./absent {}", "cannot run ./absent"),
            (1, "invalid.spvasm -o out -- true {}", "--skip-validation"),
            (2, "in.spvasm -o out -- true", "lacks {}"),
            (2, "in.spvasm -- true {}", "--output"),
        ] {
            let outcome = reduce(&folder, args);
            assert!(outcome.status == status && outcome.stderr.contains(message), "{args}: {outcome:?}");
            assert!(!folder.path("out").exists());
        }
        reduce(&folder, "invalid.spvasm -o out --skip-validation -- true {}").success();
        assert!(folder.read("out").len() < NESTED.len() / 4);
    }

    #[test]
    fn an_interruption_leaves_the_best_module_so_far() {
        let folder = Folder::new();
        let hangs_later = "grep -q OpLoopMerge $0 || exit 1; grep -q OpSwitch $0 || { grep -q OpSwitch out.spvasm || { touch late; sleep 600; }; }";
        folder.write("in.spvasm", NESTED);
        interrupt(
            &folder,
            &["reduce", "in.spvasm", "-o", "out.spvasm", "-j1", "--", "sh", "-c", hangs_later, "{}"],
            "late",
        );
        let best = String::from_utf8(folder.read("out.spvasm")).unwrap();
        assert!(best.contains("OpLoopMerge") && !best.contains("OpSwitch"), "{best}");
        folder.run(["check", "out.spvasm"]).success();
    }

    #[test]
    fn a_failed_proof_comes_with_the_command_that_shrinks_it() {
        let folder = Folder::new();
        folder.write("my shader.spvasm", include_str!("reduce/unproved.spvasm"));
        let failed = folder.run(["--prove", "--target-env", "vulkan1.3", "--fast-math", "-O", "my shader.spvasm"]);
        let advice = failed.stderr.lines().last().unwrap();
        assert!(failed.status == 1 && advice.starts_with("  spvasm-opt reduce "), "{failed:?}");
        shell(&folder, advice).success();
        assert!(!String::from_utf8(folder.read("reduced.spvasm")).unwrap().contains("Sqrt"));
        assert_eq!(folder.run(["--prove", "--fast-math", "-O", "reduced.spvasm"]).status, 1);
    }

    #[test]
    fn the_guide_holds() {
        let folder = follow("docs/reducing.md", "An example");
        assert!(folder.path("small.spvasm").exists());
    }
}
