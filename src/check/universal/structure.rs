//! Structured control flow: constructs nest, are entered at their headers, and are left only by their exits.
//!
//! Blocks that no path of branches, merges and continue targets reaches are exempt, but for their back edges.

use crate::analysis::Constructs;
use crate::base::Table;
use crate::check::frame::*;
use crate::ir::{BlockRef, Function, Module};

pub const RULES: &[Rule] = &[
    Rule::function("flow.structure", check).safety().when(|cx| cx.is_shader()),
    Rule::function("flow.unreachable-cycle", unreachable_cycles).when(|cx| cx.is_shader()),
];

#[derive(Clone, Copy, Default)]
struct Notes {
    /// The place in the dominator tree's preorder, in which only back edges may lead back.
    position: u32,
    is_merge: bool,
    /// An earlier conditional branch or switch leads here, so another one does not open a selection.
    is_chosen: bool,
    /// Of a loop header: the block that branches back to it.
    back_edge: Option<BlockRef>,
    /// The first block of the innermost case around it.
    case: Option<BlockRef>,
    /// Of the first block of a case: the case that it falls into, and whether one falls into it.
    falls_into: Option<BlockRef>,
    is_fallen_into: bool,
    is_case: bool,
}

struct Structure<'a> {
    cx: &'a Context<'a>,
    module: &'a Module,
    flow: &'a Flow<'a>,
    function: &'a Function,
    constructs: &'a Constructs,
    notes: Table<BlockRef, Notes>,
}

/// Reports the first violation of a function, since it leaves open what the constructs are.
fn check(cx: &Context, flow: &Flow, report: &mut Report) {
    if let Some(constructs) = &flow.constructs {
        report.whole(check_constructs(cx, flow, constructs));
    }
}

fn check_constructs(cx: &Context, flow: &Flow, constructs: &Constructs) -> Verdict {
    let (module, function, order) = (cx.module, flow.function, constructs.dominators.preorder());
    let mut notes = Table::filled(function.blocks.len(), Notes::default());
    (0..).zip(order).for_each(|(position, &at)| notes[at].position = position);
    let mut structure = Structure { cx, module, flow, function, constructs, notes };
    let headers = || function.blocks.iter().filter_map(|(at, block)| Some((at, block.merge?)));
    for (at, merge) in headers() {
        structure.header(at).map_err(|violation| violation.at(merge))?;
    }
    for &at in order {
        structure.block(at).map_err(|violation| violation.at(function.blocks[at].terminator))?;
    }
    for (at, merge) in headers().filter(|&(at, _)| constructs.dominators.is_reachable(at)) {
        structure.finished_construct(at).map_err(|violation| violation.at(merge))?;
    }
    Ok(())
}

impl Structure<'_> {
    fn block_of(&self, label: Id) -> BlockRef {
        self.flow.block_of(self.cx, label)
    }

    fn name(&self, at: BlockRef) -> String {
        self.flow.name(self.cx, at)
    }

    fn continue_target(&self, header: BlockRef) -> Option<BlockRef> {
        Some(self.block_of(self.function.blocks[header].merge_targets(self.module)?.continue_target?))
    }

    fn is_switch(&self, at: BlockRef) -> bool {
        self.module.op(self.function.blocks[at].terminator) == Op::Switch
    }

    /// Whether `at` is in the continue construct of the loop that `header` heads.
    fn continues(&self, header: BlockRef, at: BlockRef) -> bool {
        self.continue_target(header).is_some_and(|target| self.constructs.dominators.dominates(target, at))
    }

    fn header(&mut self, at: BlockRef) -> Verdict {
        let Some(targets) = self.function.blocks[at].merge_targets(self.module) else { return Ok(()) };
        let merge = self.block_of(targets.block);
        let is_taken = std::mem::replace(&mut self.notes[merge].is_merge, true);
        require!(!is_taken, "{} is already the merge block of another construct", self.name(merge));
        if !self.constructs.dominators.is_reachable(at) {
            return Ok(());
        }
        let limit = self.cx.options.limits.max_control_flow_nesting_depth;
        require!(self.constructs.around(at).depth < limit, "control flow is nested deeper than the limit of {limit}");
        let merges_here = self.constructs.around(merge).merge_of == Some(at);
        require!(merges_here, "the merge block {} can be reached without passing this header", self.name(merge));
        if let Some(target) = self.continue_target(at).filter(|&target| target != at) {
            let continues_here = self.constructs.around(target).continue_of == Some(at);
            require!(
                continues_here,
                "the continue target {} can be reached without passing this header",
                self.name(target)
            );
        }
        Ok(())
    }

    fn block(&mut self, at: BlockRef) -> Verdict {
        let (block, nest) = (&self.function.blocks[at], self.constructs.around(at));
        if let Some(parent) = self.constructs.dominators.parent(at) {
            let opens_case = self.is_switch(parent) && nest.merge_of.is_none();
            self.notes[at].case = if opens_case { Some(at) } else { self.notes[parent].case };
        }
        let op = self.module.op(block.terminator);
        require!(op.is_branch() || !nest.in_continue, "a continue construct can end only in its loop's back edge");
        require!(op != Op::Switch || block.merge.is_some(), "it must follow an OpSelectionMerge");
        let mut new_paths = 0;
        for to in block.targets(self.module).map(|label| self.flow.block_of(self.cx, label)) {
            if op == Op::Switch { self.case(at, to) } else { self.edge(at, to) }?;
            let nest = self.constructs.around(to);
            let is_exit =
                nest.merge_of.or(nest.continue_of).is_some() || self.notes[to].position <= self.notes[at].position;
            if op != Op::Branch && !std::mem::replace(&mut self.notes[to].is_chosen, true) && !is_exit {
                new_paths += 1;
            }
        }
        let is_selection = block.merge.is_some() && !block.is_loop_header(self.module);
        require!(
            is_selection || new_paths < 2,
            "it must follow an OpSelectionMerge, as neither target leaves a construct"
        );
        Ok(())
    }

    fn case(&mut self, switch: BlockRef, to: BlockRef) -> Verdict {
        let is_own = self.constructs.dominators.parent(to) == Some(switch);
        require!(is_own, "the case {} can be reached without passing this switch", self.name(to));
        self.notes[to].is_case = true;
        Ok(())
    }

    fn edge(&mut self, from: BlockRef, to: BlockRef) -> Verdict {
        // A header's own branch is inside its construct.
        let (block, mut inside) = (&self.function.blocks[from], *self.constructs.around(from));
        inside.header = block.merge.map_or(inside.header, |_| Some(from));
        if block.is_loop_header(self.module) {
            (inside.in_loop, inside.breakable) = (Some(from), Some(from));
        }
        if self.notes[to].position <= self.notes[from].position {
            return self.back_edge(from, to, inside.header);
        }
        let target = self.constructs.around(to);
        if let Some(header) = target.merge_of {
            let is_exit = [inside.header, inside.in_loop, inside.breakable].contains(&Some(header));
            require!(is_exit, "{} is not the merge block of the innermost selection, switch or loop", self.name(to));
            let is_back_edge_block = || block.targets(self.module).any(|label| self.block_of(label) == header);
            require!(
                !self.continues(header, from) || is_back_edge_block(),
                "only its back-edge block may leave a continue construct"
            );
        } else if let Some(header) = target.continue_of {
            require!(
                inside.in_loop == Some(header),
                "{} is not the continue target of the innermost loop",
                self.name(to)
            );
        } else {
            let stays = inside.header.is_none_or(|header| self.continues(header, from) == self.continues(header, to));
            require!(
                target.header == inside.header && stays,
                "the branch to {} leaves its construct, but not by an exit",
                self.name(to)
            );
            if inside
                .header
                .is_some_and(|header| self.is_switch(header) && self.constructs.dominators.parent(to) == Some(header))
            {
                self.fall_through(from, to)?;
            }
        }
        Ok(())
    }

    fn back_edge(&mut self, from: BlockRef, to: BlockRef, innermost: Option<BlockRef>) -> Verdict {
        if to == BlockRef::entry() {
            // The rule for the order of blocks has refused it.
            return Ok(());
        }
        require!(
            self.continue_target(to).is_some(),
            "it branches back to {}, which is not a loop header",
            self.name(to)
        );
        require!(
            innermost == Some(to) && self.continues(to, from) && (self.continue_target(to) != Some(to) || from == to),
            "a branch back to {} must end that loop's continue construct",
            self.name(to)
        );
        let earlier = self.notes[to].back_edge.replace(from);
        require!(earlier.is_none_or(|earlier| earlier == from), "the loop {} has a second back edge", self.name(to));
        Ok(())
    }

    fn fall_through(&mut self, from: BlockRef, to: BlockRef) -> Verdict {
        require!(self.notes[to].is_case, "{} is part of several cases of its switch", self.name(to));
        let Some(case) = self.notes[from].case else { return Ok(()) };
        match self.notes[case].falls_into.replace(to) {
            Some(earlier) => {
                require!(earlier == to, "the case {} falls through to two others", self.name(case));
            }
            None => {
                let is_second = std::mem::replace(&mut self.notes[to].is_fallen_into, true);
                require!(!is_second, "two cases fall through to {}", self.name(to));
            }
        }
        Ok(())
    }

    fn finished_construct(&self, header: BlockRef) -> Verdict {
        if self.continue_target(header).is_some() {
            require!(self.notes[header].back_edge.is_some(), "the loop has no back edge");
        } else if self.is_switch(header) {
            self.order_of_cases(header)?;
        }
        Ok(())
    }

    /// A case that falls into another one, directly or through the default, must be listed right before it.
    fn order_of_cases(&self, header: BlockRef) -> Verdict {
        let mut targets: Vec<_> =
            self.function.blocks[header].targets(self.module).map(|label| self.block_of(label)).collect();
        let default = targets.remove(0);
        targets.dedup();
        let is_default_listed = targets.contains(&default);
        for (index, &case) in targets.iter().enumerate().filter(|&(_, &case)| self.notes[case].case == Some(case)) {
            let mut next = self.notes[case].falls_into;
            if next == Some(default) && !is_default_listed {
                next = self.notes[default].falls_into;
            }
            if let Some(next) = next {
                let is_adjacent = targets.get(index + 1) == Some(&next);
                require!(
                    is_adjacent,
                    "the case {} falls through to {}, and must be listed right before it",
                    self.name(case),
                    self.name(next)
                );
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    New,
    Open,
    Done,
}

/// Even where nothing runs, a loop has its own continue target, and a cycle closes at a loop header.
/// The search starts at the blocks that nothing leads to.
fn unreachable_cycles(cx: &Context, flow: &Flow, report: &mut Report) {
    let (blocks, Some(Constructs { cfg, dominators, .. })) = (&flow.function.blocks, &flow.constructs) else { return };
    if dominators.preorder().len() == blocks.len() {
        return;
    }
    for (_, block) in blocks.iter().filter(|&(at, _)| !dominators.is_reachable(at)) {
        let target = block.merge_targets(cx.module).and_then(|merge| merge.continue_target);
        if target.is_some_and(|target| dominators.is_reachable(flow.block_of(cx, target))) {
            report.each(block.merge, |_| fail!("the continue target can be reached without passing this header"));
        }
    }
    let mut visits: Table<BlockRef, Visit> =
        blocks.keys().map(|at| if dominators.is_reachable(at) { Visit::Done } else { Visit::New }).collect();
    let sources = blocks.keys().filter(|&at| cfg.predecessors[at].is_empty());
    for root in sources.chain(blocks.keys()) {
        let mut stack = Vec::new();
        if visits[root] == Visit::New {
            visits[root] = Visit::Open;
            stack.push((root, cfg.successors[root].iter()));
        }
        while let Some((from, successors)) = stack.last_mut() {
            match successors.next() {
                Some(&to) if visits[to] == Visit::New => {
                    visits[to] = Visit::Open;
                    stack.push((to, cfg.successors[to].iter()));
                }
                Some(&to) if visits[to] == Visit::Open && !blocks[to].is_loop_header(cx.module) => {
                    if blocks[*from].targets(cx.module).any(|label| label == blocks[to].label) {
                        let message = format!("it branches back to {}, which is not a loop header", flow.name(cx, to));
                        report.at(blocks[*from].terminator, Err(message.into()));
                    }
                }
                Some(_) => {}
                None => {
                    visits[*from] = Visit::Done;
                    stack.pop();
                }
            }
        }
    }
}
