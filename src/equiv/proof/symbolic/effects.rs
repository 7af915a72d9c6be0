//! Instructions that have no model but their row of effects. Each is an uninterpreted function of all that it may read.

use super::declarations::literals;
use super::evaluator::{Cell, Evaluator, ILL_TYPED, Inst, Result};
use super::places::{AliasClass, Place};
use crate::base::Id;
use crate::equiv::proof::gap::Cause;
use crate::equiv::proof::terms::{Leaf, Operator, Sort, Term, Value};
use crate::equiv::proof::trace::EventKind;
use crate::ir::Type;
use crate::listing::Operands;
use crate::meaning::{Content, is_handle};
use crate::spec::{Decoration, Effects, OnValue, Op};

#[derive(Default)]
struct Arguments {
    leaves: Vec<Leaf>,
    types: Vec<Term>,
    /// The local variables that operands point into.
    locals: Vec<Id>,
    has_other_pointers: bool,
    /// Whether some operand is a cooperative matrix.
    is_cooperative: bool,
}

impl Evaluator<'_> {
    pub(super) fn uninterpreted(&mut self, inst: Inst, effects: Effects) -> Result<Value> {
        if inst.op == Op::Unknown {
            return Err(Cause::Unsupported("an instruction that is not in the grammar"));
        }
        let mut args = self.arguments(inst, effects)?;
        let emits = matches!(inst.op, Op::EmitVertex | Op::EmitStreamVertex);
        for &output in self.places.outputs[self.subject.side].iter().filter(|_| emits) {
            let contents = self.contents(output)?;
            args.leaves.extend_from_slice(&contents);
            let undefined = self.undefined_like(&contents);
            self.set_cell(Cell::Variable(output), undefined);
        }
        let taint = self.graph.taint_of(&args.leaves);
        let mut leaves = vec![Leaf::clean(self.operator(inst, &args.types)?)];
        leaves.append(&mut args.leaves);

        let through_pointers = |effect| effects.contains(effect) && args.has_other_pointers;
        let writes = effects.contains(Effects::WRITES_WORLD) || through_pointers(Effects::WRITES_OPERAND);
        let reads = writes || effects.contains(Effects::READS_WORLD) || through_pointers(Effects::READS_OPERAND);
        let is_collective = writes || effects.contains(Effects::CONVERGENT);
        let seen = self.places.classes().filter(|&class| reads || is_collective && class == AliasClass::EFFECTS);
        leaves.extend(seen.map(|class| Leaf::clean(self.state(class))));

        let mut whole = Leaf { term: Term::never(), taint };
        if is_collective {
            leaves.extend(self.selectors()?);
            whole.term = self.event(EventKind::Collective, leaves);
        } else {
            let terms: Vec<Term> = leaves.iter().map(|leaf| leaf.term).collect();
            whole.term = self.graph.apply("result", &[], Sort::Opaque, &terms);
            if !effects.is_harmless() || args.is_cooperative {
                self.require_named("defined", &[], &[whole.term]);
            }
        }
        if !writes && (effects.contains(Effects::POISONS) || !self.is_plain(inst.id)) {
            let poison = self.graph.poison_of(whole.term);
            whole = self.graph.tainted(whole, poison);
        }
        let written = if effects.contains(Effects::WRITES_OPERAND) { &args.locals[..] } else { &[] };
        self.results(inst, whole, writes, written)
    }

    /// Divides an opaque outcome among the result and all that the instruction writes.
    fn results(&mut self, inst: Inst, whole: Leaf, writes: bool, locals: &[Id]) -> Result<Value> {
        let result = match self.module.result_type(inst.id) {
            Some(ty) => self.parts_of(whole, ty, 0)?,
            None => Value::default(),
        };
        let mut next = result.len() as u32;
        for &variable in locals {
            let contents = self.parts_of(whole, self.module.pointee(variable).ok_or(ILL_TYPED)?, next)?;
            next += contents.len() as u32;
            self.set_cell(Cell::Variable(variable), contents);
        }
        for class in self.places.classes().filter(|_| writes) {
            let state = self.graph.make(Operator::Part(next + class.0), Sort::Opaque, &[whole.term]);
            self.set_state(class, state);
        }
        Ok(result)
    }

    /// All that the instruction says but for the values of its operands.
    fn operator(&mut self, inst: Inst, operand_types: &[Term]) -> Result<Term> {
        let counts = |kind: Decoration| {
            matches!(kind.row().on_value, OnValue::Semantic | OnValue::FastMath | OnValue::NoOverflow)
                || kind == Decoration::NoContraction
        };
        let decorations = self.module.decorations(inst.id).filter(|found| counts(found.kind));
        let mut parts = vec![self.describe_decorations(decorations, false)?];
        parts.extend(self.module.result_type(inst.id).map(|ty| self.signature(ty)).transpose()?);
        parts.extend(operand_types);
        Ok(self.graph.apply("instruction", &literals(inst.op.word(), inst.operands), Sort::Opaque, &parts))
    }

    fn arguments(&mut self, inst: Inst, effects: Effects) -> Result<Arguments> {
        let (module, mut args) = (self.module, Arguments::default());
        for (position, id) in (0..).zip(inst.operands.ids()) {
            if module.op(id) == Op::Function && effects.contains(Effects::WRITES_WORLD) {
                args.leaves.extend(self.callback(id, position)?);
                continue;
            }
            let mut value = self.value(id)?;
            if self.is_relaxed(inst.id) {
                value = self.cut(&value);
            }
            let Some(ty) = module.result_type(id) else {
                args.leaves.extend_from_slice(&value);
                continue;
            };
            args.is_cooperative |= self.subject.meaning.legality.content(module, ty) == Content::Sealed;
            args.types.push(self.signature(ty)?);
            match (module.decode_type(ty), &value[..]) {
                (Type::Pointer { class, .. }, &[pointer]) => {
                    if effects.intersects(Effects::READS_OPERAND | Effects::WRITES_OPERAND) {
                        self.note_access(id, &[])?;
                    }
                    if let Place::Local(variable) = self.place(pointer.term, class)? {
                        self.pass_local(variable, pointer, effects, &mut args)?;
                        continue;
                    }
                    args.has_other_pointers = true;
                }
                (_, &[handle]) if is_handle(module, id) => self.require_uniform_resource(id, handle.term),
                _ => {}
            }
            args.leaves.extend_from_slice(&value);
        }
        Ok(args)
    }

    /// The instruction gets the whole variable, and the place in it.
    fn pass_local(&mut self, variable: Id, pointer: Leaf, effects: Effects, args: &mut Arguments) -> Result<()> {
        if !effects.intersects(Effects::READS_OPERAND | Effects::WRITES_OPERAND) || args.locals.contains(&variable) {
            return Err(Cause::Unsupported("this use of a pointer to a local variable"));
        }
        let path = self.local_path(pointer.term);
        args.leaves.push(Leaf { term: self.graph.apply("path", &[], Sort::Opaque, &path), ..pointer });
        // What is only written to need not be given, if it is written whole.
        if effects.contains(Effects::READS_OPERAND) || !path.is_empty() {
            args.leaves.extend_from_slice(&self.contents(variable)?);
        }
        args.types.push(self.signature(self.module.pointee(variable).ok_or(ILL_TYPED)?)?);
        args.locals.push(variable);
        Ok(())
    }

    /// What a function that is an operand returns and leaves in memory, for parameters and memory of which nothing is
    /// known. `position` tells it from the other operands.
    fn callback(&mut self, function: Id, position: u32) -> Result<Vec<Leaf>> {
        let unsupported = Cause::Unsupported("this function as an operand");
        let params = &self.subject.outlines.get(&function).ok_or(unsupported)?.function.params;
        // The effects so far tell this instruction from all others.
        let (inst, guard, cells, moment) = (self.inst, self.guard, self.cells.clone(), self.state(AliasClass::EFFECTS));
        let mut args = Vec::new();
        for (at, &param) in (0..).zip(params) {
            let whole = Leaf::clean(self.graph.apply("parameter", &[position, at], Sort::Opaque, &[moment]));
            args.push(self.parts_of(whole, self.type_of(param)?, 0)?);
        }
        for class in self.places.classes() {
            let state = self.graph.apply("state in a callback", &[position, class.0], Sort::Opaque, &[moment]);
            self.set_state(class, state);
        }
        let mut leaves = self.call(function, args)?.to_vec();
        let is_local = |(cell, _): &(&Cell, _)| !matches!(cell, Cell::Memory(_));
        if self.guard != guard || !self.cells.iter().filter(is_local).eq(cells.iter().filter(is_local)) {
            return Err(unsupported);
        }
        leaves.extend(self.places.classes().map(|class| Leaf::clean(self.state(class))));
        (self.inst, self.cells) = (inst, cells);
        Ok(leaves)
    }

    /// Invocations that take one case of a switch for different selectors may run it apart.
    fn selectors(&mut self) -> Result<Vec<Leaf>> {
        let module = self.module;
        let switches = self.frames.iter().flat_map(|&(outline, block)| outline.switches_around(module, block));
        let mut selectors = Vec::new();
        for selector in switches.filter_map(|switch| module.selector(switch)).collect::<Vec<_>>() {
            let term = self.leaf(selector)?.term;
            selectors.extend(self.graph.bits(term).is_none().then_some(Leaf::clean(term)));
        }
        Ok(selectors)
    }
}
