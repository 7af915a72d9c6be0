//! What a file can add to a diagnostic about it: the instructions involved, their stable names, and the source line.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Form, Source};
use crate::base::{Diagnostic, Id, Place};
use crate::binary::{self, HEADER_WORDS};
use crate::listing::{Inst, Label, Listing, Operand, Operands};
use crate::spec::{DebugOp, Import, Op};
use crate::syntax;
use crate::text::{Names, Printer};

/// How many words or bytes of an instruction are looked at.
const LONGEST: usize = 160;

pub struct Explained {
    /// With stable names in place of a binary's numbers.
    pub diagnostic: Diagnostic,
    /// The instruction of a binary that is at fault, as text.
    pub instruction: Option<String>,
    /// Where the debug information of a binary says that it came from.
    pub source_line: Option<SourceLine>,
    /// The instructions that define what the message names.
    pub definitions: Vec<(Place, String)>,
}

pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

impl Source {
    pub fn explain(&self, diagnostics: &[Diagnostic]) -> Vec<Explained> {
        if self.form == Form::Text {
            return diagnostics.iter().map(|diagnostic| bare(diagnostic, |place| self.statement_at(place))).collect();
        }
        let words = binary::words_of(&self.bytes);
        let decoded = binary::decode_prefix(&words).map(|listing| Decoded::new(listing, self.raw_ids));
        let explain = |diagnostic| {
            let mut explained =
                decoded.as_ref().map_or_else(|| bare(diagnostic, |_| None), |decoded| decoded.explain(diagnostic));
            explained.instruction = explained.instruction.or_else(|| undecoded(&words, diagnostic.place?.offset() / 4));
            explained
        };
        diagnostics.iter().map(explain).collect()
    }

    /// The instructions that precede the damage, if this is a damaged binary with a whole header.
    pub fn intact_start(&self) -> Option<Listing> {
        let words = (self.form == Form::Binary).then(|| binary::words_of(&self.bytes))?;
        let is_damaged = !self.bytes.len().is_multiple_of(4) || binary::decode(&words, u32::MAX).is_err();
        let mut listing = binary::decode_prefix(&words).filter(|_| is_damaged)?;
        show_undefined_as_numbers(&mut listing);
        Some(listing)
    }

    fn statement_at(&self, place: Place) -> Option<String> {
        let rest = self.bytes.get(place.offset()..)?;
        let line = rest[..rest.len().min(2 * LONGEST)].split(|&byte| byte == b'\n').next()?.trim_ascii_end();
        Some(String::from_utf8_lossy(&line[..syntax::statement_len(line)]).into_owned())
    }
}

/// A diagnostic with only its definitions, whose text `text_at` gives.
fn bare(diagnostic: &Diagnostic, text_at: impl Fn(Place) -> Option<String>) -> Explained {
    let places = diagnostic.citation.iter().flat_map(|citation| &citation.definitions);
    let definitions = places.filter_map(|&place| Some((place, text_at(place)?))).collect();
    Explained { diagnostic: diagnostic.clone(), instruction: None, source_line: None, definitions }
}

/// What nothing defines has only its number.
fn show_undefined_as_numbers(listing: &mut Listing) {
    let defined: FxHashSet<Id> = listing.insts.iter().filter_map(|inst| inst.result).collect();
    for id in listing.labels.ids().filter(|id| !defined.contains(id)) {
        if let Some(number) = listing.labels.number(id) {
            listing.labels.set(id, Label::Numbered(number));
        }
    }
}

/// As much of a binary as can be read.
struct Decoded {
    listing: Listing,
    names: Names,
    /// The position of the instruction that defines each number.
    definitions: FxHashMap<u32, usize>,
}

impl Decoded {
    fn new(mut listing: Listing, raw_ids: bool) -> Self {
        if raw_ids {
            listing.show_numbers();
        } else {
            show_undefined_as_numbers(&mut listing);
        }
        let numbered = |(position, inst): (usize, &Inst)| Some((listing.labels.number(inst.result?)?, position));
        let definitions: FxHashMap<_, _> = listing.insts.iter().enumerate().filter_map(numbered).collect();
        Self { names: Names::of(&listing), definitions, listing }
    }

    fn explain(&self, diagnostic: &Diagnostic) -> Explained {
        let mut explained = bare(diagnostic, |place| self.text_at(place));
        explained.diagnostic.message = self.with_names(&diagnostic.message);
        explained.diagnostic.help = diagnostic.help.as_deref().map(|help| self.with_names(help));
        explained.instruction = diagnostic.place.and_then(|place| self.text_at(place));
        explained.source_line = diagnostic.place.and_then(|place| self.source_line(self.position(place)?));
        explained
    }

    fn position(&self, place: Place) -> Option<usize> {
        self.listing.insts.binary_search_by_key(&Some(place), |inst| inst.place).ok()
    }

    fn text_at(&self, place: Place) -> Option<String> {
        Some(Printer::new(&self.listing, &self.names).line(&self.listing.insts[self.position(place)?]))
    }

    /// Replaces each `%12` by the name of that id.
    fn with_names(&self, message: &str) -> String {
        let ids: FxHashMap<u32, Id> =
            self.listing.labels.ids().filter_map(|id| Some((self.listing.labels.number(id)?, id))).collect();
        let rename = |piece: &str| {
            let (digits, rest) = piece.split_at(piece.find(|c: char| !c.is_ascii_digit()).unwrap_or(piece.len()));
            let id = *ids.get(&digits.parse().ok()?)?;
            let name = self.names.bytes(id);
            (!name.is_empty()).then(|| format!("{}{rest}", String::from_utf8_lossy(name)))
        };
        let mut pieces = message.split('%');
        let opening = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(opening, |text, piece| text + "%" + &rename(piece).unwrap_or_else(|| piece.to_owned()))
    }

    /// The operands of the definition of `operand`, if that is an `op`.
    fn defined(&self, operand: Operand, op: Op) -> Option<&[Operand]> {
        let inst = &self.listing.insts[*self.definitions.get(&self.listing.labels.number(operand.id()?)?)?];
        (inst.op == op).then(|| self.listing.operands(inst))
    }

    fn string(&self, operand: Operand) -> Option<String> {
        Some(String::from_utf8_lossy(&self.defined(operand, Op::String)?.split_string().0).into_owned())
    }

    fn debug_op(&self, inst: &Inst) -> Option<DebugOp> {
        let &[set, number, ..] = self.listing.operands(inst) else { return None };
        let is_debug = inst.op == Op::ExtInst
            && Import::named(&self.defined(set, Op::ExtInstImport)?.split_string().0).is_debug_info();
        DebugOp::from_word(number.word()?).filter(|_| is_debug)
    }

    /// What the last `OpLine` or `DebugLine` before an instruction says, unless it has been ended.
    fn source_line(&self, position: usize) -> Option<SourceLine> {
        for inst in self.listing.insts[..position].iter().rev() {
            match (inst.op, self.debug_op(inst), self.listing.operands(inst)) {
                (Op::Line, _, &[file, line, ..]) => {
                    return Some(SourceLine { file: self.string(file)?, line: line.word()? });
                }
                (_, Some(DebugOp::DebugLine), &[_, _, source, line, ..]) => {
                    let file = self.string(*self.defined(source, Op::ExtInst)?.get(2)?)?;
                    return Some(SourceLine { file, line: self.defined(line, Op::Constant)?.words().next()? });
                }
                (Op::NoLine, ..) | (_, Some(DebugOp::DebugNoLine), _) => break,
                (op, ..) if op.is_terminator() => break,
                _ => {}
            }
        }
        None
    }
}

/// The opcode and the first words of an instruction that is broken.
fn undecoded(words: &[u32], at: usize) -> Option<String> {
    let (first, rest) = words.get(at..).filter(|_| at >= HEADER_WORDS)?.split_first()?;
    let name =
        Op::from_word(first & 0xffff).map_or_else(|| format!("opcode {}", first & 0xffff), |op| op.name().into());
    let count = ((first >> 16) as usize).saturating_sub(1).min(LONGEST);
    Some(rest.iter().take(count).fold(name, |text, word| format!("{text} {word}")))
}
