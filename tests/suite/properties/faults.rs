//! No pair of programs that the interpreter tells apart is proved.

use std::cell::Cell;

use proptest::prelude::*;
use spvasm_opt::{CheckOptions, EquivOptions, Module, Verdict};

use super::{TRIAL_STEPS, choices, generator, runner, trials};

/// Each takes the place of the next in its row, and the last that of the first.
const LOOKALIKES: &[&[&str]] = &[
    &["OpIAdd", "OpISub", "OpIMul"],
    &["OpFAdd", "OpFSub", "OpFMul", "OpFDiv"],
    &["OpBitwiseAnd", "OpBitwiseOr", "OpBitwiseXor"],
    &["OpShiftLeftLogical", "OpShiftRightLogical", "OpShiftRightArithmetic"],
    &["OpULessThan", "OpULessThanEqual", "OpSLessThan", "OpSLessThanEqual"],
    &["OpUGreaterThan", "OpUGreaterThanEqual", "OpSGreaterThan", "OpSGreaterThanEqual"],
    &["OpFOrdLessThan", "OpFUnordLessThan", "OpFOrdLessThanEqual"],
    &["OpIEqual", "OpINotEqual"],
    &["OpLogicalAnd", "OpLogicalOr"],
    &["OpUDiv", "OpUMod"],
    &["NoContraction", "RelaxedPrecision"],
];

/// The wrong lines that may stand for `line`. `other` is an id that may be of use as an operand.
fn faults(line: &str, other: &str) -> Vec<String> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let mut faults = Vec::new();
    for row in LOOKALIKES {
        let found = row.iter().position(|word| words.contains(word));
        faults.extend(found.map(|at| line.replace(row[at], row[(at + 1) % row.len()])));
    }
    match words[..] {
        ["OpStore", pointer, ..] => faults.extend([String::new(), format!("OpStore {pointer} {other}")]),
        ["OpImageWrite", ..] => faults.push(String::new()),
        ["OpBranchConditional", condition, yes, no] => {
            faults.push(format!("OpBranchConditional {condition} {no} {yes}"))
        }
        [_, "=", op, _, ref operands @ .., a, b] if op != "OpPhi" && [a, b].iter().all(|id| id.starts_with('%')) => {
            let start = words[..4 + operands.len()].join(" ");
            faults.extend([format!("{start} {b} {a}"), format!("{start} {a} {other}")]);
        }
        _ => {}
    }
    faults
}

#[test]
fn no_planted_fault_that_the_interpreter_sees_is_proved() {
    let (proved, different) = (Cell::new(0), Cell::new(0));
    let property = |(choices, picks): (Vec<u8>, [[prop::sample::Index; 2]; 8])| {
        let original = generator::program(&choices);
        let text = original.optimize(&"-O".parse().unwrap()).unwrap().module.to_text();
        let lines: Vec<&str> = text.lines().collect();
        for [site, operand] in picks {
            let candidates = lines.iter().enumerate().flat_map(|(at, line)| {
                let earlier = lines[at.saturating_sub(1 + operand.index(6))].split_whitespace().next().unwrap_or("");
                faults(line, earlier).into_iter().map(move |fault| (at, fault))
            });
            let candidates: Vec<_> = candidates.collect();
            let Some((at, fault)) = candidates.get(site.index(candidates.len().max(1))) else { continue };
            let wrong = [&lines[..*at], &[fault.as_str()], &lines[at + 1..]].concat().join("\n");
            let Some(module) = Module::from_text(&wrong).ok().filter(|it| it.check(&CheckOptions::default()).is_ok())
            else {
                continue;
            };
            let verdict = |options: EquivOptions| original.equiv(&module, &options).unwrap().verdict;
            match verdict(EquivOptions::default().max_steps(TRIAL_STEPS)) {
                Verdict::Proved => {
                    let is_different = verdict(trials()) == Verdict::Different;
                    prop_assert!(!is_different, "a false proof of `{fault}`:\n{}\n{wrong}", original.to_text());
                    proved.update(|count| count + 1);
                }
                Verdict::Different => different.update(|count| count + 1),
                Verdict::Tested | Verdict::Undecided => {}
            }
        }
        Ok(())
    };
    if let Err(failure) = runner(12).run(&(choices(), any::<[[prop::sample::Index; 2]; 8]>()), property) {
        panic!("{failure}");
    }
    println!("{} faults were harmless by proof, and {} were found", proved.get(), different.get());
    assert!(proved.get() > 0 && different.get() > 0);
}
