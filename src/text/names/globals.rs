//! Names for types, constants and the other ids outside functions.

use super::given::make_legal;
use super::hash::Hash;
use super::namer::{Key, Namer};
use crate::base::Id;
use crate::listing::{Inst, Operand, Operands};
use crate::spec::{EnumKind, Op};
use crate::syntax::{FloatFormat, Microscaling, NumberType, push_decimal};

/// A name that spells out a structure or a value gives way to a hash past this length.
const LONGEST: usize = 40;

impl Namer<'_> {
    pub fn name_global(&mut self, inst: &Inst) {
        let Some(id) = inst.result else { return };
        let contents = self.contents(Hash::START, inst).with(self.decorations[id]);
        let is_spelt = self.spell(inst, id).is_some() && self.name.len() <= LONGEST;
        if !is_spelt {
            self.name.clear();
            self.push_stem(inst);
            contents.push_tag(&mut self.name);
        }
        let name = self.propose(id);
        let key = if is_spelt || self.is_given(id) { name } else { contents };
        self.keys[id] = match inst.op {
            _ if inst.op.is_variable() => Key::Variable(key.with(self.ordinal(key))),
            // Debug information refers to the source text and to line numbers, which change with every edit.
            _ if inst.op.is_ext_inst() => {
                let subject = self.listing.operands(inst).ids().nth(1).map_or(Key::None, |first| self.keys[first]);
                Key::Global(Hash::of_bytes(self.operation(inst).as_bytes()).with(subject))
            }
            _ => Key::Global(key),
        };
    }

    fn push_stem(&mut self, inst: &Inst) {
        let operands = self.listing.operands(inst);
        let enumerant = |kind, at: usize| operands.get(at).and_then(|&word| enumerant(kind, word)).unwrap_or_default();
        match inst.op {
            Op::TypePointer => self.push(&format!("_ptr_{}", enumerant(EnumKind::StorageClass, 0))),
            Op::TypeImage => self.push(&format!("_image{}", enumerant(EnumKind::Dim, 1))),
            Op::TypeArray => self.push("_arr"),
            Op::TypeFunction => self.push("_fn"),
            _ if inst.op.is_type() => self.push_lowercase(&inst.op.name().replacen("OpType", "_", 1)),
            _ if inst.op.is_variable() => self.push_lowercase(enumerant(EnumKind::StorageClass, 0)),
            _ if inst.op.is_spec_constant() => self.push("spec"),
            _ if inst.op.is_constant() => {
                if self.push_part(inst.ty).is_none() || self.name.len() > LONGEST / 2 {
                    self.name.clear();
                    self.push("const");
                }
            }
            _ => self.push_lowercase(self.operation(inst)),
        }
    }

    /// Puts together the name that spells out a type's structure, a constant's value or a resource's address.
    fn spell(&mut self, inst: &Inst, id: Id) -> Option<()> {
        let operands = self.listing.operands(inst);
        match (inst.op, operands) {
            _ if self.resources.contains_key(&id) => self.name.extend_from_slice(self.resources[&id].as_bytes()),
            (Op::TypeInt | Op::TypeFloat, _) => self.push(&scalar_name(self.shape.number_type(Some(id))?)),
            (Op::TypeVector | Op::TypeMatrix, &[Operand::Id(part), Operand::Word(count)]) => {
                self.push(if inst.op == Op::TypeVector { "v" } else { "mat" });
                push_decimal(&mut self.name, count.into());
                self.push_part(Some(part))?;
            }
            (Op::TypePointer | Op::TypeUntypedPointerKHR, [class, pointee @ ..]) => {
                self.push("_ptr_");
                self.spell_parts(enumerant(EnumKind::StorageClass, *class)?, pointee)?;
            }
            (Op::TypeArray, _) => self.spell_parts("_arr", operands)?,
            (Op::TypeRuntimeArray, _) => self.spell_parts("_runtimearr", operands)?,
            (Op::TypeSampledImage, _) => self.spell_parts("_sampled", operands)?,
            (Op::TypeFunction, _) => self.spell_parts("_fn", operands)?,
            (Op::TypeStruct, _) if self.decorations[id] == 0 => self.spell_parts("_struct", operands)?,
            (op, []) if op.is_type() && op != Op::TypeStruct => self.push_lowercase(op.name().strip_prefix("OpType")?),
            (Op::ConstantTrue, _) => self.push("true"),
            (Op::ConstantFalse, _) => self.push("false"),
            (Op::Constant, _) => self.spell_number(inst.ty, operands)?,
            (Op::ConstantComposite, _) => self.spell_composite(inst.ty, operands)?,
            (Op::ConstantNull | Op::Undef, _) => {
                self.push_part(inst.ty)?;
                self.push(if inst.op == Op::Undef { "_undef" } else { "_null" });
            }
            (Op::ExtInstImport, _) => {
                self.name = operands.split_string().0.to_ascii_lowercase();
                make_legal(&mut self.name);
                self.name.first().filter(|first| first.is_ascii_alphabetic())?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Fails on a part that is defined further down, which cuts the cycles of pointers, and on one far too long.
    fn push_part(&mut self, part: Option<Id>) -> Option<()> {
        let part = part?;
        let name = if self.is_given(part) { self.given.bytes(part) } else { self.proposals.bytes(part) };
        (!name.is_empty() && self.name.len() + name.len() <= LONGEST).then(|| self.name.extend_from_slice(name))
    }

    fn spell_parts(&mut self, stem: &str, parts: &[Operand]) -> Option<()> {
        self.push(stem);
        parts.iter().try_for_each(|part| {
            self.push("_");
            self.push_part(part.id())
        })
    }

    /// `float_n1_5` for -1.5.
    fn spell_number(&mut self, ty: Option<Id>, operands: &[Operand]) -> Option<()> {
        self.push_part(ty)?;
        self.push("_");
        let start = self.name.len();
        self.shape.number_type(ty)?.print(operands.number(), &mut self.name).then_some(())?;
        self.name[start..].iter_mut().filter(|byte| **byte == b'-').for_each(|byte| *byte = b'n');
        make_legal(&mut self.name[start..]);
        Some(())
    }

    /// `v2float_0_1`: the parts' names without the scalar type, which the composite's own type has told.
    fn spell_composite(&mut self, ty: Option<Id>, parts: &[Operand]) -> Option<()> {
        self.push_part(ty)?;
        let type_len = self.name.len();
        for part in parts {
            let name = self.proposals.bytes(part.id()?);
            let (stem, value) = name.split_at(name.iter().position(|&byte| byte == b'_')?);
            // With a point in a value, the values could not be told apart.
            if stem.is_empty() || !self.name[..type_len].ends_with(stem) || value[1..].contains(&b'_') {
                return None;
            }
            self.name.extend_from_slice(value);
        }
        Some(())
    }
}

pub fn scalar_name(ty: NumberType) -> String {
    let name = match ty {
        NumberType::Int { width, is_signed } => {
            let sign = if is_signed { "" } else { "u" };
            return match width {
                8 => format!("{sign}char"),
                16 => format!("{sign}short"),
                32 => format!("{sign}int"),
                64 => format!("{sign}long"),
                _ => format!("{sign}int{width}"),
            };
        }
        NumberType::Opaque { width } => return format!("fp{width}"),
        NumberType::Float(FloatFormat::HALF) => "half",
        NumberType::Float(FloatFormat::DOUBLE) => "double",
        NumberType::Float(FloatFormat::BFLOAT16) => "bfloat16",
        NumberType::Float(FloatFormat::E4M3) => "fp8e4m3",
        NumberType::Float(FloatFormat::E5M2) => "fp8e5m2",
        NumberType::Float(_) => "float",
        NumberType::Microscaling(Microscaling::E2M1) => "fp4e2m1",
        NumberType::Microscaling(Microscaling::E2M3) => "fp6e2m3",
        NumberType::Microscaling(Microscaling::E3M2) => "fp6e3m2",
        NumberType::Microscaling(Microscaling::E8M0) => "fp8e8m0",
        NumberType::Microscaling(Microscaling::Int8) => "mxint8",
    };
    name.into()
}

pub fn enumerant(kind: EnumKind, operand: Operand) -> Option<&'static str> {
    Some(kind.info().enumerants.by_number(operand.word()?)?.name())
}
