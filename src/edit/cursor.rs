//! Writing a run of instructions.

use crate::base::Id;
use crate::ir::{Module, Origin};
use crate::listing::{Operand, string_operands};
use crate::spec::{ExtSet, Glsl, Op, Section};

/// Where new instructions go.
pub struct Cursor<'a> {
    pub module: &'a mut Module,
    pub code: &'a mut Vec<Id>,
    pub origin: Origin,
}

impl<'a> Cursor<'a> {
    /// For the instructions that help `id`, which is to follow `code`.
    pub fn before(module: &'a mut Module, id: Id, code: &'a mut Vec<Id>) -> Self {
        Self { origin: module.origin(id).helper(), module, code }
    }

    pub fn add(&mut self, op: Op, ty: Id, args: &[Id]) -> Id {
        let operands: Vec<Operand> = args.iter().map(|&arg| arg.into()).collect();
        self.add_operands(op, ty, &operands)
    }

    pub fn add_operands(&mut self, op: Op, ty: Id, operands: &[Operand]) -> Id {
        *self.code.push_mut(self.module.add(op, Some(ty), operands, self.origin))
    }

    pub fn extract(&mut self, ty: Id, composite: Id, index: u32) -> Id {
        *self.code.push_mut(self.module.new_part_access(ty, None, composite, &[index], self.origin))
    }

    /// An instruction of `GLSL.std.450`, which is imported if need be.
    pub fn glsl(&mut self, function: Glsl, ty: Id, args: &[Id]) -> Id {
        let module = &mut *self.module;
        let is_glsl = |&id: &Id| module.import(id).is_some_and(|import| import.set == Some(ExtSet::GlslStd450));
        let set = module.section(Section::Imports).iter().copied().find(is_glsl).unwrap_or_else(|| {
            module.declare(Op::ExtInstImport, None, &string_operands(b"GLSL.std.450").collect::<Vec<_>>())
        });
        let head = [set.into(), Operand::Word(function.word())];
        let operands: Vec<Operand> = head.into_iter().chain(args.iter().map(|&arg| arg.into())).collect();
        self.add_operands(Op::ExtInst, ty, &operands)
    }

    /// Chooses between two scalars or vectors by one `condition`, in the form that every version allows.
    pub fn select(&mut self, mut condition: Id, yes: Id, no: Id) -> Id {
        if let Some(lanes) = self.module.value_lanes(yes).filter(|lanes| lanes.count > 1) {
            let ty = self.module.vector_type(self.module.type_of(condition), lanes.count);
            condition = self.add(Op::CompositeConstruct, ty, &vec![condition; lanes.count as usize]);
        }
        self.add(Op::Select, self.module.type_of(yes), &[condition, yes, no])
    }

    /// Has `id` take the place of the instruction that was written last, so that its uses, name and decorations stay.
    pub fn finish_as(self, id: Id) {
        if let Some(last) = self.code.pop() {
            let operands = self.module.operands(last).to_vec();
            self.module.rewrite(id, self.module.op(last), &operands);
        }
    }
}
