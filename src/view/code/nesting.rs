//! Which values are written inside the statement that uses them.
//!
//! A block is laid out from its end. A value may go into the statement at hand unless an instruction that it must
//! precede has no place yet, for all of those will be read before it. Each kind of hazard has a stack of such
//! instructions, so the question takes constant time.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::structure::Structure;
use super::swizzles;
use crate::analysis::{Memory, Region};
use crate::base::Id;
use crate::ir::views::Insert;
use crate::ir::{Block, BlockRef, Function, Module, Type};
use crate::listing::Operands;
use crate::meaning::Meaning;
use crate::spec::{Effects, Op};
use crate::view::words::Vocabulary;

/// How many operations and operands an expression has before a part of it gets a name.
const HEAVIEST: usize = 48;
/// A part that is no heavier is not worth a name, and may be written more than once.
const LIGHT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Placement {
    /// It has a statement of its own.
    Statement,
    /// It is written inside its user.
    Nested,
    /// It is written inside each of its users: it is short, and the same wherever it is computed.
    Repeated,
}

#[derive(Clone, Copy)]
struct Value {
    block: BlockRef,
    uses: u32,
    /// Whether it is used anywhere but among the statements of its own block.
    is_used_elsewhere: bool,
    may_nest: bool,
    weight: usize,
    /// Whether computing it, with what may nest in it, cannot go wrong or be noticed.
    is_harmless: bool,
    placement: Placement,
}

#[derive(Default)]
pub struct Nesting {
    values: FxHashMap<Id, Value>,
}

/// The ids that the text of `id` mentions, in its order.
pub fn mentioned(module: &Module, id: Id) -> SmallVec<[Id; 4]> {
    if let Some(runs) = swizzles::runs(module, id) {
        return runs.into_iter().filter_map(|run| run.vector).collect();
    }
    match module.view(id) {
        Some(Insert { object, composite }) => smallvec![composite, object],
        None => module.operands(id).ids().collect(),
    }
}

/// Whether a reader may think that operand `index` of `op` is not always computed, or is computed twice.
pub fn looks_optional(op: Op, index: usize) -> bool {
    index > 0 && matches!(op, Op::Select | Op::LogicalAnd | Op::LogicalOr) || is_chain(op)
}

pub fn is_chain(op: Op) -> bool {
    op.is_access_chain() || matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain)
}

impl Nesting {
    pub fn new(
        words: &Vocabulary,
        function: &Function,
        structure: &Structure,
        meaning: &Meaning,
        memory: &Memory,
    ) -> Self {
        let mut planner = Planner { words, module: &words.module, meaning, memory, values: FxHashMap::default() };
        planner.count_uses(function, structure);
        function.body().for_each(|id| planner.weigh(id));
        for (at, block) in function.blocks.iter() {
            let early: Vec<Id> = structure.early_copies(at).map(|copy| copy.value).collect();
            Layout::new(&mut planner, block).lay_out(&early);
        }
        Self { values: planner.values }
    }

    fn placement(&self, id: Id) -> Placement {
        self.values.get(&id).map_or(Placement::Statement, |value| value.placement)
    }

    pub fn is_inline(&self, id: Id) -> bool {
        self.placement(id) != Placement::Statement
    }

    pub fn is_nested(&self, id: Id) -> bool {
        self.placement(id) == Placement::Nested
    }

    pub fn uses(&self, id: Id) -> u32 {
        self.values.get(&id).map_or(0, |value| value.uses)
    }

    /// Whether it makes no difference if the text that stands for `id` is computed or skipped.
    pub fn is_harmless(&self, id: Id) -> bool {
        !self.is_inline(id) || self.values[&id].is_harmless
    }
}

/// What an instruction does that keeps it in order with others.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    None,
    Read(Region),
    Write(Region),
    /// It depends on the invocations that run it, which an effect may change.
    Converge,
    Effect,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Hazard {
    WriteTo(Id),
    /// Of memory that is not local.
    SharedWrite,
    /// Of memory that is not known.
    WildWrite,
    Effect,
    /// Anything that an effect may not pass.
    Observer,
}

impl Action {
    /// The hazards that it is to an earlier instruction.
    fn hazards(self) -> SmallVec<[Hazard; 4]> {
        use Hazard::*;
        match self {
            Self::None | Self::Read(Region::ReadOnly | Region::Local(_)) => smallvec![],
            Self::Read(_) | Self::Converge => smallvec![Observer],
            Self::Write(Region::Local(variable)) => smallvec![Observer, WriteTo(variable)],
            Self::Write(Region::Exposed(variable)) => smallvec![Observer, WriteTo(variable), SharedWrite],
            Self::Write(_) => smallvec![Observer, WildWrite, SharedWrite],
            Self::Effect => smallvec![Observer, WildWrite, SharedWrite, Effect],
        }
    }

    /// The hazards that it may not pass.
    fn barriers(self) -> SmallVec<[Hazard; 2]> {
        use Hazard::*;
        match self {
            Self::None | Self::Read(Region::ReadOnly) => smallvec![],
            Self::Read(Region::Local(variable)) => smallvec![WriteTo(variable)],
            Self::Read(Region::Exposed(variable)) => smallvec![WriteTo(variable), WildWrite],
            Self::Read(Region::Unknown) => smallvec![SharedWrite],
            Self::Converge => smallvec![Effect],
            Self::Write(_) | Self::Effect => smallvec![Observer],
        }
    }
}

struct Planner<'a> {
    words: &'a Vocabulary,
    module: &'a Module,
    meaning: &'a Meaning,
    memory: &'a Memory,
    values: FxHashMap<Id, Value>,
}

impl Planner<'_> {
    fn count_uses(&mut self, function: &Function, structure: &Structure) {
        for (at, block) in function.blocks.iter() {
            let value = Value {
                block: at,
                uses: 0,
                is_used_elsewhere: false,
                may_nest: false,
                weight: 1,
                is_harmless: true,
                placement: Placement::Statement,
            };
            self.values.extend(block.phis.iter().chain(&block.body).map(|&id| (id, value)));
        }
        for (at, block) in function.blocks.iter() {
            for &user in block.body.iter().chain([&block.terminator]) {
                mentioned(self.module, user).into_iter().for_each(|id| self.count_use(id, Some(at)));
            }
            for &to in &structure.cfg.successors[at] {
                let place = structure.is_early(at, to).then_some(at);
                structure.copies(at, to).iter().for_each(|copy| self.count_use(copy.value, place));
            }
        }
    }

    fn count_use(&mut self, id: Id, block: Option<BlockRef>) {
        if let Some(value) = self.values.get_mut(&id) {
            value.uses += 1;
            value.is_used_elsewhere |= block != Some(value.block);
        }
    }

    /// Decides what is repeated and what may nest. The operands of `id` have been weighed.
    fn weigh(&mut self, id: Id) {
        let (op, operands) = (self.module.op(id), mentioned(self.module, id));
        // A member's index is a part of its name.
        let is_index = |operand: &Id| is_chain(op) && self.module.is_plain_constant(*operand);
        let weight = self.shed_weight(&operands) - operands.iter().filter(|operand| is_index(operand)).count();
        let inline = || operands.iter().filter_map(|operand| self.values.get(operand)).filter(|part| part.is_inline());
        let is_harmless = self.is_harmless(id) && inline().all(|part| part.is_harmless);
        let value = self.values[&id];
        let needs_name = value.uses == 0 || op.is_variable() || self.words.naming.is_given(id);
        let is_repeated = !needs_name
            && weight <= LIGHT
            && self.is_selection(id)
            && inline().all(|part| part.placement == Placement::Repeated)
            && (is_harmless || !value.is_used_elsewhere);
        // `a[i] += x` has one address for its load and its store.
        let most_uses = if is_chain(op) { 2 } else { 1 };
        let value = Value {
            may_nest: !needs_name && !is_repeated && !value.is_used_elsewhere && value.uses <= most_uses,
            placement: if is_repeated { Placement::Repeated } else { Placement::Statement },
            weight,
            is_harmless,
            ..value
        };
        self.values.insert(id, value);
    }

    /// The weight of an operation on `operands`, after names have been given to as many as it takes.
    fn shed_weight(&mut self, operands: &[Id]) -> usize {
        let weight = |id: &Id| self.values.get(id).filter(|value| value.is_inline()).map_or(1, |value| value.weight);
        let mut parts: SmallVec<[(usize, Id); 4]> = operands.iter().map(|id| (weight(id), *id)).collect();
        let mut total = 1 + parts.iter().map(|part| part.0).sum::<usize>();
        parts.sort_by_key(|part| std::cmp::Reverse(part.0));
        // Parts that are alike are treated alike.
        for alike in parts.chunk_by(|left, right| left.0 == right.0) {
            if total > HEAVIEST && alike[0].0 > LIGHT {
                for &(weight, id) in alike {
                    self.values.entry(id).and_modify(|value| value.may_nest = false);
                    total -= weight - 1;
                }
            }
        }
        total
    }

    /// Whether `id` only picks a part of what cannot change.
    fn is_selection(&self, id: Id) -> bool {
        match self.module.op(id) {
            Op::Load => self.action(id) == Action::Read(Region::ReadOnly) && self.module.operands(id).len() == 1,
            Op::VectorShuffle => swizzles::runs(self.module, id).is_some_and(|runs| runs.len() == 1),
            op => op.is_access_chain() || matches!(op, Op::CompositeExtract | Op::Undef),
        }
    }

    fn is_harmless(&self, id: Id) -> bool {
        let module = self.module;
        match self.meaning.accesses.plain_pointer(module, id) {
            Some(pointer) => self.memory.region(module, pointer) != Region::Unknown && self.is_in_bounds(pointer),
            None if module.op(id).is_access_chain() => module.has_constant_path(id),
            None => self.meaning.effects(module, id).is_harmless(),
        }
    }

    fn is_in_bounds(&self, pointer: Id) -> bool {
        !self.module.op(pointer).is_access_chain() || self.values.get(&pointer).is_some_and(|chain| chain.is_harmless)
    }

    fn action(&self, id: Id) -> Action {
        let (module, effects) = (self.module, self.meaning.effects(self.module, id));
        match self.meaning.accesses.plain_pointer(module, id).map(|pointer| self.memory.region(module, pointer)) {
            _ if effects.intersects(Effects::WRITES_WORLD | Effects::UNIQUE | Effects::REPACKS) => Action::Effect,
            Some(region) if module.op(id) == Op::Load => Action::Read(region),
            Some(region) => Action::Write(region),
            None if effects.intersects(Effects::WRITES) => Action::Effect,
            None if effects.intersects(Effects::READS) && effects.contains(Effects::CONVERGENT) => Action::Effect,
            None if effects.intersects(Effects::READS) => Action::Read(Region::Unknown),
            None if effects.contains(Effects::CONVERGENT) => Action::Converge,
            // A cooperative matrix is spread over the invocations.
            None if matches!(module.value_type(id), Type::Other(Op::TypeCooperativeMatrixKHR)) => Action::Converge,
            None => Action::None,
        }
    }
}

impl Value {
    /// Whether it may yet be written inside its user.
    fn is_inline(&self) -> bool {
        self.may_nest || self.placement == Placement::Repeated
    }
}

/// The layout of one block.
struct Layout<'p, 'a> {
    planner: &'p mut Planner<'a>,
    block: &'p Block,
    /// The positions of the instructions that have no place yet.
    waiting: FxHashMap<Id, usize>,
    /// Those that are each hazard, in order. Some may have got their place since.
    hazards: FxHashMap<Hazard, Vec<Id>>,
    /// The addresses of which the statement at hand has one use.
    half_used: Vec<Id>,
    has_nested_effect: bool,
}

impl<'p, 'a> Layout<'p, 'a> {
    fn new(planner: &'p mut Planner<'a>, block: &'p Block) -> Self {
        let mut hazards = FxHashMap::<Hazard, Vec<Id>>::default();
        for &id in &block.body {
            planner.action(id).hazards().into_iter().for_each(|hazard| hazards.entry(hazard).or_default().push(id));
        }
        let waiting = block.body.iter().copied().zip(0..).collect();
        Self { planner, block, waiting, hazards, half_used: Vec::new(), has_nested_effect: false }
    }

    /// `early` are the values that phis get before the terminator. Those assignments may be written in any order.
    fn lay_out(mut self, early: &[Id]) {
        self.nest_operands(self.block.terminator, true);
        for &value in early.iter().rev() {
            self.half_used.clear();
            self.nest(value, early.len() == 1);
        }
        for &id in self.block.body.iter().rev() {
            if self.waiting.remove(&id).is_some() {
                self.half_used.clear();
                self.has_nested_effect = false;
                self.nest_operands(id, true);
            }
        }
    }

    fn nest_operands(&mut self, user: Id, is_certain: bool) {
        let op = self.planner.module.op(user);
        for (index, operand) in mentioned(self.planner.module, user).into_iter().enumerate().rev() {
            self.nest(operand, is_certain && !looks_optional(op, index));
        }
    }

    /// `is_certain` says whether the text at this place is plainly computed once.
    fn nest(&mut self, id: Id, is_certain: bool) {
        let Some(&value) = self.planner.values.get(&id).filter(|value| value.may_nest) else { return };
        let Some(&position) = self.waiting.get(&id) else { return };
        if value.uses == 2 && (!self.half_used.contains(&id) || self.has_nested_effect) {
            self.half_used.push(id);
            return;
        }
        let action = self.planner.action(id);
        if !is_certain && matches!(action, Action::Effect | Action::Converge)
            || action.barriers().into_iter().any(|hazard| self.last_waiting(hazard) > Some(position))
        {
            return;
        }
        self.waiting.remove(&id);
        self.has_nested_effect |= action == Action::Effect;
        self.planner.values.insert(id, Value { placement: Placement::Nested, ..value });
        self.nest_operands(id, is_certain);
    }

    fn last_waiting(&mut self, hazard: Hazard) -> Option<usize> {
        let stack = self.hazards.get_mut(&hazard)?;
        while stack.pop_if(|last| !self.waiting.contains_key(last)).is_some() {}
        self.waiting.get(stack.last()?).copied()
    }
}
