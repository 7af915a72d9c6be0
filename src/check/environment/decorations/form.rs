//! Which instruction states a decoration, and which decorations repeat or exclude each other.

use rustc_hash::FxHashSet;

use super::each_applied;
use crate::check::frame::*;
use crate::spec::Repeats;

pub const RULES: &[Rule] = &[
    Rule::each("decoration.form", ops!(Decorate | DecorateId | MemberDecorateIdEXT | GroupDecorate), form),
    Rule::module("decoration.company", company),
];

fn form(inst: &Subject) -> Verdict {
    let has_ids = inst.operands.ids().nth(1).is_some();
    match inst.op {
        Op::Decorate => require!(!has_ids, "a decoration that takes ids needs OpDecorateId"),
        Op::DecorateId => {
            require!(has_ids, "a decoration that takes no ids needs OpDecorate");
            require!(inst.op_of(inst.id_at(0)?) != Op::DecorationGroup, "a group cannot have a decoration with ids");
        }
        Op::MemberDecorateIdEXT => {
            require!(inst.word_at(2)? == Decoration::OffsetIdEXT.word(), "the decoration must be OffsetIdEXT");
        }
        _ => {
            let mut targets = FxHashSet::default();
            require!(inst.operands.ids().all(|id| targets.insert(id)), "it names a target twice");
        }
    }
    Ok(())
}

/// Other validators let the decorations of a group and those with ids repeat, and modules rely on it.
fn company(cx: &Context, report: &mut Report) {
    let mut seen = FxHashSet::default();
    seen.reserve(cx.module.section(Section::Annotations).len());
    let is_direct = |&id: &Id| matches!(cx.op_of(id), Op::Decorate | Op::MemberDecorate | Op::MemberDecorateIdEXT);
    report.each(cx.section(Section::Annotations).filter(is_direct), |inst| {
        each_applied(inst, |applied| {
            let (kind, repeats) = (applied.kind, applied.kind.placement().repeats);
            let variant = if repeats == Repeats::ByFirstOperand { applied.word() } else { 0 };
            let key = |kind| (applied.target, applied.member, kind, variant);
            let is_new = seen.insert(key(kind));
            require!(is_new || repeats == Repeats::Freely, "{} has the decoration {kind:?} twice", applied.whom(cx));
            match kind.row().excludes.filter(|&other| seen.contains(&key(other))) {
                Some(other) => fail!("{} is both {other:?} and {kind:?}", applied.whom(cx)),
                None => Ok(()),
            }
        })
    });
}
