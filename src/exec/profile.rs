//! Which way a dispatch went: what it reached, how its comparisons came out, and what it risked.

use super::cell::Cell;
use super::provenance::{Accuracy, InputTag};
use crate::base::{Id, Table};
use crate::eval::{Lane, Scalar};

/// Undefined behaviour that a device gets over, such as a division by zero. Execution goes on with poison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    #[default]
    None,
    /// It depends on which value an undefined operand has.
    Possible,
    Certain,
}

/// The first time that an invocation had undefined behaviour or was stopped.
#[derive(Clone, Copy, Debug)]
pub struct Offence {
    /// Its index in the workgroup.
    pub local: u32,
    pub inst: Option<Id>,
    /// The [culprit](Profile::culprit) at that time.
    pub culprit: Option<InputTag>,
}

/// The first time that a comparison, a branch or a case of a switch came out one way, or that arithmetic was general or not.
#[derive(Clone, Copy, Debug)]
pub struct Decision {
    /// For a case, its label.
    pub inst: Id,
    pub outcome: bool,
    /// What was compared, each with an input that it depends on. A branch compares its condition with true.
    pub operands: [(Lane, Option<InputTag>); 2],
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    struct Seen: u8 {
        const RAN = 1;
        const TRUE = 1 << 1;
        const FALSE = 1 << 2;
        const INFORMATIVE = 1 << 3;
        /// It is arithmetic, and each operand has had a say in its result.
        const GENERAL = 1 << 4;
        /// An operand has kept the others from having one. This is no feature.
        const DEGENERATE = 1 << 5;
    }
}

/// One way in which one instruction has run.
#[derive(Clone, Copy, Debug)]
pub struct Feature(usize);

impl Feature {
    /// How many there are for each id.
    pub const KINDS: usize = Seen::all().difference(Seen::DEGENERATE).bits().count_ones() as usize;

    pub fn index(self) -> usize {
        self.0
    }
}

pub struct Profile {
    seen: Table<Id, Seen>,
    /// Whether the instruction under way has passed on something that is [unknown](Cell::is_unknown).
    pub(super) has_passed_unknown: bool,
    /// In the order in which they were made.
    pub decisions: Vec<Decision>,
    pub hazard: Hazard,
    /// The first instruction with that hazard.
    pub hazardous: Option<Id>,
    pub offence: Option<Offence>,
    /// An input that the latest undefined operation, or the latest index out of bounds, depended on.
    pub culprit: Option<InputTag>,
    /// Of all that chose a path or an address. Any result may depend on those.
    pub path_accuracy: Accuracy,
    /// Each instruction that added to `path_accuracy`, with what that was afterwards.
    pub inexact_choices: Vec<(Id, Accuracy)>,
    /// Of all that was compared.
    pub comparison_accuracy: Accuracy,
}

impl Profile {
    pub(super) fn new(id_count: usize) -> Self {
        Self {
            seen: Table::filled(id_count, Seen::empty()),
            has_passed_unknown: false,
            decisions: Vec::new(),
            hazard: Hazard::None,
            hazardous: None,
            offence: None,
            culprit: None,
            path_accuracy: Accuracy::empty(),
            inexact_choices: Vec::new(),
            comparison_accuracy: Accuracy::empty(),
        }
    }

    pub fn has_reached(&self, inst: Id) -> bool {
        self.seen[inst].contains(Seen::RAN)
    }

    /// Whether `inst` has run, and stored or handed over nothing that is [unknown](Cell::is_unknown).
    pub fn was_informative(&self, inst: Id) -> bool {
        self.seen[inst].contains(Seen::INFORMATIVE)
    }

    pub fn features(&self) -> impl Iterator<Item = Feature> {
        let seen = self.seen.values().enumerate().filter(|(_, seen)| !seen.is_empty());
        seen.flat_map(|(id, seen)| {
            let kinds = (0..Feature::KINDS).filter(|kind| seen.bits() >> kind & 1 != 0);
            kinds.map(move |kind| Feature(id * Feature::KINDS + kind))
        })
    }

    #[inline]
    pub(super) fn was_general(&self, inst: Id) -> bool {
        self.seen[inst].contains(Seen::GENERAL)
    }

    pub(super) fn note_general(&mut self, inst: Id) {
        self.seen[inst] |= Seen::GENERAL;
        let unknown = (Lane { scalar: Scalar::INT, bits: 0 }, None);
        self.decisions.push(Decision { inst, outcome: true, operands: [unknown; 2] });
    }

    /// As a decision, that is a comparison of `operand` with its own value, which should come out otherwise.
    pub(super) fn note_degenerate(&mut self, inst: Id, operand: Lane, input: InputTag) {
        if !self.seen[inst].contains(Seen::DEGENERATE) {
            self.seen[inst] |= Seen::DEGENERATE;
            self.decisions.push(Decision { inst, outcome: false, operands: [(operand, Some(input)), (operand, None)] });
        }
    }

    /// Notes that `inst` has just run.
    #[inline]
    pub(super) fn reach(&mut self, inst: Id) {
        self.seen[inst] |= if self.has_passed_unknown { Seen::RAN } else { Seen::RAN | Seen::INFORMATIVE };
    }

    #[inline]
    pub(super) fn decide(&mut self, inst: Id, outcome: bool, scalar: Scalar, operands: [Cell; 2]) {
        let seen = if outcome { Seen::TRUE } else { Seen::FALSE };
        if !self.seen[inst].contains(seen) {
            self.seen[inst] |= seen;
            let operands =
                operands.map(|cell| (Lane { scalar, bits: cell.bits().unwrap_or(0) }, cell.provenance().input));
            self.decisions.push(Decision { inst, outcome, operands });
        }
    }

    #[inline]
    pub(super) fn risk(&mut self, inst: Id, hazard: Hazard) {
        if hazard > self.hazard {
            (self.hazard, self.hazardous) = (hazard, Some(inst));
        }
    }

    #[cold]
    pub(super) fn note_offence(&mut self, local: u32, inst: Option<Id>) {
        self.offence.get_or_insert(Offence { local, inst, culprit: self.culprit });
    }

    /// Notes that `inst` chooses a path or an address by `selector`.
    #[inline]
    pub(super) fn choose_by(&mut self, inst: Id, selector: Cell) {
        let accuracy = selector.provenance().accuracy;
        if !self.path_accuracy.contains(accuracy) {
            self.path_accuracy |= accuracy;
            self.inexact_choices.push((inst, self.path_accuracy));
        }
    }
}
