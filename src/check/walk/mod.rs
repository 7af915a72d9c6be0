//! The one walk over a module. It meets each definition before its uses, records what it learns, and runs the rules.

mod call_trees;
mod dispatch;

use call_trees::Summary;
use dispatch::Dispatch;

use super::frame::*;
use super::universal::{ids, types};
use crate::base::Handle;
use crate::ir::{Function, Module};
use crate::listing::Listing;

/// Runs the rules that need the order of the file.
pub fn listing(listing: &Listing, options: &CheckOptions, findings: &mut Findings) {
    for rule in super::rules().filter(|rule| rule.environments.has(options.api())) {
        if let Check::Listing(check) = rule.check {
            check(listing).into_iter().for_each(|error| findings.add(rule.id, error));
        }
    }
}

/// Runs all other rules up to `level`.
pub fn module(module: &Module, options: &CheckOptions, level: Level, findings: &mut Findings) {
    let cx = Context::new(module, options, level);
    let dispatch = Dispatch::new(&cx);
    let marks = vec![GLOBAL; if level == Level::Full { module.id_count() } else { 0 }].into();
    let mut walk = Walk { cx, module, dispatch, findings, summaries: Vec::new(), marks };
    if !walk.globals() {
        return;
    }
    module.functions.iter().for_each(|function| walk.function(function));
    walk.graphs();
    walk.preamble();

    let Walk { cx, dispatch, findings, summaries, .. } = walk;
    if level == Level::Full {
        call_trees::check(&cx, &dispatch, &summaries, findings);
    }
    for rule in &dispatch.rules {
        if let Check::Module(check) = rule.check {
            check(&cx, &mut rule.report(&cx, findings));
        }
    }
}

struct Walk<'m> {
    cx: Context<'m>,
    module: &'m Module,
    dispatch: Dispatch,
    findings: &'m mut Findings,
    /// One for each function met so far.
    summaries: Vec<Summary>,
    /// For each global variable, the first home of the last function that used it.
    marks: crate::base::Table<Id, Home>,
}

impl<'m> Walk<'m> {
    /// Says whether the types can be followed. They cannot if an earlier one relies on a pointer that is broken.
    fn globals(&mut self) -> bool {
        let module = self.module;
        for section in [Section::Imports, Section::Sources, Section::Annotations] {
            module.section(section).iter().for_each(|&id| self.cx.facts[id].role = Role::Other);
        }
        for &id in module.globals() {
            let was_promised = self.cx.facts[id].role == Role::Forward;
            self.declaration(id);
            if was_promised && !self.cx.is_sound(id) {
                return false;
            }
        }
        for function in &module.functions {
            let first = self.cx.owners.len() as Home;
            self.cx.owners.extend(std::iter::repeat_n(Some(function), function.blocks.len().max(1)));
            // Its home gives the rules for its header their function. After them it is as global as its name.
            let is_sound = module.mentions(function.id).all(|id| self.cx.is_sound(id));
            self.cx.facts[function.id] = Fact { home: first, role: Role::Function, ..Fact::default() };
            if !(is_sound && self.apply_rules(function.id)) {
                self.cx.facts[function.id].role = Role::Broken;
            }
        }
        true
    }

    fn declaration(&mut self, id: Id) {
        let op = self.module.op(id);
        let is_sound = if op == Op::TypeForwardPointer {
            self.cx.facts[id].role = Role::Other;
            self.apply_rules(id) && self.promise(self.module.arg(id, 0))
        } else if op.is_type() {
            self.define_type(id) && self.apply_rules(id)
        } else {
            self.define(id, GLOBAL, None) && self.apply_rules(id)
        };
        if !is_sound {
            self.cx.facts[id] = Fact { role: Role::Broken, ..Fact::default() };
        }
    }

    fn promise(&mut self, pointer: Id) -> bool {
        if self.cx.facts[pointer].role == Role::Unseen {
            let shape = Shape { form: Form::Pointer, ..Shape::default() };
            let contents = Contents::of(self.module, &self.cx.features, pointer, |_| Contents::NONE);
            self.cx.facts[pointer] = Fact { role: Role::Forward, shape, contents, ..Fact::default() };
        }
        true
    }

    fn define_type(&mut self, id: Id) -> bool {
        if !self.module.mentions(id).all(|id| self.cx.is_sound(id)) {
            return false;
        }
        match types::declaration(&self.cx.subject(id)) {
            Ok(fact) => {
                let contents = Contents::of(self.module, &self.cx.features, id, |part| self.cx.facts[part].contents);
                self.cx.facts[id] = Fact { contents, ..fact };
                true
            }
            Err(violation) => {
                types::DECLARATION.report(&self.cx, self.findings).at(id, Err(violation));
                false
            }
        }
    }

    fn function(&mut self, function: &'m Function) {
        let first = self.cx.facts[function.id].home;
        self.summaries.push(Summary::default());
        for &param in &function.params {
            _ = self.define(param, first, None) && self.apply_rules(param);
        }
        if function.has_body() {
            self.body(&Flow::new(self.module, function, first));
        }
        for &id in &function.trailing {
            self.declaration(id);
        }
    }

    /// An entry point may precede its graph, so the entry points come last.
    fn graphs(&mut self) {
        let module = self.module;
        let (entry_points, code): (Vec<Id>, Vec<Id>) =
            module.graphs.iter().partition(|&&id| module.op(id) == Op::GraphEntryPointARM);
        code.into_iter().chain(entry_points).for_each(|id| self.declaration(id));
    }

    fn body(&mut self, flow: &Flow<'m>) {
        let blocks = || flow.function.blocks.iter().map(|(at, block)| (flow.first + at.index() as Home, block));
        for (home, block) in blocks() {
            self.cx.facts[block.label] = Fact { home, role: Role::Label, ..Fact::default() };
        }
        for (home, block) in blocks() {
            for &phi in &block.phis {
                self.define_result(phi, home);
            }
            for &id in block.body.iter().chain(&block.merge).chain([&block.terminator]) {
                if self.define(id, home, Some(flow)) {
                    self.code(id, flow);
                }
            }
        }
        // A phi may mention what comes after it.
        for &phi in blocks().flat_map(|(_, block)| &block.phis) {
            if self.cx.is_sound(phi) && self.module.mentions(phi).all(|id| self.cx.is_sound(id)) {
                self.code(phi, flow);
            }
        }
        for rule in &self.dispatch.rules {
            if let Check::Function(check) = rule.check {
                check(&self.cx, flow, &mut rule.report(&self.cx, self.findings));
            }
        }
    }

    /// Checks an instruction of a block, and notes what of it concerns the entry points that reach it.
    #[inline]
    fn code(&mut self, id: Id, flow: &Flow) {
        if !self.apply_rules(id) || self.cx.level != Level::Full {
            return;
        }
        let (Some(summary), op) = (self.summaries.last_mut(), self.module.op(id)) else { return };
        if !self.dispatch.for_reached(op).is_empty() {
            summary.dependent.push(id);
        }
        for used in self.module.operands(id).ids() {
            let Fact { home, role, shape, .. } = self.cx.facts[used];
            if role == Role::Function && !op.is_ext_inst() {
                summary.callees.push(used);
            } else if home == GLOBAL
                && shape.form == Form::Pointer
                && self.marks[used] != flow.first
                && self.cx.is_global_variable(used)
                && !self.module.is_debug(id)
            {
                self.marks[used] = flow.first;
                summary.uses.push(Use { variable: used, user: id });
            }
        }
    }

    /// Checks the ids that `id` mentions, and records its own. Says whether it is sound.
    #[inline]
    fn define(&mut self, id: Id, home: Home, flow: Option<&Flow>) -> bool {
        let mut is_sound = true;
        for operand in self.module.operands(id).ids() {
            let found = &self.cx.facts[operand];
            if found.role != Role::Value || found.home != home && found.home != GLOBAL {
                is_sound &= self.operand(id, operand, home, flow);
            }
        }
        if !is_sound {
            self.cx.facts[id] = Fact { home, role: Role::Broken, ..Fact::default() };
        }
        is_sound && self.define_result(id, home)
    }

    /// Checks an operand that is not a value of the same block, or a global one.
    fn operand(&mut self, user: Id, operand: Id, home: Home, flow: Option<&Flow>) -> bool {
        let role = self.cx.facts[operand].role;
        if role == Role::Broken {
            return false;
        }
        if role != Role::Value
            && let Err(violation) = ids::non_value(&self.cx, user, operand)
        {
            ids::OPERAND.report(&self.cx, self.findings).at(user, Err(violation));
            return false;
        }
        if let (Role::Value | Role::Other, Some(flow)) = (role, flow) {
            ids::DOMINANCE.report(&self.cx, self.findings).at(user, ids::dominance(&self.cx, flow, operand, home));
        }
        true
    }

    #[inline]
    fn define_result(&mut self, id: Id, home: Home) -> bool {
        let fact = ids::result(&self.cx, id).unwrap_or_else(|violation| {
            ids::RESULT_TYPE.report(&self.cx, self.findings).at(id, Err(violation));
            Fact { role: Role::Broken, ..Fact::default() }
        });
        self.cx.facts[id] = Fact { home, ..fact };
        fact.role != Role::Broken
    }

    /// Says whether the instruction keeps the rules of [`Level::Safety`].
    #[inline]
    fn apply_rules(&mut self, id: Id) -> bool {
        let inst = self.cx.subject(id);
        for &(rule, check) in self.dispatch.for_opcode(inst.op) {
            if let Err(violation) = check(&inst) {
                rule.report(&self.cx, self.findings).at(id, Err(violation));
                if rule.level == Level::Safety {
                    return false;
                }
            }
        }
        true
    }

    /// Checks what mentions ids ahead of their definitions: the sections before the types, and debug markers.
    fn preamble(&mut self) {
        let module = self.module;
        let mut markers = Vec::new();
        if module.has_locations() {
            module.for_each_inst(|id| {
                module.for_each_marker_of(id, |marker| {
                    if self.cx.facts[marker].role == Role::Unseen {
                        self.cx.facts[marker] =
                            Fact { home: self.cx.facts[id].home, role: Role::Other, ..Fact::default() };
                        markers.push(marker);
                    }
                });
            });
        }
        for section in Section::ALL.into_iter().filter(|&section| section != Section::Globals) {
            module.section(section).iter().for_each(|&id| self.late(id));
            if section == Section::EntryPoints && self.cx.level == Level::Full {
                self.cx.entry_points = EntryPoint::all(module, |id| self.cx.is_sound(id));
            }
        }
        markers.into_iter().for_each(|id| self.late(id));
    }

    #[inline]
    fn late(&mut self, id: Id) {
        let unsound =
            self.module.mentions(id).find(|&id| matches!(self.cx.facts[id].role, Role::Unseen | Role::Broken));
        if let Some(unseen) = unsound.filter(|&id| self.cx.is_sound(id)) {
            let violation = format!("{} is not defined", self.cx.name(unseen)).into();
            ids::OPERAND.report(&self.cx, self.findings).at(id, Err(violation));
        }
        if unsound.is_some() || !self.apply_rules(id) {
            self.cx.facts[id].role = Role::Broken;
        }
    }
}
