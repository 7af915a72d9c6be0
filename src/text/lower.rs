//! From statements to instructions.

use std::hash::BuildHasher;
use std::ops::ControlFlow;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::remarks::Collector;
use super::suggest;
use crate::base::{Diagnostic, Id, Place, limits};
use crate::binary::bound_exceeded;
use crate::listing::{Header, IdsByNumber, Inst, Label, Listing, Operand, Operands, Shape};
use crate::spec::{CORE, Import, Op, Version};
use crate::syntax::{self, Atom, AtomKind, Head, NumberType, Sink, Span, quoted};

const RECENT_OPCODES: usize = 64;

pub fn lower(text: &[u8], version: Version, id_bound: u32) -> Result<Listing, Vec<Diagnostic>> {
    let mut listing = Listing::new(Header { version, generator: Header::ASSEMBLED });
    listing.insts.reserve(text.len() / 48);
    listing.pool.reserve(text.len() / 24);
    let mut lowering = Lowering {
        text,
        listing,
        shape: Shape::default(),
        named: FxHashMap::with_capacity_and_hasher((text.len() / 64).min(1 << 16), FxBuildHasher),
        numbered: IdsByNumber::for_file_of(text.len()),
        id_bound,
        recent_opcodes: [(&[], Op::Nop); RECENT_OPCODES],
        remarks: Collector::new(text),
        errors: Vec::new(),
    };
    syntax::parse(text, &mut lowering);
    if !lowering.errors.is_empty() {
        return Err(lowering.errors);
    }
    Ok(Listing { comments: lowering.remarks.finish(), ..lowering.listing })
}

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
    text: &'t [u8],
    pub listing: Listing,
    pub shape: Shape,
    named: FxHashMap<&'t [u8], Id>,
    numbered: IdsByNumber,
    id_bound: u32,
    /// A module repeats a few opcodes, and this saves searching the grammar's many hundreds for each.
    recent_opcodes: [(&'t [u8], Op); RECENT_OPCODES],
    remarks: Collector<'t>,
    pub errors: Vec<Diagnostic>,
}

impl Sink for Lowering<'_> {
    fn statement(&mut self, head: Head, operands: &[Atom]) -> ControlFlow<()> {
        let rest = match head {
            Head::Missing => Ok(operands),
            Head::Opcode { result, name } => self.instruction(result, name, operands),
            Head::Unknown { whole, opcode, count } => self.unknown(whole, opcode, count, operands),
        };
        match rest.and_then(|rest| self.leftovers(head, rest)) {
            Err(Fault::Error(error)) => self.error(*error),
            Ok(()) | Err(Fault::Echo) => ControlFlow::Continue(()),
        }
    }

    /// Goes one past the limit, so that the report can say that there are more.
    fn error(&mut self, error: Diagnostic) -> ControlFlow<()> {
        self.errors.push(error);
        if self.errors.len() > limits::ERRORS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl<'t> Lowering<'t> {
    #[inline]
    pub fn spelling(&self, span: Span) -> &'t [u8] {
        &self.text[span.range()]
    }

    /// Returns the atoms that the instruction does not take.
    fn instruction<'a>(&mut self, result: Option<Span>, name: Span, atoms: &'a [Atom]) -> Result<&'a [Atom], Fault> {
        let op = self.opcode(name, result)?;
        let (place, start) = (Place::at(result.unwrap_or(name).start as usize), self.listing.pool.len());
        let mut inst = Inst { op, ty: None, result: None, operands: Default::default(), place: Some(place) };
        let mut rest = atoms;
        let has_raw_type = op.has_type() && atoms.first().is_some_and(|atom| atom.kind == AtomKind::Raw);
        if op.has_type() && !has_raw_type {
            let atom = rest.split_off_first().ok_or_else(|| lacks(&inst, "a result type"))?;
            inst.ty = Some(self.id_operand(*atom)?);
        }
        inst.result = result.map(|span| self.id(span)).transpose()?;
        let is_raw = has_raw_type || self.operands(&inst, &mut rest)?.is_break();
        if is_raw {
            self.raw_operands(std::mem::take(&mut rest))?;
        }
        inst.operands = (start..self.listing.pool.len()).into();
        if inst.word_count() > limits::INSTRUCTION_WORDS {
            return Err(inst.too_long().into());
        }
        if op == Op::ExtInstImport && !is_raw {
            self.check_import(&inst, atoms[0].span)?;
        }
        let inst = if is_raw { self.flatten(inst) } else { self.learn(inst) };
        self.push(inst, result.into_iter().chain([name]), &atoms[..atoms.len() - rest.len()]);
        Ok(rest)
    }

    fn learn(&mut self, inst: Inst) -> Inst {
        self.shape.learn(&inst, self.listing.operands(&inst));
        inst
    }

    /// Turns the last instruction in the pool, whose operands the grammar has not checked, into a run of words.
    fn flatten(&mut self, inst: Inst) -> Inst {
        let start = inst.operands.indices().start;
        let first_word = Operand::Word((inst.word_count() as u32) << 16 | inst.op.word());
        let raw_type = (inst.op.has_type() && inst.ty.is_none()).then(|| self.listing.pool[start]);
        let ty = inst.ty.or_else(|| *self.numbered.entry(raw_type?.word()?));
        self.learn(Inst { ty, ..inst });
        let leading = [Some(first_word), raw_type.or(inst.ty.map(Operand::Id)), inst.result.map(Operand::Id)];
        self.listing.pool.splice(start..start + usize::from(raw_type.is_some()), leading.into_iter().flatten());
        self.words_from(start, inst.place)
    }

    fn words_from(&self, start: usize, place: Option<Place>) -> Inst {
        Inst { op: Op::Unknown, ty: None, result: None, operands: (start..self.listing.pool.len()).into(), place }
    }

    fn push(&mut self, inst: Inst, head: impl Iterator<Item = Span>, atoms: &[Atom]) {
        if let Some(place) = inst.place.filter(|_| self.errors.is_empty()) {
            self.remarks.instruction(place, head.chain(atoms.iter().map(|atom| atom.span)));
            self.listing.insts.push(inst);
        }
    }

    /// `OpUnknown(opcode, count)` takes one token for each word after the first.
    fn unknown<'a>(&mut self, whole: Span, opcode: Span, count: Span, atoms: &'a [Atom]) -> Result<&'a [Atom], Fault> {
        const HALF_WORD: NumberType = NumberType::Int { width: 16, is_signed: false };
        let (opcode, words) = (self.number(HALF_WORD, opcode)? as u32, self.number(HALF_WORD, count)? as u32);
        let Some((operands, rest)) = words.checked_sub(1).and_then(|len| atoms.split_at_checked(len as usize)) else {
            let message = format!("the word count is {words}, and the operands make it {}", atoms.len() + 1);
            return Err(error_at(count, message).with_help("the count includes the word of the opcode").into());
        };
        let start = self.listing.pool.len();
        self.listing.pool.push(Operand::Word(words << 16 | opcode));
        self.raw_operands(operands)?;
        self.push(self.words_from(start, Some(Place::at(whole.start as usize))), [whole].into_iter(), operands);
        Ok(rest)
    }

    /// After a complete instruction, only a `!N` can start another without an opcode.
    fn leftovers(&mut self, head: Head, atoms: &[Atom]) -> Result<(), Fault> {
        let Some(first) = atoms.first() else { return Ok(()) };
        if first.kind != AtomKind::Raw {
            return Err(self.surplus(head, first.span).into());
        }
        let start = self.listing.pool.len();
        self.raw_operands(atoms)?;
        self.push(self.words_from(start, Some(Place::at(first.span.start as usize))), std::iter::empty(), atoms);
        Ok(())
    }

    #[cold]
    fn surplus(&self, head: Head, span: Span) -> Diagnostic {
        let (word, found) = (String::from_utf8_lossy(self.spelling(span)), quoted(self.spelling(span)));
        let before = self.text[..span.start as usize].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
        let name = match head {
            Head::Opcode { name, .. } | Head::Unknown { whole: name, .. } if before != Some(&b'\n') => name,
            _ => {
                let likely =
                    suggest(&word, CORE.spellings()).or_else(|| suggest(&format!("Op{word}"), CORE.spellings()));
                return with_suggestion(error_at(span, format!("expected an instruction, found {found}")), likely);
            }
        };
        error_at(span, format!("{found} is one operand too many for {}", String::from_utf8_lossy(self.spelling(name))))
    }

    fn find_opcode(&mut self, name: &'t [u8]) -> Option<Op> {
        let recent = &mut self.recent_opcodes[FxBuildHasher.hash_one(name) as usize % RECENT_OPCODES];
        if recent.0 != name {
            *recent = (name, Op::from_name(name)?);
        }
        Some(recent.1)
    }

    fn opcode(&mut self, name: Span, result: Option<Span>) -> Result<Op, Fault> {
        let Some(op) = self.find_opcode(self.spelling(name)) else {
            let likely = suggest(&String::from_utf8_lossy(self.spelling(name)), CORE.spellings());
            let error = error_at(name, format!("unknown opcode {}", quoted(self.spelling(name))));
            return Err(with_suggestion(error, likely).into());
        };
        let (info, version) = (op.info(), self.listing.header.version);
        let error = match (result, info.since) {
            (Some(result), _) if !op.has_result() => error_at(result, format!("{} has no result", info.name())),
            (None, _) if op.has_result() => error_at(name, format!("{} needs a result id", info.name()))
                .with_help(format!("write `%name = {}`", info.name())),
            (_, Some(since)) if since > version && info.capabilities().is_empty() && info.extensions().len() == 0 => {
                error_at(name, format!("{} needs SPIR-V {since}, and this module is {version}", info.name()))
                    .with_help("the version comes from a `; Version: 1.N` header or from --target-env")
            }
            _ => return Ok(op),
        };
        Err(error.into())
    }

    fn check_import(&self, inst: &Inst, span: Span) -> Result<(), Fault> {
        let (name, _) = self.listing.operands(inst).split_string();
        if Import::named(&name).is_usable() {
            return Ok(());
        }
        let likely = suggest(&String::from_utf8_lossy(&name), ["GLSL.std.450", "OpenCL.std", "OpenCL.DebugInfo.100"]);
        Err(with_suggestion(error_at(span, format!("unknown instruction set {}", quoted(&name))), likely).into())
    }

    /// The id that the token at `span` spells.
    #[inline]
    pub fn id(&mut self, span: Span) -> Result<Id, Fault> {
        let name = &self.spelling(span)[1..];
        let labels = &mut self.listing.labels;
        let id = match plain_decimal(name) {
            Some(number) if number >= self.id_bound => return Err(self.past_the_bound(number as usize, span)),
            Some(number) => *self.numbered.entry(number).get_or_insert_with(|| labels.add(Label::Numbered(number))),
            None => *self
                .named
                .entry(name)
                .or_insert_with(|| labels.add(Label::Named(str::from_utf8(name).unwrap_or_default()))),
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
