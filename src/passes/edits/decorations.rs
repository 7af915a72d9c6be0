//! Changing and removing decorations, and the groups that share them.

use crate::base::Id;
use crate::ir::Module;
use crate::listing::Operand::Word;
use crate::listing::Operands;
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
                    let shared: Vec<Id> = module.decorations(module.arg(id, 0)).map(|found| found.inst).collect();
                    for (target, member) in module.group_targets(id) {
                        ids.extend(shared.iter().map(|&decoration| retarget(module, decoration, target, member)));
                    }
                }
                _ if is_group(module, module.arg(id, 0)) => {}
                _ => ids.push(id),
            }
        }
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
    let is_picked = |module: &Module, id| kind_of(module, id).is_some_and(|kind| goes(module, module.arg(id, 0), kind));
    let is_shared = |&id: &Id| is_picked(module, id) && module.op(module.arg(id, 0)) == Op::DecorationGroup;
    let flattened = module.section(Section::Annotations).iter().any(is_shared) && flatten_decorations(module);
    flattened | module.retain(Section::Annotations, |module, id| !is_picked(module, id))
}

/// Moves every resource of the descriptor set `from` to the set `to`.
pub fn switch_descriptor_set(module: &mut Module, from: u32, to: u32) -> bool {
    let mut changed = false;
    for id in module.section(Section::Annotations).to_vec() {
        if kind_of(module, id) == Some(Decoration::DescriptorSet)
            && let Some(set) = module.operands_mut(id).last_mut().filter(|set| **set == Word(from))
        {
            *set = Word(to);
            changed = true;
        }
    }
    changed
}

/// The decoration that `inst` states, unless it is a group or applies one.
fn kind_of(module: &Module, inst: Id) -> Option<Decoration> {
    let position = match module.op(inst) {
        Op::Decorate | Op::DecorateId | Op::DecorateString => 0,
        Op::MemberDecorate | Op::MemberDecorateIdEXT | Op::MemberDecorateString => 1,
        _ => return None,
    };
    Decoration::from_word(module.operands(inst).words().nth(position)?)
}
