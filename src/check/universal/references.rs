//! What entry points, names, decorations and debug markers refer to.

use crate::check::frame::*;

pub const RULES: &[Rule] = &[Rule::each("ids.reference", refers, check).safety()];

fn refers(op: Op) -> bool {
    op.section() != Section::Globals || op == Op::Line || op.is_ext_inst()
}

fn check(inst: &Subject) -> Verdict {
    match inst.op {
        Op::EntryPoint | Op::ConditionalEntryPointINTEL => {
            let inst = &inst.skip(usize::from(inst.op != Op::EntryPoint));
            defined_by(inst, inst.id_at(1)?, Op::Function)?;
            for id in inst.operands.ids().skip(1) {
                let is_global_variable = inst.module.op(id).is_variable() && inst.facts[id].home == GLOBAL;
                require!(is_global_variable, "{} is not a global variable", inst.name(id));
            }
            Ok(())
        }
        Op::ExecutionMode | Op::ExecutionModeId | Op::DecorateId => {
            for id in inst.operands.ids().skip(1) {
                require!(
                    inst.facts[id].home == GLOBAL || inst.op_of(id) == Op::Function,
                    "{} is local to a function",
                    inst.name(id)
                );
            }
            if inst.op == Op::DecorateId { Ok(()) } else { defined_by(inst, inst.id_at(0)?, Op::Function) }
        }
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => defined_by(inst, inst.id_at(0)?, Op::ExtInstImport),
        Op::Line | Op::Source => inst.operands.ids().try_for_each(|file| defined_by(inst, file, Op::String)),
        Op::MemberName | Op::MemberDecorate | Op::MemberDecorateIdEXT => member(inst, inst.id_at(0)?, inst.word_at(1)?),
        Op::GroupDecorate => {
            defined_by(inst, inst.id_at(0)?, Op::DecorationGroup)?;
            let mut targets = inst.operands.ids().skip(1);
            require!(targets.all(|id| inst.module.op(id) != Op::DecorationGroup), "a group cannot be a target");
            Ok(())
        }
        Op::GroupMemberDecorate => {
            defined_by(inst, inst.id_at(0)?, Op::DecorationGroup)?;
            (1..inst.operands.len())
                .step_by(2)
                .try_for_each(|index| member(inst, inst.id_at(index)?, inst.word_at(index + 1)?))
        }
        _ => Ok(()),
    }
}

fn defined_by(inst: &Subject, id: Id, op: Op) -> Verdict {
    require!(inst.module.op(id) == op, "{} is not an {}", inst.name(id), op.name());
    Ok(())
}

fn member(inst: &Subject, ty: Id, index: u32) -> Verdict {
    let Type::Struct { members } = inst.module.decode_type(ty) else {
        fail!("{} is not a struct type", inst.name(ty));
    };
    require!((index as usize) < members.len(), "{} has no member {index}", inst.name(ty));
    Ok(())
}
