//! Reads each token as the operand that the grammar expects in its position.

use std::ops::ControlFlow;

use super::lowering::{Fault, Lowering, error_at, lacks, with_suggestion};
use super::suggest::suggest;
use crate::base::{Diagnostic, Id};
use crate::listing::{Choice, Inst, Operand, Slot, string_operands};
use crate::spec::{CORE, Entries, Op};
use crate::syntax::{self, Atom, AtomKind, NumberError, NumberType, Span, quoted};

impl Lowering<'_> {
    /// Takes the operands of `inst` off `atoms`. Breaks at a `!N`, from where on the grammar does not apply.
    pub fn operands(&mut self, inst: &Inst, atoms: &mut &[Atom]) -> Result<ControlFlow<()>, Fault> {
        let start = self.listing.pool.len();
        self.shape.begin(inst.op, inst.ty);
        while let Some(expected) = self.shape.next(&self.listing.pool[start..]) {
            match atoms.split_first() {
                None if expected.is_required => return Err(lacks(inst, &expected.slot.describe())),
                None => break,
                Some((atom, _)) if atom.kind == AtomKind::Raw => return Ok(ControlFlow::Break(())),
                Some((&atom, rest)) => {
                    *atoms = rest;
                    self.operand(inst.op, expected.slot, atom, atoms)?;
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    #[inline]
    fn operand(&mut self, op: Op, slot: Slot, atom: Atom, rest: &mut &[Atom]) -> Result<(), Fault> {
        match (slot, atom.kind) {
            (Slot::Id, AtomKind::Id) => {
                let id = self.id(atom.span)?;
                self.listing.pool.push(id.into());
            }
            (Slot::String, AtomKind::String) => self.string(atom.span),
            (Slot::Number(ty), AtomKind::Word) => {
                let bits = self.number(ty, atom.span)?;
                self.listing.pool.extend([bits as u32, (bits >> 32) as u32].map(Operand::Word).iter().take(ty.words()));
            }
            (Slot::Choice(choice), AtomKind::Word) => {
                let word = self.choice(choice, atom.span, rest)?;
                if !self.shape.choose(choice, word) {
                    return Err(
                        error_at(atom.span, format!("{} cannot stand here", quoted(self.spelling(atom.span)))).into()
                    );
                }
                self.listing.pool.push(Operand::Word(word));
            }
            (Slot::Unclear(_), _) if !self.errors.is_empty() => return Err(Fault::Echo),
            (Slot::Unclear(id), _) => {
                return Err(error_at(atom.span, Slot::why_unclear(op, &self.listing.labels.describe(id))).into());
            }
            _ => return Err(self.mismatch(slot, atom)),
        }
        Ok(())
    }

    pub fn id_operand(&mut self, atom: Atom) -> Result<Id, Fault> {
        if atom.kind == AtomKind::Id { self.id(atom.span) } else { Err(self.mismatch(Slot::Id, atom)) }
    }

    #[cold]
    fn mismatch(&self, slot: Slot, atom: Atom) -> Fault {
        let spelling = self.spelling(atom.span);
        let error = error_at(atom.span, format!("expected {}, found {}", slot.describe(), quoted(spelling)));
        Fault::from(match (slot, atom.kind, spelling[0]) {
            (_, AtomKind::Alternative, _) => error.with_help("`|` joins only the bits of a mask"),
            (Slot::Id, AtomKind::Word, b'0'..=b'9' | b'-') => {
                error.with_help("declare the number with OpConstant, and use its id")
            }
            (Slot::Id, AtomKind::Word, _) => error.with_help("an id starts with `%`"),
            (Slot::String, AtomKind::Word, _) => error.with_help("a string stands in double quotes"),
            _ => error,
        })
    }

    fn string(&mut self, span: Span) {
        self.listing.pool.extend(string_operands(&syntax::unescape(self.spelling(span))));
    }

    pub fn number(&self, ty: NumberType, span: Span) -> Result<u64, Fault> {
        ty.parse(self.spelling(span))
            .map_err(|error| wrong_number(ty, self.spelling(span), error).spanning(span.range()).into())
    }

    /// Takes the further bits of a mask off `rest`.
    fn choice(&self, choice: Choice, span: Span, rest: &mut &[Atom]) -> Result<u32, Fault> {
        let spelling = self.spelling(span);
        match choice {
            Choice::Enumerant(kind) => {
                let mut word = self.entry(&kind.enumerants, span, kind.name)?;
                while let Some(bit) = rest.first().filter(|atom| kind.is_mask && atom.kind == AtomKind::Alternative) {
                    word |= self.entry(&kind.enumerants, bit.span, kind.name)?;
                    *rest = &rest[1..];
                }
                Ok(word)
            }
            Choice::ExtInst(import) => {
                let number = str::from_utf8(spelling).ok().and_then(|digits| digits.parse().ok());
                match (number.filter(|_| import.is_non_semantic), import.set) {
                    (Some(number), _) => Ok(number),
                    (None, Some(set)) => self.entry(set.info(), span, "extended instruction"),
                    (None, None) => Err(error_at(span, "the instructions of this set are known only by number").into()),
                }
            }
            Choice::Opcode => Op::from_name(&[b"Op", spelling].concat()).map(Op::word).ok_or_else(|| {
                let likely = suggest(&String::from_utf8_lossy(spelling), CORE.spellings().map(|name| &name[2..]));
                with_suggestion(error_at(span, format!("unknown operation {}", quoted(spelling))), likely).into()
            }),
        }
    }

    fn entry(&self, entries: &Entries, span: Span, kind: &str) -> Result<u32, Fault> {
        let spelling = self.spelling(span);
        entries.by_name(spelling).map(|entry| entry.number).ok_or_else(|| {
            let by_number = NumberType::U32.parse(spelling).ok().and_then(|number| entries.by_number(number as u32));
            let likely = by_number
                .map(|entry| entry.name())
                .or_else(|| suggest(&String::from_utf8_lossy(spelling), entries.spellings()));
            with_suggestion(error_at(span, format!("unknown {kind} {}", quoted(spelling))), likely).into()
        })
    }

    /// Reads tokens without the grammar: a number is one word, and a float if it has a point.
    pub fn raw_operands(&mut self, atoms: &[Atom]) -> Result<(), Fault> {
        for &Atom { kind, span } in atoms {
            let operand = match (kind, self.spelling(span)) {
                (AtomKind::Id, _) => Operand::Id(self.id(span)?),
                (AtomKind::String, _) => {
                    self.string(span);
                    continue;
                }
                (AtomKind::Raw, _) => {
                    Operand::Word(self.number(NumberType::U32, Span { start: span.start + 1, ..span })? as u32)
                }
                (AtomKind::Word, spelling @ [first, ..]) if !first.is_ascii_alphabetic() => {
                    let integer = if *first == b'-' { NumberType::I32 } else { NumberType::U32 };
                    Operand::Word(
                        self.number(if spelling.contains(&b'.') { NumberType::F32 } else { integer }, span)? as u32
                    )
                }
                (_, spelling) => {
                    let error = error_at(span, format!("{} cannot stand among raw words", quoted(spelling)));
                    return Err(error.with_help("after `!N` or `OpUnknown`, only numbers, ids and strings can").into());
                }
            };
            self.listing.pool.push(operand);
        }
        Ok(())
    }
}

fn wrong_number(ty: NumberType, spelling: &[u8], error: NumberError) -> Diagnostic {
    let found = quoted(spelling);
    match (error, ty.range()) {
        (NumberError::Unsupported, _) => {
            Diagnostic::error(format!("there are no literals for {ty}")).with_help("write its words as `!N`")
        }
        (NumberError::OutOfRange, Some((min, max))) => {
            Diagnostic::error(format!("{found} does not fit {ty}")).with_help(format!("the range is {min} to {max}"))
        }
        (NumberError::OutOfRange, None) => Diagnostic::error(format!("{found} does not fit {ty}")),
        (NumberError::Malformed, Some(_)) => Diagnostic::error(format!("expected {ty}, found {found}")),
        (NumberError::Malformed, None) => Diagnostic::error(format!("expected {ty}, found {found}"))
            .with_help("floats look like `1`, `-0.5`, `1e-3` or `0x1.8p+1`; a 32-bit infinity is `0x1p+128`"),
    }
}
