//! Giving up the ids of instructions that are gone.
//!
//! Inlining and promotion leave several dead ids for each live one, and every table that ids index is as long as all of
//! them. Filling those tables, and the page faults that they cause, then costs more than closing the gaps.

use super::Module;
use super::location::LocationData;
use crate::base::{Handle, Id, Table};
use crate::spec::Section;

/// What each id that stays becomes.
type NewIds = Table<Id, Option<Id>>;

impl Module {
    /// Closes the gaps between ids, unless they are few. The ids keep their order, but no [`Id`] from before may be used
    /// afterwards. The module must be [tidy](Module::tidy). Says whether it did anything.
    pub fn compact(&mut self) -> bool {
        if 3 * self.listed_count() > 2 * self.id_count() {
            return false;
        }
        let new_ids = self.number_kept_ids();
        let stays = |id: Id| new_ids[id].is_some();
        self.nodes.retain_keys(stays);
        self.origins.retain_keys(stays);
        self.labels.retain(stays);
        self.rename_everywhere(&new_ids);
        true
    }

    fn listed_count(&self) -> usize {
        let blocks = self.functions.iter().flat_map(|function| function.blocks.values());
        let code: usize = blocks.map(|block| block.phis.len() + block.body.len() + 2).sum();
        code + self.sections.iter().map(Vec::len).sum::<usize>() + self.locations.markers.len()
    }

    /// Every marker stays, needed or not, and so does what it mentions.
    fn number_kept_ids(&self) -> NewIds {
        let mut new_ids = Table::filled(self.id_count(), None);
        self.for_each_inst(|id| new_ids[id] = Some(id));
        let mut pending: Vec<Id> = self.locations.all_markers().collect();
        while let Some(id) = pending.pop() {
            if new_ids[id].replace(id).is_none() {
                pending.extend(self.mentions(id));
            }
        }
        for (count, id) in new_ids.values_mut().flatten().enumerate() {
            *id = Id::new(count);
        }
        new_ids
    }

    fn rename_everywhere(&mut self, new_ids: &NewIds) {
        let new = |id: Id| new_ids[id].expect("what is mentioned is in some list");
        let rename = |id: &mut Id| *id = new(*id);
        for id in self.nodes.keys() {
            self.nodes[id].ty.iter_mut().for_each(rename);
            self.nodes[id].is_decorated = false;
            self.map_args(id, new);
        }
        self.sections.iter_mut().flatten().chain(&mut self.graphs).for_each(rename);
        for function in &mut self.functions {
            [&mut function.id, &mut function.end].into_iter().for_each(rename);
            function.params.iter_mut().chain(&mut function.trailing).for_each(rename);
            for block in function.blocks.values_mut() {
                [&mut block.label, &mut block.terminator].into_iter().chain(&mut block.merge).for_each(rename);
                block.phis.iter_mut().chain(&mut block.body).for_each(rename);
            }
        }
        self.locations.markers.iter_mut().for_each(rename);
        for LocationData { in_force, lead } in self.locations.table.values_mut() {
            in_force.iter_mut().flatten().for_each(rename);
            *lead = lead.take().and_then(|(owner, markers)| Some((new_ids[owner]?, markers)));
        }
        self.forwarding = self.forwarding.renamed(new_ids);
        self.decorations.clear();
        for section in [Section::Imports, Section::Annotations, Section::Globals] {
            self.reindex(section);
        }
    }
}
