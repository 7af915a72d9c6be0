//! Tests over many modules, which must not pass by skipping them all.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;

/// Why a test does not apply to a module.
pub struct Skipped(pub &'static str);

pub fn skip_unless(applies: bool, reason: &'static str) -> Result<(), Skipped> {
    if applies { Ok(()) } else { Err(Skipped(reason)) }
}

/// Runs `test` on each module, says how many it ran and skipped, and fails if it ran none.
#[track_caller]
pub fn run_on_each(modules: impl IntoIterator<Item = PathBuf>, mut test: impl FnMut(&Path) -> Result<(), Skipped>) {
    let (mut ran, mut skipped) = (0, BTreeMap::<_, usize>::new());
    for module in modules {
        match test(&module) {
            Ok(()) => ran += 1,
            Err(Skipped(reason)) => *skipped.entry(reason).or_default() += 1,
        }
    }
    let reasons: String = skipped.iter().map(|(reason, count)| format!("; {count} {reason}")).collect();
    let summary = format!("ran {ran} modules, skipped {}{reasons}", skipped.values().sum::<usize>());
    assert!(ran > 0, "{summary}");
    // The harness would hide what `eprintln!` says in a test that passes.
    let line = format!("{}: {summary}\n", thread::current().name().unwrap_or_default());
    io::stderr().write_all(line.as_bytes()).unwrap();
}

#[test]
#[should_panic = "ran 0 modules, skipped 1; 1 invalid"]
fn a_test_that_skips_every_module_fails() {
    run_on_each([PathBuf::new()], |_| Err(Skipped("invalid")));
}
