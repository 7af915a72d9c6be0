//! The dominator tree, by the Semi-NCA algorithm of Georgiadis. The simpler iterative algorithm is quadratic on
//! many early returns.

use super::{Adjacency, Cfg};
use crate::base::{Handle, Table};
use crate::ir::BlockRef;

/// Dominance among the blocks that the root reaches. No other block dominates or is dominated.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Table<BlockRef, Node>,
    preorder: Vec<BlockRef>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    parent: Option<BlockRef>,
    /// The position in the preorder, which the block's subtree follows.
    start: u32,
    /// The size of the subtree; 0 for a block that is not reached.
    size: u32,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        Self::of_graph(BlockRef::entry(), &cfg.successors, &cfg.predecessors)
    }

    /// Swapping the two directions gives post-dominators.
    pub fn of_graph(root: BlockRef, successors: &Adjacency<BlockRef>, predecessors: &Adjacency<BlockRef>) -> Self {
        let search = Search::new(root, successors);
        let parents = search.immediate_dominators(predecessors);
        let mut nodes = Table::filled(successors.len(), Node::default());
        for (number, &block) in search.blocks.iter().enumerate().rev() {
            nodes[block].size += 1;
            if number > 0 {
                let parent = search.blocks[parents[number] as usize];
                nodes[block].parent = Some(parent);
                nodes[parent].size += nodes[block].size;
            }
        }
        // In reverse postorder a block follows its dominator, and takes the next free stretch of that one's subtree.
        let mut next_free = Table::filled(successors.len(), 1);
        let mut preorder = vec![root; search.blocks.len()];
        for &block in search.postorder.iter().rev() {
            let Some(parent) = nodes[block].parent else { continue };
            nodes[block].start = next_free[parent];
            next_free[parent] += nodes[block].size;
            next_free[block] = nodes[block].start + 1;
            preorder[nodes[block].start as usize] = block;
        }
        Self { nodes, preorder }
    }

    pub fn is_reachable(&self, block: BlockRef) -> bool {
        self.nodes[block].size > 0
    }

    /// The immediate dominator.
    pub fn parent(&self, block: BlockRef) -> Option<BlockRef> {
        self.nodes[block].parent
    }

    /// A block that is reached dominates itself.
    #[inline]
    pub fn dominates(&self, above: BlockRef, below: BlockRef) -> bool {
        let (above, below) = (self.nodes[above], self.nodes[below]);
        below.size > 0 && below.start.wrapping_sub(above.start) < above.size
    }

    /// The blocks that are reached. Each is followed by those that it dominates, and in a graph whose loops have one
    /// entry each, every edge but a back edge leads forward.
    pub fn preorder(&self) -> &[BlockRef] {
        &self.preorder
    }

    /// The blocks that `block` dominates, itself first.
    pub fn subtree(&self, block: BlockRef) -> &[BlockRef] {
        &self.preorder[self.nodes[block].start as usize..][..self.nodes[block].size as usize]
    }
}

const UNSEEN: u32 = u32::MAX;

/// A depth-first search, which numbers blocks as it finds them.
struct Search {
    numbers: Vec<u32>,
    /// By number: the block, and the number of the block that it was found from.
    blocks: Vec<BlockRef>,
    parents: Vec<u32>,
    postorder: Vec<BlockRef>,
}

impl Search {
    fn new(root: BlockRef, successors: &Adjacency<BlockRef>) -> Self {
        let len = successors.len();
        let (blocks, parents, postorder) = (Vec::with_capacity(len), Vec::with_capacity(len), Vec::with_capacity(len));
        let mut search = Self { numbers: vec![UNSEEN; len], blocks, parents, postorder };
        let mut stack = vec![(search.number(root, 0), successors[root].iter())];
        while let Some((number, rest)) = stack.last_mut() {
            let number = *number;
            // The last successor first, so that the reverse postorder has them in their own order.
            match rest.rfind(|next| search.numbers[next.index()] == UNSEEN) {
                Some(&next) => stack.push((search.number(next, number), successors[next].iter())),
                None => {
                    search.postorder.push(search.blocks[number as usize]);
                    stack.pop();
                }
            }
        }
        search
    }

    fn number(&mut self, block: BlockRef, parent: u32) -> u32 {
        self.numbers[block.index()] = self.blocks.len() as u32;
        self.blocks.push(block);
        self.parents.push(parent);
        self.numbers[block.index()]
    }

    /// By number, the number of the immediate dominator.
    fn immediate_dominators(&self, predecessors: &Adjacency<BlockRef>) -> Vec<u32> {
        let len = self.blocks.len();
        let mut semi: Vec<u32> = (0..len as u32).collect();
        // The forest of finished blocks: a link towards the root, and the least semidominator on the way there.
        let (mut link, mut least) = (self.parents.clone(), semi.clone());
        let mut path = Vec::new();
        for number in (1..len).rev() {
            let reached = predecessors[self.blocks[number]].iter().map(|from| self.numbers[from.index()]);
            for from in reached.filter(|&from| from != UNSEEN).map(|from| from as usize) {
                let mut top = from;
                while top > number && link[top] as usize > number {
                    path.push(top);
                    top = link[top] as usize;
                }
                while let Some(below) = path.pop() {
                    (least[below], link[below]) = (least[below].min(least[top]), link[top]);
                    top = below;
                }
                semi[number] = semi[number].min(least[from]);
            }
            least[number] = semi[number];
        }
        let mut dominators = self.parents.clone();
        for number in 1..len {
            while dominators[number] > semi[number] {
                dominators[number] = dominators[dominators[number] as usize];
            }
        }
        dominators
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const BLOCKS: usize = 12;

    /// By the definition: whether a path from the entry gets to `goal` without passing `avoided`.
    fn is_reached(successors: &Adjacency<BlockRef>, goal: BlockRef, avoided: Option<BlockRef>) -> bool {
        let (mut seen, mut pending) = (Vec::new(), vec![BlockRef::entry()]);
        while let Some(block) = pending.pop() {
            if Some(block) != avoided && !seen.contains(&block) {
                seen.push(block);
                pending.extend(&successors[block]);
            }
        }
        seen.contains(&goal)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn agree_with_the_definition_on_any_graph(edges in prop::collection::vec((0..BLOCKS, 0..BLOCKS), 10..30)) {
            let edges = edges.iter().map(|&(from, to)| (BlockRef::new(from), BlockRef::new(to)));
            let successors = Adjacency::new(BLOCKS, edges.clone());
            let predecessors = Adjacency::new(BLOCKS, edges.map(|(from, to)| (to, from)));
            let dominators = Dominators::of_graph(BlockRef::entry(), &successors, &predecessors);
            for (above, below) in (0..BLOCKS * BLOCKS).map(|at| (BlockRef::new(at / BLOCKS), BlockRef::new(at % BLOCKS))) {
                let expected = is_reached(&successors, below, None) && !is_reached(&successors, below, Some(above));
                prop_assert_eq!(dominators.dominates(above, below), expected);
                prop_assert_eq!(dominators.subtree(above).contains(&below), expected);
            }
        }
    }
}
