//! Walking the words of a binary, with the place and the kind of each operand.
//!
//! Where [`inspect`](super::inspect) shows what a module means, this shows how it is encoded. It is for tools that
//! patch words in place, and it gives what precedes the damage in a broken binary.
//!
//! ```
//! use spvasm_opt::Module;
//! use spvasm_opt::parse::{Binary, Number, OperandKind};
//!
//! let words = Module::from_text("%long = OpTypeInt 64 1  %big = OpConstant %long -1")?.to_words()?;
//! let binary = Binary::new(&words)?;
//! let constant = binary.instructions().last().unwrap()?;
//! let value = &constant.operands[2];
//! assert_eq!(value.kind, OperandKind::TypedLiteral(Number::Signed { width: 64 }));
//! assert_eq!(constant.words[value.words.clone()], [u32::MAX; 2]);
//! # Ok::<(), spvasm_opt::Error>(())
//! ```

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::module::require_magic;
use super::origin::Origin;
use super::{Error, ErrorKind};
use crate::base::{Diagnostic, Id, Place};
use crate::binary::{self, HEADER_WORDS};
use crate::listing::{Choice, Expected, Inst, Listing, Operands, Shape, Slot};
use crate::source::Source;
use crate::spec::{self, FPEncoding, Op};
use crate::syntax::NumberType;

/// A binary with a whole header.
#[derive(Debug)]
pub struct Binary {
    /// In this machine's byte order.
    words: Vec<u32>,
    is_swapped: bool,
    /// The instructions before the damage.
    listing: Listing,
    damage: Option<Diagnostic>,
    imports: FxHashMap<Id, String>,
    encodings: FxHashMap<Id, FPEncoding>,
}

/// One instruction of a [`Binary`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Instruction<'a> {
    /// Its opcode.
    pub op: Op,
    /// The index of its first word in the binary.
    pub offset: usize,
    /// All its words, in this machine's byte order.
    pub words: &'a [u32],
    /// The name under which the set of an extended instruction is imported.
    pub set: Option<&'a str>,
    /// Its operands, the result type and the result among them.
    pub operands: Vec<Operand>,
}

/// One operand of an [`Instruction`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    /// What it is.
    pub kind: OperandKind,
    /// Where it is among the instruction's words.
    pub words: Range<usize>,
}

/// What the grammar says that an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    /// The id of the result's type.
    ResultType,
    /// The id that the instruction defines.
    Result,
    /// The id of a scope.
    ScopeId,
    /// The id of memory semantics.
    SemanticsId,
    /// Any other id.
    Id,
    /// An unsigned integer of one word.
    Integer,
    /// A float of one word.
    Float,
    /// The value of a constant or of a switch's case.
    TypedLiteral(Number),
    /// A string, with its NUL and its padding.
    String,
    /// The number of an instruction in an extended set.
    ExtendedOpcode,
    /// The operation of an `OpSpecConstantOp`.
    SpecConstantOpcode,
    /// An enumerant or a mask of the kind that the grammar calls so, such as `StorageClass`.
    Enumerant(&'static str),
}

/// The type of a [`OperandKind::TypedLiteral`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are the operands of `OpTypeInt` and `OpTypeFloat`")]
pub enum Number {
    Unsigned { width: u32 },
    Signed { width: u32 },
    Float { width: u32, encoding: Option<FPEncoding> },
}

impl Binary {
    /// Takes words in either byte order. Only a broken header is an error here.
    pub fn new(words: &[u32]) -> Result<Self, Error> {
        require_magic(words)?;
        let is_swapped = words[0] != binary::MAGIC;
        let words: Vec<_> = words.iter().map(|&word| if is_swapped { word.swap_bytes() } else { word }).collect();
        let (listing, damage) = binary::decode_leniently(&words).map_err(|error| error_in(&words, error))?;

        let (mut imports, mut encodings) = (FxHashMap::default(), FxHashMap::default());
        for inst in &listing.insts {
            let operands = listing.operands(inst);
            match (inst.op, inst.result) {
                (Op::ExtInstImport, Some(id)) => {
                    imports.entry(id).or_insert_with(|| String::from_utf8_lossy(&operands.split_string().0).into());
                }
                (Op::TypeFloat, Some(id)) => {
                    encodings.extend(operands.words().nth(1).and_then(FPEncoding::from_word).map(|named| (id, named)));
                }
                _ => {}
            }
        }
        Ok(Self { words, is_swapped, listing, damage, imports, encodings })
    }

    /// The magic number, the version, the generator, the id bound and the schema, in this machine's byte order.
    pub fn header(&self) -> [u32; 5] {
        std::array::from_fn(|index| self.words[index])
    }

    /// Whether the words were given in the other byte order.
    pub fn is_swapped(&self) -> bool {
        self.is_swapped
    }

    /// The instructions, in order. One that the grammar lacks is an error, and so is the damage that ends a broken
    /// binary.
    pub fn instructions(&self) -> impl Iterator<Item = Result<Instruction<'_>, Error>> {
        let (mut shape, mut next) = (Shape::of(&self.listing), HEADER_WORDS);
        let intact = self.listing.insts.iter().map(move |inst| {
            let offset = next;
            next += inst.word_count();
            if inst.op == Op::Unknown {
                let unknown =
                    Diagnostic::error("this instruction has an opcode or an enumerant that the grammar lacks");
                return Err(error_in(&self.words, unknown.at(Place::at(4 * offset))));
            }
            let set = inst.op.is_ext_inst().then(|| self.imports.get(&self.listing.operands(inst).first()?.id()?));
            Ok(Instruction {
                op: inst.op,
                offset,
                words: &self.words[offset..next],
                set: set.flatten().map(String::as_str),
                operands: self.operands(inst, &self.words[offset..next], &mut shape),
            })
        });
        intact.chain(self.damage.iter().map(|damage| Err(error_in(&self.words, damage.clone()))))
    }

    /// The decoder has found that `words` have the shape of their opcode.
    fn operands(&self, inst: &Inst, words: &[u32], shape: &mut Shape) -> Vec<Operand> {
        let leading = [inst.ty.map(|_| OperandKind::ResultType), inst.result.map(|_| OperandKind::Result)];
        let mut operands: Vec<_> =
            leading.into_iter().flatten().zip(1..).map(|(kind, at)| Operand { kind, words: at..at + 1 }).collect();
        let mut at = 1 + operands.len();
        shape.begin(inst.op, inst.ty);
        while at < words.len()
            && let Some(expected) = shape.next(self.listing.operands(inst))
        {
            if let Slot::Choice(choice) = expected.slot {
                shape.choose(choice, words[at]);
            }
            let end = at + expected.slot.words(&words[at..]);
            operands.push(Operand { kind: self.kind(expected, inst), words: at..end });
            at = end;
        }
        operands
    }

    fn kind(&self, expected: Expected, inst: &Inst) -> OperandKind {
        match (expected.slot, expected.kind) {
            (Slot::Id, spec::OperandKind::IdScope) => OperandKind::ScopeId,
            (Slot::Id, spec::OperandKind::IdMemorySemantics) => OperandKind::SemanticsId,
            (Slot::Id, _) => OperandKind::Id,
            (Slot::Number(_), spec::OperandKind::LiteralInteger) | (Slot::Unclear(_), _) => OperandKind::Integer,
            (Slot::Number(_), spec::OperandKind::LiteralFloat) => OperandKind::Float,
            (Slot::Number(ty), _) => OperandKind::TypedLiteral(match ty {
                NumberType::Int { width, is_signed: true } => Number::Signed { width },
                NumberType::Int { width, is_signed: false } => Number::Unsigned { width },
                _ => Number::Float {
                    width: ty.width(),
                    encoding: inst.ty.and_then(|id| self.encodings.get(&id).copied()),
                },
            }),
            (Slot::String, _) => OperandKind::String,
            (Slot::Choice(Choice::ExtInst(_)), _) => OperandKind::ExtendedOpcode,
            (Slot::Choice(Choice::Opcode), _) => OperandKind::SpecConstantOpcode,
            (Slot::Choice(Choice::Enumerant(kind)), _) => OperandKind::Enumerant(kind.name),
        }
    }
}

fn error_in(words: &[u32], error: Diagnostic) -> Error {
    Origin::File(Source::new("<words>", binary::bytes_of(words))).error(ErrorKind::Read, [error])
}
