//! Decorations: how they are written, what they may be applied to, and what each of them asks of its target.

pub mod form;
pub mod meaning;
pub mod targets;

use crate::check::frame::*;
use crate::ir::views::{Decorate, MemberDecorate};

/// One decoration of one id or member.
#[derive(Clone, Copy)]
pub struct Applied<'m> {
    pub target: Id,
    pub member: Option<u32>,
    pub kind: Decoration,
    pub operands: &'m [Operand],
    pub is_from_group: bool,
}

impl Applied<'_> {
    /// Its first literal.
    pub fn word(self) -> u32 {
        self.operands.words().next().unwrap_or_default()
    }

    /// The type of the member, or of what the target points to.
    pub fn data_type(self, cx: &Context) -> Option<Id> {
        match self.member {
            Some(member) => cx.module.part_type(self.target, member),
            None => cx.module.data_type(self.target),
        }
    }

    /// How a message refers to what is decorated.
    pub fn whom(self, cx: &Context) -> String {
        let name = cx.name(self.target);
        self.member.map_or(name.clone(), |member| format!("member {member} of {name}"))
    }
}

/// The opcodes of [`each_applied`]. Those for strings are not among them: a string says nothing that is checked.
pub fn applies_decorations(op: Op) -> bool {
    use Op::*;
    matches!(op, Decorate | DecorateId | MemberDecorate | MemberDecorateIdEXT | GroupDecorate | GroupMemberDecorate)
}

/// Holds each decoration that `inst` applies to `check`. That of a group counts where the group is applied.
#[inline]
pub fn each_applied<'m>(inst: &Subject<'m>, mut check: impl FnMut(Applied<'m>) -> Verdict) -> Verdict {
    let module = inst.cx.module;
    if let Some(Decorate { target, kind }) = module.view(inst.id) {
        if module.op(target) == Op::DecorationGroup {
            return Ok(());
        }
        check(Applied { target, member: None, kind, operands: module.rest::<Decorate>(inst.id), is_from_group: false })
    } else if let Some(MemberDecorate { target, member, kind }) = module.view(inst.id) {
        let operands = module.rest::<MemberDecorate>(inst.id);
        check(Applied { target, member: Some(member), kind, operands, is_from_group: false })
    } else if matches!(inst.op, Op::GroupDecorate | Op::GroupMemberDecorate) {
        for (target, member) in module.group_targets(inst.id) {
            for found in module.decorations(inst.id_at(0)?) {
                check(Applied { target, member, kind: found.kind, operands: found.operands, is_from_group: true })?;
            }
        }
        Ok(())
    } else {
        Ok(())
    }
}
