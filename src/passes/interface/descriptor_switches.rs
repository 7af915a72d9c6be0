//! Turning a variable index into an array of descriptors into a switch, for APIs that have only constant ones.
//!
//! No phi may choose a pointer or a handle. So the switch is around each instruction that finally uses one, and each case
//! makes its pointers and handles again, with constants for the indexes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bindings::descriptor_type;
use super::gradients::ImplicitSample;
use crate::base::{Diagnostic, Id, Table};
use crate::edit::{Cursor, MOST_CASES, WORDS_PER_CASE, descriptions, switch_over, try_edit_functions};
use crate::ir::views::{AccessChain, View};
use crate::ir::{Block, BlockRef, Function, Module};
use crate::listing::Operands;
use crate::meaning::{Meaning, Motion};
use crate::passes::budget::{Budget, Growth};
use crate::passes::facts::Facts;
use crate::passes::repair::{is_recomputed, localize_handles};
use crate::spec::{Decoration, Op, StorageClass};

pub fn switch_on_descriptor_indexes(module: &mut Module, facts: &Facts) -> Result<bool, Diagnostic> {
    let (meaning, mut budget) = (&facts.meaning, Budget::new(module.id_count(), facts.settings.max_id_bound));
    try_edit_functions(module, |module, function| {
        let mut switches = Switches { meaning, derived: FxHashMap::default() };
        function.body().for_each(|id| switches.note(module, id));
        if switches.derived.is_empty() {
            return Ok(false);
        }
        descriptions::forget_locals(module, function, |id| switches.derived.contains_key(&id));
        for block in function.blocks.values() {
            block.insts().try_for_each(|id| switches.check(module, block, id, &mut budget))?;
        }
        switches.rewrite(module, function);
        localize_handles(module, meaning, function);
        Ok(true)
    })
}

/// A variable index, and how many descriptors it chooses from.
#[derive(Clone, Copy)]
struct Digit {
    index: Id,
    count: u32,
}

/// The indexes that a descriptor depends on, each once.
#[derive(Clone, Default)]
struct Choice {
    digits: SmallVec<[Digit; 2]>,
    is_non_uniform: bool,
}

impl Choice {
    fn add(&mut self, digit: Digit) {
        match self.digits.iter_mut().find(|known| known.index == digit.index) {
            Some(known) => known.count = known.count.min(digit.count),
            None => self.digits.push(digit),
        }
    }

    fn cases(&self) -> usize {
        self.digits.iter().fold(1, |cases, digit| cases.saturating_mul(digit.count as usize))
    }

    /// The indexes as the digits of one number.
    fn selector(&self, at: &mut Cursor) -> Id {
        let (uint, mut selector) = (at.module.uint_type(), None);
        for &Digit { index, count } in &self.digits {
            let digit = if at.module.int_width(index) == Some(32) {
                index
            } else {
                at.module.as_uint(index, at.origin, at.code)
            };
            selector = Some(selector.map_or(digit, |higher| {
                let radix = at.module.uint_constant(count);
                let shifted = at.add(Op::IMul, uint, &[higher, radix]);
                at.add(Op::IAdd, uint, &[shifted, digit])
            }));
        }
        selector.unwrap_or_else(|| at.module.uint_constant(0))
    }

    /// The constant for each index where the selector is `case`.
    fn constants(&self, module: &mut Module, mut case: u32) -> FxHashMap<Id, Id> {
        let constant = |digit: &Digit| {
            let value = module.uint_constant(case % digit.count);
            case /= digit.count;
            (digit.index, value)
        };
        self.digits.iter().rev().map(constant).collect()
    }
}

/// The variable indexes of `id` that choose from a fixed array of descriptors, each with its position.
fn digits_of(module: &Module, id: Id) -> SmallVec<[(usize, Digit); 2]> {
    let Some(AccessChain { base }) =
        module.view(id).filter(|chain: &AccessChain| is_descriptor_array(module, chain.base))
    else {
        return SmallVec::new();
    };
    let is_array = |&ty: &Id| matches!(module.op(ty), Op::TypeArray | Op::TypeRuntimeArray);
    let arrays = std::iter::successors(module.pointee(base), |&ty| module.part_type(ty, 0)).take_while(is_array);
    let steps = arrays.zip(module.rest::<AccessChain>(id).ids()).zip(AccessChain::LEN..);
    let variable = steps.filter(|&((_, index), _)| !module.is_plain_constant(index));
    variable
        .filter_map(|((ty, index), position)| Some((position, Digit { index, count: module.part_count(ty)? })))
        .collect()
}

fn is_descriptor_array(module: &Module, pointer: Id) -> bool {
    let is_element = |&element: &Id| Some(element) != module.pointee(pointer);
    let Some(element) = descriptor_type(module, pointer).filter(is_element) else { return false };
    match module.storage_class(pointer) {
        Some(StorageClass::UniformConstant) => module.shape(element).is_none(),
        Some(StorageClass::Uniform | StorageClass::StorageBuffer) => {
            module.has_decoration(element, Decoration::Block) || module.has_decoration(element, Decoration::BufferBlock)
        }
        _ => false,
    }
}

struct Switches<'a> {
    meaning: &'a Meaning,
    /// The pointers and handles that depend on a variable index.
    derived: FxHashMap<Id, Choice>,
}

impl Switches<'_> {
    fn note(&mut self, module: &Module, id: Id) {
        if let Some(choice) = self.choice(module, id)
            && (module.op(id).is_access_chain() || is_recomputed(module, self.meaning, id))
        {
            self.derived.insert(id, choice);
        }
    }

    /// What `id` depends on, if on any index.
    fn choice(&self, module: &Module, id: Id) -> Option<Choice> {
        let mut choice = Choice::default();
        for inherited in module.operands(id).ids().filter_map(|arg| self.derived.get(&arg)) {
            inherited.digits.iter().for_each(|&digit| choice.add(digit));
            choice.is_non_uniform |= inherited.is_non_uniform;
        }
        for (_, digit) in digits_of(module, id) {
            choice.add(digit);
            choice.is_non_uniform |= module.has_decoration(digit.index, Decoration::NonUniform);
        }
        choice.is_non_uniform |= module.has_decoration(id, Decoration::NonUniform);
        (!choice.digits.is_empty()).then_some(choice)
    }

    /// The choice that `id` needs a switch for.
    fn use_by(&self, module: &Module, id: Id) -> Option<Choice> {
        self.choice(module, id).filter(|_| !self.derived.contains_key(&id))
    }

    fn check(&self, module: &Module, block: &Block, id: Id, budget: &mut Budget) -> Result<(), Diagnostic> {
        let Some(choice) = self.use_by(module, id) else { return Ok(()) };
        let can_join = |ty| module.op(ty) == Op::TypeVoid || self.meaning.legality.allows_phi(module, ty);
        let per_case = Growth { instructions: WORDS_PER_CASE / 4, words: WORDS_PER_CASE };
        let reason =
            if module.op(id) == Op::Phi || id == block.terminator || !module.result_type(id).is_none_or(can_join) {
                "no phi may choose its result"
            } else if !self.meaning.can_duplicate(module, [id].into_iter()) {
                "it may not be copied"
            } else if block.is_loop_header(module) && block.forks_inside_loop(module) {
                "it is in a loop header that branches two ways into its loop"
            } else if choice.is_non_uniform && self.needs_neighbours(module, id) {
                "its index is NonUniform, and it may need the invocations that take other cases"
            } else if choice.cases() > MOST_CASES || !budget.spend(per_case.times(choice.cases()), "a switch") {
                "there would be too many cases"
            } else {
                return Ok(());
            };
        let message = format!("the descriptor of this {} cannot be chosen by a switch: {reason}", module.op(id).name());
        Err(Diagnostic::error(message).at(module.place(id)))
    }

    /// Whether `id` depends on other invocations in a way that cannot be computed before the switch.
    fn needs_neighbours(&self, module: &Module, id: Id) -> bool {
        !self.meaning.may_move(module, id, Motion::CrossMerge) && ImplicitSample::of(module, id).is_none()
    }

    fn rewrite(&self, module: &mut Module, function: &mut Function) {
        // A loop header cannot head a switch as well.
        function.free_loop_headers(module, |module, header| {
            header.body.iter().any(|&id| self.use_by(module, id).is_some())
        });
        let (mut written, mut renamed) = (Table::<BlockRef, Block>::default(), FxHashMap::default());
        for mut open in std::mem::take(&mut function.blocks).into_vec() {
            let label = open.label;
            for id in std::mem::take(&mut open.body).into_iter().filter(|id| !self.derived.contains_key(id)) {
                let Some(choice) = self.use_by(module, id) else {
                    open.body.push(id);
                    continue;
                };
                let at = &mut Cursor::before(module, id, &mut open.body);
                if let Some(sample) = ImplicitSample::of(at.module, id).filter(|_| choice.is_non_uniform) {
                    sample.make_explicit(at, id);
                }
                let selector = choice.selector(at);
                let literals: Vec<u32> = (0..choice.cases() as u32).collect();
                let fill = |at: &mut Cursor, case: usize, copy| self.write_case(at, &choice, literals[case], copy);
                for block in switch_over(module, &mut open, id, selector, &literals, fill) {
                    written.push(block);
                }
            }
            renamed.insert(label, open.label);
            written.push(open);
        }
        function.blocks = written;
        function.rename_parents(module, &renamed);
    }

    /// Writes `user`, after the pointers and handles that it has where the selector is `case`.
    fn write_case(&self, at: &mut Cursor, choice: &Choice, case: u32, user: Id) {
        let (constants, mut made) = (choice.constants(at.module, case), FxHashMap::default());
        let mut pending = vec![user];
        while let Some(&id) = pending.last() {
            let is_lacking = |arg: &Id| self.derived.contains_key(arg) && !made.contains_key(arg);
            if let Some(arg) = at.module.operands(id).ids().find(is_lacking) {
                pending.push(arg);
                continue;
            }
            pending.pop();
            let copy = if id == user { user } else { at.module.recompute(id) };
            for (position, digit) in digits_of(at.module, id) {
                at.module.set_arg(copy, position, constants[&digit.index]);
            }
            at.module.map_args(copy, |arg| made.get(&arg).copied().unwrap_or(arg));
            made.insert(id, *at.code.push_mut(copy));
        }
    }
}
