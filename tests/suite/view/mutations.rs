//! No edit that changes what a module means leaves its pseudo-code as it was.
//!
//! Each trial makes one edit to an opcode, an operand, a decoration or the order of two instructions. If the result is
//! valid and shows the same, that needs a reason: the prover must find the two modules equal.

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use spvasm_opt::{CheckOptions, EquivOptions, Module, Verdict};

use super::{SAMPLES, sample};
use crate::support::sample_modules;

const TRIALS: usize = 120;

/// Words that can stand for each other.
const FAMILIES: &[&str] = &[
    "OpIAdd OpISub OpIMul OpUDiv OpSDiv OpUMod OpSMod OpSRem OpBitwiseAnd OpBitwiseOr OpBitwiseXor OpShiftLeftLogical \
     OpShiftRightLogical OpShiftRightArithmetic",
    "OpFAdd OpFSub OpFMul OpFDiv OpFMod OpFRem",
    "OpIEqual OpINotEqual OpULessThan OpSLessThan OpUGreaterThan OpSGreaterThan OpULessThanEqual OpSGreaterThanEqual",
    "OpFOrdEqual OpFUnordEqual OpFOrdNotEqual OpFUnordNotEqual OpFOrdLessThan OpFUnordLessThan OpFOrdGreaterThanEqual",
    "OpLogicalAnd OpLogicalOr OpLogicalEqual OpLogicalNotEqual",
    "OpConvertSToF OpConvertUToF OpConvertFToS OpConvertFToU OpBitcast OpSConvert OpUConvert OpFNegate OpCopyObject",
    "OpAccessChain OpInBoundsAccessChain",
    "OpPtrAccessChain OpInBoundsPtrAccessChain",
    "OpReturn OpKill OpUnreachable",
    "OpAtomicIAdd OpAtomicISub OpAtomicUMin OpAtomicSMin",
    "OpConstant OpSpecConstant",
    "FMin NMin FMax Distance Pow Step UMin SMin",
    "None Flatten DontFlatten Unroll DontUnroll Inline Const",
    "Reduce InclusiveScan",
    "RowMajor ColMajor",
    "Flat Centroid NonWritable NonReadable Restrict Coherent Volatile RelaxedPrecision NoContraction NonUniform",
];

const DECORATIONS: [&str; 6] =
    ["RelaxedPrecision", "NoContraction", "NonUniform", "NoSignedWrap", "Volatile", "Restrict"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Edit {
    Word,
    Literal,
    Operand,
    SwapOperands,
    Decorate,
    Remove,
    SwapInstructions,
}

const EDITS: [Edit; 7] = [
    Edit::Word,
    Edit::Literal,
    Edit::Operand,
    Edit::SwapOperands,
    Edit::Decorate,
    Edit::Remove,
    Edit::SwapInstructions,
];

type Lines = Vec<Vec<String>>;

struct Mutator(TestRng);

impl Mutator {
    fn pick<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.0.next_u32() as usize % items.len()))
    }

    /// The line and the column of a word that `fits`, other than a result.
    fn site(&mut self, lines: &Lines, fits: impl Fn(&str) -> bool) -> Option<(usize, usize)> {
        let sites = lines.iter().enumerate().flat_map(|(at, line)| (1..line.len()).map(move |column| (at, column)));
        self.pick(
            sites
                .chain((0..lines.len()).map(|at| (at, 0)).filter(|&(at, _)| result(&lines[at]).is_none()))
                .filter(|&(at, column)| fits(&lines[at][column])),
        )
    }

    fn apply(&mut self, edit: Edit, lines: &mut Lines) -> Option<()> {
        let family = |word: &str| FAMILIES.iter().find(|family| family.split_whitespace().any(|member| member == word));
        let (at, column) = match edit {
            Edit::Word => self.site(lines, |word| family(word).is_some())?,
            Edit::Literal => self.site(lines, |word| word.parse::<f64>().is_ok())?,
            _ => self.site(lines, |word| word.starts_with('%'))?,
        };
        let word = lines[at][column].clone();
        match edit {
            Edit::Word => lines[at][column] = self.pick(family(&word)?.split_whitespace())?.to_owned(),
            Edit::Literal => {
                lines[at][column] = (word.parse::<f64>().ok()? + self.pick([-1.0, 1.0, 4.0, 16.0])?).to_string()
            }
            Edit::Operand => {
                let kind = |line: &[String]| line.get(3).filter(|ty| ty.starts_with('%')).or(line.get(2)).cloned();
                let wanted = kind(lines.iter().find(|line| result(line) == Some(&word))?);
                let alike = lines.iter().filter(|line| kind(line) == wanted).filter_map(|line| result(line));
                lines[at][column] = self.pick(alike)?.clone();
            }
            Edit::SwapOperands => lines[at].get_mut(column..column + 2)?.reverse(),
            Edit::Decorate => {
                let first_type =
                    lines.iter().position(|line| line.get(2).is_some_and(|op| op.starts_with("OpType")))?;
                lines.insert(first_type, ["OpDecorate", &word, self.pick(DECORATIONS)?].map(str::to_owned).into());
            }
            Edit::Remove => _ = lines.remove(at),
            Edit::SwapInstructions => lines.get_mut(at..at + 2)?.reverse(),
        }
        Some(())
    }
}

fn result(line: &[String]) -> Option<&String> {
    line.first().filter(|_| line.get(1).is_some_and(|word| word == "="))
}

/// The binary of a valid module, whose ids have no names that could give an edit away.
fn valid(lines: &Lines) -> Option<Module> {
    let text: String = lines.iter().map(|line| line.join(" ") + "\n").collect();
    let module = Module::from_words(&Module::from_text(&text).ok()?.to_words().ok()?).ok()?;
    module.check(&CheckOptions::default()).ok().map(|()| module)
}

fn verdict(old: &Module, new: &Module) -> Verdict {
    old.equiv(new, &EquivOptions::default().prove()).unwrap().verdict
}

#[test]
fn no_change_of_meaning_is_hidden() {
    let others = sample_modules().into_iter().filter_map(|path| {
        Some((path.display().to_string(), Module::read("", fs::read(&path).unwrap()).ok()?.to_text()))
    });
    let (mut shown, mut proved, mut hidden) = (BTreeMap::<Edit, usize>::new(), 0, Vec::new());
    for (name, text) in SAMPLES.map(|name| (name.to_owned(), sample(name))).into_iter().chain(others) {
        let is_code =
            |line: &&str| !line.trim().is_empty() && (!line.starts_with(';') || line.starts_with("; Version"));
        let lines: Lines =
            text.lines().filter(is_code).map(|line| line.split_whitespace().map(str::to_owned).collect()).collect();
        let Some(old) = valid(&lines) else { continue };
        let (code, mut mutator) = (old.show().unwrap(), Mutator(TestRng::deterministic_rng(RngAlgorithm::ChaCha)));
        for edit in EDITS.into_iter().cycle().take(TRIALS) {
            let mut edited = lines.clone();
            let Some(new) = mutator.apply(edit, &mut edited).filter(|()| edited != lines).and_then(|()| valid(&edited))
            else {
                continue;
            };
            if new.show().unwrap() != code {
                *shown.entry(edit).or_default() += 1;
            } else if old.diff(&new, ignoring_debug()).is_same()
                || [verdict(&old, &new), verdict(&new, &old)] == [Verdict::Proved; 2]
            {
                proved += 1;
            } else {
                hidden.push(format!("{name}: {:?}\n{}", verdict(&old, &new), old.diff(&new, ignoring_debug())));
            }
        }
    }
    println!("edits that show: {shown:?}; that do not, and change nothing: {proved}");
    assert!(hidden.is_empty(), "{}", hidden.join("\n"));
    assert!(EDITS.iter().all(|edit| shown.get(edit) > Some(&3)), "{shown:?}");
}

fn ignoring_debug() -> spvasm_opt::DiffOptions {
    let mut options = spvasm_opt::DiffOptions::default();
    (options.ignore_debug, options.context) = (true, 0);
    options
}
