//! From words to a listing.

use super::{HEADER_WORDS, bound_exceeded};
use crate::base::{Diagnostic, Id, Place};
use crate::listing::{Header, IdsByNumber, Inst, Label, Listing, Operand, OperandRange, Operands, Shape, Slot};
use crate::spec::{Import, Op, Version};

/// Reads a module that starts with the magic number. What the grammar lacks becomes [`Op::Unknown`].
pub fn decode(words: &[u32], id_bound: u32) -> Result<Listing, Diagnostic> {
    let (header, bound) = header(words, id_bound)?;
    let mut decoder = Decoder::new(Listing::new(header), words.len(), bound);
    decoder.read_body(words)?;
    // An unknown instruction may define any id below the bound, so the bound has to survive.
    if decoder.has_unknown && bound > 1 {
        decoder.id(bound - 1).map_err(|_| bound_exceeded(bound.into(), id_bound))?;
    }
    Ok(decoder.listing)
}

/// The instructions before the first that is broken.
pub fn decode_prefix(words: &[u32]) -> Option<Listing> {
    let (header, bound) = header(words, u32::MAX).ok()?;
    let mut decoder = Decoder::new(Listing::new(header), words.len(), bound);
    let _ = decoder.read_body(words);
    Some(decoder.listing)
}

/// The instructions before the first that is broken, and what is wrong with that one. Ids may exceed the bound.
pub fn decode_leniently(words: &[u32]) -> Result<(Listing, Option<Diagnostic>), Diagnostic> {
    let (header, _) = header(words, u32::MAX)?;
    let mut decoder = Decoder::new(Listing::new(header), words.len(), u32::MAX);
    let damage = decoder.read_body(words).err();
    Ok((decoder.listing, damage))
}

fn header(words: &[u32], id_bound: u32) -> Result<(Header, u32), Diagnostic> {
    let Some(&[_magic, version, generator, bound, _schema]) = words.first_chunk::<HEADER_WORDS>() else {
        return Err(Diagnostic::error("this binary is cut off inside its header"));
    };
    let Some(version) = Version::from_word(version) else {
        let message = format!("the version word {version:#010x} names no version from 1.0 to {}", Version::LATEST);
        return Err(Diagnostic::error(message).at(Place::at(4)));
    };
    if bound > id_bound {
        return Err(bound_exceeded(bound.into(), id_bound).at(Place::at(12)));
    }
    Ok((Header { version, generator }, bound))
}

/// Why an instruction was not decoded.
enum Refusal {
    /// It may be right by a newer grammar.
    Unknown,
    Broken(String),
}

pub struct Decoder {
    pub listing: Listing,
    /// Numbers that are not entered here become new ids.
    pub ids: IdsByNumber,
    bound: u32,
    shape: Shape,
    has_unknown: bool,
}

impl Decoder {
    /// A decoder that appends to `listing`, for a module of so many `words` whose ids are below `bound`.
    pub fn new(mut listing: Listing, words: usize, bound: u32) -> Self {
        listing.insts.reserve(words / 4);
        listing.pool.reserve(words * 2 / 3);
        listing.labels.reserve(words / 4);
        Self { listing, ids: IdsByNumber::for_file_of(4 * words), bound, shape: Shape::default(), has_unknown: false }
    }

    /// Reads the instructions after the header. The place of each is its offset in bytes.
    pub fn read_body(&mut self, words: &[u32]) -> Result<(), Diagnostic> {
        let mut at = HEADER_WORDS;
        while let Some(&first) = words.get(at) {
            let (place, count) = (Place::at(4 * at), (first >> 16) as usize);
            let outcome = match words.get(at..at + count) {
                Some([]) => Err("an instruction has a word count of 0".to_owned()),
                Some(words) => self.instruction(words, place),
                None => Err(format!(
                    "this binary is cut off: an instruction has {count} words, and only {} left",
                    words.len() - at
                )),
            };
            outcome.map_err(|message| Diagnostic::error(message).at(place))?;
            at += count;
        }
        Ok(())
    }

    fn instruction(&mut self, words: &[u32], place: Place) -> Result<(), String> {
        let start = self.listing.pool.len();
        let op = Op::from_word(words[0] & 0xffff).filter(|&op| op != Op::Unknown);
        let inst = match op.ok_or(Refusal::Unknown).and_then(|op| self.known(op, &words[1..])) {
            Ok(inst) => inst,
            Err(Refusal::Broken(message)) => return Err(message),
            Err(Refusal::Unknown) => {
                self.has_unknown = true;
                self.listing.pool.truncate(start);
                let operands = OperandRange::append(&mut self.listing.pool, words.iter().copied().map(Operand::Word));
                Inst { op: Op::Unknown, ty: None, result: None, operands, place: None }
            }
        };
        self.listing.insts.push(Inst { place: Some(place), ..inst });
        Ok(())
    }

    fn known(&mut self, op: Op, mut rest: &[u32]) -> Result<Inst, Refusal> {
        let ty = if op.has_type() { Some(self.leading_id(op, &mut rest, "a result type")?) } else { None };
        let result = if op.has_result() { Some(self.leading_id(op, &mut rest, "a result id")?) } else { None };
        let start = self.listing.pool.len();
        if op.takes_only_ids(rest.len()) {
            for &number in rest {
                let id = self.id(number)?;
                self.listing.pool.push(id.into());
            }
        } else {
            self.operands(op, ty, rest)?;
        }
        let operands = &self.listing.pool[start..];
        if op == Op::ExtInstImport && !Import::named(&operands.split_string().0).is_usable() {
            return Err(Refusal::Unknown);
        }
        let inst = Inst { op, ty, result, operands: (start..self.listing.pool.len()).into(), place: None };
        self.shape.learn(&inst, operands);
        Ok(inst)
    }

    #[inline(always)]
    fn leading_id(&mut self, op: Op, rest: &mut &[u32], what: &str) -> Result<Id, Refusal> {
        self.id(*rest.split_off_first().ok_or_else(|| lacks(op, what))?)
    }

    fn operands(&mut self, op: Op, ty: Option<Id>, mut rest: &[u32]) -> Result<(), Refusal> {
        let start = self.listing.pool.len();
        self.shape.begin(op, ty);
        while let Some(expected) = self.shape.next(&self.listing.pool[start..]) {
            match rest {
                [] if expected.is_required => return Err(lacks(op, &expected.slot.describe())),
                [] => break,
                _ => rest = self.operand(op, expected.slot, rest)?,
            }
        }
        match rest.len() {
            0 => Ok(()),
            extra => Err(Refusal::Broken(format!("{} has {extra} more words than its operands take", op.name()))),
        }
    }

    /// Reads one operand from `words`, which are not empty, and returns the rest.
    #[inline]
    fn operand<'w>(&mut self, op: Op, slot: Slot, words: &'w [u32]) -> Result<&'w [u32], Refusal> {
        let count = match slot {
            Slot::Id => {
                let id = self.id(words[0])?;
                self.listing.pool.push(id.into());
                return Ok(&words[1..]);
            }
            Slot::Number(_) | Slot::String => slot.words(words),
            Slot::Choice(choice) if self.shape.choose(choice, words[0]) => 1,
            Slot::Unclear(id) if !self.has_unknown => {
                return Err(Refusal::Broken(Slot::why_unclear(op, &self.listing.labels.describe(id))));
            }
            Slot::Choice(_) | Slot::Unclear(_) => return Err(Refusal::Unknown),
        };
        let Some((literal, rest)) = words.split_at_checked(count) else {
            return Err(Refusal::Broken(format!("{} ends inside {}", op.name(), slot.describe())));
        };
        self.listing.pool.extend(literal.iter().copied().map(Operand::Word));
        Ok(rest)
    }

    #[inline(always)]
    fn id(&mut self, number: u32) -> Result<Id, Refusal> {
        if number == 0 || number >= self.bound {
            return Err(out_of_bounds(number, self.bound));
        }
        Ok(*self.ids.entry(number).get_or_insert_with(|| self.listing.labels.add(Label::Encoded(number))))
    }
}

#[cold]
fn out_of_bounds(number: u32, bound: u32) -> Refusal {
    Refusal::Broken(match number {
        0 => "0 is not an id".to_owned(),
        _ => format!("%{number} is not below the id bound, {bound}"),
    })
}

#[cold]
fn lacks(op: Op, what: &str) -> Refusal {
    Refusal::Broken(format!("{} lacks an operand: {what}", op.name()))
}
