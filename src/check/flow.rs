//! The order of a function's blocks, dominance, and phis.

use std::cell::OnceCell;

use super::facts::{Facts, GLOBAL, Home, Role};
use super::subject::Subject;
use super::{Verdict, broken, require, structure};
use crate::analysis::{Cfg, Constructs, Dominators};
use crate::base::{Diagnostic, Handle, Id, Table};
use crate::ir::{BlockRef, Function};

/// Structural dominance implies the plain kind, and suffices for nearly all code, so the plain kind is computed only
/// when a question needs it.
pub struct Flow<'m> {
    function: &'m Function,
    /// The home of the entry block.
    first: Home,
    /// A function of one block that branches nowhere has none.
    constructs: Option<Constructs>,
    plain: OnceCell<Dominators>,
}

impl<'m> Flow<'m> {
    /// The function's labels must have their facts.
    pub fn new(facts: &Facts, function: &'m Function, first: Home) -> Self {
        let entry = &function.blocks[BlockRef::entry()];
        let is_trivial = function.blocks.len() == 1 && !facts.module.op(entry.terminator).is_branch();
        let constructs = (!is_trivial).then(|| Constructs::new(facts.module, function));
        Self { function, first, constructs, plain: OnceCell::new() }
    }

    fn plain(&self, facts: &Facts) -> &Dominators {
        self.plain.get_or_init(|| Dominators::new(&Cfg::new(facts.module, self.function)))
    }

    /// The block that defines `id`, which must be of this function.
    #[inline]
    pub fn block_of(&self, facts: &Facts, id: Id) -> BlockRef {
        BlockRef::new((facts.of[id].home - self.first) as usize)
    }

    /// Each block must follow its dominators, and none may branch to the first.
    pub fn check_order(&self, facts: &Facts) -> Result<(), Diagnostic> {
        if self.constructs.is_none() {
            return Ok(());
        }
        // A block at the end of a path that only leads down the file has all its dominators above it.
        let mut is_downhill = Table::filled(self.function.blocks.len(), false);
        is_downhill[BlockRef::entry()] = true;
        let mut are_all_downhill = true;
        for (from, block) in self.function.blocks.iter() {
            for to in block.targets(facts.module).map(|label| self.block_of(facts, label)) {
                if to == BlockRef::entry() {
                    return Err(broken(
                        facts.module,
                        block.terminator,
                        "nothing may branch to a function's first block".into(),
                    ));
                }
                are_all_downhill &= !is_downhill[from] || to > from || is_downhill[to];
                is_downhill[to] |= is_downhill[from] && to > from;
            }
        }
        if are_all_downhill {
            return Ok(());
        }
        let blocks = &self.function.blocks;
        let misplaced =
            blocks.keys().find_map(|at| Some((at, self.plain(facts).parent(at).filter(|&above| above > at)?)));
        misplaced.map_or(Ok(()), |(at, above)| {
            let rule =
                format!("the block must come after {}, which dominates it", facts.module.describe(blocks[above].label));
            Err(broken(facts.module, blocks[at].label, rule))
        })
    }

    /// The definition of `id`, which is in some function, must dominate the block `user`, if that can run at all.
    #[inline]
    pub fn check_reach(&self, facts: &Facts, id: Id, user: Home) -> Verdict {
        require!(facts.of[id].home >= self.first, "{} belongs to another function", facts.name(id));
        let (above, below) = (self.block_of(facts, id), BlockRef::new((user - self.first) as usize));
        if above == BlockRef::entry()
            || self.constructs.as_ref().is_some_and(|all| all.dominators.dominates(above, below))
        {
            return Ok(());
        }
        let (plain, label) = (self.plain(facts), |at| facts.module.describe(self.function.blocks[at].label));
        require!(
            plain.dominates(above, below) || !plain.is_reachable(below),
            "{} is defined in the block {}, which does not dominate its use in {}",
            facts.name(id),
            label(above),
            label(below)
        );
        Ok(())
    }

    /// Runs when all the function's values have their facts.
    pub fn check_phis(&self, facts: &Facts) -> Result<(), Diagnostic> {
        let (module, blocks) = (facts.module, &self.function.blocks);
        // For each block: the last block with phis that it branches to, and the last phi that named it.
        let mut marks: Table<BlockRef, (Option<BlockRef>, Option<Id>)> = Table::default();
        for (at, block) in blocks.iter().filter(|(_, block)| !block.phis.is_empty()) {
            marks.resize(blocks.len(), (None, None));
            let sources = self.constructs.as_ref().map_or(&[][..], |constructs| &constructs.cfg.predecessors[at]);
            let is_branch = |&&from: &&BlockRef| match blocks[from].merge_targets(module) {
                Some(merge) if merge.block == block.label || merge.continue_target == Some(block.label) => {
                    blocks[from].targets(module).any(|label| label == block.label)
                }
                _ => true,
            };
            let count = sources.iter().filter(is_branch).map(|&from| marks[from].0 = Some(at)).fold(0, |n, ()| n + 1);
            for &phi in &block.phis {
                self.check_phi(facts, phi, count, &mut marks).map_err(|rule| broken(module, phi, rule))?;
            }
        }
        Ok(())
    }

    fn check_phi(
        &self,
        facts: &Facts,
        phi: Id,
        sources: usize,
        marks: &mut Table<BlockRef, (Option<BlockRef>, Option<Id>)>,
    ) -> Verdict {
        let (subject, at) = (Subject::new(facts, phi), self.block_of(facts, phi));
        require!(at != BlockRef::entry(), "it cannot stand in a function's first block");
        let named = subject.operands.len() / 2;
        require!(named == sources, "it names {named} blocks, but {sources} branch to its block");
        for (value, label) in facts.module.incoming(phi) {
            let is_local = facts.of[label].role == Role::Label && facts.of[label].home >= self.first;
            require!(is_local, "{} is not a block of this function", facts.name(label));
            let (target, last_phi) = &mut marks[self.block_of(facts, label)];
            require!(*target == Some(at), "{} does not branch to its block", facts.module.describe(label));
            require!(last_phi.replace(phi) != Some(phi), "it names {} twice", facts.module.describe(label));
            subject.expect_type(value, subject.result()?, "the result")?;
            if facts.of[value].home != GLOBAL {
                self.check_reach(facts, value, facts.of[label].home)?;
            }
        }
        Ok(())
    }

    pub fn check_structure(&self, facts: &Facts) -> Result<(), Diagnostic> {
        self.constructs.as_ref().map_or(Ok(()), |constructs| structure::check(facts, self, self.function, constructs))
    }
}
