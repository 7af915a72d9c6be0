//! The explicit layout of buffers: offsets, strides and alignment.

use rustc_hash::FxHashMap;

use crate::check::frame::*;

/// The specification's three kinds of alignment.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Rules {
    Scalar,
    /// As in GLSL's `std430`.
    Base,
    /// As in `std140`: arrays, matrices and structs are aligned to 16 bytes.
    Extended,
}

#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    align: u64,
}

/// What the decorations of a member say.
#[derive(Clone, Copy, Default)]
struct Member {
    offset: Option<u64>,
    matrix_stride: Option<u64>,
    is_row_major: Option<bool>,
}

struct Layouts<'a> {
    cx: &'a Context<'a>,
    /// Each struct is measured once, however often others repeat it.
    structs: FxHashMap<(Id, Rules), Extent>,
}

pub fn check(cx: &Context, report: &mut Report) {
    let mut layouts = Layouts { cx, structs: FxHashMap::default() };
    report.each(cx.section(Section::Globals), |inst| {
        let id = inst.id;
        let ty = if inst.op == Op::Variable { inst.result()? } else { id };
        let Type::Pointer { class, pointee: Some(held) } = cx.module.decode_type(ty) else { return Ok(()) };
        let block = cx.without_arrays(held);
        let is_laid_out = match class {
            StorageClass::PhysicalStorageBuffer => cx.module.op(block) == Op::TypeStruct,
            StorageClass::Uniform
            | StorageClass::StorageBuffer
            | StorageClass::PushConstant
            | StorageClass::Workgroup => inst.op == Op::Variable && cx.is_block(block),
            _ => false,
        };
        if is_laid_out { layouts.of_struct(block, rules(cx, class, block)).map(drop) } else { Ok(()) }
    })
}

fn rules(cx: &Context, class: StorageClass, block: Id) -> Rules {
    let options = cx.options;
    let is_scalar = match class {
        StorageClass::Workgroup => options.workgroup_scalar_block_layout,
        _ => options.scalar_block_layout,
    };
    let is_uniform = class == StorageClass::Uniform && cx.module.has_decoration(block, Decoration::Block);
    match (is_scalar, is_uniform && !options.uniform_buffer_standard_layout) {
        (true, _) => Rules::Scalar,
        (false, true) => Rules::Extended,
        (false, false) => Rules::Base,
    }
}

impl Rules {
    fn of_vector(self, scalar: u64, lanes: u64) -> Extent {
        let align = if self == Self::Scalar { scalar } else { scalar * lanes.min(4).next_power_of_two() };
        Extent { size: scalar * lanes, align }
    }

    /// The alignment of an aggregate whose parts have `align`.
    fn of_aggregate(self, align: u64) -> u64 {
        if self == Self::Extended { align.max(16) } else { align }
    }
}

impl Layouts<'_> {
    /// Whether `holds`, or alignment and overlap are not to be checked.
    fn accepts(&self, holds: bool) -> bool {
        holds || self.cx.options.skip_block_layout
    }

    /// Recurses on parts, as deep as types may nest.
    fn of_struct(&mut self, ty: Id, rules: Rules) -> Verdict<Extent> {
        if let Some(&extent) = self.structs.get(&(ty, rules)) {
            return Ok(extent);
        }
        let (cx, types) = (self.cx, self.cx.module.operands(ty));
        let mut placed = Vec::with_capacity(types.len());
        for (index, (member, part)) in self.members(ty).into_iter().zip(types.ids()).enumerate() {
            let whose = |rule: Violation| Violation::from(format!("member {index} of {} {rule}", cx.name(ty)));
            let extent = match cx.module.op(cx.without_arrays(part)) {
                Op::TypeStruct => self.of_type(part, member, rules)?,
                _ => self.of_type(part, member, rules).map_err(whose)?,
            };
            match member.offset {
                Some(offset) => placed.push((offset, index, part, extent)),
                None if cx.module.member_decoration(ty, index as u32, Decoration::OffsetIdEXT).is_some() => {}
                None => return Err(whose("needs an Offset".into())),
            }
        }
        placed.sort_by_key(|&(offset, ..)| offset);
        let (mut whole, mut free) = (Extent { size: 0, align: rules.of_aggregate(1) }, 0);
        for (offset, index, part, extent) in placed {
            self.position(part, extent, offset, free, rules)
                .map_err(|rule| format!("member {index} of {} at offset {offset} {rule}", cx.name(ty)))?;
            whole = Extent { size: offset.saturating_add(extent.size), align: whole.align.max(extent.align) };
            let is_padded =
                rules != Rules::Scalar && !matches!(cx.shape(part).form, Form::Scalar | Form::Vector | Form::Pointer);
            free = whole.size.checked_next_multiple_of(if is_padded { extent.align } else { 1 }).unwrap_or(u64::MAX);
        }
        self.structs.insert((ty, rules), whole);
        Ok(whole)
    }

    fn members(&self, ty: Id) -> Vec<Member> {
        let mut members = vec![Member::default(); self.cx.module.operands(ty).len()];
        for found in self.cx.module.decorations(ty) {
            let Some(member) = found.member.and_then(|index| members.get_mut(index as usize)) else { continue };
            match found.kind {
                Decoration::Offset => member.offset = Some(found.operands.number()),
                Decoration::MatrixStride => member.matrix_stride = Some(found.operands.number()),
                Decoration::RowMajor | Decoration::ColMajor => {
                    member.is_row_major = Some(found.kind == Decoration::RowMajor)
                }
                _ => {}
            }
        }
        members
    }

    fn position(&self, ty: Id, extent: Extent, offset: u64, free: u64, rules: Rules) -> Verdict {
        let (options, shape) = (self.cx.options, self.cx.shape(ty));
        let is_relaxed = options.relax_block_layout || self.cx.api != crate::spec::Api::Vulkan(1, 0);
        let mut align = extent.align;
        if shape.form == Form::Vector && is_relaxed && rules != Rules::Scalar {
            align = u64::from(shape.width.div_ceil(8)).max(1);
            let straddles = if extent.size <= 16 { offset % 16 + extent.size > 16 } else { !offset.is_multiple_of(16) };
            require!(self.accepts(!straddles), "straddles a boundary of 16 bytes");
        }
        require!(self.accepts(offset.is_multiple_of(align)), "is not aligned to {align} bytes");
        require!(self.accepts(offset >= free), "overlaps the member before it, which ends at {free}");
        Ok(())
    }

    fn of_type(&mut self, ty: Id, member: Member, rules: Rules) -> Verdict<Extent> {
        let (module, shape) = (self.cx.module, self.cx.shape(ty));
        let (scalar, lanes) = (u64::from(shape.width.div_ceil(8)).max(1), u64::from(shape.lanes));
        match module.decode_type(ty) {
            Type::Struct { .. } => self.of_struct(ty, rules),
            Type::Matrix { len, .. } => {
                let stride = member.matrix_stride.ok_or("needs a MatrixStride")?;
                let is_row_major = member.is_row_major.ok_or("needs RowMajor or ColMajor")?;
                let (count, lanes) = if is_row_major { (lanes, u64::from(len)) } else { (u64::from(len), lanes) };
                self.repeat(rules.of_vector(scalar, lanes), count, stride, rules)
            }
            Type::Array { element, .. } | Type::RuntimeArray { element } => {
                let extent = self.of_type(element, member, rules)?;
                match module.decoration_word(ty, Decoration::ArrayStride) {
                    Some(stride) => {
                        self.repeat(extent, module.part_count(ty).map_or(0, u64::from), stride.into(), rules)
                    }
                    None if module.has_decoration(ty, Decoration::ArrayStrideIdEXT) => Ok(extent),
                    None => fail!("has the array type {}, which needs an ArrayStride", self.cx.name(ty)),
                }
            }
            Type::Pointer { .. } => Ok(Extent { size: 8, align: 8 }),
            _ => Ok(rules.of_vector(scalar, lanes)),
        }
    }

    /// The extent of `count` parts, or of none if their number is not known.
    fn repeat(&self, part: Extent, count: u64, stride: u64, rules: Rules) -> Verdict<Extent> {
        let align = rules.of_aggregate(part.align);
        require!(
            self.accepts(stride.is_multiple_of(align)),
            "has the stride {stride}, which is not a multiple of {align}"
        );
        require!(
            self.accepts(stride >= part.size.max(1)),
            "has the stride {stride}, but elements of {} bytes",
            part.size
        );
        Ok(Extent { size: count.checked_sub(1).map_or(0, |before| (before * stride).saturating_add(part.size)), align })
    }
}
