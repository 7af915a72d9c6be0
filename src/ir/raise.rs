//! From a module back to a listing, with the debug markers that its instructions need.

use super::location::{InForce, Track};
use super::views::{ExtInst, View};
use super::{Function, Module, Origin};
use crate::base::{Id, Scratch};
use crate::listing::{Inst, Listing};
use crate::spec::{DebugOp, Op};

/// Which markers may be put before an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Room {
    /// Between a merge and its branch.
    None,
    /// Outside blocks: those that the author put there.
    Original,
    /// Among globals, phis and variables: `OpLine` too.
    CoreLines,
    All,
}

impl Module {
    pub fn raise(mut self) -> Listing {
        let (sections, functions) = (std::mem::take(&mut self.sections), std::mem::take(&mut self.functions));
        let graphs = std::mem::take(&mut self.graphs);
        let insts = Vec::with_capacity(self.id_count());
        let mut raising = Raising { module: self, insts, in_force: InForce::default(), written: Scratch::default() };
        sections.iter().flatten().for_each(|&id| raising.write(id, Room::CoreLines));
        functions.iter().for_each(|function| raising.write_function(function));
        graphs.iter().for_each(|&id| raising.write(id, Room::Original));
        let Raising { module: Self { header, pool, labels, comments, .. }, insts, .. } = raising;
        Listing { header, insts, pool, labels, comments }
    }
}

struct Raising {
    module: Module,
    insts: Vec<Inst>,
    in_force: InForce,
    /// The markers written so far. Each can be written once; after that it is copied.
    written: Scratch<()>,
}

impl Raising {
    fn write_function(&mut self, function: &Function) {
        [function.id].iter().chain(&function.params).for_each(|&id| self.write(id, Room::Original));
        for block in function.blocks.values() {
            self.write(block.label, Room::Original);
            block.phis.iter().for_each(|&id| self.write(id, Room::CoreLines));
            for &id in block.body.iter().chain(&block.merge) {
                self.write(id, if self.module.op(id).is_variable() { Room::CoreLines } else { Room::All });
            }
            self.write(block.terminator, if block.merge.is_some() { Room::None } else { Room::All });
            self.in_force = InForce::default();
        }
        [function.end].iter().chain(&function.trailing).for_each(|&id| self.write(id, Room::Original));
    }

    #[inline]
    fn write(&mut self, id: Id, room: Room) {
        if self.module.origin(id).location.is_some() && room != Room::None {
            self.write_markers(id, room);
        }
        self.push(id);
    }

    fn write_markers(&mut self, id: Id, room: Room) {
        let Some(location) = self.module.origin(id).location else { return };
        for at in 0..self.module.locations.lead_of(location, id).len() {
            self.write_marker(self.module.locations.lead_of(location, id)[at]);
        }
        for track in Track::ALL {
            if room == Room::All || room == Room::CoreLines && track == Track::Line {
                self.put_in_force(track, self.module.locations.table[location].in_force[track as usize]);
            }
        }
    }

    fn put_in_force(&mut self, track: Track, wanted: Option<Id>) {
        match (self.in_force[track as usize], wanted) {
            (None, None) => {}
            (Some(current), Some(wanted)) if self.module.operands(current) == self.module.operands(wanted) => {}
            (_, Some(wanted)) => self.write_marker(wanted),
            (Some(current), None) => {
                let opposite = self.opposite(track, current);
                self.write_marker(opposite);
            }
        }
    }

    fn opposite(&mut self, track: Track, marker: Id) -> Id {
        let Some(ExtInst { set, .. }) = self.module.view(marker) else {
            return self.module.add(Op::NoLine, None, &[], Origin::default());
        };
        let op = if track == Track::Scope { DebugOp::DebugNoScope } else { DebugOp::DebugNoLine };
        let operands = ExtInst { set, number: op.word() }.operands();
        self.module.add(Op::ExtInst, self.module.result_type(marker), &operands, Origin::default())
    }

    fn write_marker(&mut self, marker: Id) {
        if let Some((track, in_force)) = self.module.as_marker(marker) {
            self.in_force[track as usize] = in_force;
        }
        let id = if self.written.mark(marker) { marker } else { self.module.copy_node(marker, Origin::default()) };
        self.push(id);
    }

    #[inline]
    fn push(&mut self, id: Id) {
        let node = self.module.nodes[id];
        let result = (node.ty.is_some() || node.op.has_result()).then_some(id);
        self.insts.push(Inst {
            op: node.op,
            ty: node.ty,
            result,
            operands: node.operands,
            place: self.module.place(id),
        });
    }
}
