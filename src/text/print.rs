//! Canonical text.

use rustc_hash::FxHashSet;

use super::names::Names;
use crate::base::Id;
use crate::listing::{Choice, Comment, Inst, Listing, Operand, Operands, Shape, Slot, bits_of, string_operands};
use crate::spec::{EnumInfo, Op, Version};
use crate::syntax::{NumberType, push_decimal, push_string};

/// The column in which opcodes start.
pub(super) const INDENT: &[u8; 15] = &[b' '; 15];

/// The text is bytes, since a module's strings need not be UTF-8.
pub fn print(listing: &Listing) -> Vec<u8> {
    print_below(&header(listing.header.version), listing)
}

/// The text with `header` in place of the usual one.
pub fn print_below(header: &str, listing: &Listing) -> Vec<u8> {
    let names = Names::of(listing);
    print_with(Printer::new(listing, &names), header)
}

/// The text with other `names` than its own.
pub fn print_named(listing: &Listing, names: &Names) -> Vec<u8> {
    print_with(Printer::new(listing, names), &header(listing.header.version))
}

/// The text as UTF-8, with nothing lost: another string is spelt as words, and another byte of a comment as `\xE9`.
pub fn print_utf8(listing: &Listing) -> String {
    let names = Names::of(listing);
    let printer = Printer { quotes_only_utf8: true, ..Printer::new(listing, &names) };
    let bytes = print_with(printer, &header(listing.header.version));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    text
}

fn print_with(mut printer: Printer, header: &str) -> Vec<u8> {
    let listing = printer.listing;
    let mut out = Vec::with_capacity(64 * listing.insts.len() + 64);
    out.extend_from_slice(header.as_bytes());
    push_lines(&mut out, &listing.comments.opening);
    let mut remarked = FxHashSet::default();
    for inst in &listing.insts {
        let remarks =
            inst.place.and_then(|place| listing.comments.by_place.get(&place).filter(|_| remarked.insert(place)));
        if let Some(remarks) = remarks {
            push_lines(&mut out, &remarks.above);
        }
        printer.instruction(inst, &mut out);
        if let Some(comment) = remarks.and_then(|remarks| remarks.beside.as_ref()) {
            out.push(b' ');
            out.extend_from_slice(comment);
        }
        out.push(b'\n');
    }
    push_lines(&mut out, &listing.comments.closing);
    out
}

/// The two lines that open canonical text.
pub fn header(version: Version) -> String {
    format!("; SPIR-V\n; Version: {version}\n")
}

/// Blank lines that meet, because what stood between them is gone, become one, and none opens the text.
fn push_lines(out: &mut Vec<u8>, lines: &[Comment]) {
    for line in lines {
        if !(line.is_empty() && (out.is_empty() || out.ends_with(b"\n\n"))) {
            out.extend_from_slice(line);
            out.push(b'\n');
        }
    }
}

/// Appends the literal for some bits of a type, and says whether there is one.
type SpellNumber = fn(NumberType, u64, &mut Vec<u8>) -> bool;

/// Prints single instructions of a listing, in any order.
pub struct Printer<'a> {
    listing: &'a Listing,
    names: &'a Names,
    shape: Shape,
    quotes_only_utf8: bool,
    spell_number: SpellNumber,
}

impl<'a> Printer<'a> {
    pub fn new(listing: &'a Listing, names: &'a Names) -> Self {
        Self { listing, names, shape: Shape::of(listing), quotes_only_utf8: false, spell_number: NumberType::print }
    }

    pub(super) fn spelling_numbers_with(self, spell_number: SpellNumber) -> Self {
        Self { spell_number, ..self }
    }

    /// The instruction without its indentation, for a message or a picture.
    pub fn line(&mut self, inst: &Inst) -> String {
        let mut out = Vec::new();
        self.instruction(inst, &mut out);
        String::from_utf8_lossy(out.trim_ascii_start()).into_owned()
    }

    /// Appends the instruction, without a line break.
    pub fn instruction(&mut self, inst: &Inst, out: &mut Vec<u8>) {
        match inst.result {
            Some(result) => {
                out.extend_from_slice(INDENT.get(self.names.get(result).len() + "% = ".len()..).unwrap_or_default());
                self.id(result, out);
                out.extend_from_slice(b" = ");
            }
            None => out.extend_from_slice(INDENT),
        }
        self.operation(inst, out, |_, _, _| ());
    }

    /// Appends what follows the `=`. `finish` sees each operand once it is appended, with the place where it starts.
    #[inline]
    pub(super) fn operation(
        &mut self,
        inst: &Inst,
        out: &mut Vec<u8>,
        mut finish: impl FnMut(Slot, usize, &mut Vec<u8>),
    ) {
        out.extend_from_slice(inst.op.name().as_bytes());
        if let Some(ty) = inst.ty {
            out.push(b' ');
            let start = out.len();
            self.id(ty, out);
            finish(Slot::Id, start, out);
        }
        match (inst.op, self.listing.operands(inst)) {
            (Op::Unknown, [Operand::Word(first), rest @ ..]) => {
                out.extend_from_slice(format!("({}, {})", first & 0xffff, first >> 16).as_bytes());
                self.raw(rest, b"", out);
            }
            (_, operands) => {
                let printed = self.operands(inst, operands, out, finish);
                self.raw(&operands[printed..], b"!", out);
            }
        }
    }

    #[inline]
    fn id(&self, id: Id, out: &mut Vec<u8>) {
        out.push(b'%');
        out.extend_from_slice(self.names.bytes(id));
    }

    fn raw(&self, operands: &[Operand], mark: &[u8], out: &mut Vec<u8>) {
        for &operand in operands {
            out.push(b' ');
            match operand {
                Operand::Id(id) => self.id(id, out),
                Operand::Word(word) => {
                    out.extend_from_slice(mark);
                    push_decimal(out, word.into());
                }
            }
        }
    }

    /// Prints operands up to the first that no literal spells exactly, and returns how many words those were.
    fn operands(
        &mut self,
        inst: &Inst,
        operands: &[Operand],
        out: &mut Vec<u8>,
        mut finish: impl FnMut(Slot, usize, &mut Vec<u8>),
    ) -> usize {
        self.shape.begin(inst.op, inst.ty);
        let mut at = 0;
        while at < operands.len() {
            let Some(expected) = self.shape.next(&operands[..at]) else { break };
            let before = out.len();
            out.push(b' ');
            match self.operand(expected.slot, &operands[at..], out) {
                Some(words) => {
                    finish(expected.slot, before + 1, out);
                    at += words;
                }
                None => {
                    out.truncate(before);
                    break;
                }
            }
        }
        at
    }

    #[inline]
    fn operand(&mut self, slot: Slot, operands: &[Operand], out: &mut Vec<u8>) -> Option<usize> {
        match (slot, operands[0]) {
            (_, Operand::Id(id)) => {
                self.id(id, out);
                Some(1)
            }
            (Slot::Number(ty), _) => {
                (self.spell_number)(ty, operands.get(..ty.words())?.number(), out).then(|| ty.words())
            }
            (Slot::String, _) => {
                let (bytes, rest) = operands.split_string();
                let words = &operands[..operands.len() - rest.len()];
                if self.quotes_only_utf8 && str::from_utf8(&bytes).is_err() {
                    return None;
                }
                push_string(out, &bytes);
                // Padding that is not zero would be lost.
                string_operands(&bytes).eq(words.iter().copied()).then_some(words.len())
            }
            (Slot::Choice(choice), Operand::Word(word)) if self.shape.choose(choice, word) => {
                push_choice(choice, word, out).map(|()| 1)
            }
            _ => None,
        }
    }
}

fn push_choice(choice: Choice, word: u32, out: &mut Vec<u8>) -> Option<()> {
    match choice {
        Choice::Enumerant(kind) if kind.is_mask && word != 0 => push_mask(kind, word, out)?,
        Choice::Enumerant(kind) => out.extend_from_slice(kind.enumerants.by_number(word)?.name().as_bytes()),
        Choice::ExtInst(import) => match import.set.and_then(|set| set.info().by_number(word)) {
            Some(entry) => out.extend_from_slice(entry.name().as_bytes()),
            None => push_decimal(out, word.into()),
        },
        Choice::Opcode => out.extend_from_slice(Op::from_word(word)?.name().strip_prefix("Op")?.as_bytes()),
    }
    Some(())
}

fn push_mask(kind: &EnumInfo, mask: u32, out: &mut Vec<u8>) -> Option<()> {
    for bit in bits_of(mask) {
        out.extend_from_slice(kind.enumerants.by_number(bit)?.name().as_bytes());
        out.push(b'|');
    }
    out.pop();
    Some(())
}
