//! Blocks as `if`, `switch` and loops.
//!
//! Each block is written once, where [`Structure`] places it. A branch is nothing if its target comes next anyway, a
//! `break` or a `continue` if it can be, and else a `goto`, so any graph can be written.

mod conditionals;
mod copies;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::locals::{self, Locals};
use super::speller::{Context, Speller};
use super::statements::{If, Kind, Loop, Statement, Switch};
use super::structure::{Position, Structure};
use crate::base::{Id, Table, limits};
use crate::ir::views::{self, Branch, BranchConditional, ReturnValue};
use crate::ir::{BlockRef, Function, Module};
use crate::listing::{Operand, Operands};
use crate::spec::{EnumKind, Op};
use crate::view::words::comma_separated;

/// What is nested deeper is written apart, which bounds the recursion here. Only code without structure can be.
pub const DEEPEST: u32 = limits::CONSTRUCT_DEPTH + 1;

pub struct Body {
    pub statements: Vec<Statement>,
    /// The phis that no statement declares.
    pub undeclared: Vec<Id>,
}

pub fn body(context: &Context, function: &Function, structure: &Structure, locals: &mut Locals) -> Body {
    // Which blocks need a label is known only after all have been written.
    let (body, targets) = Writer::new(context, function, structure, locals, FxHashMap::default()).write();
    if targets.is_empty() {
        return body;
    }
    locals.folded.clear();
    let labels = function.blocks.iter().filter(|(at, _)| targets.contains(at)).map(|(_, block)| block.label);
    Writer::new(context, function, structure, locals, locals::names(context.words, labels.collect())).write().0
}

/// Where the ways out of a list of statements lead.
#[derive(Clone, Copy, Default)]
struct Exits {
    /// What comes after its end.
    follow: Option<BlockRef>,
    on_break: Option<BlockRef>,
    on_continue: Option<BlockRef>,
    /// The merge block of the innermost loop, which a `switch` may stand in the way of.
    after_loop: Option<BlockRef>,
    depth: u32,
}

impl Exits {
    fn nested(self, follow: Option<BlockRef>) -> Self {
        Self { follow, depth: self.depth + 1, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Follow,
    Inline,
    Break,
    BreakLoop,
    Continue,
    Goto,
}

struct Writer<'a> {
    context: &'a Context<'a>,
    module: &'a Module,
    function: &'a Function,
    structure: &'a Structure,
    locals: &'a mut Locals,
    labels: FxHashMap<Id, String>,
    is_written: Table<BlockRef, bool>,
    needs_label: FxHashSet<BlockRef>,
    /// The continue targets that a `continue` leads to.
    continued: FxHashSet<BlockRef>,
    declared_phis: FxHashSet<Id>,
    undeclared_phis: Vec<Id>,
}

impl<'a> Writer<'a> {
    fn new(
        context: &'a Context<'a>,
        function: &'a Function,
        structure: &'a Structure,
        locals: &'a mut Locals,
        labels: FxHashMap<Id, String>,
    ) -> Self {
        Self {
            context,
            module: &context.words.module,
            function,
            structure,
            locals,
            labels,
            is_written: Table::filled(function.blocks.len(), false),
            needs_label: FxHashSet::default(),
            continued: FxHashSet::default(),
            declared_phis: FxHashSet::default(),
            undeclared_phis: Vec::new(),
        }
    }

    fn write(mut self) -> (Body, FxHashSet<BlockRef>) {
        let (structure, mut statements) = (self.structure, Vec::new());
        let is_apart = |&at: &BlockRef| structure.positions[at] == Position::Apart;
        let apart: Vec<BlockRef> = structure.order.iter().copied().filter(is_apart).collect();
        let followers = apart.iter().skip(1).copied().map(Some).chain([None]);
        // What is left over then is nested too deep, or in a cycle that nothing leads to.
        for (at, follow) in apart.iter().copied().zip(followers).chain(structure.order.iter().map(|&at| (at, None))) {
            if !self.is_written[at] {
                if !structure.dominators.is_reachable(at) {
                    self.needs_label.insert(at);
                }
                self.run(at, Exits { follow, ..Exits::default() }, &mut statements);
            }
        }
        if self.needs_label.is_empty() {
            statements.pop_if(|last| matches!(&last.kind, Kind::Jump(text) if text == "return"));
        }
        let phis = self.function.blocks.values().flat_map(|block| &block.phis);
        self.undeclared_phis.extend(phis.filter(|phi| !self.declared_phis.contains(phi)));
        (Body { statements, undeclared: self.undeclared_phis }, self.needs_label)
    }

    fn speller(&self) -> Speller<'_> {
        self.context.speller(self.locals)
    }

    /// Writes `first`, and the blocks that go on from it at the same depth.
    fn run(&mut self, first: BlockRef, exits: Exits, out: &mut Vec<Statement>) {
        let mut next = Some(first);
        while let Some(at) = next {
            self.is_written[at] = true;
            let block = &self.function.blocks[at];
            if let Some(label) = self.labels.get(&block.label) {
                out.push(Statement { origin: None, kind: Kind::Label(label.clone()) });
            }
            next = if block.is_loop_header(self.module) {
                self.repeat(at, exits, out)
            } else {
                self.block(at, exits, out)
            };
        }
    }

    /// Writes the statements and the terminator of `at`. Like the functions below, it returns the block to go on with.
    fn block(&mut self, at: BlockRef, exits: Exits, out: &mut Vec<Statement>) -> Option<BlockRef> {
        let (module, block) = (self.module, &self.function.blocks[at]);
        let has_statement = |&&id: &&Id| !self.locals.nesting.is_inline(id) && !module.op(id).is_variable();
        out.extend(block.body.iter().filter(has_statement).map(|&id| self.speller().statement(id)));
        self.early_copies(at, out);
        let merge = block.merge_targets(module).filter(|merge| merge.continue_target.is_none());
        let merge = merge.map(|merge| self.structure.cfg.block(merge.block));
        if let Some(Branch { target }) = module.view(block.terminator) {
            self.jump(at, self.structure.cfg.block(target), exits, out)
        } else if let Some(branch) = module.view::<BranchConditional>(block.terminator) {
            self.branch(at, branch, merge, exits, out)
        } else if let Some(switch) = module.view::<views::Switch>(block.terminator) {
            self.switch(at, switch, merge, exits, out)
        } else {
            out.extend(self.exit(at));
            None
        }
    }

    fn exit(&self, at: BlockRef) -> Option<Statement> {
        let (module, block) = (self.module, &self.function.blocks[at]);
        let is_formality = block.body.is_empty()
            && matches!(self.structure.positions[at], Position::Owned(_))
            && self.structure.cfg.predecessors[at].is_empty();
        let text = match module.op(block.terminator) {
            Op::Unreachable if is_formality => return None,
            Op::Unreachable => "unreachable".to_owned(),
            Op::Return => "return".to_owned(),
            Op::Kill => "discard".to_owned(),
            _ => match module.view(block.terminator) {
                Some(ReturnValue { value }) => format!("return {}", self.speller().value(value)),
                None => self.speller().definition(block.terminator).to_string(),
            },
        };
        Some(Statement { origin: Some(block.terminator), kind: Kind::Jump(text) })
    }

    fn route(&self, to: BlockRef, exits: Exits) -> Route {
        match Some(to) {
            target if target == exits.follow => Route::Follow,
            target if target == exits.on_break => Route::Break,
            target if target == exits.on_continue => Route::Continue,
            target if target == exits.after_loop => Route::BreakLoop,
            _ if self.structure.positions[to] != Position::Inline || self.is_written[to] => Route::Goto,
            _ if exits.depth > DEEPEST => Route::Goto,
            _ => Route::Inline,
        }
    }

    fn jump(&mut self, from: BlockRef, to: BlockRef, exits: Exits, out: &mut Vec<Statement>) -> Option<BlockRef> {
        let kind = match self.route(to, exits) {
            Route::Follow => return None,
            Route::Inline => return Some(to),
            Route::Break => Kind::Break,
            Route::BreakLoop => Kind::Jump("break loop".to_owned()),
            Route::Continue => {
                self.continued.insert(to);
                Kind::Jump("continue".to_owned())
            }
            Route::Goto => {
                self.needs_label.insert(to);
                let label = self.labels.get(&self.function.blocks[to].label);
                Kind::Jump(format!("goto {}", label.map_or("", String::as_str)))
            }
        };
        out.push(Statement { origin: Some(self.function.blocks[from].terminator), kind });
        None
    }

    /// One of the ways out of `from`, with its assignments to phis.
    fn edge(&mut self, from: BlockRef, to: BlockRef, exits: Exits, out: &mut Vec<Statement>) -> Option<BlockRef> {
        if !self.structure.is_early(from, to) {
            self.copies(from, to, out);
        }
        self.jump(from, to, exits, out)
    }

    fn arm(&mut self, from: BlockRef, to: BlockRef, exits: Exits) -> Vec<Statement> {
        let mut statements = Vec::new();
        if let Some(first) = self.edge(from, to, exits, &mut statements) {
            self.run(first, exits, &mut statements);
        }
        statements
    }

    fn leave(&mut self, header: BlockRef, merge: BlockRef, exits: Exits, out: &mut Vec<Statement>) -> Option<BlockRef> {
        if self.owns(header, merge) { Some(merge) } else { self.jump(header, merge, exits, out) }
    }

    fn owns(&self, header: BlockRef, part: BlockRef) -> bool {
        self.structure.positions[part] == Position::Owned(header) && !self.is_written[part]
    }

    fn branch(
        &mut self,
        at: BlockRef,
        branch: BranchConditional,
        merge: Option<BlockRef>,
        exits: Exits,
        out: &mut Vec<Statement>,
    ) -> Option<BlockRef> {
        let [yes, no] = [branch.yes, branch.no].map(|label| self.structure.cfg.block(label));
        let (hints, condition) = (self.branch_hints(at), self.speller().value(branch.condition));
        let origin = Some(self.function.blocks[at].terminator);
        let leaves = |to| !matches!(self.route(to, exits), Route::Follow | Route::Inline);
        if merge.is_none() && (leaves(yes) || leaves(no)) {
            // `if (c) break;` needs no `else`.
            let is_negated = !leaves(yes);
            let (away, on) = if is_negated { (no, yes) } else { (yes, no) };
            let then = self.arm(at, away, exits.nested(None));
            let guard = If { hints, condition, is_negated, then, otherwise: Vec::new() };
            out.push(Statement { origin, kind: Kind::If(guard) });
            return self.edge(at, on, exits, out);
        }
        let inside = exits.nested(merge.or(exits.follow));
        let mut test = If::new(hints, condition, self.arm(at, yes, inside), self.arm(at, no, inside));
        let Some(merge) = merge else {
            let rest = test.take_needless_else();
            out.push(Statement { origin, kind: Kind::If(test) });
            out.extend(rest);
            return None;
        };
        if !self.fold_short_circuit(branch.condition, &test, merge, out)
            && !self.fold_choice(at, branch, &test, merge, out)
        {
            out.push(Statement { origin, kind: Kind::If(test) });
        }
        self.leave(at, merge, exits, out)
    }

    fn switch(
        &mut self,
        at: BlockRef,
        switch: views::Switch,
        merge: Option<BlockRef>,
        exits: Exits,
        out: &mut Vec<Statement>,
    ) -> Option<BlockRef> {
        let (hints, selector) = (self.branch_hints(at), self.speller().value(switch.selector));
        let is_case = |&to: &BlockRef| self.owns(at, to) && Some(to) != merge;
        let (own, others): (Vec<_>, Vec<_>) =
            self.case_labels(at, switch, merge).into_iter().partition(|it| is_case(&it.0));
        let inside = Exits { on_break: merge, ..exits.nested(None) };
        let mut cases: Vec<_> = others.into_iter().map(|(to, labels)| (labels, self.arm(at, to, inside))).collect();
        let followers: Vec<_> = own.iter().skip(1).map(|case| Some(case.0)).chain([None]).collect();
        for ((case, labels), follow) in own.into_iter().zip(followers) {
            let mut statements = Vec::new();
            self.run(case, Exits { follow, ..inside }, &mut statements);
            cases.push((labels, statements));
        }
        let origin = Some(self.function.blocks[at].terminator);
        out.push(Statement { origin, kind: Kind::Switch(Switch { hints, selector, cases }) });
        self.leave(at, merge?, exits, out)
    }

    /// The targets of a switch in the order of the file, which compilers give to cases that fall through.
    fn case_labels(&self, at: BlockRef, switch: views::Switch, merge: Option<BlockRef>) -> BTreeMap<BlockRef, String> {
        let mut labels = BTreeMap::<BlockRef, Vec<String>>::new();
        for (literal, label) in self.module.cases(self.function.blocks[at].terminator) {
            let literal = self.context.words.number(self.module.type_of(switch.selector), literal);
            labels.entry(self.structure.cfg.block(label)).or_default().push(format!("case {literal}:"));
        }
        let default = self.structure.cfg.block(switch.default);
        if Some(default) != merge || !self.structure.is_early(at, default) {
            labels.entry(default).or_default().push("default:".to_owned());
        }
        labels.into_iter().map(|(target, labels)| (target, labels.join(" "))).collect()
    }

    fn repeat(&mut self, header: BlockRef, exits: Exits, out: &mut Vec<Statement>) -> Option<BlockRef> {
        let (block, cfg) = (&self.function.blocks[header], &self.structure.cfg);
        let views::LoopMerge { merge, continue_target, .. } = self.module.view(block.merge?)?;
        let (merge, target) = (cfg.block(merge), cfg.block(continue_target));
        self.declare_phis_after(header, out);
        let inside = Exits { on_break: Some(merge), after_loop: Some(merge), on_continue: None, ..exits };
        let (mut body, mut continuing) = (Vec::new(), Vec::new());
        let in_body = Exits { on_continue: Some(target), ..inside.nested(Some(target)) };
        if let Some(next) = self.block(header, in_body, &mut body) {
            self.run(next, in_body, &mut body);
        }
        if self.owns(header, target) {
            self.run(target, inside.nested(Some(header)), &mut continuing);
        } else if target != header {
            self.jump(header, target, inside.nested(Some(header)), &mut continuing);
        }
        let hints = attributes(self.control(header, EnumKind::LoopControl));
        let kind = Kind::Loop(Loop { hints, body, continuing, is_continued: self.continued.contains(&target) });
        out.push(Statement { origin: block.merge, kind });
        self.leave(header, merge, exits, out)
    }

    fn branch_hints(&self, at: BlockRef) -> String {
        let block = &self.function.blocks[at];
        let is_selection = !block.is_loop_header(self.module);
        let control = self.control(at, EnumKind::SelectionControl).filter(|_| is_selection);
        let has_weights = self.module.op(block.terminator) == Op::BranchConditional;
        let weights: Vec<u32> = self.module.operands(block.terminator).words().filter(|_| has_weights).collect();
        let weights = (!weights.is_empty()).then(|| format!("Weights({})", comma_separated(weights)));
        attributes(control.into_iter().chain(weights))
    }

    /// The mask of the merge instruction of `at`, unless it is empty.
    fn control(&self, at: BlockRef, kind: EnumKind) -> Option<String> {
        let operands = self.module.operands(self.function.blocks[at].merge?);
        let control = &operands[operands.ids().count()..];
        (control != [Operand::Word(0)]).then(|| self.context.words.choice(kind, control))
    }
}

/// `[[Unroll]] `, or nothing.
pub fn attributes(hints: impl IntoIterator<Item = String>) -> String {
    let hints = comma_separated(hints);
    if hints.is_empty() { hints } else { format!("[[{hints}]] ") }
}

/// `float a, b;` for each type among `ids`.
pub fn declarations(speller: Speller, ids: impl IntoIterator<Item = Id>) -> Vec<Statement> {
    let (mut groups, mut positions) = (Vec::<(String, Vec<Id>)>::new(), FxHashMap::default());
    for id in ids {
        let declaration = speller.declaration(id);
        let position = *positions.entry(declaration.clone()).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(group) => group.1.push(id),
            None => groups.push((declaration, vec![id])),
        }
    }
    let statement = |(declaration, ids): (String, Vec<Id>)| {
        let text = declaration + &comma_separated(ids.iter().map(|&id| speller.name(id)));
        Statement { origin: ids.first().copied(), kind: Kind::Simple(text) }
    };
    groups.into_iter().map(statement).collect()
}
