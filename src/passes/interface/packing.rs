//! Laying a struct out anew, without the holes that its offsets leave.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Diagnostic, Id, limits};
use crate::edit::flatten_decorations;
use crate::ir::views::Name;
use crate::ir::{Module, Type};
use crate::listing::Operand::Word;
use crate::listing::Operands;
use crate::meaning::layout::{Category, Extent, Layouts, Major, Member, Rules, array_size, members, round_up};
use crate::spec::{Decoration, Op, Section};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    Std140,
    Std430,
    Scalar,
    /// Like std140, but a vector only may not straddle 16 bytes, and the end of an array or a matrix is not padded.
    HlslCbuffer,
}

impl Packing {
    fn rules(self) -> Rules {
        match self {
            Self::Std140 => Rules::STD140,
            Self::Std430 => Rules::STD430,
            Self::Scalar => Rules::SCALAR,
            Self::HlslCbuffer => Rules::STD140.relaxed(),
        }
    }
}

/// Packs each struct that has that name and an explicit layout, with the arrays and structs in it.
pub fn pack_struct(module: &mut Module, name: &str, packing: Packing) -> Result<bool, Diagnostic> {
    let named = module.section(Section::Names).iter().filter_map(|&id| {
        let Name { target } = module.view(id)?;
        (module.rest::<Name>(id).split_string().0 == name.as_bytes()).then_some(target)
    });
    let roots: Vec<Id> = named.filter(|&ty| module.op(ty) == Op::TypeStruct && is_laid_out(module, ty)).collect();
    if roots.is_empty() {
        return Err(Diagnostic::error(format!("no struct with an explicit layout has the name `{name}`")));
    }
    let refusal = |module: &Module, Obstacle { ty, reason }| {
        Diagnostic::error(format!("`{name}` cannot be packed: {} {reason}", module.describe(ty))).at(module.place(ty))
    };
    let layouts = Layouts::new(module, packing.rules());
    let mut plan = Plan { module, packing, layouts, structs: FxHashMap::default(), literals: FxHashMap::default() };
    let planned = roots.iter().try_for_each(|&ty| plan.extent(Member::of_type(ty), 0).map(drop));
    planned.and_then(|()| plan.check_other_holders()).map_err(|obstacle| refusal(module, obstacle))?;
    let Plan { literals, .. } = plan;
    if changes(module, &literals).is_empty() {
        return Ok(false);
    }
    flatten_decorations(module);
    for Change { inst, value, .. } in changes(module, &literals) {
        module.operands_mut(inst).iter_mut().rev().take(1).for_each(|literal| *literal = Word(value));
    }
    Ok(true)
}

fn is_laid_out(module: &Module, ty: Id) -> bool {
    module.decorations(ty).any(|found| matches!(found.kind, Decoration::Offset | Decoration::ArrayStride))
}

struct Obstacle {
    ty: Id,
    reason: &'static str,
}

/// For each type, the literals of its decorations and of its members'.
type Literals = FxHashMap<Id, FxHashMap<(Option<u32>, Decoration), u32>>;

struct Change {
    ty: Id,
    inst: Id,
    value: u32,
}

fn changes(module: &Module, literals: &Literals) -> Vec<Change> {
    let mut changes = Vec::new();
    for (&ty, wanted) in literals {
        for found in module.decorations(ty) {
            if let Some(&value) =
                wanted.get(&(found.member, found.kind)).filter(|&&value| found.operands != [Word(value)])
            {
                changes.push(Change { ty, inst: found.inst, value });
            }
        }
    }
    changes
}

/// The room that a type will take, and the stride of the matrices that it is or is an array of.
#[derive(Clone, Copy)]
struct Packed {
    extent: Extent,
    matrix_stride: Option<u64>,
}

struct Plan<'m> {
    module: &'m Module,
    packing: Packing,
    layouts: Layouts<'m>,
    structs: FxHashMap<Id, Extent>,
    literals: Literals,
}

impl Plan<'_> {
    fn extent(&mut self, member: Member, depth: u32) -> Result<Packed, Obstacle> {
        let (ty, unsized_type) = (member.ty, Obstacle { ty: member.ty, reason: "has no size in memory" });
        let mut matrix_stride = None;
        let extent = match self.module.decode_type(ty) {
            _ if depth > limits::TYPE_DEPTH => return Err(Obstacle { ty, reason: "is nested too deeply" }),
            Type::Struct { .. } => self.structure(ty, depth)?,
            Type::Array { element, .. } | Type::RuntimeArray { element } => {
                let element = self.extent(member.element(element), depth + 1)?;
                let (extent, stride) =
                    self.array(element.extent, self.module.part_count(ty).map(u64::from)).ok_or(unsized_type)?;
                self.state(ty, None, Decoration::ArrayStride, stride)?;
                matrix_stride = element.matrix_stride;
                extent
            }
            Type::Matrix { .. } => {
                let vectors =
                    self.layouts.matrix_vectors(Member { major: member.major.or(Some(Major::Column)), ..member });
                let (extent, stride) =
                    vectors.and_then(|vectors| self.array(vectors.each, Some(vectors.count))).ok_or(unsized_type)?;
                matrix_stride = Some(stride);
                extent
            }
            _ => self.layouts.extent(member).ok_or(unsized_type)?,
        };
        Ok(Packed { extent, matrix_stride })
    }

    /// With its stride.
    fn array(&self, element: Extent, count: Option<u64>) -> Option<(Extent, u64)> {
        let (alignment, size) = (self.alignment_around(element.alignment), element.size?);
        let stride = round_up(size, alignment);
        let size = count.map(|count| array_size(size, stride, count));
        Some((Extent { category: Category::Aggregate, alignment, size }, stride))
    }

    fn alignment_around(&self, parts: u64) -> u64 {
        // A register of HLSL has 16 bytes, whatever is in it.
        let parts = if self.packing == Packing::HlslCbuffer { 1 } else { parts };
        self.packing.rules().aggregate_alignment(parts)
    }

    fn structure(&mut self, ty: Id, depth: u32) -> Result<Extent, Obstacle> {
        if let Some(&known) = self.structs.get(&ty) {
            return Ok(known);
        }
        let rules = self.packing.rules();
        let (mut free, mut size, mut alignment) = (Some(0), Some(0), 1);
        for (member, index) in members(self.module, ty).into_iter().zip(0..) {
            let Packed { extent, matrix_stride } = self.extent(member, depth + 1)?;
            let start = free.ok_or(Obstacle { ty, reason: "has a member after an array whose length is not known" })?;
            let offset = extent.first_offset(start, rules);
            self.state(ty, Some(index), Decoration::Offset, offset)?;
            matrix_stride
                .into_iter()
                .try_for_each(|stride| self.state(ty, Some(index), Decoration::MatrixStride, stride))?;
            size = extent.size.map(|size| offset.saturating_add(size));
            let is_unpadded = self.packing == Packing::HlslCbuffer && self.module.op(member.ty) != Op::TypeStruct;
            free = if is_unpadded { size } else { extent.free_after(offset, rules) };
            alignment = alignment.max(extent.alignment);
        }
        let extent = Extent { category: Category::Aggregate, alignment: self.alignment_around(alignment), size };
        self.structs.insert(ty, extent);
        Ok(extent)
    }

    fn state(&mut self, ty: Id, member: Option<u32>, kind: Decoration, value: u64) -> Result<(), Obstacle> {
        let value = u32::try_from(value).map_err(|_| Obstacle { ty, reason: "is too large" })?;
        match self.literals.entry(ty).or_default().insert((member, kind), value) {
            Some(other) if other != value => Err(Obstacle { ty, reason: "would need two strides" }),
            _ => Ok(()),
        }
    }

    /// A type has one layout, so none may change that is also part of a layout which stays.
    fn check_other_holders(&self) -> Result<(), Obstacle> {
        let module = self.module;
        let mut changed: FxHashSet<Id> = changes(module, &self.literals).iter().map(|change| change.ty).collect();
        for &ty in module.globals().iter().filter(|&&id| module.op(id).is_type()) {
            let is_pointer = module.op(ty) == Op::TypePointer;
            let Some(part) = module.operands(ty).ids().find(|part| changed.contains(part)) else { continue };
            if self.literals.contains_key(&ty) {
                changed.insert(ty);
            } else if is_laid_out(module, ty) && !is_pointer {
                return Err(Obstacle { ty: part, reason: "would change, and is also part of another type" });
            }
        }
        Ok(())
    }
}
