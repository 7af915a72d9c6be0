//! Clamping every index, so that a shader that is not trusted stays inside its variables.
//!
//! A pointer is in bounds if it is a variable, or comes from pointers in bounds by clamped indexes. Any other way to make
//! a pointer, and any use of one that may reach past what it points to, is an error.

use crate::base::{Diagnostic, Id};
use crate::edit::{Cursor, try_edit_functions, try_replace_bodies};
use crate::ir::views::{AccessChain, CopyObject, ExtInst, View};
use crate::ir::{Function, Module, Type};
use crate::listing::Operand::{self, Word};
use crate::listing::Operands;
use crate::meaning::Flags;
use crate::spec::{Capability, ExtSet, Glsl, Op, OpClass, StorageClass};

/// Why an access has no known bounds.
type Unbounded = &'static str;

pub fn clamp_indexes(module: &mut Module) -> Result<bool, Diagnostic> {
    if !module.has_capability(Capability::Shader) || !module.has_logical_pointers() {
        return Err(Diagnostic::error("only a shader with logical addressing can be kept in bounds"));
    }
    for id in module.functions.iter().flat_map(Function::code) {
        check_pointers(module, id).map_err(|reason| refusal(module, id, reason))?;
    }
    try_edit_functions(module, |module, function| {
        let mut changed = false;
        try_replace_bodies(module, function, |module, id, code| {
            let clamped = clamp_operands(&mut Cursor::before(module, id, code), id);
            code.push(id);
            clamped.map(|is_any| changed |= is_any).map_err(|reason| refusal(module, id, reason))
        })?;
        Ok(changed)
    })
}

fn refusal(module: &Module, id: Id, reason: Unbounded) -> Diagnostic {
    Diagnostic::error(format!("this {} cannot be kept in bounds: {reason}", module.op(id).name())).at(module.place(id))
}

fn check_pointers(module: &Module, user: Id) -> Result<(), Unbounded> {
    // A function has the type of its result.
    let values = module.operands(user).ids().filter(|&arg| module.op(arg) != Op::Function && !module.is_debug(user));
    for (pointer, class) in values.filter_map(|arg| Some((arg, module.storage_class(arg)?))) {
        if class == StorageClass::PhysicalStorageBuffer {
            return Err("the memory behind a physical pointer has no known size");
        }
        let is_traced = matches!(
            module.op(pointer),
            Op::Variable
                | Op::AccessChain
                | Op::InBoundsAccessChain
                | Op::ImageTexelPointer
                | Op::CopyObject
                | Op::Select
                | Op::Phi
                | Op::FunctionParameter
                | Op::FunctionCall
        );
        if !is_traced || module.pointee(pointer).is_none() {
            return Err("its pointer does not come from a typed variable by indexes alone");
        }
        if !stays_within(module, user, pointer, class) {
            return Err("it may reach past what its pointer points to");
        }
    }
    Ok(())
}

/// Whether `user` touches no more than what `pointer` points to.
fn stays_within(module: &Module, user: Id, pointer: Id, class: StorageClass) -> bool {
    use Op::*;
    use StorageClass::*;
    let is_payload = matches!(
        class,
        RayPayloadKHR
            | IncomingRayPayloadKHR
            | CallableDataKHR
            | IncomingCallableDataKHR
            | HitObjectAttributeNV
            | HitObjectAttributeEXT
    );
    let is_object = module
        .pointee(pointer)
        .is_some_and(|ty| matches!(module.op(ty), TypeRayQueryKHR | TypeHitObjectNV | TypeHitObjectEXT));
    match module.op(user) {
        Load | Store | CopyMemory | AccessChain | InBoundsAccessChain | ArrayLength | ImageTexelPointer => true,
        CopyObject | Select | Phi | FunctionCall | ReturnValue | Variable | PtrEqual | PtrNotEqual | PtrDiff => true,
        EmitMeshTasksEXT => true,
        ExtInst => module.ext_inst(user).is_some_and(|(import, _)| {
            import.is_non_semantic
                || matches!(import.set, Some(ExtSet::GlslStd450 | ExtSet::SpvAmdShaderExplicitVertexParameter))
        }),
        PtrAccessChain | InBoundsPtrAccessChain => false,
        op => op.class() == OpClass::Atomic || is_payload || is_object,
    }
}

/// Says whether any index of `id` needed it.
fn clamp_operands(at: &mut Cursor, id: Id) -> Result<bool, Unbounded> {
    let mut operands: Vec<Id> = match at.module.op(id) {
        Op::AccessChain | Op::InBoundsAccessChain | Op::VectorExtractDynamic | Op::VectorInsertDynamic => {
            at.module.operands(id).ids().collect()
        }
        _ => return Ok(false),
    };
    if at.module.op(id).is_access_chain() {
        let mut composite = at.module.pointee(operands[0]);
        for position in AccessChain::LEN..operands.len() {
            let (ty, index) = (composite.ok_or(UNKNOWN_LENGTH)?, operands[position]);
            operands[position] = match at.module.decode_type(ty) {
                Type::Struct { .. } => index,
                Type::RuntimeArray { .. } => {
                    let block = Enclosing::of(at.module, &operands[..position])?;
                    if is_clamped_to(at.module, index, |len| block.is_array_length(at.module, len)) {
                        index
                    } else {
                        clamp(at, index, |at| Ok(Length::Value(block.array_length(at, id))))?
                    }
                }
                _ => clamp(at, index, |at| Length::of(at.module, ty))?,
            };
            composite = at.module.part_type(ty, at.module.index_value(index).unwrap_or_default());
        }
    } else if let [vector, .., index] = &mut operands[..] {
        *index = clamp(at, *index, |at| Length::of(at.module, at.module.type_of(*vector)))?;
    }
    let operands: Vec<Operand> = operands.into_iter().map(Operand::Id).collect();
    let changed = operands != at.module.operands(id);
    at.module.set_operands(id, &operands);
    Ok(changed)
}

const UNKNOWN_LENGTH: Unbounded = "the length of what it indexes is not known";

#[derive(Clone, Copy)]
enum Length {
    Known(u64),
    /// A specialization constant, or the length of a runtime array.
    Value(Id),
}

impl Length {
    fn of(module: &Module, composite: Id) -> Result<Self, Unbounded> {
        let len = match module.decode_type(composite) {
            Type::Vector { len, .. } | Type::Matrix { len, .. } => return Ok(Self::Known(len.into())),
            Type::Array { len, .. } => len,
            Type::Other(Op::TypeVectorIdEXT) => module.arg(composite, 1),
            _ => return Err(UNKNOWN_LENGTH),
        };
        Ok(module.scalar_bits(len).map_or(Self::Value(len), Self::Known))
    }
}

/// An index is signed whatever its type says, so one with its highest bit set becomes 0.
fn clamp(
    at: &mut Cursor,
    index: Id,
    length: impl FnOnce(&mut Cursor) -> Result<Length, Unbounded>,
) -> Result<Id, Unbounded> {
    let ty = at.module.type_of(index);
    let width = at.module.int_width(index).ok_or("its index is wider than 64 bits")?;
    let (largest, bits) = (largest_signed(width), at.module.scalar_bits(index));
    if bits == Some(0) {
        return Ok(index);
    }
    // A compiler may fold the clamp of an undefined value to an undefined value.
    if at.module.op(index) == Op::Undef || bits > Some(largest) {
        return Ok(at.module.null(ty));
    }
    let last = match length(at)? {
        Length::Known(len) => {
            let last = len.saturating_sub(1).min(largest);
            let most = bits.or_else(|| at.module.scalar_bits(upper_bound(at.module, index)?));
            if most.is_some_and(|most| most <= last) {
                return Ok(index);
            }
            let last = at.module.scalar_constant(ty, last);
            if bits.is_some() {
                return Ok(last);
            }
            last
        }
        Length::Value(len) if is_clamped_to(at.module, index, |bound| bound == len) => return Ok(index),
        Length::Value(len) => last_index(at, len, width)?,
    };
    let zero = at.module.null(ty);
    let clamped = at.glsl(Glsl::SClamp, ty, &[index, zero, last]);
    at.module.pass_restrictions(index, clamped);
    Ok(clamped)
}

/// The arguments of `value`, if it is a call of `function` at full precision.
fn call_of(module: &Module, value: Id, function: Glsl) -> Option<[Id; 3]> {
    let is_call = module.glsl_op(value) == Some(function) && !module.flags(value).contains(Flags::LOW_PRECISION);
    is_call.then(|| module.rest::<ExtInst>(value).ids().collect::<Vec<_>>().try_into().ok())?
}

/// `last`, if `index` is what [`clamp`] makes of some value and `last`.
fn upper_bound(module: &Module, index: Id) -> Option<Id> {
    let [value, first, last] = call_of(module, index, Glsl::SClamp)?;
    (module.op(value) != Op::Undef && module.scalar_bits(first) == Some(0)).then_some(last)
}

/// Whether `index` is clamped to what [`last_index`] makes of a length for which `is_length` holds.
fn is_clamped_to(module: &Module, index: Id, is_length: impl Fn(Id) -> bool) -> bool {
    let length = || {
        let last =
            upper_bound(module, index).filter(|&last| module.op(last) == Op::ISub && !module.is_decorated(last))?;
        let [count, step] = module.args(last)?;
        let [len, least, most] = call_of(module, count, Glsl::UClamp)?;
        let wanted = [1, 1, largest_signed(module.int_width(index)?)].map(Some);
        ([step, least, most].map(|id| module.scalar_bits(id)) == wanted).then_some(len)
    };
    length().is_some_and(is_length)
}

fn largest_signed(width: u32) -> u64 {
    (1 << (width - 1)) - 1
}

/// `len - 1` as a number of `width` bits that is not negative, even for an empty array or a very long one.
fn last_index(at: &mut Cursor, len: Id, width: u32) -> Result<Id, Unbounded> {
    let (ty, own_width) = (at.module.type_of(len), at.module.int_width(len).ok_or(UNKNOWN_LENGTH)?);
    let [one, most] = [1, largest_signed(width.min(own_width))].map(|bits| at.module.scalar_constant(ty, bits));
    let len = at.glsl(Glsl::UClamp, ty, &[len, one, most]);
    let last = at.add(Op::ISub, ty, &[len, one]);
    if own_width == width {
        return Ok(last);
    }
    let unsigned = at.module.intern(Op::TypeInt, None, &[Word(width), Word(0)]);
    Ok(at.add(Op::UConvert, unsigned, &[last]))
}

/// The struct that ends in a runtime array, and the way to it.
struct Enclosing {
    ty: Id,
    base: Id,
    indexes: Vec<Operand>,
    member: u32,
}

impl Enclosing {
    /// `path` is a pointer, and the clamped indexes that lead from it to the array.
    fn of(module: &Module, path: &[Id]) -> Result<Self, Unbounded> {
        const NO_BLOCK: Unbounded =
            "it indexes a runtime array of descriptors, or one that is not reached as the member of a block";
        let (mut base, mut indexes) = (path[0], path[1..].to_vec());
        while indexes.is_empty() {
            (base, indexes) = match (module.view(base), module.view(base)) {
                (Some(AccessChain { base: next }), _) => (next, module.rest::<AccessChain>(base).ids().collect()),
                (_, Some(CopyObject { value })) => (value, Vec::new()),
                _ => return Err(NO_BLOCK),
            };
        }
        let member = indexes.pop().and_then(|index| module.index_value(index)).ok_or(NO_BLOCK)?;
        let step = |ty, &index| module.part_type(ty, module.index_value(index).unwrap_or_default());
        let ty = module.pointee(base).and_then(|ty| indexes.iter().try_fold(ty, step));
        let ty = ty.filter(|&ty| module.op(ty) == Op::TypeStruct).ok_or(NO_BLOCK)?;
        Ok(Self { ty, base, indexes: indexes.into_iter().map(Operand::Id).collect(), member })
    }

    fn is_array_length(&self, module: &Module, value: Id) -> bool {
        self.indexes.is_empty()
            && module.op(value) == Op::ArrayLength
            && module.operands(value) == [self.base.into(), Word(self.member)]
    }

    fn array_length(&self, at: &mut Cursor, chain: Id) -> Id {
        let mut pointer = self.base;
        if !self.indexes.is_empty() {
            pointer = *at.code.push_mut(at.module.new_chain(self.ty, self.base, &self.indexes, at.origin));
            for from in self.indexes.ids().chain([self.base, chain]) {
                at.module.pass_restrictions(from, pointer);
            }
        }
        let uint = at.module.uint_type();
        at.add_operands(Op::ArrayLength, uint, &[pointer.into(), Word(self.member)])
    }
}
