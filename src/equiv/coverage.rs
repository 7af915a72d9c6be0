//! The stores and effects that trials must reach before they vouch for a module.
//!
//! That is all of them but those shown to be [dead](super::live). Each loop counts too, since it may not end. In A, what
//! others can see must also have had a value in some trial: where it is poison every time, B has been held to nothing.

use super::live::live_blocks;
use super::verdict::Side;
use crate::base::{Diagnostic, Id};
use crate::exec::{Code, Profile};
use crate::ir::Module;
use crate::ir::views::{CopyMemory, Store};
use crate::spec::{Effects, Op};

/// What some trial must do at a site.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// Enter the loop that it heads, whether or not that ends.
    Enter,
    Run,
    /// Run it with operands that have values.
    Inform,
}

struct Site {
    inst: Id,
    need: Need,
    has_run: bool,
}

impl Site {
    fn is_met_by(&self, profile: &Profile) -> bool {
        if self.need == Need::Inform { profile.was_informative(self.inst) } else { profile.has_reached(self.inst) }
    }
}

/// The sites of one module that no trial has reached yet, in the order of its file.
pub struct Unreached(Vec<Site>);

impl Unreached {
    pub fn all(code: &Code, side: Side) -> Self {
        let module = code.module;
        let mut sites = Vec::new();
        for block in live_blocks(code) {
            for inst in block.insts().filter(|&id| is_site(code, id)) {
                let need = if side == Side::A && !is_internal(module, inst) { Need::Inform } else { Need::Run };
                sites.push(Site { inst, need, has_run: false });
            }
            if block.is_loop_header(module) {
                sites.push(Site { inst: block.terminator, need: Need::Enter, has_run: false });
            }
        }
        sites.sort_by_key(|site| (module.place(site.inst), site.inst));
        Self(sites)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many of them a trial with this profile would strike off.
    pub fn count_in(&self, profile: &Profile) -> usize {
        self.0.iter().filter(|site| site.is_met_by(profile)).count()
    }

    pub fn strike_off(&mut self, profile: &Profile) {
        self.0.retain_mut(|site| {
            site.has_run |= profile.has_reached(site.inst);
            !site.is_met_by(profile)
        });
    }

    /// For a trial in which neither module ended. It says nothing of what they stored.
    pub fn strike_off_loops(&mut self, profile: &Profile) {
        self.0.retain(|site| site.need != Need::Enter || !profile.has_reached(site.inst));
    }

    pub fn remarks(&self, module: &Module) -> Vec<Diagnostic> {
        let remark = |site: &Site| {
            let what = if site.has_run { "is reached only with undefined or poison values" } else { "is not reached" };
            let name = if site.need == Need::Enter { "loop" } else { module.op(site.inst).name() };
            Diagnostic::error(format!("this {name} {what}")).at(module.place(site.inst))
        };
        self.0.iter().map(remark).collect()
    }
}

/// Whether `inst` writes only memory that nothing outside the module reads.
fn is_internal(module: &Module, inst: Id) -> bool {
    let target = match (module.view(inst), module.view(inst)) {
        (Some(Store { pointer, .. }), _) | (_, Some(CopyMemory { target: pointer, .. })) => pointer,
        _ => return false,
    };
    module.storage_class(target).is_some_and(|class| class.row().is_internal)
}

/// A call is as good as what its callee does, and a non-semantic instruction is not compared.
fn is_site(code: &Code, id: Id) -> bool {
    let op = code.module.op(id);
    let is_flow = op.is_merge() || op.is_branch() || op.is_return() || matches!(op, Op::FunctionCall | Op::Unreachable);
    !is_flow && !op.is_variable() && !code.is_inert(id) && code.effects(id).intersects(Effects::WRITES)
}
