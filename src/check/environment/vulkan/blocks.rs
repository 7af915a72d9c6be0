//! The explicit layout of buffers: offsets, strides and alignment.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::environment::common::{Variable, element_of, standalone, variable};
use crate::check::frame::*;
use crate::meaning::layout::{self, Alignment, Category, Extent, Layouts, Major, Member, Misplaced, Rules};
use crate::spec::Api;

pub const RULES: &[Rule] = &[
    Rule::module("block.decorations", decorations).vulkan(standalone!("None-10684")),
    Rule::module("block.placement", placement).only(Environments::VULKAN).when(|cx| !cx.options.skip_block_layout),
];

/// A vector may not straddle a multiple of this, so offsets matter only modulo it.
const SLOT_BYTES: u64 = 16;

/// A type that lies in memory with an explicit layout.
#[derive(Clone, Copy)]
struct Root {
    /// The first instruction that puts it there.
    user: Id,
    ty: Id,
    rules: Rules,
}

fn rules_for(cx: &Context, class: StorageClass, ty: Id) -> Rules {
    let options = cx.options;
    let is_scalar = match class {
        StorageClass::Workgroup => options.workgroup_scalar_block_layout,
        _ => options.scalar_block_layout,
    };
    let is_uniform = class == StorageClass::Uniform && !cx.contains(ty, Contents::IS_BUFFER_BLOCK);
    let rules = match (is_scalar, is_uniform && !options.uniform_buffer_standard_layout) {
        (true, _) => Rules::SCALAR,
        (false, true) => Rules::STD140,
        (false, false) => Rules::STD430,
    };
    if options.relax_block_layout || cx.api != Api::Vulkan(1, 0) { rules.relaxed() } else { rules }
}

/// The storage class and the type of the block that a global variable holds.
fn of_variable(cx: &Context, id: Id) -> Option<(StorageClass, Id)> {
    use StorageClass::*;
    let Variable { class, data, .. } = variable(cx, id)?;
    let is_laid_out = matches!(class, Uniform | StorageBuffer | PushConstant | Workgroup)
        || class == ShaderRecordBufferKHR && cx.options.pedantic;
    data.filter(|&data| is_laid_out && cx.is_block(cx.without_arrays(data))).map(|data| (class, data))
}

/// The storage class and the type as which an instruction sees memory that no variable declares.
fn of_access(cx: &Context, id: Id) -> Option<(StorageClass, Id)> {
    let inst = cx.subject(id);
    let untyped =
        |index| inst.pointer_at(index).ok().filter(|pointer| pointer.pointee.is_none()).map(|pointer| pointer.class);
    if let Type::Pointer { class, pointee: Some(ty) } = cx.module.value_type(id)
        && (class == StorageClass::PhysicalStorageBuffer || inst.op == Op::BufferPointerEXT)
    {
        return Some((class, ty));
    }
    match inst.op {
        Op::Load => untyped(0).zip(inst.ty),
        Op::Store => untyped(0).zip(inst.type_at(1).ok()),
        Op::UntypedAccessChainKHR
        | Op::UntypedInBoundsAccessChainKHR
        | Op::UntypedPtrAccessChainKHR
        | Op::UntypedInBoundsPtrAccessChainKHR
        | Op::UntypedArrayLengthKHR => Some(inst.pointer_at(1).ok()?.class).zip(inst.type_operand(0).ok()),
        _ => None,
    }
}

fn roots(cx: &Context) -> Vec<Root> {
    let (mut roots, mut seen) = (Vec::new(), FxHashSet::default());
    let mut add = |user, found: Option<(StorageClass, Id)>| {
        let Some((class, whole)) = found.filter(|&found| seen.insert(found)) else { return };
        // Each block of an array is a buffer of its own.
        let ty = Some(cx.without_arrays(whole)).filter(|&block| cx.is_block(block)).unwrap_or(whole);
        roots.push(Root { user, ty, rules: rules_for(cx, class, ty) });
    };
    cx.section(Section::Globals).for_each(|id| add(id, of_variable(cx, id)));
    if cx.has_any(&[Capability::PhysicalStorageBufferAddresses, Capability::UntypedPointersKHR]) {
        let code = cx.module.functions.iter().flat_map(|function| function.insts());
        let values = cx.section(Section::Globals).chain(code.filter(|&id| cx.is_sound(id)));
        values.for_each(|id| add(id, of_access(cx, id)));
    }
    roots
}

fn decorations(cx: &Context, report: &mut Report) {
    let mut seen = FxHashSet::default();
    for root in roots(cx) {
        let mut pending = vec![root.ty];
        while let Some(ty) = pending.pop() {
            if !seen.insert(ty) {
                continue;
            }
            if let Some(element) = element_of(cx, ty) {
                pending.push(element);
                report.at(root.user, has_stride(cx, ty, element));
            }
            let members = layout::members(cx.module, ty);
            pending.extend(members.iter().filter(|member| member.offset.is_some()).map(|member| member.ty));
            report.at(root.user, are_placed(cx, ty, &members));
        }
    }
}

fn has_stride(cx: &Context, array: Id, element: Id) -> Verdict {
    let is_stated = |kind| cx.module.has_decoration(array, kind);
    require!(
        is_stated(Decoration::ArrayStride) || is_stated(Decoration::ArrayStrideIdEXT) || cx.is_block(element),
        "the array type {} needs an ArrayStride",
        cx.name(array)
    );
    Ok(())
}

fn are_placed(cx: &Context, ty: Id, members: &[Member]) -> Verdict {
    let by_id = cx.module.decorations(ty).filter(|found| found.kind == Decoration::OffsetIdEXT);
    let by_id: FxHashSet<_> = by_id.filter_map(|found| found.member).collect();
    for (index, member) in (0..).zip(members) {
        let is_matrix = cx.op_of(cx.without_arrays(member.ty)) == Op::TypeMatrix;
        let lacking = match member {
            Member { offset: None, .. } if !by_id.contains(&index) => "an Offset",
            Member { matrix_stride: None, .. } if is_matrix => "a MatrixStride",
            Member { major: None, .. } if is_matrix => "RowMajor or ColMajor",
            _ => continue,
        };
        fail!("member {index} of {} needs {lacking}", cx.name(ty));
    }
    Ok(())
}

fn placement(cx: &Context, report: &mut Report) {
    let mut by_rules = FxHashMap::<Rules, Placement>::default();
    for root in roots(cx) {
        let placement = by_rules.entry(root.rules).or_insert_with(|| Placement::new(cx, root.rules));
        report.at(root.user, placement.check(Member::of_type(root.ty), 0));
    }
}

/// The room that the options, or the module's bindless handles, give a descriptor. Without either it takes none.
fn descriptor_extent(cx: &Context, op: Op) -> Option<Extent> {
    let given = match op {
        Op::TypeBufferEXT | Op::TypeAccelerationStructureKHR => cx.options.buffer_descriptor_layout,
        Op::TypeImage | Op::TypeSampledImage => cx.options.image_descriptor_layout,
        Op::TypeSampler => cx.options.sampler_descriptor_layout,
        Op::TypeTensorARM => cx.options.tensor_descriptor_layout,
        _ => return None,
    };
    let handle = || {
        let mode = cx
            .module
            .section(Section::MemoryModel)
            .iter()
            .find(|&&id| cx.op_of(id) == Op::SamplerImageAddressingModeNV)?;
        let is_handle = matches!(op, Op::TypeImage | Op::TypeSampledImage | Op::TypeSampler);
        is_handle.then(|| cx.module.operands(*mode).number() / 8).filter(|&bytes| bytes > 0)
    };
    let (size, alignment) = match given {
        Some(layout) => (layout.size.get().into(), layout.alignment.get().into()),
        None => (handle().unwrap_or(0), handle().unwrap_or(1)),
    };
    Some(Extent { category: Category::Scalar, alignment, size: Some(size) })
}

/// The value of the id that `decoration` takes, if that is the `OpConstantSizeOfEXT` of a descriptor whose size is given.
fn descriptor_size(cx: &Context, decoration: &[Operand]) -> Option<u64> {
    let constant = decoration.ids().next().filter(|&id| cx.op_of(id) == Op::ConstantSizeOfEXT)?;
    let extent = descriptor_extent(cx, cx.op_of(cx.module.operands(constant).ids().next()?))?;
    extent.size.filter(|&size| size > 0).map(|size| layout::round_up(size, extent.alignment))
}

/// Holds types to one set of rules. What is not stated, or cannot be measured, passes.
struct Placement<'a> {
    cx: &'a Context<'a>,
    rules: Rules,
    layouts: Layouts<'a>,
    /// Each aggregate is looked at once for each place in a slot at which it starts.
    seen: FxHashSet<(Id, Option<u64>, Option<Major>, u64)>,
}

impl<'a> Placement<'a> {
    fn new(cx: &'a Context<'a>, rules: Rules) -> Self {
        let mut layouts = Layouts::new(cx.module, rules);
        for id in cx.section(Section::Globals) {
            if let Some(extent) = descriptor_extent(cx, cx.op_of(id)) {
                layouts.set_opaque_extent(id, extent);
            }
        }
        Self { cx, rules, layouts, seen: FxHashSet::default() }
    }

    /// Checks the inside of `part`, which starts `phase` bytes into a slot. Recurses as deep as types may nest.
    fn check(&mut self, part: Member, phase: u64) -> Verdict {
        let op = self.cx.op_of(part.ty);
        let can_straddle = self.rules.is_relaxed && self.rules.alignment != Alignment::Scalar;
        let phase = if can_straddle { phase % SLOT_BYTES } else { 0 };
        if !matches!(op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeMatrix)
            || !self.seen.insert((part.ty, part.matrix_stride, part.major, phase))
        {
            return Ok(());
        }
        match op {
            Op::TypeStruct => self.structure(part.ty, phase),
            Op::TypeMatrix => match self.layouts.matrix_vectors(part).zip(part.matrix_stride) {
                Some((vectors, stride)) => self.stride(part.ty, vectors.each, stride),
                None => Ok(()),
            },
            _ => self.array(part, phase),
        }
    }

    fn stride(&self, ty: Id, element: Extent, stride: u64) -> Verdict {
        let (alignment, size) = (self.rules.aggregate_alignment(element.alignment), element.size.unwrap_or(0).max(1));
        let name = || self.cx.name(ty);
        require!(
            stride.is_multiple_of(alignment),
            "{} has the stride {stride}, which is not a multiple of {alignment}",
            name()
        );
        require!(stride >= size, "{} has the stride {stride}, but elements of {size} bytes", name());
        Ok(())
    }

    fn array(&mut self, array: Member, phase: u64) -> Verdict {
        let module = self.cx.module;
        let Some(element) = element_of(self.cx, array.ty).map(|ty| array.element(ty)) else { return Ok(()) };
        let by_size = || descriptor_size(self.cx, module.decoration(array.ty, Decoration::ArrayStrideIdEXT)?);
        let stride = layout::array_stride(module, array.ty).or_else(by_size);
        let count = u64::from(module.part_count(array.ty).unwrap_or(1)).min(SLOT_BYTES);
        (0..count).try_for_each(|index| self.check(element, phase + index * stride.unwrap_or(0)))?;
        match self.layouts.extent(element).zip(stride) {
            Some((extent, stride)) => self.stride(array.ty, extent, stride),
            None => Ok(()),
        }
    }

    fn structure(&mut self, ty: Id, phase: u64) -> Verdict {
        let cx = self.cx;
        let mut members = layout::members(cx.module, ty);
        for found in cx.module.decorations(ty).filter(|found| found.kind == Decoration::OffsetIdEXT) {
            if let Some(member) = found.member.and_then(|index| members.get_mut(index as usize)) {
                member.offset = member.offset.or_else(|| descriptor_size(cx, found.operands));
            }
        }
        let members = members.into_iter().enumerate();
        let mut placed: Vec<_> = members.filter_map(|(index, member)| Some((member.offset?, index, member))).collect();
        placed.sort_by_key(|&(offset, ..)| offset);
        let (mut free, mut is_after_open_end) = (0, false);
        for (offset, index, member) in placed {
            let whose = || format!("member {index} of {} at offset {offset}", cx.name(ty));
            require!(
                !is_after_open_end,
                vuid = standalone!("OpTypeRuntimeArray-04680"),
                "{} lies after a runtime array",
                whose()
            );
            require!(offset >= free, "{} overlaps the member before it, which ends at {free}", whose());
            is_after_open_end = cx.op_of(member.ty) == Op::TypeRuntimeArray;
            if let Some(extent) = self.layouts.extent(member) {
                if let Err(Misplaced::Unaligned { alignment }) = extent.check_offset(offset, self.rules) {
                    fail!("{} is not aligned to {alignment} bytes", whose());
                }
                let straddles = extent.check_offset(phase + offset, self.rules) == Err(Misplaced::Straddles);
                require!(!straddles, "{} straddles a boundary of {SLOT_BYTES} bytes", whose());

                free = self.free_after(member, extent, offset).unwrap_or(offset);
            }
            self.check(member, phase + offset)?;
        }
        Ok(())
    }

    /// `spirv-val` ends a matrix after its last row, or after the stride of its last column.
    fn free_after(&self, member: Member, extent: Extent, offset: u64) -> Option<u64> {
        let Some(vectors) = self.layouts.matrix_vectors(member) else { return extent.free_after(offset, self.rules) };
        let size = match member.major? {
            Major::Row if self.cx.options.pedantic => return extent.free_after(offset, self.rules),
            Major::Row => extent.size?,
            Major::Column => vectors.count * member.matrix_stride?,
        };
        Some(offset.saturating_add(size))
    }
}
