//! Random values. Divisors, shift amounts and indexes are brought into range first.

use spvasm_opt::spirv::{Glsl, Op, StorageClass};
use spvasm_opt::{Id, IntoOperands};

use super::generator::{Generator, Ty, Variable, WORDS};

impl Generator<'_> {
    /// Emits a value that later code may use again.
    pub fn op(&mut self, op: Op, ty: Ty, operands: impl IntoOperands) -> Id {
        let type_id = self.type_id(ty);
        let id = self.b.value(op, type_id, operands);
        self.decorate_value(id, op, ty);
        self.values.push((id, ty));
        id
    }

    fn glsl(&mut self, function: Glsl, ty: Ty, args: impl IntoOperands) -> Id {
        let set = self.b.import("GLSL.std.450");
        self.op(Op::ExtInst, ty, (set, function, args))
    }

    pub fn constant(&mut self, ty: Ty) -> Id {
        let type_id = self.type_id(ty);
        match ty {
            Ty::Bool => {
                let value = self.one_in(2);
                self.b.bool_constant(value)
            }
            Ty::Float => {
                let value = self.pick(&[0.0, 1.0, -1.0, -0.0, 2.0, 0.5, 3.0, 0.1, 1e-20, 70000.0]);
                self.b.float_constant(type_id, value)
            }
            Ty::Uint | Ty::Short | Ty::Long => {
                let value = self.pick(&[
                    0,
                    1,
                    2,
                    3,
                    -1,
                    4,
                    5,
                    8,
                    15,
                    0xff,
                    0x8000,
                    -2,
                    1 << 31,
                    i64::MIN,
                    0x1_2345_6789,
                    100_000,
                ]);
                self.b.int_constant(type_id, value)
            }
            _ if self.one_in(3) => self.b.value(Op::ConstantNull, type_id, ()),
            _ => {
                let parts: Vec<Id> = ty.parts().iter().map(|&part| self.constant(part)).collect();
                self.b.value(Op::ConstantComposite, type_id, parts)
            }
        }
    }

    /// An integer or a vector of them, with `value` in every lane.
    fn splat(&mut self, ty: Ty, value: i64) -> Id {
        let type_id = self.type_id(ty);
        match ty.parts() {
            [] => self.b.int_constant(type_id, value),
            parts => {
                let lane = self.splat(Ty::Uint, value);
                self.b.value(Op::ConstantComposite, type_id, vec![lane; parts.len()])
            }
        }
    }

    pub fn with_constant(&mut self, op: Op, ty: Ty, value: Id, constant: i64) -> Id {
        let constant = self.splat(ty, constant);
        self.op(op, ty, [value, constant])
    }

    /// A constant or a computed number below `len`.
    pub fn index(&mut self, len: usize) -> Id {
        if self.one_in(4) {
            let value = self.expression(Ty::Uint, 0);
            return self.with_constant(Op::UMod, Ty::Uint, value, len as i64);
        }
        let index = self.below(len) as u32;
        self.b.uint_constant(index)
    }

    pub fn word(&mut self, index: Id) -> Id {
        let (pointer, zero) = (self.pointer_type(StorageClass::StorageBuffer, Ty::Uint), self.b.uint_constant(0));
        self.b.value(Op::AccessChain, pointer, [self.resources.buffer, zero, index])
    }

    pub fn any_word(&mut self) -> Id {
        let index = self.index(WORDS as usize);
        self.word(index)
    }

    /// The position of a part of `outer` that is or holds `inner`.
    fn part_holding(&mut self, outer: Ty, inner: Ty) -> usize {
        let found: Vec<usize> = (0..outer.parts().len()).filter(|&at| outer.parts()[at].holds(inner)).collect();
        self.pick(&found)
    }

    /// A pointer to a variable of the type `ty`, or to such a part of one.
    pub fn place(&mut self, ty: Ty) -> Option<Id> {
        let found: Vec<Variable> =
            self.variables.iter().rev().copied().filter(|variable| variable.ty.holds(ty)).collect();
        let Variable { id: mut base, ty: mut at, class } = (!found.is_empty()).then(|| self.pick(&found))?;
        let mut indexes = Vec::new();
        while at != ty {
            let member = self.part_holding(at, ty);
            indexes.push(if at == Ty::Record {
                self.b.uint_constant(member as u32)
            } else {
                self.index(at.parts().len())
            });
            at = at.parts()[member];
            if at == ty || self.one_in(4) {
                let pointer = self.pointer_type(class, at);
                base = self.b.value(Op::AccessChain, pointer, (base, std::mem::take(&mut indexes)));
            }
        }
        Some(base)
    }

    fn leaf(&mut self, ty: Ty) -> Id {
        let known: Vec<Id> =
            self.values.iter().rev().filter(|value| value.1 == ty).map(|value| value.0).take(6).collect();
        let pointer = match self.below(8) {
            1 | 2 if !known.is_empty() => return self.pick(&known),
            3 | 4 if ty == Ty::Uint => Some(self.any_word()),
            5 if ty == Ty::Uint => return self.read_resource(),
            0 => None,
            _ => self.place(ty),
        };
        match pointer {
            Some(pointer) => self.op(Op::Load, ty, pointer),
            None => self.constant(ty),
        }
    }

    fn two(&mut self, ty: Ty, depth: u32) -> [Id; 2] {
        [self.expression(ty, depth), self.expression(ty, depth.saturating_sub(1))]
    }

    pub fn expression(&mut self, ty: Ty, depth: u32) -> Id {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let wholes: Vec<Ty> = Ty::ALL.into_iter().filter(|whole| whole.parts().contains(&ty)).collect();
        match (self.below(10), ty) {
            (0, _) => self.leaf(ty),
            (1, _) => self.merged(ty, depth),
            (2, _) if !wholes.is_empty() => {
                let whole = self.pick(&wholes);
                let found: Vec<u32> =
                    (0..).zip(whole.parts()).filter(|&(_, &part)| part == ty).map(|(at, _)| at).collect();
                let operands = (self.expression(whole, depth), self.pick(&found));
                self.op(Op::CompositeExtract, ty, operands)
            }
            (3, _) if ty.parts().is_empty() => {
                let operands = (self.expression(Ty::Bool, depth), self.two(ty, depth));
                self.op(Op::Select, ty, operands)
            }
            (4, Ty::Uint) | (4..=6, Ty::Short | Ty::Long | Ty::Float) => self.conversion(ty, depth),
            (5, Ty::Uint | Ty::Bool) => self.guarded(ty, depth),
            (7, Ty::Float) => self.float_input(),
            (_, Ty::Bool) => self.condition(depth),
            (_, Ty::Float) => self.float(depth),
            (_, Ty::Uint | Ty::Short | Ty::Long) | (3..=5, Ty::Pair | Ty::Quad) => self.integer(ty, depth),
            (6 | 7, Ty::Pair | Ty::Quad) => {
                let sources = [self.expression(Ty::Quad, depth), self.expression(Ty::Pair, depth)];
                let lanes: Vec<u32> = ty.parts().iter().map(|_| self.below(6) as u32).collect();
                self.op(Op::VectorShuffle, ty, (sources, lanes))
            }
            (3 | 4 | 8, _) => {
                let at = self.below(ty.parts().len());
                let operands = (self.expression(ty.parts()[at], depth), self.expression(ty, depth), at as u32);
                self.op(Op::CompositeInsert, ty, operands)
            }
            _ => {
                let parts: Vec<Id> = ty.parts().iter().map(|&part| self.expression(part, depth)).collect();
                self.op(Op::CompositeConstruct, ty, parts)
            }
        }
    }

    /// A value that two arms compute, as `?:` and `&&` give.
    fn merged(&mut self, ty: Ty, depth: u32) -> Id {
        let condition = self.expression(Ty::Bool, depth);
        let mut incoming = Vec::new();
        let mut arm = |this: &mut Self| incoming.push((this.expression(ty, depth), this.b.current_block()));
        self.b.begin_if(condition);
        self.scope(&mut arm);
        self.b.begin_else();
        self.scope(&mut arm);
        self.b.end();
        self.op(Op::Phi, ty, incoming)
    }

    fn integer(&mut self, ty: Ty, depth: u32) -> Id {
        let [a, b] = self.two(ty, depth);
        let (op, b) = match self.below(8) {
            0..=3 => (self.pick(&[Op::IAdd, Op::ISub, Op::IMul, Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor]), b),
            4 => {
                let op = self.pick(&[Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic]);
                (op, self.with_constant(Op::BitwiseAnd, ty, b, 15))
            }
            5 => {
                let op = self.pick(if ty == Ty::Short {
                    &[Op::SDiv, Op::SRem, Op::SMod]
                } else {
                    &[Op::UDiv, Op::UMod, Op::SDiv]
                });
                let small = self.with_constant(Op::BitwiseAnd, ty, b, 7);
                (op, self.with_constant(Op::IAdd, ty, small, 1))
            }
            6 => {
                let function = self.pick(&[Glsl::UMin, Glsl::UMax, Glsl::SMin, Glsl::SMax]);
                return self.glsl(function, ty, [a, b]);
            }
            _ => {
                let op = self.pick(&[Op::Not, Op::SNegate, Op::CopyObject]);
                return self.op(op, ty, a);
            }
        };
        self.op(op, ty, [a, b])
    }

    fn float(&mut self, depth: u32) -> Id {
        let [a, b] = self.two(Ty::Float, depth);
        match self.pick(&[Op::FAdd, Op::FSub, Op::FMul, Op::FNegate, Op::ExtInst]) {
            Op::FNegate => self.op(Op::FNegate, Ty::Float, a),
            Op::ExtInst => {
                let function = self.pick(&[Glsl::FAbs, Glsl::Floor, Glsl::Sin]);
                self.glsl(function, Ty::Float, a)
            }
            op => self.op(op, Ty::Float, [a, b]),
        }
    }

    /// Any float at all, denormals and infinities too.
    fn float_input(&mut self) -> Id {
        let word = self.any_word();
        let bits = self.op(Op::Load, Ty::Uint, word);
        self.op(Op::Bitcast, Ty::Float, bits)
    }

    fn conversion(&mut self, ty: Ty, depth: u32) -> Id {
        let (op, from) = match ty {
            Ty::Uint => self.pick(&[(Op::SConvert, Ty::Short), (Op::UConvert, Ty::Short), (Op::UConvert, Ty::Long)]),
            Ty::Short => self.pick(&[(Op::SConvert, Ty::Uint), (Op::SConvert, Ty::Long)]),
            Ty::Long => self.pick(&[(Op::UConvert, Ty::Uint), (Op::SConvert, Ty::Uint), (Op::Bitcast, Ty::Pair)]),
            _ => self.pick(&[(Op::ConvertSToF, Ty::Short), (Op::ConvertUToF, Ty::Uint)]),
        };
        let value = self.expression(from, depth);
        self.op(op, ty, value)
    }

    fn condition(&mut self, depth: u32) -> Id {
        use Op::*;
        let ty = self.pick(&[Ty::Uint, Ty::Bool, Ty::Uint, Ty::Float, Ty::Short, Ty::Uint, Ty::Long]);
        let op = self.pick(match ty {
            Ty::Bool => &[LogicalAnd, LogicalOr, LogicalNot, LogicalEqual, LogicalNotEqual][..],
            Ty::Float => &[FOrdLessThan, FUnordGreaterThanEqual, FOrdEqual, FUnordNotEqual],
            _ => &[ULessThan, IEqual, INotEqual, SLessThan, UGreaterThanEqual, SGreaterThan, ULessThanEqual],
        });
        let operands = self.two(ty, depth);
        self.op(op, Ty::Bool, &operands[..if op == LogicalNot { 1 } else { 2 }])
    }
}
