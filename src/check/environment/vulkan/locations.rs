//! The locations and components that a stage's inputs and outputs take.

use rustc_hash::{FxHashMap, FxHashSet};

use super::interfaces::{GRAPHICS, INTERPOLATIONS, is_built_in};
use crate::check::environment::common::{Variable, listed, one_of, stage_data, standalone, variable};
use crate::check::frame::*;
use crate::spec::{ExecutionModel, Stages};

pub const RULES: &[Rule] = &[
    Rule::entry_point("location.declared", declared).vulkan(standalone!("Location-04916")),
    Rule::entry_point("location.overlap", overlap).only(Environments::VULKAN),
    Rule::module("location.tile-image", tile_images)
        .vulkan(standalone!("TileImageEXT-08723"))
        .when(|cx| cx.has(Capability::TileImageColorReadAccessEXT)),
];

/// No device has this many locations, and a type may have any size, so those from here on are not followed.
const LOCATIONS: u32 = 4096;
const ALL_COMPONENTS: u8 = 0b1111;

/// The inputs and outputs of `entry` that are no built-ins, each once, with the type of one vertex or primitive.
fn user_variables(cx: &Context, entry: &EntryPoint) -> impl Iterator<Item = (Variable, Id)> {
    let has_locations = GRAPHICS.has(entry.model) || Stages::MESH.has(entry.model) && cx.options.pedantic;
    let (model, mut seen) = (entry.model, FxHashSet::default());
    let variables = stage_data(cx, listed(cx, entry)).filter(move |found| has_locations && seen.insert(found.id));
    variables.filter_map(move |variable| {
        let data = variable.data.filter(|&data| !is_built_in(cx, variable.id, data))?;
        let (has, is_input) =
            (|kind| cx.module.has_decoration(variable.id, kind), variable.class == StorageClass::Input);
        let is_arrayed = match model {
            ExecutionModel::TessellationControl => !has(Decoration::Patch),
            ExecutionModel::TessellationEvaluation => is_input && !has(Decoration::Patch),
            ExecutionModel::Geometry => is_input,
            ExecutionModel::MeshEXT | ExecutionModel::MeshNV => !is_input,
            _ => has(Decoration::PerVertexKHR),
        };
        let is_ordinary = !has(Decoration::PerTaskNV) && !has(Decoration::PerViewNV);
        is_ordinary.then(|| (variable, if is_arrayed { one_of(cx, data) } else { data }))
    })
}

/// Where a variable or a member starts.
#[derive(Clone, Copy, Default)]
struct Start {
    location: Option<u32>,
    component: u32,
}

/// The starts of the members of `ty`, with their types. Another type than a struct has none.
fn member_starts(cx: &Context, ty: Id) -> Vec<(Start, Id)> {
    let Type::Struct { members } = cx.module.decode_type(ty) else { return Vec::new() };
    let mut starts: Vec<_> = members.ids().map(|member| (Start::default(), member)).collect();
    for found in cx.module.decorations(ty) {
        match (found.kind, found.member.and_then(|index| starts.get_mut(index as usize))) {
            (Decoration::Location, Some((start, _))) => start.location = found.operands.words().next(),
            (Decoration::Component, Some((start, _))) => start.component = found.operands.number() as u32,
            _ => {}
        }
    }
    starts
}

/// The parts of a variable that say where they start: itself, or else the members of its block.
fn parts(cx: &Context, variable: Id, ty: Id) -> Vec<(Start, Id)> {
    let word = |kind| cx.module.decoration_word(variable, kind);
    match word(Decoration::Location) {
        None if cx.is_block(ty) => member_starts(cx, ty),
        location => vec![(Start { location, component: word(Decoration::Component).unwrap_or(0) }, ty)],
    }
}

/// Counts the locations that types take. Each is counted once, however often others repeat it.
struct Sizes<'a> {
    cx: &'a Context<'a>,
    structs: FxHashMap<Id, u32>,
}

impl Sizes<'_> {
    /// Recurses on parts, as deep as types may nest.
    fn of(&mut self, ty: Id) -> Verdict<u32> {
        let cx = self.cx;
        let (element, count) = elements(cx, ty);
        let each = match cx.module.decode_type(element) {
            Type::Struct { .. } => self.of_struct(element)?,
            Type::Matrix { column, len } => self.of(column)?.saturating_mul(len),
            // Other rules refuse these in an interface.
            Type::Bool | Type::Pointer { .. } | Type::RuntimeArray { .. } => 1,
            _ if cx.shape(element).is_scalar_or_vector(Kinds::ALL) => components(cx.shape(element)).div_ceil(4),
            _ => fail!("{} cannot have a location", cx.name(element)),
        };
        Ok(each.saturating_mul(count))
    }

    fn of_struct(&mut self, ty: Id) -> Verdict<u32> {
        if let Some(&known) = self.structs.get(&ty) {
            return Ok(known);
        }
        let mut count = 0_u32;
        for (index, (start, member)) in member_starts(self.cx, ty).into_iter().enumerate() {
            require!(
                start.location.is_none(),
                vuid = standalone!("Location-04918"),
                "member {index} of {} cannot have a Location, since what holds it has one",
                self.cx.name(ty)
            );
            count = count.saturating_add(self.of(member)?);
        }
        self.structs.insert(ty, count);
        Ok(count)
    }
}

/// What `ty` is an array of, with how many there are in all dimensions. An open length counts as one.
fn elements(cx: &Context, mut ty: Id) -> (Id, u32) {
    let mut count = 1_u32;
    while let Type::Array { element, len } = cx.module.decode_type(ty) {
        count = count.saturating_mul(cx.module.index_value(len).unwrap_or(1));
        ty = element;
    }
    (ty, count)
}

/// The 32-bit components of a scalar or a vector.
fn components(shape: Shape) -> u32 {
    u32::from(shape.lanes.clamp(1, 4)) * if shape.width == 64 { 2 } else { 1 }
}

fn declared(cx: &Context, reach: &Reach, report: &mut Report) {
    let mut sizes = Sizes { cx, structs: FxHashMap::default() };
    for (variable, ty) in user_variables(cx, reach.entry) {
        report.each([variable.id], |_| {
            require!(
                reach.entry.model == ExecutionModel::Fragment
                    || !cx.module.has_decoration(variable.id, Decoration::Index),
                "only the outputs of a fragment shader have an Index"
            );
            for (index, (start, part)) in parts(cx, variable.id, ty).into_iter().enumerate() {
                match start.location {
                    Some(_) => _ = sizes.of(part)?,
                    None if part != ty => fail!(
                        vuid = standalone!("Location-04919"),
                        "in Vulkan the variable, or its member {index}, needs a Location"
                    ),
                    None if cx.op_of(ty) == Op::TypeStruct => {
                        fail!(
                            vuid = standalone!("Location-04917"),
                            "in Vulkan a struct that is no Block needs a Location"
                        )
                    }
                    None => fail!("in Vulkan an input or an output needs a Location"),
                }
            }
            Ok(())
        });
    }
}

/// Locations are counted apart for each storage class, for patches, and for each blending index and vertex stream.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Space {
    class: StorageClass,
    is_patch: bool,
    is_second_source: bool,
    stream: u32,
}

impl Space {
    fn of(cx: &Context, model: ExecutionModel, variable: Variable) -> Self {
        let word = |kind| cx.module.decoration_word(variable.id, kind);
        let has_streams = model == ExecutionModel::Geometry && variable.class == StorageClass::Output;
        Self {
            class: variable.class,
            is_patch: cx.module.has_decoration(variable.id, Decoration::Patch),
            is_second_source: word(Decoration::Index) == Some(1),
            stream: word(Decoration::Stream).filter(|_| has_streams).unwrap_or(0),
        }
    }
}

/// The variable that has each component of a location.
type Owners = [Option<Id>; 4];

/// The components that a part takes of each of its locations, over and over. Structs and matrices take them all.
fn pattern(cx: &Context, start: Start, ty: Id) -> Vec<u8> {
    let shape = cx.shape(elements(cx, ty).0);
    if !shape.is_scalar_or_vector(Kinds::ALL) {
        return vec![ALL_COMPONENTS];
    }
    let bits = u8::MAX >> (8 - components(shape));
    if bits > ALL_COMPONENTS { vec![ALL_COMPONENTS, bits >> 4] } else { vec![bits << start.component.min(4)] }
}

fn overlap(cx: &Context, reach: &Reach, report: &mut Report) {
    let mut sizes = Sizes { cx, structs: FxHashMap::default() };
    let mut taken = FxHashMap::<(Space, u32), Owners>::default();
    for (variable, ty) in user_variables(cx, reach.entry) {
        let space = Space::of(cx, reach.entry.model, variable);
        report.each([variable.id], |_| {
            for (start, part) in parts(cx, variable.id, ty) {
                let (Some(first), Ok(count)) = (start.location, sizes.of(part)) else { break };
                let locations = first..first.saturating_add(count).min(LOCATIONS);
                for (location, &bits) in locations.zip(pattern(cx, start, part).iter().cycle()) {
                    let owners = taken.entry((space, location)).or_default();
                    take(cx, owners, variable, location, bits)?;
                    if reach.entry.model == ExecutionModel::Fragment && space.class == StorageClass::Input {
                        are_interpolated_alike(cx, owners, variable.id)?;
                    }
                }
            }
            Ok(())
        });
    }
}

fn take(cx: &Context, owners: &mut Owners, variable: Variable, location: u32, bits: u8) -> Verdict {
    let is_input = variable.class == StorageClass::Input;
    for (component, owner) in owners.iter_mut().enumerate().filter(|(component, _)| bits >> component & 1 != 0) {
        if let Some(other) = owner.replace(variable.id) {
            fail!(
                vuid = if is_input { standalone!("OpEntryPoint-08721") } else { standalone!("OpEntryPoint-08722") },
                "component {component} of location {location} is taken by {}",
                cx.name(other)
            );
        }
    }
    Ok(())
}

fn are_interpolated_alike(cx: &Context, owners: &Owners, variable: Id) -> Verdict {
    if !cx.options.pedantic {
        return Ok(());
    }
    let kinds = || INTERPOLATIONS.into_iter().chain([Decoration::PerVertexKHR]);
    let differs = |&other: &Id| {
        kinds().any(|kind| cx.module.has_decoration(other, kind) != cx.module.has_decoration(variable, kind))
    };
    match owners.iter().flatten().copied().find(differs) {
        Some(other) => fail!(
            vuid = standalone!("Input-10604"),
            "it shares a location with {}, which is interpolated otherwise",
            cx.name(other)
        ),
        None => Ok(()),
    }
}

fn tile_images(cx: &Context, report: &mut Report) {
    let is_tile_image = |&id: &Id| variable(cx, id).is_some_and(|found| found.class == StorageClass::TileImageEXT);
    report.each(cx.section(Section::Globals).filter(is_tile_image), |inst| {
        require!(cx.module.has_decoration(inst.id, Decoration::Location), "a tile image needs a Location");
        Ok(())
    });
    for entry in &cx.entry_points {
        let mut taken = FxHashMap::default();
        report.each(entry.interface(cx.module).filter(is_tile_image), |inst| {
            let Some(location) = cx.module.decoration_word(inst.id, Decoration::Location) else { return Ok(()) };
            let owner = *taken.entry(location).or_insert(inst.id);
            require!(owner == inst.id, "location {location} is taken by {}", cx.name(owner));
            Ok(())
        });
    }
}
