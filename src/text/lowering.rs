//! What reading one text has gathered so far, and the look-up of its ids and opcodes.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::remarks::Collector;
use crate::base::{Diagnostic, Id};
use crate::binary::bound_exceeded;
use crate::listing::{Header, IdsByName, IdsByNumber, Inst, Label, Listing, Shape};
use crate::spec::{Op, Version};
use crate::syntax::Span;

const RECENT_OPCODES: usize = 64;

/// Why a statement gave no instruction.
pub enum Fault {
    Error(Box<Diagnostic>),
    /// It depends on an instruction that has been reported already.
    Echo,
}

impl From<Diagnostic> for Fault {
    fn from(error: Diagnostic) -> Self {
        Self::Error(Box::new(error))
    }
}

pub fn error_at(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).spanning(span.range())
}

pub struct Lowering<'t> {
    pub text: &'t [u8],
    pub listing: Listing,
    pub shape: Shape,
    named: IdsByName,
    pub numbered: IdsByNumber,
    id_bound: u32,
    /// A module repeats a few opcodes, and this saves searching the grammar's many hundreds for each.
    recent_opcodes: [(&'t [u8], Op); RECENT_OPCODES],
    pub remarks: Collector<'t>,
    pub errors: Vec<Diagnostic>,
}

impl<'t> Lowering<'t> {
    pub fn new(text: &'t [u8], version: Version, id_bound: u32) -> Self {
        let mut listing = Listing::new(Header { version, generator: Header::ASSEMBLED });
        listing.insts.reserve(text.len() / 48);
        listing.pool.reserve(text.len() / 24);
        Self {
            text,
            listing,
            shape: Shape::default(),
            named: IdsByName::with_capacity(text.len() / 64),
            numbered: IdsByNumber::for_file_of(text.len()),
            id_bound,
            recent_opcodes: [(&[], Op::Nop); RECENT_OPCODES],
            remarks: Collector::new(text),
            errors: Vec::new(),
        }
    }

    #[inline]
    pub fn spelling(&self, span: Span) -> &'t [u8] {
        &self.text[span.range()]
    }

    pub fn find_opcode(&mut self, name: &'t [u8]) -> Option<Op> {
        let recent = &mut self.recent_opcodes[FxBuildHasher.hash_one(name) as usize % RECENT_OPCODES];
        if recent.0 != name {
            *recent = (name, Op::from_name(name)?);
        }
        Some(recent.1)
    }

    /// The id that the token at `span` spells.
    #[inline]
    pub fn id(&mut self, span: Span) -> Result<Id, Fault> {
        let name = &self.spelling(span)[1..];
        let labels = &mut self.listing.labels;
        let id = match plain_decimal(name) {
            Some(number) if number >= self.id_bound => return Err(self.past_the_bound(number as usize, span)),
            Some(number) => *self.numbered.entry(number).get_or_insert_with(|| labels.add(Label::Numbered(number))),
            None => self.named.find_or_add(name, labels),
        };
        if labels.len() >= self.id_bound as usize {
            return Err(self.past_the_bound(self.listing.labels.len(), span));
        }
        Ok(id)
    }

    #[cold]
    fn past_the_bound(&self, number: usize, span: Span) -> Fault {
        bound_exceeded(number as u64 + 1, self.id_bound).spanning(span.range()).into()
    }
}

/// The number of an id such as `%12`. `%012` and `%0x12` are names.
#[inline]
fn plain_decimal(name: &[u8]) -> Option<u32> {
    match name {
        [b'0'] | [b'1'..=b'9', ..] => name
            .iter()
            .try_fold(0u32, |number, &digit| number.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?)),
        _ => None,
    }
}

#[cold]
pub fn lacks(inst: &Inst, what: &str) -> Fault {
    Diagnostic::error(format!("{} lacks an operand: {what}", inst.op.name())).at(inst.place).into()
}

pub fn with_suggestion(error: Diagnostic, likely: Option<&str>) -> Diagnostic {
    Diagnostic { help: likely.map(|likely| format!("did you mean `{likely}`?")), ..error }
}
