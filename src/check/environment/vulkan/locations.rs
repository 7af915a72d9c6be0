//! The locations of a stage's inputs and outputs.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::environment::stages::Stages;
use crate::check::frame::*;
use crate::spec::ExecutionModel;

/// How many parts of a variable are placed. No device has that many locations, and a type may have any size.
const PARTS: u32 = 4096;

/// Locations are counted apart for each storage class, for patches, and for each blending index and vertex stream.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Space {
    class: StorageClass,
    is_patch: bool,
    index: u32,
    stream: u32,
}

struct Assignment<'a> {
    cx: &'a Context<'a>,
    /// The components of each location that are in use, one bit each.
    taken: FxHashMap<(Space, u32), u8>,
    /// How many more parts of types may be visited for one variable.
    budget: u32,
}

pub fn check(cx: &Context, report: &mut Report) {
    let module = cx.module;
    let graphics = Stages::VERTEX.or(Stages::TESSELLATION).or(Stages::GEOMETRY).or(Stages::FRAGMENT);
    cx.entry_points.iter().filter(|entry| graphics.has(entry.model)).for_each(|entry| {
        let (mut assignment, mut listed) =
            (Assignment { cx, taken: FxHashMap::default(), budget: 0 }, FxHashSet::default());
        report.each(entry.interface(module).filter(|&id| listed.insert(id)), |inst| assignment.variable(entry, inst.id))
    })
}

impl Assignment<'_> {
    fn variable(&mut self, entry: &EntryPoint, id: Id) -> Verdict {
        let (cx, module) = (self.cx, self.cx.module);
        let Type::Pointer { class: class @ (StorageClass::Input | StorageClass::Output), pointee: Some(mut ty) } =
            module.value_type(id)
        else {
            return Ok(());
        };
        let (has, word) = (|kind| module.has_decoration(id, kind), |kind| module.decoration_word(id, kind));
        if class == StorageClass::Input && entry.model == ExecutionModel::Fragment && cx.shape(ty).lanes > 0 {
            require!(
                has(Decoration::Flat) || !cx.contains(ty, Contents::DISCRETE),
                "integers and doubles are not interpolated, so the input must be Flat"
            );
        }
        if has(Decoration::BuiltIn) || cx.has_built_in_member(cx.without_arrays(ty)) {
            require!(
                !has(Decoration::Location) && !has(Decoration::Component),
                "a built-in has no Location or Component"
            );
            return Ok(());
        }
        let is_per_vertex = match entry.model {
            ExecutionModel::TessellationControl => !has(Decoration::Patch),
            ExecutionModel::TessellationEvaluation | ExecutionModel::Geometry => {
                class == StorageClass::Input && !has(Decoration::Patch)
            }
            _ => has(Decoration::PerVertexKHR),
        };
        if is_per_vertex && matches!(module.op(ty), Op::TypeArray | Op::TypeRuntimeArray) {
            ty = module.arg(ty, 0);
        }
        let space = Space {
            class,
            is_patch: has(Decoration::Patch),
            index: word(Decoration::Index).unwrap_or(0),
            stream: word(Decoration::Stream).unwrap_or(0),
        };
        self.budget = PARTS;
        match word(Decoration::Location) {
            Some(location) => {
                require!(
                    module.decorations(ty).all(|found| found.kind != Decoration::Location),
                    "a variable and its members cannot both have a Location"
                );
                self.place(space, ty, location, word(Decoration::Component).unwrap_or(0)).map(drop)
            }
            None => self.members(space, ty),
        }
    }

    fn members(&mut self, space: Space, block: Id) -> Verdict {
        let module = self.cx.module;
        require!(self.cx.is_block(block), "in Vulkan an input or an output needs a Location");
        let words: FxHashMap<_, _> = module
            .decorations(block)
            .map(|found| ((found.member, found.kind), found.operands.number() as u32))
            .collect();
        for (member, ty) in (0..).zip(module.operands(block).ids()) {
            let word = |kind| words.get(&(Some(member), kind)).copied();
            let location = word(Decoration::Location)
                .ok_or_else(|| format!("in Vulkan the variable, or its member {member}, needs a Location"))?;
            self.place(space, ty, location, word(Decoration::Component).unwrap_or(0))?;
        }
        Ok(())
    }

    /// Takes the locations of a value of `ty`, and returns the one after them. Types nest only to a fixed depth.
    fn place(&mut self, space: Space, ty: Id, mut location: u32, component: u32) -> Verdict<u32> {
        let module = self.cx.module;
        self.budget = self.budget.saturating_sub(1);
        if matches!(module.op(ty), Op::TypeStruct | Op::TypeArray | Op::TypeMatrix) {
            for part in (0..module.part_count(ty).unwrap_or(1)).filter_map(|index| module.part_type(ty, index)) {
                if self.budget == 0 {
                    break;
                }
                location = self.place(space, part, location, component)?;
            }
            return Ok(location);
        }
        let shape = self.cx.shape(ty);
        let count = u32::from(shape.lanes.clamp(1, 4)) * if shape.width == 64 { 2 } else { 1 };
        require!(
            component < 4 && (component + count <= 4 || component == 0),
            "{count} components do not fit from Component {component} on"
        );
        let wanted = (u8::MAX >> (8 - count)) << component;
        for bits in [wanted & 0xf, wanted >> 4].into_iter().filter(|&bits| bits != 0) {
            let taken = self.taken.entry((space, location)).or_default();
            require!(
                *taken & bits == 0,
                "location {location} is taken by another {:?} variable or member",
                space.class
            );
            *taken |= bits;
            location = location.wrapping_add(1);
        }
        Ok(location)
    }
}
