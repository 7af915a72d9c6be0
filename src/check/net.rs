//! The safety net's one walk over a module, which meets each definition before its uses.

use super::facts::{Fact, Facts, GLOBAL, Home, Role};
use super::flow::Flow;
use super::subject::Subject;
use super::{CheckOptions, Verdict, broken, require, rules};
use crate::base::{Diagnostic, Handle, Id, limits};
use crate::ir::{Block, BlockRef, Function, Module};
use crate::listing::Operands;
use crate::spec::{Capability, Op, OpClass, Section};

/// Where an instruction stands.
#[derive(Clone, Copy)]
enum Site<'a> {
    Global,
    /// After a function: whatever precedes it is in reach.
    Trailing,
    Block(Home, &'a Flow<'a>),
}

struct Net<'m> {
    facts: Facts<'m>,
    module: &'m Module,
    is_shader: bool,
    next_home: Home,
}

/// Gives at most one error for the globals, or one for each function: later ones would be its echoes.
pub fn check<'m>(module: &'m Module, options: &'m CheckOptions) -> Result<Facts<'m>, Vec<Diagnostic>> {
    let is_shader = module.has_capability(Capability::Shader);
    let mut net = Net { facts: Facts::new(module, options), module, is_shader, next_home: GLOBAL + 1 };
    net.globals().map_err(|error| vec![error])?;
    let errors = module.functions.iter().filter_map(|function| net.function(function).err());
    let errors: Vec<_> = errors.take(limits::ERRORS).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    net.graphs().map_err(|error| vec![error])?;
    net.preamble().map_err(|error| vec![error])?;
    Ok(net.facts)
}

impl Net<'_> {
    #[inline]
    fn at(&self, id: Id, verdict: Verdict) -> Result<(), Diagnostic> {
        verdict.map_err(|rule| broken(self.module, id, rule))
    }

    fn globals(&mut self) -> Result<(), Diagnostic> {
        let module = self.module;
        for section in [Section::Imports, Section::Sources, Section::Annotations] {
            module.section(section).iter().for_each(|&id| self.facts.of[id].role = Role::Other);
        }
        for &id in module.globals() {
            let verdict = self.global(id);
            self.at(id, verdict)?;
        }
        for function in &module.functions {
            self.at(function.id, rules::calls::function(&Subject::new(&self.facts, function.id), function))?;
            self.facts.of[function.id].role = Role::Function;
        }
        Ok(())
    }

    fn global(&mut self, id: Id) -> Verdict {
        let subject = Subject::new(&self.facts, id);
        if subject.op == Op::TypeForwardPointer {
            let (pointer, fact) = rules::types::forward_pointer(&subject)?;
            if self.facts.of[pointer].role == Role::Unseen {
                self.facts.of[pointer] = fact;
            }
        } else if subject.op.is_type() {
            self.facts.of[id] = rules::types::declaration(&subject)?;
        } else {
            let may_be_global = match subject.op {
                Op::Undef | Op::PoisonKHR | Op::Line | Op::NoLine => true,
                op if op.is_ext_inst() => self.is_annotation(id),
                op => op.is_variable() || !is_core_code(op),
            };
            require!(may_be_global, "it must stand in a block of a function");
            self.instruction(id, Site::Global)?;
            if self.module.op(id).is_variable() {
                rules::memory::variable(&Subject::new(&self.facts, id), false)?;
            }
        }
        Ok(())
    }

    /// Whether `id` is an extended instruction that only talks about the module.
    fn is_annotation(&self, id: Id) -> bool {
        self.module.ext_inst(id).is_some_and(|(import, _)| import.is_non_semantic || import.is_debug_info())
    }

    fn function(&mut self, function: &Function) -> Result<(), Diagnostic> {
        let first = self.next_home;
        self.next_home += function.blocks.len().max(1) as Home;
        for &param in &function.params {
            self.facts.of[param] = self.result_fact(param, first).map_err(|rule| broken(self.module, param, rule))?;
        }
        for (at, block) in function.blocks.iter() {
            self.facts.of[block.label] =
                Fact { home: first + at.index() as Home, role: Role::Label, ..Fact::default() };
        }
        if function.has_body() {
            let flow = Flow::new(&self.facts, function, first);
            flow.check_order(&self.facts)?;
            for (at, block) in function.blocks.iter() {
                self.block(function, at, block, &flow)?;
            }
            flow.check_phis(&self.facts)?;
            if self.is_shader {
                flow.check_structure(&self.facts)?;
            }
        }
        for &id in &function.trailing {
            let is_allowed = self.is_annotation(id) || matches!(self.module.op(id), Op::Line | Op::NoLine);
            let verdict = if is_allowed {
                self.instruction(id, Site::Trailing)
            } else {
                Err("it cannot follow a function".into())
            };
            self.at(id, verdict)?;
        }
        Ok(())
    }

    /// An entry point may precede its graph, so the entry points come last.
    fn graphs(&mut self) -> Result<(), Diagnostic> {
        let module = self.module;
        let (entry_points, code): (Vec<Id>, Vec<Id>) =
            module.graphs.iter().partition(|&&id| module.op(id) == Op::GraphEntryPointARM);
        for id in code.into_iter().chain(entry_points) {
            let verdict = self.graph_instruction(id);
            self.at(id, verdict)?;
        }
        Ok(())
    }

    fn graph_instruction(&mut self, id: Id) -> Verdict {
        let op = self.module.op(id);
        let is_allowed =
            op.is_graph_part() || op.is_ext_inst() || matches!(op, Op::CompositeExtract | Op::Line | Op::NoLine);
        require!(is_allowed, "it cannot stand among the graphs");
        let is_outside_functions = self.module.operands(id).ids().all(|arg| self.facts.of[arg].home == GLOBAL);
        require!(is_outside_functions || self.is_annotation(id), "a graph cannot use what a function defines");
        self.instruction(id, Site::Trailing)
    }

    fn block(&mut self, function: &Function, at: BlockRef, block: &Block, flow: &Flow) -> Result<(), Diagnostic> {
        let (module, home) = (self.module, self.facts.of[block.label].home);
        let site = Site::Block(home, flow);
        for &phi in &block.phis {
            self.facts.of[phi] = self.result_fact(phi, home).map_err(|rule| broken(module, phi, rule))?;
        }
        let mut takes_variables = at == BlockRef::entry();
        for &id in &block.body {
            let mut verdict = self.instruction(id, site);
            if !module.op(id).is_variable() {
                takes_variables = takes_variables && module.is_debug(id);
            } else if takes_variables {
                verdict = verdict.and_then(|()| rules::memory::variable(&Subject::new(&self.facts, id), true));
            } else {
                verdict = Err("it must stand at the start of its function's first block".into());
            }
            self.at(id, verdict)?;
        }
        let verdict = self.instruction(block.terminator, site);
        let ends_well = || rules::calls::terminator(&Subject::new(&self.facts, block.terminator), function, block);
        self.at(block.terminator, verdict.and_then(|()| ends_well()))
    }

    fn instruction(&mut self, id: Id, site: Site) -> Verdict {
        let home = if let Site::Block(home, _) = site { home } else { GLOBAL };
        let fact = self.result_fact(id, home)?;
        let subject = Subject::new(&self.facts, id);
        for operand in subject.operands.ids() {
            let found = self.facts.of[operand];
            if found.role != Role::Value {
                self.non_value(id, operand, site)?;
            } else if found.home != home && found.home != GLOBAL {
                self.reaches(operand, site)?;
            }
        }
        rules::check(&subject)?;
        self.facts.of[id] = fact;
        Ok(())
    }

    #[inline(always)]
    fn result_fact(&self, id: Id, home: Home) -> Verdict<Fact> {
        let other = Fact { home, role: Role::Other, ..Fact::default() };
        let Some(ty) = self.module.result_type(id) else { return Ok(other) };
        let Fact { role, shape, .. } = self.facts.of[ty];
        require!(
            role == Role::Type,
            "the result type {} {}",
            self.facts.name(ty),
            rules::types::why_no_type(self.module, ty)
        );
        match self.module.op(ty) {
            Op::TypeFunction => Err("a function type is not the type of a value".into()),
            Op::TypeVoid => may_be_void(self.module.op(id)).map(|()| other),
            _ => Ok(Fact { role: Role::Value, ty: Some(ty), shape, ..other }),
        }
    }

    #[inline]
    fn reaches(&self, operand: Id, site: Site) -> Verdict {
        match site {
            Site::Block(home, flow) => flow.check_reach(&self.facts, operand, home),
            Site::Global | Site::Trailing => Ok(()),
        }
    }

    /// Checks an operand that is not a value, or not one yet.
    #[inline(never)]
    fn non_value(&self, user: Id, operand: Id, site: Site) -> Verdict {
        let (op, defining) = (self.module.op(user), self.module.op(operand));
        let Fact { role, home, .. } = self.facts.of[operand];
        let is_allowed = match role {
            Role::Unseen | Role::Forward => {
                let may_be_ahead = defining == Op::Function || defining.is_ext_inst();
                let may_look_ahead = self.is_annotation(user) || !is_core_code(op) && defining == Op::Function;
                require!(may_be_ahead && may_look_ahead, "{} is used before it is defined", self.facts.name(operand));
                true
            }
            Role::Label => {
                op.is_branch() || self.is_annotation(user) && matches!(site, Site::Trailing | Site::Block(..))
            }
            _ if op.is_ext_inst() => self.module.arg(user, 0) == operand || self.is_annotation(user),
            Role::Function => op == Op::FunctionCall || !is_core_code(op),
            Role::Type => !is_core_code(op) || takes_type(op),
            // Vendors name their own declarations, such as alias scopes, in memory operands.
            _ => !is_core_code(op) || defining.class() == OpClass::Exclude,
        };
        require!(is_allowed, "{} is not a value", self.facts.name(operand));
        if role == Role::Other && home != GLOBAL { self.reaches(operand, site) } else { Ok(()) }
    }

    /// Checks what stands before the types, and so mentions ids ahead of their definitions.
    fn preamble(&mut self) -> Result<(), Diagnostic> {
        let module = self.module;
        let mut markers = Vec::new();
        if module.has_locations() {
            module.for_each_inst(|id| {
                for marker in module.markers(id) {
                    if std::mem::replace(&mut self.facts.of[marker].role, Role::Other) == Role::Unseen {
                        markers.push(marker);
                    }
                }
            });
        }
        let sections = Section::ALL.into_iter().filter(|&section| section != Section::Globals);
        for &id in sections.flat_map(|section| module.section(section)).chain(&markers) {
            self.at(id, rules::preamble::check(&Subject::new(&self.facts, id)))?;
        }
        Ok(())
    }
}

/// Whether `op` is of the kinds that stand in blocks and whose id operands are, as a rule, all values.
#[inline]
fn is_core_code(op: Op) -> bool {
    use OpClass::*;
    match op.class() {
        Arithmetic | Bit | Composite | Conversion | RelationalAndLogical | Derivative | Primitive => {
            op != Op::CooperativeMatrixReduceNV
        }
        Memory => op != Op::CooperativeMatrixLoadTensorNV,
        Image | Atomic | Barrier | Group | NonUniform | ControlFlow | Extension => true,
        _ => matches!(op, Op::Undef | Op::Nop | Op::FunctionCall | Op::FunctionParameter) || rules::has_signature(op),
    }
}

fn may_be_void(op: Op) -> Verdict {
    let is_allowed = op == Op::FunctionCall || op == Op::ImageRead || op.is_ext_inst() || !is_core_code(op);
    require!(is_allowed && !op.is_constant(), "the result cannot be void");
    Ok(())
}

fn takes_type(op: Op) -> bool {
    op == Op::AbortKHR || op.name().starts_with("OpUntyped")
}
