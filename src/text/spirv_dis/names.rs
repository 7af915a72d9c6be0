//! The friendly names of `spirv-dis`. An id keeps the first name that an instruction offers, in the module's order.

use rustc_hash::FxHashMap;

use super::numbers;
use crate::base::{Id, Table};
use crate::listing::{Inst, Listing, Operand, Operands, Shape};
use crate::spec::{BuiltIn, Decoration, EnumKind, Op};
use crate::syntax::NumberType;
use crate::text::names::{Names, built_in_name, enumerant, make_legal, scalar_name};

/// An id with a longer name goes by its number.
const LONGEST: usize = 256;

pub fn friendly_names(listing: &Listing) -> Names {
    let mut namer = FriendlyNamer {
        listing,
        shape: Shape::of(listing),
        numbers: listing.id_numbers(),
        names: Names::empty(listing.labels.len()),
        taken: FxHashMap::default(),
    };
    for inst in &listing.insts {
        if let Some((id, name)) = namer.offer(inst).filter(|&(id, _)| !namer.names.has(id)) {
            namer.claim(id, name);
        }
    }
    for id in listing.mentioned_ids() {
        if !namer.names.has(id) {
            namer.names.set(id, namer.number(id).as_bytes());
        }
    }
    namer.names
}

/// Each id's number as its name.
pub fn raw_names(listing: &Listing) -> Names {
    let mut names = Names::empty(listing.labels.len());
    for (id, number) in listing.id_numbers().iter().filter_map(|(id, &number)| Some((id, number?))) {
        names.set(id, number.to_string().as_bytes());
    }
    names
}

struct FriendlyNamer<'a> {
    listing: &'a Listing,
    shape: Shape,
    numbers: Table<Id, Option<u32>>,
    names: Names,
    /// Each name in use, with the next suffix to try for another id that wants it.
    taken: FxHashMap<Vec<u8>, u32>,
}

impl FriendlyNamer<'_> {
    fn offer(&self, inst: &Inst) -> Option<(Id, Vec<u8>)> {
        match (inst.op, self.listing.operands(inst)) {
            (Op::Name, [Operand::Id(id), name @ ..]) => Some((*id, name.split_string().0)),
            (Op::Decorate, &[Operand::Id(id), Operand::Word(decoration), Operand::Word(which)])
                if decoration == Decoration::BuiltIn.word() =>
            {
                Some((id, built_in(BuiltIn::from_word(which)?)?.into()))
            }
            (Op::TypeOpaque, name) => Some((inst.result?, [&b"Opaque_"[..], &name.split_string().0].concat())),
            _ => inst.result.map(|id| (id, self.spelling(inst, id).unwrap_or_else(|| self.number(id)).into())),
        }
    }

    /// The name that spells out a type or a constant.
    fn spelling(&self, inst: &Inst, id: Id) -> Option<String> {
        let class = |operand| enumerant(EnumKind::StorageClass, operand);
        Some(match (inst.op, self.listing.operands(inst)) {
            (Op::TypeVoid, _) => "void".into(),
            (Op::TypeBool, _) => "bool".into(),
            (Op::TypeInt | Op::TypeFloat, _) => match self.shape.number_type(Some(id))? {
                NumberType::Int { width, is_signed } if !matches!(width, 8 | 16 | 32 | 64) => {
                    format!("{}{width}", if is_signed { 'i' } else { 'u' })
                }
                ty => scalar_name(ty),
            },
            (Op::TypeVector, &[Operand::Id(part), Operand::Word(count)]) => format!("v{count}{}", self.name(part)),
            (Op::TypeMatrix, &[Operand::Id(part), Operand::Word(count)]) => format!("mat{count}{}", self.name(part)),
            (Op::TypeArray, &[Operand::Id(part), Operand::Id(length)]) => {
                format!("_arr_{}_{}", self.name(part), self.name(length))
            }
            (Op::TypeRuntimeArray, &[Operand::Id(part)]) => format!("_runtimearr_{}", self.name(part)),
            (Op::TypeNodePayloadArrayAMDX, &[Operand::Id(part)]) => format!("_payloadarr_{}", self.name(part)),
            (Op::TypePointer, &[storage, Operand::Id(part)]) => format!("_ptr_{}_{}", class(storage)?, self.name(part)),
            (Op::TypeUntypedPointerKHR, &[storage]) => format!("_ptr_{}", class(storage)?),
            (Op::TypeStruct, _) => format!("_struct_{}", self.number(id)),
            (Op::TypePipe, &[access]) => format!("Pipe{}", enumerant(EnumKind::AccessQualifier, access)?),
            (Op::TypeEvent | Op::TypeDeviceEvent | Op::TypeReserveId | Op::TypeQueue, _)
            | (Op::TypePipeStorage | Op::TypeNamedBarrier, _) => inst.op.name().strip_prefix("OpType")?.into(),
            (Op::ConstantTrue, _) => "true".into(),
            (Op::ConstantFalse, _) => "false".into(),
            (Op::Constant, value) => {
                let mut literal = Vec::new();
                numbers::print(self.shape.number_type(inst.ty)?, value.number(), &mut literal).then_some(())?;
                format!("{}_{}", self.name(inst.ty?), String::from_utf8_lossy(&literal).replace('-', "n"))
            }
            _ => return None,
        })
    }

    /// Equal names become `x`, `x_0`, `x_1`.
    fn claim(&mut self, id: Id, mut wanted: Vec<u8>) {
        match wanted.len() {
            0 => wanted.push(b'_'),
            1..=LONGEST => make_legal(&mut wanted),
            _ => wanted = self.number(id).into(),
        }
        let mut name = wanted.clone();
        while self.taken.contains_key(&name) {
            let suffix = self.taken.entry(wanted.clone()).or_default();
            name = [&wanted[..], format!("_{suffix}").as_bytes()].concat();
            *suffix += 1;
        }
        self.names.set(id, &name);
        self.taken.insert(name, 0);
    }

    /// What `id` is called so far.
    fn name(&self, id: Id) -> String {
        if self.names.has(id) { self.names.get(id).into() } else { self.number(id) }
    }

    fn number(&self, id: Id) -> String {
        self.numbers[id].unwrap_or_default().to_string()
    }
}

/// Only the oldest built-ins give a name: those of graphics as in GLSL, and those of kernels as in SPIR-V.
fn built_in(which: BuiltIn) -> Option<String> {
    let is_between = |first: BuiltIn, last: BuiltIn| (first.word()..=last.word()).contains(&which.word());
    match which {
        BuiltIn::VertexIndex | BuiltIn::InstanceIndex | BuiltIn::BaseInstance => Some(built_in_name(which)),
        _ if is_between(BuiltIn::Position, BuiltIn::LocalInvocationIndex) => Some(built_in_name(which)),
        _ if is_between(BuiltIn::WorkDim, BuiltIn::SubgroupLocalInvocationId) => Some(format!("{which:?}")),
        _ if is_between(BuiltIn::SubgroupEqMask, BuiltIn::SubgroupLtMask) => Some(format!("{which:?}KHR")),
        _ => None,
    }
}
