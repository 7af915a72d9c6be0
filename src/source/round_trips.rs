//! Random instructions from the whole grammar, and damaged modules, through both forms.

use std::io::Write;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRng};

use super::{Color, Source};
use crate::base::{Id, limits};
use crate::listing::{Choice, Inst, Label, Listing, Operand, OperandRange, Shape, Slot, string_operands};
use crate::spec::{CORE, Op};
use crate::{binary, text};

/// What the literals of the random instructions depend on.
const PRELUDE: &str = r#"
    %1 = OpTypeInt 8 1     %2 = OpTypeInt 32 0    %3 = OpTypeInt 64 1
    %4 = OpTypeFloat 16    %5 = OpTypeFloat 32    %6 = OpTypeFloat 64
    %7 = OpUndef %1        %8 = OpUndef %2        %9 = OpUndef %3
    %10 = OpExtInstImport "GLSL.std.450"          %11 = OpExtInstImport "OpenCL.std"
    %12 = OpExtInstImport "OpenCL.DebugInfo.100"  %13 = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
"#;
const TYPES: std::ops::Range<usize> = 0..6;
const SELECTORS: std::ops::Range<usize> = 6..9;
const SETS: std::ops::Range<usize> = 9..13;

struct Generator {
    rng: TestRng,
    listing: Listing,
    shape: Shape,
    ids: Vec<Id>,
}

impl Generator {
    /// The words of a module that has the right operands everywhere, and otherwise makes no sense.
    fn module(rng: TestRng, excluded: &[Op]) -> Vec<u32> {
        let listing = Source::new("prelude", PRELUDE).read(None).unwrap();
        let ids = listing.insts.iter().filter_map(|inst| inst.result).collect();
        let mut generator = Self { rng, shape: Shape::of(&listing), listing, ids };
        const INTRICATE: [Op; 6] =
            [Op::Constant, Op::Switch, Op::ExtInst, Op::Decorate, Op::ExecutionMode, Op::SpecConstantOp];
        for _ in 0..60 {
            let any = Op::from_word(generator.pick(CORE.rows).number).unwrap();
            let op = if generator.rng.random_ratio(1, 3) { *generator.pick(&INTRICATE) } else { any };
            if !excluded.contains(&op) && !matches!(op, Op::ExtInstImport | Op::Phi) {
                generator.instruction(op);
            }
        }
        binary::encode(&generator.listing, limits::ID_BOUND).unwrap()
    }

    fn pick<'a, T>(&mut self, things: &'a [T]) -> &'a T {
        &things[self.rng.random_range(0..things.len())]
    }

    fn id(&mut self, among: std::ops::Range<usize>) -> Id {
        self.ids[self.rng.random_range(among)]
    }

    fn instruction(&mut self, op: Op) {
        let ty = op.has_type().then(|| self.id(TYPES));
        let mut operands = Vec::new();
        self.shape.begin(op, ty);
        while let Some(expected) = self.shape.next(&operands) {
            if !expected.is_required && self.rng.random_ratio(1, 3) {
                break;
            }
            match expected.slot {
                Slot::Id if operands.is_empty() && op == Op::Switch => operands.push(self.id(SELECTORS).into()),
                Slot::Id if operands.is_empty() && op.is_ext_inst() => operands.push(self.id(SETS).into()),
                Slot::Id => operands.push(self.id(0..self.ids.len()).into()),
                Slot::Number(ty) => operands.extend((0..ty.words()).map(|_| Operand::Word(self.word()))),
                Slot::String => operands.extend(string_operands(&self.string())),
                Slot::Choice(choice) => operands.push(Operand::Word(self.choice(choice))),
                Slot::Unclear(_) => unreachable!("the prelude defines what literals depend on"),
            }
        }
        let result = op.has_result().then(|| self.listing.labels.add(Label::Fresh));
        self.ids.extend(result);
        let operands = OperandRange::append(&mut self.listing.pool, operands);
        self.listing.insts.push(Inst { op, ty, result, operands, place: None });
    }

    fn word(&mut self) -> u32 {
        let word: u32 = self.rng.random();
        *self.pick(&[word, word & 0x7f, word & 0xffff, word | !0x7f, word | 0x7f80_0000])
    }

    fn string(&mut self) -> Vec<u8> {
        (0..self.rng.random_range(0..9)).map(|_| *self.pick(b"ab1 %;\"\\\n\r\x1b\xc3\xa9\xff")).collect()
    }

    fn choice(&mut self, choice: Choice) -> u32 {
        let word = match choice {
            Choice::Enumerant(kind) => {
                (0..if kind.is_mask { 2 } else { 1 }).fold(0, |word, _| word | self.pick(kind.enumerants.rows).number)
            }
            Choice::ExtInst(import) => self.pick(import.set.unwrap().info().rows).number,
            Choice::Opcode => self.pick(&[Op::IAdd, Op::Select, Op::VectorShuffle, Op::CompositeExtract]).word(),
        };
        assert!(self.shape.choose(choice, word));
        word
    }
}

fn modules(excluded: &'static [Op]) -> impl Strategy<Value = Vec<u32>> {
    Just(()).prop_perturb(|(), rng| Generator::module(rng, excluded))
}

fn text_with_numbers(mut listing: Listing) -> Vec<u8> {
    listing.show_numbers();
    text::print(&listing)
}

fn compacted(mut listing: Listing) -> Vec<u32> {
    listing.forget_labels();
    binary::encode(&listing, limits::ID_BOUND).unwrap()
}

fn read(bytes: impl Into<Vec<u8>>) -> Listing {
    let source = Source::new("module", bytes);
    source.read(None).unwrap_or_else(|errors| panic!("{}", source.render(&errors, Color::Plain)))
}

/// The opcodes on which `spirv-as` departs from the grammar.
const DISPUTED: &[Op] = &[
    // It wants the width to fit the encoding.
    Op::TypeFloat,
    // It refuses their result id.
    Op::CompositeConstructContinuedINTEL,
    Op::ReadPipeBlockingALTERA,
    Op::WritePipeBlockingALTERA,
    // It reads only one bit of their memory access mask.
    Op::CooperativeMatrixLoadTensorNV,
    Op::CooperativeMatrixStoreTensorNV,
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_word_is_lost(words in modules(&[])) {
        let listing = read(binary::bytes_of(&words));
        prop_assert_eq!(&binary::encode(&listing, limits::ID_BOUND).unwrap(), &words);
        let text = text_with_numbers(listing);
        prop_assert_eq!(&Source::new("text", text.clone()).assemble(None).unwrap(), &words);
        prop_assert_eq!(binary::encode(&read(text), limits::ID_BOUND).unwrap(), words);
    }

    #[test]
    fn stable_names_spell_the_same_module_and_are_a_fixed_point(words in modules(&[])) {
        let listing = read(binary::bytes_of(&words));
        let text = text::print(&listing);
        prop_assert_eq!(&text::print(&read(text.clone())), &text);
        prop_assert_eq!(&text::print(&read(binary::bytes_of(&compacted(listing.clone())))), &text);
        prop_assert_eq!(compacted(read(text)), compacted(listing));
    }

    #[test]
    fn a_damaged_binary_is_refused_or_kept(mut words in modules(&[]), at: prop::sample::Index, bit in 0..32) {
        let body = &mut words[binary::HEADER_WORDS..];
        body[at.index(body.len())] ^= 1u32 << bit;
        let source = Source::new("damaged", binary::bytes_of(&words));
        match source.read(None) {
            Err(errors) => prop_assert!(source.render(&errors, Color::Plain).contains("damaged: word ")),
            Ok(listing) => {
                let again = Source::new("text", text_with_numbers(listing)).assemble(None).unwrap();
                prop_assert_eq!(&again[binary::HEADER_WORDS..], &words[binary::HEADER_WORDS..]);
            }
        }
    }

    #[test]
    fn damaged_text_is_refused_or_becomes_canonical(words in modules(&[]), at: prop::sample::Index, byte: u8) {
        let mut text = text::print(&read(binary::bytes_of(&words)));
        *at.get_mut(&mut text) = byte;
        let source = Source::new("damaged", text);
        match source.read(None) {
            Err(errors) => prop_assert!(source.render(&errors, Color::Plain).contains("damaged:")),
            Ok(listing) => prop_assert_eq!(text::print(&read(text::print(&listing))), text::print(&listing)),
        }
    }

    #[test]
    #[ignore = "needs spirv-as"]
    fn the_reference_assembles_our_text_to_the_same_words(words in modules(DISPUTED)) {
        let mut command = Command::new("spirv-as");
        command.args(["--preserve-numeric-ids", "-", "-o", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(&text_with_numbers(read(binary::bytes_of(&words)))).unwrap();
        let output = child.wait_with_output().unwrap();
        prop_assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        prop_assert!(binary::words_of(&output.stdout) == words);
    }
}
