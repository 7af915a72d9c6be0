//! Changing and removing decorations, and the groups that share them.

use rustc_hash::FxHashSet;

use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::{Decorate, MemberDecorate};
use crate::listing::Operand::Word;
use crate::spec::{Decoration, Op, Section};

/// Puts each group's decorations where the group was applied. A pass that edits decorations calls this first.
pub fn flatten_decorations(module: &mut Module) -> bool {
    let is_group = |module: &Module, id| module.op(id) == Op::DecorationGroup;
    if !module.section(Section::Annotations).iter().any(|&id| is_group(module, id)) {
        return false;
    }
    module.edit_section(Section::Annotations, |module, ids| {
        for id in std::mem::take(ids) {
            match module.op(id) {
                Op::DecorationGroup | Op::Nop => {}
                Op::GroupDecorate | Op::GroupMemberDecorate => {
                    let group = module.target_of(id).into_iter();
                    let shared: Vec<Id> =
                        group.flat_map(|group| module.decorations(group)).map(|found| found.inst).collect();
                    for (target, member) in module.group_targets(id) {
                        ids.extend(shared.iter().map(|&decoration| retarget(module, decoration, target, member)));
                    }
                }
                _ if module.target_of(id).is_some_and(|target| is_group(module, target)) => {}
                _ => ids.push(id),
            }
        }
        // A group may repeat what its target has, where the target itself may not.
        let mut seen = FxHashSet::default();
        ids.retain(|&id| seen.insert((module.op(id), module.operands(id))));
    });
    true
}

fn retarget(module: &mut Module, decoration: Id, target: Id, member: Option<u32>) -> Id {
    let op = match (module.op(decoration), member) {
        (Op::Decorate, Some(_)) => Op::MemberDecorate,
        (Op::DecorateString, Some(_)) => Op::MemberDecorateString,
        (Op::DecorateId, Some(_)) => Op::MemberDecorateIdEXT,
        (op, _) => op,
    };
    let head = [target.into()].into_iter().chain(member.map(Word));
    let operands: Vec<_> = head.chain(module.operands(decoration)[1..].iter().copied()).collect();
    module.add(op, None, &operands, module.origin(decoration))
}

/// Removes the decorations that `goes` picks by their target and kind, and says whether there was any.
pub fn remove_decorations(module: &mut Module, goes: impl Fn(&Module, Id, Decoration) -> bool) -> bool {
    let picked_target = |module: &Module, id| match (module.view(id), module.view(id)) {
        (Some(Decorate { target, kind }), _) | (_, Some(MemberDecorate { target, kind, .. })) => {
            goes(module, target, kind).then_some(target)
        }
        _ => None,
    };
    let is_shared = |&id: &Id| picked_target(module, id).is_some_and(|target| module.op(target) == Op::DecorationGroup);
    let flattened = module.section(Section::Annotations).iter().any(is_shared) && flatten_decorations(module);
    flattened | module.retain(Section::Annotations, |module, id| picked_target(module, id).is_none())
}

/// Makes `to` the literal of each decoration `kind` that has `from`, and says whether there was any.
pub fn change_literal(module: &mut Module, kind: Decoration, from: u32, to: u32) -> bool {
    let mut changed = false;
    for id in module.section(Section::Annotations).to_vec() {
        if module.view::<Decorate>(id).is_some_and(|found| found.kind == kind)
            && module.rest::<Decorate>(id) == [Word(from)]
        {
            module.set_rest::<Decorate>(id, &[Word(to)]);
            changed = true;
        }
    }
    changed
}

/// Makes `value` the literal of the decoration `kind` of `id` itself. Groups must have been flattened.
pub fn set_literal(module: &mut Module, id: Id, kind: Decoration, value: u32) {
    let own = module.decorations(id).filter(|found| found.member.is_none() && found.kind == kind);
    for inst in own.map(|found| found.inst).collect::<Vec<_>>() {
        module.set_rest::<Decorate>(inst, &[Word(value)]);
    }
}
