//! The extended instructions of `OpenCL.std`.

use super::{Extended, imports};
use crate::check::environment::common::one_of;
use crate::check::frame::want::*;
use crate::check::frame::*;
use crate::spec::{AddressingModel, ExtSet, OpenClOp, rows};

pub const RULES: &[Rule] =
    &[Rule::each("opencl-std.types", Op::is_ext_inst, check).when(|cx| imports(cx, ExtSet::OpenclStd100))];

const FLOAT_VECTOR: Want = any_width(Kinds::FLOAT, Lanes::Vector);
const NUMBERS: Want = any_width(Kinds::NUMERIC, Lanes::ScalarOrVector);
const NUMBER_VECTOR: Want = any_width(Kinds::NUMERIC, Lanes::Vector);
const INTS32: Want = number(Kinds::INT, Lanes::ScalarOrVector, Width::Exactly(32));
const INT32_PER_LANE: Want = number(Kinds::INT, Lanes::Of(Slot::Result), Width::Exactly(32));
const HALF: Want = number(Kinds::FLOAT, Lanes::Scalar, Width::Exactly(16));
const VOID: Want = Want::Declared(Op::TypeVoid);

const WRITABLE: &[StorageClass] =
    &[StorageClass::Generic, StorageClass::CrossWorkgroup, StorageClass::Workgroup, StorageClass::Function];
const READABLE: &[StorageClass] = &[
    StorageClass::UniformConstant,
    StorageClass::Generic,
    StorageClass::CrossWorkgroup,
    StorageClass::Workgroup,
    StorageClass::Function,
];

/// What a signature cannot say.
type Further = fn(&Subject) -> Verdict;

fn check(inst: &Subject) -> Verdict {
    let Some(found) = Extended::of_set(inst, ExtSet::OpenclStd100) else { return Ok(()) };
    found.check_count()?;
    let Some(op) = OpenClOp::from_word(found.number) else { return Ok(()) };
    let (signature, further) = row(op);
    found.inst.fit(signature)?;
    further(&found.inst)
}

fn row(op: OpenClOp) -> (&'static Signature, Further) {
    let with = |signature, further: Further| (signature, further);
    let plain = |signature| with(signature, |_| Ok(()));
    rows! { op, OpenClOp;
        plain(signature!(RESULT, RESULT, RESULT => FLOATS)) => {
            acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos cosh cospi erfc
            erf exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod hypot lgamma log log2 log10 log1p logb mad
            maxmag minmag nextafter pow powr remainder rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc
            half_cos half_divide half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_powr half_recip
            half_rsqrt half_sin half_sqrt half_tan native_cos native_divide native_exp native_exp2 native_exp10
            native_log native_log2 native_log10 native_powr native_recip native_rsqrt native_sin native_sqrt native_tan
            fclamp degrees fmax_common fmin_common mix radians step smoothstep sign
        }
        with(signature!(RESULT => FLOATS), |inst| pointer(inst, 1, WRITABLE, RESULT)) => { fract modf sincos }
        with(signature!(RESULT => FLOATS), |inst| pointer(inst, 1, WRITABLE, INT32_PER_LANE)) => { frexp lgamma_r }
        with(signature!(RESULT, RESULT => FLOATS), |inst| pointer(inst, 2, WRITABLE, INT32_PER_LANE)) => { remquo }
        plain(signature!(per_lane(Kinds::FLOAT) => INTS32)) => { ilogb }
        plain(signature!(RESULT, INT32_PER_LANE => FLOATS)) => { ldexp pown rootn }
        plain(signature!(INTS_LIKE_RESULT => FLOATS)) => { nan }

        with(signature!(RESULT, RESULT => FLOAT_VECTOR), |inst| has_lanes(inst, inst.result()?, &[3, 4])) => { cross }
        with(signature!(RESULT => FLOATS), is_geometric) => { normalize fast_normalize }
        with(signature!(FLOATS, FIRST => Want::ComponentOf(Slot::First)), is_geometric) => {
            length fast_length distance fast_distance
        }

        plain(signature!(RESULT, RESULT, RESULT => INTS)) => {
            s_abs u_abs s_abs_diff u_abs_diff s_add_sat u_add_sat s_sub_sat u_sub_sat s_hadd u_hadd s_rhadd u_rhadd
            s_clamp u_clamp s_max u_max s_min u_min clz ctz popcount rotate s_mul_hi u_mul_hi s_mad_hi u_mad_hi
            s_mad_sat u_mad_sat
        }
        plain(signature!(RESULT, RESULT, RESULT => INTS32)) => { s_mad24 u_mad24 s_mul24 u_mul24 }
        with(signature!(per_lane(Kinds::INT), FIRST => INTS), doubles_width) => { u_upsample s_upsample }
        plain(signature!(RESULT, RESULT, RESULT => NUMBERS)) => { bitselect }
        plain(signature!(RESULT, RESULT, INTS_LIKE_RESULT => NUMBERS)) => { select }
        with(signature!(NUMBER_VECTOR, INTS_LIKE_RESULT => NUMBER_VECTOR), shuffles) => { shuffle }
        with(signature!(NUMBER_VECTOR, FIRST, INTS_LIKE_RESULT => NUMBER_VECTOR), shuffles) => { shuffle2 }

        with(signature!(=> NUMBER_VECTOR), |inst| load(inst, COMPONENT)) => { vloadn }
        with(signature!(=> FLOAT), |inst| load(inst, HALF)) => { vload_half }
        with(signature!(=> FLOAT_VECTOR), |inst| load(inst, HALF)) => { vload_halfn vloada_halfn }
        with(signature!(NUMBER_VECTOR => VOID), |inst| store(inst, Want::ComponentOf(Slot::First))) => { vstoren }
        with(signature!(FLOAT => VOID), store_halves) => { vstore_half vstore_half_r }
        with(signature!(FLOAT_VECTOR => VOID), store_halves) => {
            vstore_halfn vstore_halfn_r vstorea_halfn vstorea_halfn_r
        }
        with(signature!(=> VOID), prefetch) => { prefetch }
        with(signature!(=> INT32), printf) => { printf }
    }
}

fn pointer(inst: &Subject, index: usize, classes: &[StorageClass], pointee: Want) -> Verdict {
    let (id, found) = (inst.id_at(index)?, inst.pointer_at(index)?);
    require!(classes.contains(&found.class), "{} must point into one of {classes:?}", inst.name(id));
    require!(
        found.pointee.is_none_or(|ty| inst.satisfies(ty, pointee)),
        "what {} points to must be {pointee}",
        inst.name(id)
    );
    Ok(())
}

fn has_lanes(cx: &Context, ty: Id, counts: &[u16]) -> Verdict {
    require!(
        counts.contains(&cx.shape(ty).lanes),
        "the number of components of {} must be one of {counts:?}",
        cx.name(ty)
    );
    Ok(())
}

fn is_geometric(inst: &Subject) -> Verdict {
    has_lanes(inst, inst.type_at(0)?, &[1, 2, 3, 4])
}

fn doubles_width(inst: &Subject) -> Verdict {
    let (part, whole) = (inst.shape_at(0)?.width, inst.result_shape().width);
    require!(whole / 2 == part && matches!(whole, 16 | 32 | 64), "the result must be twice as wide as the operands");
    Ok(())
}

fn shuffles(inst: &Subject) -> Verdict {
    let (source, result) = (inst.type_at(0)?, inst.result()?);
    require!(
        inst.component(source) == inst.component(result),
        "the vectors must have the component type of the result"
    );
    [source, result].into_iter().try_for_each(|ty| has_lanes(inst, ty, &[2, 4, 8, 16]))
}

/// The operand at `index` must be a `size_t`.
fn size(inst: &Subject, index: usize) -> Verdict {
    let width = match inst.addressing {
        Some(AddressingModel::Physical32) => 32,
        Some(AddressingModel::Physical64 | AddressingModel::PhysicalStorageBuffer64) => 64,
        _ => fail!("it needs physical addressing"),
    };
    inst.want_at(index, number(Kinds::INT, Lanes::Scalar, Width::Exactly(width)))
}

fn load(inst: &Subject, element: Want) -> Verdict {
    size(inst, 0)?;
    pointer(inst, 1, READABLE, element)?;
    let lanes = inst.result_shape().lanes;
    let stated = inst.operands.words().next();
    require!(stated.is_none_or(|count| count == lanes.into()), "its count must be that of the result, {lanes}");
    Ok(())
}

fn store(inst: &Subject, element: Want) -> Verdict {
    size(inst, 1)?;
    pointer(inst, 2, WRITABLE, element)
}

fn store_halves(inst: &Subject) -> Verdict {
    require!(matches!(inst.shape_at(0)?.width, 32 | 64), "the data must be 32 or 64 bits wide");
    store(inst, HALF)
}

fn prefetch(inst: &Subject) -> Verdict {
    pointer(inst, 0, &[StorageClass::CrossWorkgroup], NUMBERS)?;
    size(inst, 1)
}

fn printf(inst: &Subject) -> Verdict {
    let is_relaxed = inst.has_extension("SPV_EXT_relaxed_printf_string_address_space");
    pointer(inst, 0, if is_relaxed { READABLE } else { &[StorageClass::UniformConstant] }, ANYTHING)?;
    let is_text = |ty| matches!(inst.module.decode_type(one_of(inst, ty)), Type::Int { width: 8, .. });
    require!(inst.pointer_at(0)?.pointee.is_none_or(is_text), "the format must point to 8-bit integers");
    Ok(())
}
