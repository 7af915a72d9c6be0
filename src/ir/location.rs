//! Where an instruction came from: its place in the file, and the source line and scope that debug markers gave it.
//!
//! A marker (`OpLine`, `DebugLine`, `DebugScope` or an opposite) applies to what follows it in its block. Passes move
//! and delete code, so the IR keeps what applied to each instruction, and writing the module puts markers back.

use std::ops::Range;

use super::Module;
use crate::base::{Id, Place, Table, handle};
use crate::spec::{DebugOp, Op};

handle! {
    /// A set of markers in force.
    pub Location
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub place: Option<Place>,
    /// Without one, the instruction takes whatever is in force where it stands.
    pub location: Option<Location>,
}

impl Origin {
    /// For an instruction that helps another: the same source line, but none of its comments.
    #[must_use]
    pub fn helper(self) -> Self {
        Self { place: None, ..self }
    }
}

/// What a marker sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Track {
    Scope,
    DebugLine,
    Line,
}

impl Track {
    pub(super) const ALL: [Self; 3] = [Self::Scope, Self::DebugLine, Self::Line];
}

/// For each [`Track`], the marker in force.
pub(super) type InForce = [Option<Id>; 3];

#[derive(Clone, Debug)]
pub(super) struct LocationData {
    pub in_force: InForce,
    /// The instruction that markers stood right before, and those markers. They stay there, needed or not.
    pub lead: Option<(Id, Range<usize>)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Locations {
    pub table: Table<Location, LocationData>,
    pub markers: Vec<Id>,
}

impl Locations {
    /// Each marker that there has been, some of them several times.
    pub fn all_markers(&self) -> impl Iterator<Item = Id> {
        self.markers.iter().copied().chain(self.table.values().flat_map(|data| data.in_force).flatten())
    }

    /// The markers that stood right before `id`.
    pub fn lead_of(&self, location: Location, id: Id) -> &[Id] {
        match &self.table[location].lead {
            Some((owner, markers)) if *owner == id => &self.markers[markers.clone()],
            _ => &[],
        }
    }
}

impl Module {
    /// If `id` is a marker: its track, and what is in force there after it.
    #[inline]
    pub(super) fn as_marker(&self, id: Id) -> Option<(Track, Option<Id>)> {
        match self.op(id) {
            Op::Line => Some((Track::Line, Some(id))),
            Op::NoLine => Some((Track::Line, None)),
            _ => match self.debug_op(id)? {
                DebugOp::DebugScope => Some((Track::Scope, Some(id))),
                DebugOp::DebugNoScope => Some((Track::Scope, None)),
                DebugOp::DebugLine => Some((Track::DebugLine, Some(id))),
                DebugOp::DebugNoLine => Some((Track::DebugLine, None)),
                _ => None,
            },
        }
    }

    pub fn has_locations(&self) -> bool {
        !self.locations.markers.is_empty()
    }

    /// Visits the markers that writing `id` may need. Whatever they mention must stay as long as `id` does.
    #[inline]
    pub fn for_each_marker_of(&self, id: Id, mut visit: impl FnMut(Id)) {
        let Some(location) = self.origin(id).location else { return };
        for marker in self.locations.table[location].in_force.into_iter().flatten() {
            visit(marker);
        }
        for &marker in self.locations.lead_of(location, id) {
            visit(marker);
        }
    }

    /// Removes every marker that `is_stripped` picks, and says whether there was any.
    pub fn strip_markers(&mut self, is_stripped: impl Fn(&Self, Id) -> bool) -> bool {
        let mut locations = std::mem::take(&mut self.locations);
        let all = std::mem::take(&mut locations.markers);
        for data in locations.table.values_mut() {
            data.in_force = data.in_force.map(|marker| marker.filter(|&marker| !is_stripped(self, marker)));
            if let Some((_, lead)) = &mut data.lead {
                let start = locations.markers.len();
                locations.markers.extend(all[lead.clone()].iter().filter(|&&marker| !is_stripped(self, marker)));
                *lead = start..locations.markers.len();
            }
        }
        self.locations = locations;
        self.locations.markers.len() < all.len()
    }

    /// The `DebugScope` in force at `location`.
    pub fn scope_at(&self, location: Location) -> Option<Id> {
        self.locations.table[location].in_force[Track::Scope as usize]
    }

    /// The `DebugLine` in force at `location`, or else the `OpLine`.
    pub fn line_at(&self, location: Location) -> Option<Id> {
        let in_force = self.locations.table[location].in_force;
        in_force[Track::DebugLine as usize].or(in_force[Track::Line as usize])
    }

    /// A location with the lines of `location` and the `DebugScope` `scope`.
    pub fn with_scope(&mut self, location: Location, scope: Option<Id>) -> Location {
        let mut in_force = self.locations.table[location].in_force;
        in_force[Track::Scope as usize] = scope;
        self.locations.table.push(LocationData { in_force, lead: None })
    }
}
