//! Showing that an invocation never ends: it is back in a state that it was in, and nothing else has run meanwhile.
//!
//! After Brent, the state is copied each time that the count of blocks has doubled, and compared whenever the block of
//! the copy comes round again. Both are rationed, so that they cost no more than the steps between them.

use super::cell::Cell;
use super::machine::Machine;
use super::stop::{Cause, Result, Stop};
use crate::base::Id;

/// Most turns end before so many blocks, and then cost nothing.
const FIRST_COPY: usize = 512;
/// How many cells may be copied or compared for each block that is run.
const CELLS_PER_BLOCK: usize = 8;

/// Watches one turn of one invocation in a simulation.
#[derive(Default)]
pub struct CycleFinder {
    blocks: usize,
    copy: Option<Snapshot>,
}

struct Snapshot {
    label: Id,
    calls: Vec<Id>,
    changes: Changes,
    shared: Vec<Cell>,
    frame: Vec<Cell>,
    comparisons_left: usize,
}

/// Counts of all that happens outside the cells.
#[derive(PartialEq, Eq)]
struct Changes {
    words: u64,
    events: usize,
}

impl CycleFinder {
    /// Called at the end of each block.
    #[inline]
    pub fn visit(&mut self, machine: &Machine) -> Result {
        self.blocks += 1;
        let is_watched = self.blocks >= FIRST_COPY && machine.inputs.is_some() && machine.current.callbacks.is_empty();
        if !is_watched { Ok(()) } else { self.look(machine) }
    }

    fn look(&mut self, machine: &Machine) -> Result {
        let (program, label) = (machine.program, machine.current.position.block.label);
        let shared = &machine.cells[..program.shared.len()];
        let frame = machine.current.frame.map_or(&[][..], |start| &machine.cells[start..start + program.frame_len]);
        let changes = Changes { words: machine.buffers.changes, events: machine.trace.events.len() };
        if self.blocks.is_power_of_two() {
            let comparisons_left = CELLS_PER_BLOCK * self.blocks / (shared.len() + frame.len()).max(1);
            self.copy = (comparisons_left > 0).then(|| Snapshot {
                label,
                calls: machine.current.calls().collect(),
                changes,
                shared: shared.to_vec(),
                frame: frame.to_vec(),
                comparisons_left,
            });
        } else if let Some(copy) = &mut self.copy
            && copy.label == label
            && copy.changes == changes
            && copy.comparisons_left > 0
        {
            copy.comparisons_left -= 1;
            if copy.frame == frame && copy.shared == shared && machine.current.calls().eq(copy.calls.iter().copied()) {
                return Err(Stop::new(Cause::Endless, "this loop never ends"));
            }
        }
        Ok(())
    }
}
