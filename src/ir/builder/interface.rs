//! Entry points, with the variables that they use.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use crate::base::Id;
use crate::listing::{Inst, Operand, Operands};
use crate::spec::{ExecutionModel, Op, Section, StorageClass, Version};

impl Builder {
    /// Makes `function` an entry point. Its interface is listed at the end, from the variables that it and its
    /// callees use. To list others, emit the `OpEntryPoint` yourself.
    pub fn entry_point(&mut self, model: ExecutionModel, function: Id, name: &str) {
        self.unlisted.push(self.sections[Section::EntryPoints as usize].len());
        self.emit(Op::EntryPoint, (model, function, name));
    }

    pub(super) fn list_interfaces(&mut self) {
        if self.mistake.is_some() {
            return;
        }
        let stage_classes = [StorageClass::Input, StorageClass::Output].map(|class| Operand::Word(class.word()));
        let is_listed = |inst: &&Inst| {
            inst.op.is_variable()
                && (self.listing.header.version >= Version::V1_4
                    || stage_classes.contains(&self.listing.operands(inst)[0]))
        };
        let variables: FxHashSet<Id> =
            self.sections[Section::Globals as usize].iter().filter(is_listed).filter_map(|inst| inst.result).collect();
        for index in std::mem::take(&mut self.unlisted) {
            let mut operands = self.listing.operands(&self.sections[Section::EntryPoints as usize][index]).to_vec();
            let used = self.used_by(operands.ids().collect());
            operands.extend(used.into_iter().filter(|id| variables.contains(id)).map(Operand::Id));
            if let Some(inst) = self.checked(Op::EntryPoint, None, None, &operands) {
                self.sections[Section::EntryPoints as usize][index] = inst;
            }
        }
    }

    /// The ids that `functions` and their callees mention, in the order in which they were made.
    fn used_by(&self, mut functions: Vec<Id>) -> Vec<Id> {
        let bodies = self.functions.split_inclusive(|inst| inst.op == Op::FunctionEnd);
        let mut bodies: FxHashMap<Option<Id>, &[Inst]> = bodies.map(|body| (body[0].result, body)).collect();
        let mut used = Vec::new();
        while let Some(function) = functions.pop() {
            for inst in bodies.remove(&Some(function)).unwrap_or_default() {
                let ids = self.listing.operands(inst).ids();
                functions.extend(ids.clone().next().filter(|_| inst.op == Op::FunctionCall));
                used.extend(ids);
            }
        }
        used.sort();
        used.dedup();
        used
    }
}
