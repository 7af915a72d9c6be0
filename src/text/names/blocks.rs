//! Names for blocks: the name of a construct, and the block's role in it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::hash::Hash;
use super::namer::{Key, Namer};
use crate::base::Id;
use crate::listing::{Inst, Operands};
use crate::spec::Op;

/// The instructions of a block that decide names.
struct Block<'a> {
    label: Id,
    merge: Option<&'a Inst>,
    branch: Option<&'a Inst>,
}

impl Block<'_> {
    fn is_loop_header(&self) -> bool {
        self.merge.is_some_and(|merge| merge.op == Op::LoopMerge)
    }

    /// Whether it branches on a condition without opening a selection, as the test of a loop does.
    fn is_test(&self) -> bool {
        self.branch.is_some_and(|branch| branch.op == Op::BranchConditional)
            && (self.merge.is_none() || self.is_loop_header())
    }
}

/// The construct that each block is named after. A block keeps the first role that it gets.
type Constructs = FxHashMap<Id, Rc<[u8]>>;

impl Namer<'_> {
    pub fn name_blocks(&mut self, function: &[Inst], function_key: Hash) {
        let blocks = blocks(function);
        let Some(entry) = blocks.first() else { return };
        let whole: Rc<[u8]> =
            function[0].result.filter(|&id| id != entry.label).map_or(&b"fn"[..], |id| self.function_stem(id)).into();
        let mut constructs = Constructs::default();
        self.assign(&mut constructs, entry.label, &whole, "_entry");
        for (at, block) in blocks.iter().enumerate() {
            if block.is_loop_header() {
                // The test stands in the header or in the block after it.
                let test = blocks[at..].iter().take(2).find(|block| block.is_test());
                let construct = self.construct("loop", test.and_then(|test| test.branch), function_key);
                constructs.remove(&block.label);
                self.assign(&mut constructs, block.label, &construct, "");
                self.assign_all(&mut constructs, block.merge, 0, &construct, &["_merge", "_continue"]);
                if let Some(test) = test {
                    self.assign(&mut constructs, test.label, &construct, "_test");
                }
                self.assign_successors(&mut constructs, block, &construct, &["_body"]);
                continue;
            }
            self.assign(&mut constructs, block.label, &whole, "_block");
            let (construct, roles): (_, &[&str]) = match (block.merge, block.branch.map(|branch| branch.op)) {
                (_, Some(Op::Switch)) => (self.construct("switch", block.branch, function_key), &["_default", "_case"]),
                (None, _) if !block.is_test() || constructs[&block.label].starts_with(b"loop_") => {
                    (constructs[&block.label].clone(), &["_body"])
                }
                _ => (self.construct("if", block.branch, function_key), &["_then", "_else"]),
            };
            self.assign_all(&mut constructs, block.merge, 0, &construct, &["_merge"]);
            self.assign_successors(&mut constructs, block, &construct, roles);
        }
    }

    /// A construct is known by its function and by the name of the value on which it branches.
    fn construct(&mut self, kind: &str, branch: Option<&Inst>, function_key: Hash) -> Rc<[u8]> {
        let condition = branch.and_then(|branch| self.listing.operands(branch).ids().next());
        let key = condition.map_or(Key::None, |condition| self.keys[condition]);
        let name = Hash::of_bytes(condition.map_or(&[], |condition| self.proposals.bytes(condition)));
        self.push(kind);
        function_key.with(key).with(name).push_tag(&mut self.name);
        self.number_name();
        self.name.drain(..).collect()
    }

    fn assign_successors(&mut self, constructs: &mut Constructs, block: &Block, construct: &Rc<[u8]>, roles: &[&str]) {
        let conditions = usize::from(block.branch.is_some_and(|branch| branch.op != Op::Branch));
        self.assign_all(constructs, block.branch, conditions, construct, roles);
    }

    /// Gives the ids of `inst`, but for the first `skipped`, the `roles` in turn; the last role repeats.
    fn assign_all(
        &mut self,
        constructs: &mut Constructs,
        inst: Option<&Inst>,
        skipped: usize,
        construct: &Rc<[u8]>,
        roles: &[&str],
    ) {
        let listing = self.listing;
        for (at, label) in inst.into_iter().flat_map(|inst| listing.operands(inst).ids().skip(skipped)).enumerate() {
            self.assign(constructs, label, construct, roles[at.min(roles.len() - 1)]);
        }
    }

    fn assign(&mut self, constructs: &mut Constructs, label: Id, construct: &Rc<[u8]>, role: &str) {
        constructs.entry(label).or_insert_with(|| {
            self.name.extend_from_slice(construct);
            self.push(role);
            self.propose(label);
            construct.clone()
        });
    }
}

fn blocks(function: &[Inst]) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block> = Vec::new();
    for inst in function {
        match (inst.op, inst.result, blocks.last_mut()) {
            (Op::Label, Some(label), _) => blocks.push(Block { label, merge: None, branch: None }),
            (op, _, Some(block)) if op.is_merge() => block.merge = Some(inst),
            (op, _, Some(block)) if op.is_branch() => block.branch = Some(inst),
            _ => {}
        }
    }
    blocks
}
