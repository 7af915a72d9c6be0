//! Agreement with `spirv-val`.

use std::fs;

use spvasm_opt::{CheckOptions, Module};

use super::cases;
use crate::corpus::{Skipped, run_on_each};
use crate::support::{Folder, sample_modules};

fn reference_accepts(folder: &Folder, module: &Module, env: &str, flags: &[String]) -> bool {
    folder.write("module.spv", module.to_bytes().unwrap());
    let flags = flags.iter().map(String::as_str).filter(|&flag| flag != "--pedantic");
    folder.run_tool("spirv-val", flags.chain(["--target-env", env, "module.spv"])).status == 0
}

#[test]
#[ignore = "needs SPIRV-Tools"]
fn the_cases_have_the_reference_verdicts() {
    let folder = Folder::new();
    let is_unexpected = |case: &cases::Case| {
        let accepts = reference_accepts(&folder, &Module::from_text(&case.text).unwrap(), &case.env, &case.flags);
        (accepts != case.rule.is_none()) != case.is_disputed
    };
    let headings: Vec<_> = cases::all().into_iter().filter(is_unexpected).map(|case| case.heading).collect();
    assert!(headings.is_empty(), "{}", headings.join("\n"));
}

/// Each sample is tried whole, and without one of its lines at each of a few places.
#[test]
#[ignore = "needs SPIRV-Tools"]
fn damaged_samples_get_the_reference_verdicts() {
    const PLACES: usize = 3;
    let folder = Folder::new();
    let (mut invalid, mut caught) = (0, 0);
    run_on_each(sample_modules(), |path| {
        let module = Module::read("sample", fs::read(path).unwrap()).map_err(|_| Skipped("unreadable"))?;
        let text = module.to_text();
        let lines: Vec<_> = text.lines().collect();
        let without = |place| {
            let gone = (text.len() + place * lines.len() / PLACES) % lines.len();
            Module::from_text(&[&lines[..gone], &lines[gone + 1..]].concat().join("\n")).ok()
        };
        for variant in (0..PLACES).filter_map(without).chain([module]) {
            let verdict = variant.check(&CheckOptions::default());
            if reference_accepts(&folder, &variant, "spv1.6", &[]) {
                assert_eq!(verdict, Ok(()), "a variant of {} is valid", path.display());
            } else {
                invalid += 1;
                caught += usize::from(verdict.is_err());
            }
        }
        Ok(())
    });
    assert!(invalid > 0 && caught * 100 >= invalid * 98, "only {caught} of {invalid} invalid modules were refused");
}
