//! One invocation, and how far it has come.

use smallvec::SmallVec;

use super::cell::Cell;
use crate::base::Id;
use crate::ir::Block;

/// What an invocation is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    /// It has let others go first, since it may be waiting for one of them.
    Yielded,
    /// It stands at this instruction, which it executes together with others of its subgroup.
    Meeting(Id),
    AtBarrier,
    Done,
}

#[derive(Clone)]
pub struct Invocation<'m> {
    pub state: State,
    /// Its index in the workgroup.
    pub local: u32,
    /// Its index in the dispatch.
    pub number: u64,
    /// Where its frame starts among the cells. It gets one when it first runs.
    pub frame: Option<usize>,
    pub position: Position<'m>,
    /// The calls and loops that it is inside of, outermost first. Only a module with subgroup operations has loops here.
    pub levels: Vec<Level<'m>>,
    /// The calls that the instruction under way has yet to make.
    pub callbacks: Vec<Callback>,
    /// How many unmodelled effects it has had. What it reads from the outside world depends on that.
    pub epoch: u64,
    pub atomics: u64,
    /// Its outputs are thrown away.
    pub is_discarded: bool,
}

/// A call that an instruction other than `OpFunctionCall` makes.
#[derive(Clone)]
pub struct Callback {
    pub function: Id,
    /// The cells of all of them.
    pub arguments: Vec<Cell>,
}

#[derive(Clone, Copy)]
pub struct Position<'m> {
    pub block: &'m Block,
    /// An index into the block's body. Past its end stands the terminator.
    pub next: usize,
}

#[derive(Clone, Copy)]
pub enum Level<'m> {
    Call { call: Id, back_to: Position<'m> },
    Loop { header: Id, merge: Id, trip: u64 },
}

/// Equal for invocations that execute an instruction together, and smaller for one that may still catch up.
pub type Progress = SmallVec<[(u32, u64); 8]>;

impl<'m> Invocation<'m> {
    pub fn at_start(block: &'m Block) -> Self {
        Self {
            state: State::Running,
            local: 0,
            number: 0,
            frame: None,
            position: Position { block, next: 0 },
            levels: Vec::new(),
            callbacks: Vec::new(),
            epoch: 0,
            atomics: 0,
            is_discarded: false,
        }
    }

    pub fn progress(&self, rank: impl Fn(Id) -> u32) -> Progress {
        let at = |Position { block, next }| (rank(block.label), next as u64);
        let levels = self.levels.iter().map(|level| match *level {
            Level::Call { back_to, .. } => at(back_to),
            Level::Loop { header, trip, .. } => (rank(header), trip),
        });
        levels.chain([at(self.position)]).collect()
    }

    /// The calls that it is inside of, outermost first.
    pub fn calls(&self) -> impl Iterator<Item = Id> {
        self.levels.iter().filter_map(|level| match *level {
            Level::Call { call, .. } => Some(call),
            Level::Loop { .. } => None,
        })
    }
}
