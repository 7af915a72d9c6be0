//! A rule: its id, where it holds, and what it looks at.

use super::context::Context;
use super::entry_point::{EntryPoint, Reach};
use super::findings::{Findings, Report};
use super::flow::Flow;
use super::level::{Environments, Level};
use super::subject::Subject;
use super::verdict::Verdict;
use crate::base::Diagnostic;
use crate::listing::Listing;
use crate::spec::Op;

/// Picks the opcodes that a rule is about. It is asked once for each opcode.
type Opcodes = fn(Op) -> bool;

/// The [`Opcodes`] that are listed: `ops!(Load | Store)`.
macro_rules! ops {
    ($($name:ident)|+) => {
        |op| matches!(op, $($crate::spec::Op::$name)|+)
    };
}
pub(in crate::check) use ops;

/// What a rule looks at. Each has a constructor on [`Rule`], which says what it may take for granted.
#[derive(Clone, Copy)]
pub enum Check {
    Instruction(Opcodes, fn(&Subject) -> Verdict),
    Reached(Opcodes, fn(&Subject, &EntryPoint) -> Verdict),
    Function(fn(&Context, &Flow, &mut Report)),
    EntryPoint(fn(&Context, &Reach, &mut Report)),
    Module(fn(&Context, &mut Report)),
    Listing(fn(&Listing) -> Vec<Diagnostic>),
    /// The walk enforces it, since no other rule could run otherwise.
    Walk,
}

/// One rule. Unless it says otherwise, it is of [`Level::Full`] and holds in every environment.
#[derive(Clone, Copy)]
pub struct Rule {
    /// `topic.name`, which messages show.
    pub id: &'static str,
    /// Vulkan's name for it.
    pub vuid: Option<&'static str>,
    pub level: Level,
    pub environments: Environments,
    pub(in crate::check) condition: Option<fn(&Context) -> bool>,
    pub(in crate::check) check: Check,
}

impl Rule {
    pub(in crate::check) const fn new(id: &'static str, check: Check) -> Self {
        Self { id, vuid: None, level: Level::Full, environments: Environments::ALL, condition: None, check }
    }

    /// Looks at each instruction of these opcodes, but not at one that is [unsound](Context::is_sound) or has broken
    /// a rule of [`Level::Safety`].
    pub(in crate::check) const fn each(id: &'static str, opcodes: Opcodes, check: fn(&Subject) -> Verdict) -> Self {
        Self::new(id, Check::Instruction(opcodes, check))
    }

    /// Looks at the same instructions as [`Rule::each`], once for each entry point that reaches them.
    pub(in crate::check) const fn reached(
        id: &'static str,
        opcodes: Opcodes,
        check: fn(&Subject, &EntryPoint) -> Verdict,
    ) -> Self {
        Self::new(id, Check::Reached(opcodes, check))
    }

    /// Looks at the control flow of each function that has a body, after its instructions.
    pub(in crate::check) const fn function(id: &'static str, check: fn(&Context, &Flow, &mut Report)) -> Self {
        Self::new(id, Check::Function(check))
    }

    /// Looks at each entry point with what it reaches, after the walk.
    pub(in crate::check) const fn entry_point(id: &'static str, check: fn(&Context, &Reach, &mut Report)) -> Self {
        Self::new(id, Check::EntryPoint(check))
    }

    /// Looks at the whole module, after the walk.
    pub(in crate::check) const fn module(id: &'static str, check: fn(&Context, &mut Report)) -> Self {
        Self::new(id, Check::Module(check))
    }

    /// Looks at the instructions in the order of the file, and can take nothing but the grammar for granted.
    pub(in crate::check) const fn listing(id: &'static str, check: fn(&Listing) -> Vec<Diagnostic>) -> Self {
        Self::new(id, Check::Listing(check))
    }

    pub(in crate::check) const fn safety(self) -> Self {
        Self { level: Level::Safety, ..self }
    }

    pub(in crate::check) const fn pedantic(self) -> Self {
        Self { level: Level::Pedantic, ..self }
    }

    pub(in crate::check) const fn only(self, environments: Environments) -> Self {
        Self { environments, ..self }
    }

    /// For a rule that holds elsewhere too, and that Vulkan repeats.
    pub(in crate::check) const fn vuid(self, vuid: &'static str) -> Self {
        Self { vuid: Some(vuid), ..self }
    }

    /// For a rule that holds only in Vulkan.
    pub(in crate::check) const fn vulkan(self, vuid: &'static str) -> Self {
        self.only(Environments::VULKAN).vuid(vuid)
    }

    /// The rule holds only if `condition` does. That is asked before the walk, so it can see the options, the
    /// features and the models, but no facts.
    pub(in crate::check) const fn when(self, condition: fn(&Context) -> bool) -> Self {
        Self { condition: Some(condition), ..self }
    }

    /// Takes the violations of this rule.
    #[inline]
    pub(in crate::check) fn report<'a>(&self, cx: &'a Context<'a>, findings: &'a mut Findings) -> Report<'a> {
        Report { cx, rule: self.id, vuid: self.vuid, findings }
    }

    pub(in crate::check) fn holds_in(&self, cx: &Context) -> bool {
        let is_wanted = match self.level {
            Level::Pedantic => cx.level == Level::Full && cx.options.pedantic,
            level => level <= cx.level,
        };
        is_wanted && self.environments.has(cx.api) && self.condition.is_none_or(|holds| holds(cx))
    }
}
