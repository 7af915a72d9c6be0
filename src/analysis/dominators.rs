//! The dominator tree, by the Semi-NCA algorithm of Georgiadis. The simpler iterative algorithm is quadratic on
//! many early returns.

use smallvec::SmallVec;

use super::{Adjacency, Cfg};
use crate::base::Table;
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
        let mut search = Search::new(root, successors);
        search.find_dominators(predecessors);
        let Search { mut vertices, postorder, .. } = search;
        let mut nodes = Table::filled(successors.len(), Node::default());
        for vertex in vertices[1..].iter().rev() {
            let (parent, node) = (vertices[vertex.dominator as usize].block, &mut nodes[vertex.block]);
            (node.parent, node.size) = (Some(parent), node.size + 1);
            nodes[parent].size += nodes[vertex.block].size;
        }
        nodes[root].size += 1;
        // In reverse postorder a block follows its dominator, and takes the next free stretch of that one's subtree.
        let mut preorder = vec![root; vertices.len()];
        for &number in postorder.iter().rev().skip(1) {
            let Vertex { block, dominator, .. } = vertices[number as usize];
            let next_free = &mut vertices[dominator as usize].next_free;
            let start = std::mem::replace(next_free, *next_free + nodes[block].size);
            (nodes[block].start, vertices[number as usize].next_free) = (start, start + 1);
            preorder[start as usize] = block;
        }
        Self { nodes, preorder }
    }

    #[inline]
    pub fn is_reachable(&self, block: BlockRef) -> bool {
        self.nodes[block].size > 0
    }

    /// The immediate dominator.
    #[inline]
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

    /// The one predecessor of `block`, its back edges aside.
    #[inline]
    pub fn only_way_into(&self, cfg: &Cfg, block: BlockRef) -> Option<BlockRef> {
        let mut ways = cfg.predecessors[block].iter().copied().filter(|&from| !self.dominates(block, from));
        ways.next().filter(|_| ways.next().is_none())
    }
}

const UNSEEN: u32 = u32::MAX;

/// A block that the search has found. It refers to others by their numbers.
#[derive(Clone, Copy)]
struct Vertex {
    block: BlockRef,
    /// At first the block that it was found from, and in the end its immediate dominator.
    dominator: u32,
    semidominator: u32,
    /// In the forest of finished blocks: a link towards the root, and the least semidominator on the way there.
    link: u32,
    least: u32,
    /// Where its next child goes in the preorder of the dominator tree.
    next_free: u32,
}

/// A depth-first search, which numbers blocks as it finds them.
struct Search {
    numbers: Table<BlockRef, u32>,
    vertices: Vec<Vertex>,
    postorder: Vec<u32>,
}

impl Search {
    fn new(root: BlockRef, successors: &Adjacency<BlockRef>) -> Self {
        let len = successors.len();
        let (vertices, postorder) = (Vec::with_capacity(len), Vec::with_capacity(len));
        let mut search = Self { numbers: Table::filled(len, UNSEEN), vertices, postorder };
        let mut stack = Vec::with_capacity(len);
        let (mut number, mut rest) = (search.number(root, 0), successors[root].iter());
        loop {
            // The last successor first, so that the reverse postorder has them in their own order.
            if let Some(&next) = rest.rfind(|&&next| search.numbers[next] == UNSEEN) {
                stack.push((number, rest));
                (number, rest) = (search.number(next, number), successors[next].iter());
            } else {
                search.postorder.push(number);
                let Some(outer) = stack.pop() else { return search };
                (number, rest) = outer;
            }
        }
    }

    #[inline]
    fn number(&mut self, block: BlockRef, parent: u32) -> u32 {
        let number = self.vertices.len() as u32;
        self.numbers[block] = number;
        let vertex =
            Vertex { block, dominator: parent, semidominator: number, link: parent, least: number, next_free: 1 };
        self.vertices.push(vertex);
        number
    }

    fn find_dominators(&mut self, predecessors: &Adjacency<BlockRef>) {
        let vertices = &mut self.vertices[..];
        let mut path = SmallVec::<[usize; 32]>::new();
        for number in (1..vertices.len()).rev() {
            let mut semidominator = vertices[number].dominator;
            let sources = &predecessors[vertices[number].block];
            // An only predecessor is the parent.
            let others = if sources.len() > 1 { sources } else { &[] };
            for from in others.iter().map(|&from| self.numbers[from]).filter(|&from| from != UNSEEN) {
                let mut top = from as usize;
                while top > number && vertices[top].link as usize > number {
                    path.push(top);
                    top = vertices[top].link as usize;
                }
                while let Some(below) = path.pop() {
                    vertices[below].least = vertices[below].least.min(vertices[top].least);
                    vertices[below].link = vertices[top].link;
                    top = below;
                }
                semidominator = semidominator.min(vertices[from as usize].least);
            }
            (vertices[number].semidominator, vertices[number].least) = (semidominator, semidominator);
        }
        for number in 1..vertices.len() {
            let Vertex { mut dominator, semidominator, .. } = vertices[number];
            while dominator > semidominator {
                dominator = vertices[dominator as usize].dominator;
            }
            vertices[number].dominator = dominator;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::base::Handle;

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
            let successors = Adjacency::new(BLOCKS, edges);
            let predecessors = successors.reversed();
            let dominators = Dominators::of_graph(BlockRef::entry(), &successors, &predecessors);
            for (above, below) in (0..BLOCKS * BLOCKS).map(|at| (BlockRef::new(at / BLOCKS), BlockRef::new(at % BLOCKS))) {
                let expected = is_reached(&successors, below, None) && !is_reached(&successors, below, Some(above));
                prop_assert_eq!(dominators.dominates(above, below), expected);
                prop_assert_eq!(dominators.subtree(above).contains(&below), expected);
            }
        }
    }
}
