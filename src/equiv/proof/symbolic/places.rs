//! Where each global variable is, as both modules agree on it.

use rustc_hash::FxHashMap;

use crate::base::Id;
use crate::equiv::proof::terms::Term;
use crate::exec::Resource;
use crate::spec::StorageClass;

/// Memory of which no part overlaps another class. Each has a state of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AliasClass(pub u32);

impl AliasClass {
    /// No memory: its state is the effects so far, in their order.
    pub const EFFECTS: Self = Self(0);
    /// All that may overlap anything else that the application binds.
    pub const BUFFERS: Self = Self(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Only this invocation can reach it, so it is held as a value.
    Local(Id),
    ReadOnly,
    Shared(AliasClass),
    /// Nothing outside the module can read it, and B does not.
    Unread,
}

/// The variable that a pointer starts from.
#[derive(Clone, Debug)]
pub struct Root {
    pub place: Place,
    /// Whether an array of it is one of descriptors.
    pub is_resource: bool,
    /// Whether it may be missing on a path that does not touch it.
    pub may_be_absent: bool,
    pub resource: Option<Resource>,
    /// Whether it is 0 for the first invocation of a dispatch.
    pub is_position: bool,
    /// For the position of an invocation in its workgroup: the most that each lane can be.
    pub limits: Vec<u64>,
}

#[derive(Default)]
pub struct Places {
    /// For each module, the addresses of its variables that are not local.
    pub addresses: [FxHashMap<Id, Term>; 2],
    pub roots: FxHashMap<Term, Root>,
    /// Where any pointer into a storage class leads, if all its variables agree.
    pub by_class: FxHashMap<StorageClass, Option<Place>>,
    /// For each module, the outputs that are local, in the same order.
    pub outputs: [Vec<Id>; 2],
    /// How many alias classes are single variables.
    pub own_classes: u32,
}

impl Places {
    pub fn classes(&self) -> impl Iterator<Item = AliasClass> + use<> {
        (0..=AliasClass::BUFFERS.0 + self.own_classes).map(AliasClass)
    }

    pub fn new_class(&mut self) -> AliasClass {
        self.own_classes += 1;
        AliasClass(AliasClass::BUFFERS.0 + self.own_classes)
    }
}
