//! The values that a stage is given: its built-ins and its inputs.

use super::cell::Cell;
use super::inputs::Key;
use super::machine::Machine;
use super::ports::Port;
use super::types::Leaf;
use crate::spec::{BuiltIn, ExecutionModel, StorageClass};

impl Machine<'_> {
    /// The value of `port` when the shader starts.
    pub fn incoming(&self, port: Port, leaf: Leaf) -> Option<Cell> {
        let is_task = self.program.entry.model == ExecutionModel::TaskEXT;
        if !port.is_incoming() || is_task && port.class == StorageClass::TaskPayloadWorkgroupEXT {
            return None;
        }
        match port.built_in().and_then(|built_in| self.built_in(built_in, port.scalar)) {
            Some(bits) => Some(Cell::of(bits & leaf.scalar().mask())),
            None => Some(self.inputs?.cell(Key::of((port, self.current.number)), leaf)),
        }
    }

    fn built_in(&self, built_in: BuiltIn, component: u32) -> Option<u64> {
        let (size, local, axis) = (self.program.workgroup_size, self.current.local, component.min(2) as usize);
        let (lanes, lane) = (self.program.subgroup_size, local % self.program.subgroup_size);
        let local_id = [local % size[0], local / size[0] % size[1], local / size[0] / size[1]][axis];
        let mask = |holds: fn(&u32, &u32) -> bool| {
            (0..lanes)
                .filter(|other| other / 32 == component && holds(other, &lane))
                .map(|other| 1 << (other % 32))
                .sum()
        };
        let value = match built_in {
            BuiltIn::GlobalInvocationId => {
                return Some(u64::from(self.group[axis]) * u64::from(size[axis]) + u64::from(local_id));
            }
            BuiltIn::LocalInvocationId => local_id,
            BuiltIn::LocalInvocationIndex => local,
            BuiltIn::InvocationId if self.program.entry.shares_outputs() => local,
            BuiltIn::WorkgroupId => self.group[axis],
            BuiltIn::WorkgroupSize => size[axis],
            BuiltIn::NumWorkgroups => self.dispatch.groups[axis].end,
            BuiltIn::SubgroupSize => lanes,
            BuiltIn::SubgroupId => local / lanes,
            BuiltIn::NumSubgroups => self.program.invocations().div_ceil(lanes),
            BuiltIn::SubgroupLocalInvocationId => lane,
            BuiltIn::SubgroupEqMask => mask(u32::eq),
            BuiltIn::SubgroupGeMask => mask(u32::ge),
            BuiltIn::SubgroupGtMask => mask(u32::gt),
            BuiltIn::SubgroupLeMask => mask(u32::le),
            BuiltIn::SubgroupLtMask => mask(u32::lt),
            BuiltIn::DeviceIndex if self.inputs.is_none() => 0,
            _ => return None,
        };
        Some(value.into())
    }
}
