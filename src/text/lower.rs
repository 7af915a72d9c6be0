//! From statements to instructions.

use std::ops::ControlFlow;

use super::lowering::{Fault, Lowering, error_at, lacks, with_suggestion};
use super::suggest::suggest;
use crate::base::{Diagnostic, Place, limits};
use crate::listing::{Inst, Listing, Operand, Operands};
use crate::spec::{CORE, Import, Op, Version};
use crate::syntax::{self, Atom, AtomKind, Head, NumberType, Sink, Span, quoted};

pub fn lower(text: &[u8], version: Version, id_bound: u32) -> Result<Listing, Vec<Diagnostic>> {
    let mut lowering = Lowering::new(text, version, id_bound);
    syntax::parse(text, &mut lowering);
    if !lowering.errors.is_empty() {
        return Err(lowering.errors);
    }
    Ok(Listing { comments: lowering.remarks.finish(), ..lowering.listing })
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

impl Lowering<'_> {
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
}
