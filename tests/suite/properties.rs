//! Random structured programs go through every pass and recipe, stay valid, and compute the same.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` try more and other programs.

mod counters;
mod decorations;
mod expressions;
mod faults;
mod generator;
mod guards;
mod resources;
mod statements;

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};
use spvasm_opt::{Assurance, CheckOptions, EquivOptions, Module, Options, Verdict};

use crate::corpus::{Skipped, run_on_each, skip_unless};
use crate::support::{project_path, sample_modules};

const TRIAL_STEPS: u64 = 4_000_000;

/// Most passes find little to do until calls are inlined and variables have become values.
const TO_VALUES: [&str; 3] = ["--inline-entry-points-exhaustive", "--scalar-replacement", "--ssa-rewrite"];

/// The passes and recipes that need no value and keep the meaning, from the table that the flags generate.
fn meaning_keeping_flags() -> Vec<String> {
    let manual = std::fs::read_to_string(project_path("docs/flags.md")).unwrap();
    let is_of_passes = |section: &&str| {
        ["Recipes", "Optimizing passes", "Other passes", "Passes that port"].iter().any(|it| section.starts_with(it))
    };
    let rows = manual.split("\n## ").filter(is_of_passes).flat_map(str::lines);
    let kept = rows.filter(|row| !row.to_lowercase().contains("changes the meaning") && !row.contains("| The same as"));
    let names = kept.filter_map(|row| row.strip_prefix("| `")?.split(['`', '[']).next());
    let flags: Vec<String> = names.filter(|name| !name.contains('=')).map(str::to_owned).collect();
    assert!(flags.len() > 30, "{flags:?}");
    flags
}

/// The choices that make a program. Fewer and smaller ones make a simpler one, so shrinking them shrinks it.
fn choices() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 0..1200)
}

fn runner(cases: u32) -> TestRunner {
    let (given, is_set) = (Config::default(), |name| std::env::var_os(name).is_some());
    TestRunner::new(Config {
        cases: if is_set("PROPTEST_CASES") { given.cases } else { cases },
        rng_seed: if is_set("PROPTEST_RNG_SEED") { given.rng_seed } else { RngSeed::Fixed(1) },
        failure_persistence: None,
        ..given
    })
}

/// The programs are small, and there are many.
fn trials() -> EquivOptions {
    EquivOptions::default().trials_only().max_steps(TRIAL_STEPS)
}

/// Counts the comparisons that were made, those of them that were decided, and those that were proved.
#[derive(Default)]
struct Judge {
    compared: Cell<usize>,
    decided: Cell<usize>,
    proved: Cell<usize>,
}

impl Judge {
    /// Holds `cases` random inputs to `property`.
    #[track_caller]
    fn check<S: Strategy>(cases: u32, inputs: S, property: impl Fn(&Self, S::Value) -> TestCaseResult) {
        let judge = Self::default();
        if let Err(failure) = runner(cases).run(&inputs, |input| property(&judge, input)) {
            panic!("{failure}");
        }
        let (compared, decided, proved) = (judge.compared.get(), judge.decided.get(), judge.proved.get());
        println!("{compared} results were compared, {decided} of them decided and {proved} proved");
        assert!(2 * proved > compared);
    }

    /// The result of `flags`, which must be valid and compute the same.
    fn survives(&self, module: &Module, flags: &[&str]) -> Result<Module, TestCaseError> {
        let fail = |fault: String| TestCaseError::fail(format!("{}: {fault}\n{}", flags.join(" "), module.to_text()));
        module.check(&CheckOptions::default()).map_err(|error| fail(format!("the input is invalid: {error}")))?;
        let options = Options::from_flags(flags.iter().chain(&["--verify"])).unwrap();
        let optimized = module.optimize(&options).map_err(|error| fail(error.to_string()))?;
        if optimized.warnings.iter().any(|warning| warning.text().contains("after their last round")) {
            return Err(fail("two rewrites undo each other".into()));
        }
        if optimized.module.to_words().ok() != module.to_words().ok() {
            optimized.module.check(&CheckOptions::default()).map_err(|error| fail(format!("invalid: {error}")))?;
            resources::keeps_non_uniform(&optimized.module.to_text()).map_err(fail)?;
            if optimized.assurance == Some(Assurance::Proved) {
                let trials = module.equiv(&optimized.module, &trials()).unwrap();
                if trials.verdict == Verdict::Different {
                    return Err(fail(format!("a false proof: {}", trials.summary)));
                }
                self.proved.update(|count| count + 1);
            }
            self.compared.update(|count| count + 1);
            self.decided.update(|count| count + usize::from(optimized.assurance > Some(Assurance::Undecided)));
        }
        Ok(optimized.module)
    }
}

#[test]
fn each_pass_keeps_the_meaning() {
    let flags = meaning_keeping_flags();
    Judge::check(3, choices(), |judge, choices| {
        let raw = generator::program(&choices);
        let in_values = judge.survives(&raw, &TO_VALUES)?;
        for flag in &flags {
            judge.survives(&raw, &[flag])?;
            judge.survives(&in_values, &[flag])?;
        }
        Ok(())
    });
}

#[test]
fn any_order_of_passes_keeps_the_meaning() {
    let flags = prop::collection::vec(prop::sample::select(meaning_keeping_flags()), 1..12);
    Judge::check(32, (choices(), flags), |judge, (choices, flags)| {
        let flags: Vec<&str> = flags.iter().map(String::as_str).collect();
        judge.survives(&generator::program(&choices), &flags).map(drop)
    });
}

#[test]
fn reshaping_loops_keeps_the_meaning() {
    let flags =
        ["--loop-invariant-code-motion", "--loop-unswitch", "--loop-peeling", "--loop-unroll-partial=2", "--code-sink"];
    Judge::check(6, choices(), |judge, choices| {
        let in_values = judge.survives(&generator::program(&choices), &TO_VALUES)?;
        flags.iter().try_fold(in_values, |module, flag| judge.survives(&module, &[flag])).map(drop)
    });
}

#[test]
fn the_recipes_keep_the_meaning() {
    Judge::check(24, choices(), |judge, choices| {
        let module = generator::program(&choices);
        ["-O", "-Os", "--legalize-hlsl"].into_iter().try_for_each(|recipe| judge.survives(&module, &[recipe]).map(drop))
    });
}

#[test]
fn the_passes_are_proved_one_by_one_on_the_samples() {
    let (flags, mut faults, mut changes, mut unproved) = (meaning_keeping_flags(), Vec::new(), 0, 0);
    run_on_each(sample_modules(), |path| {
        let mut module = Module::read("sample", std::fs::read(path).unwrap()).or(Err(Skipped("unreadable")))?;
        skip_unless(module.check(&CheckOptions::default()).is_ok(), "invalid")?;
        let options = EquivOptions::default().prove().max_steps(TRIAL_STEPS);
        skip_unless(module.equiv(&module, &options).unwrap().verdict == Verdict::Proved, "without a model")?;
        for flag in TO_VALUES.into_iter().chain(flags.iter().map(String::as_str)) {
            // A flag may refuse a module.
            let Ok(optimized) = module.optimize(&Options::from_flags([flag]).unwrap()) else { continue };
            if optimized.module.to_words().ok() != module.to_words().ok() {
                let found = module.equiv(&optimized.module, &options).unwrap();
                if found.verdict == Verdict::Different {
                    faults.push(format!("{flag} {}: {}", path.display(), found.summary));
                }
                changes += 1;
                unproved += usize::from(found.verdict != Verdict::Proved);
                module = optimized.module;
            }
        }
        Ok(())
    });
    println!("{unproved} of {changes} changes were not proved");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(20 * unproved < changes);
}

#[test]
fn the_programs_have_all_that_they_are_meant_to() {
    let all = std::cell::RefCell::new(String::new());
    let collect = |choices: Vec<u8>| {
        all.borrow_mut().push_str(&generator::program(&choices).to_text());
        Ok(())
    };
    runner(64).run(&choices(), collect).unwrap();
    let words = "RelaxedPrecision NoContraction NoSignedWrap NoUnsignedWrap FPFastMathMode NonUniform DenormFlushToZero \
        RoundingModeRTZ OpImageRead OpImageWrite OpImageFetch Volatile OpVectorExtractDynamic OpSwitch OpFunctionCall";
    for word in words.split_whitespace() {
        assert!(all.borrow().contains(&format!(" {word}")), "{word}");
    }
}
