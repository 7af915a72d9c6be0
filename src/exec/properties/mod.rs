//! Random structured programs go through every pass and recipe, stay valid, and compute the same.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` try more and other programs.

mod expressions;
mod generator;
mod statements;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Baseline, Effort, Verdict};
use crate::check::{CheckOptions, check};
use crate::ir::Module;
use crate::listing::Listing;
use crate::pipeline::{Options, meaning_keeping_flags, optimize};
use crate::{binary, text};

/// Most passes find little to do until calls are inlined and variables have become values.
const TO_VALUES: [&str; 3] = ["--inline-entry-points-exhaustive", "--scalar-replacement", "--ssa-rewrite"];

fn config(cases: u32) -> Config {
    let (given, is_set) = (Config::default(), |name| std::env::var_os(name).is_some());
    Config {
        cases: if is_set("PROPTEST_CASES") { given.cases } else { cases },
        rng_seed: if is_set("PROPTEST_RNG_SEED") { given.rng_seed } else { RngSeed::Fixed(1) },
        failure_persistence: None,
        ..given
    }
}

/// The choices that make a program. Fewer and smaller ones make a simpler one, so shrinking them shrinks it.
fn choices() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(any::<u8>(), 0..1200)
}

/// A program, and what it computes.
struct Subject {
    listing: Listing,
    baseline: Baseline,
}

impl Subject {
    fn new(listing: Listing) -> Self {
        check(listing.clone(), &CheckOptions::default())
            .unwrap_or_else(|errors| panic!("{errors:?}\n{}", show(&listing)));
        Self { baseline: Baseline::new(&Module::lower(listing.clone()).unwrap(), Effort::QUICK), listing }
    }

    /// The result of `flags`, which must be valid and compute the same.
    fn survives(&self, flags: &[&str]) -> Result<Listing, TestCaseError> {
        let fail =
            |fault: String| TestCaseError::fail(format!("{}: {fault}\n{}", flags.join(" "), show(&self.listing)));
        let optimized = optimize(self.listing.clone(), &|| self.listing.clone(), &Options::parse(flags).unwrap());
        let result = optimized.map_err(|errors| fail(format!("{errors:?}")))?.listing;
        if binary::encode(&result, u32::MAX) != binary::encode(&self.listing, u32::MAX) {
            check(result.clone(), &CheckOptions::default()).map_err(|errors| fail(format!("invalid: {errors:?}")))?;
            match self.baseline.compare(&Module::lower(result.clone()).unwrap()) {
                Verdict::Same { values: 1.., .. } => {}
                verdict => return Err(fail(format!("{verdict:?}"))),
            }
        }
        Ok(result)
    }
}

fn show(listing: &Listing) -> String {
    String::from_utf8_lossy(&text::print(listing)).into_owned()
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn each_pass_and_recipe_keeps_the_meaning(choices in choices()) {
        let raw = Subject::new(generator::program(&choices));
        let in_values = Subject::new(raw.survives(&TO_VALUES)?);
        for flag in meaning_keeping_flags() {
            raw.survives(&[flag])?;
            in_values.survives(&[flag])?;
        }
    }
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn any_order_of_passes_keeps_the_meaning(
        choices in choices(),
        flags in prop::collection::vec(prop::sample::select(meaning_keeping_flags().collect::<Vec<_>>()), 1..12),
    ) {
        Subject::new(generator::program(&choices)).survives(&flags)?;
    }

    #[test]
    fn the_recipes_keep_the_meaning(choices in choices()) {
        let subject = Subject::new(generator::program(&choices));
        for recipe in ["-O", "-Os", "--legalize-hlsl"] {
            subject.survives(&[recipe])?;
        }
    }
}
