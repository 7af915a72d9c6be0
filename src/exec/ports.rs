//! Inputs, outputs and payloads, named as the rest of the pipeline names them and never by id.

use std::fmt;

use rustc_hash::FxHashMap;

use super::stop::Result;
use super::types::{Form, LayoutRef, Leaf, Types};
use crate::base::Id;
use crate::ir::{Module, Type};
use crate::spec::{BuiltIn, Decoration, StorageClass};

/// What identifies a variable, or a member of a block, to the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tag {
    BuiltIn(u32),
    Location {
        location: u32,
        component: u32,
        index: u32,
    },
    /// Its storage class alone.
    None,
}

/// The name of one scalar of the interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Port {
    pub class: StorageClass,
    pub tag: Tag,
    /// The index in the variable, if that is an array.
    pub element: Option<u32>,
    /// Counts the scalars in what is tagged.
    pub scalar: u32,
}

impl Port {
    pub fn built_in(self) -> Option<BuiltIn> {
        if let Tag::BuiltIn(word) = self.tag { BuiltIn::from_word(word) } else { None }
    }

    /// Whether it has a value before the shader starts.
    pub fn is_incoming(self) -> bool {
        use StorageClass::*;
        !matches!(self.class, Output | RayPayloadKHR | CallableDataKHR)
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.class)?;
        match (self.built_in(), self.tag) {
            (Some(built_in), _) => write!(f, " {built_in:?}")?,
            (_, Tag::Location { location, component: 0, index: 0 }) => write!(f, " location {location}")?,
            (_, Tag::Location { location, component, index: 0 }) => write!(f, " location {location}.{component}")?,
            (_, Tag::Location { location, index, .. }) => write!(f, " location {location} index {index}")?,
            _ => {}
        }
        self.element.map_or(Ok(()), |element| write!(f, " element {element}"))?;
        write!(f, " [{}]", self.scalar)
    }
}

/// The port and the type of each cell of a variable. One that only the shader sees has none.
pub fn ports_of(
    module: &Module,
    types: &Types,
    variable: Id,
    class: StorageClass,
    contents: LayoutRef,
) -> Result<Vec<(Port, Leaf)>> {
    use StorageClass::*;
    let tag = match class {
        Input | Output | RayPayloadKHR | CallableDataKHR => tag_of(|kind| module.decoration_word(variable, kind)),
        IncomingRayPayloadKHR | IncomingCallableDataKHR | HitAttributeKHR | TaskPayloadWorkgroupEXT => None,
        _ => return Ok(Vec::new()),
    };
    let Some(ty) = module.pointee(variable).filter(|_| types[contents].cells > 0) else { return Ok(Vec::new()) };
    let (ty, layout, len) = match (module.decode_type(ty), &types[contents].form) {
        (Type::Array { element: ty, .. }, &Form::Sequence { element, len, .. }) => (ty, element, len),
        _ => (ty, contents, None),
    };

    let decorations: FxHashMap<_, _> = module
        .decorations(ty)
        .filter_map(|found| Some(((found.member?, found.kind), found.operands.first()?.word()?)))
        .collect();
    let mut ports = Vec::new();
    let mut port = Port { class, tag: tag.unwrap_or(Tag::None), element: len.map(|_| 0), scalar: 0 };
    let members = if let Form::Struct(parts) = &types[layout].form { &parts[..] } else { &[] };
    for (member, layout) in
        (0..).zip(members.iter().map(|part| part.layout).chain(members.is_empty().then_some(layout)))
    {
        if let Some(tag) = tag_of(|kind| decorations.get(&(member, kind)).copied()) {
            port = Port { tag, scalar: 0, ..port };
        }
        types.for_each_leaf(layout, |at| {
            ports.push((port, at.leaf));
            port.scalar += 1;
            Ok(())
        })?;
    }
    let first = ports.len();
    for element in 1..len.unwrap_or(1) as u32 {
        ports.extend_from_within(..first);
        ports.iter_mut().rev().take(first).for_each(|(port, _)| port.element = Some(element));
    }
    Ok(ports)
}

fn tag_of(decoration: impl Fn(Decoration) -> Option<u32>) -> Option<Tag> {
    let or_zero = |kind| decoration(kind).unwrap_or(0);
    let located = |location| Tag::Location {
        location,
        component: or_zero(Decoration::Component),
        index: or_zero(Decoration::Index),
    };
    decoration(Decoration::Location).map(located).or_else(|| decoration(Decoration::BuiltIn).map(Tag::BuiltIn))
}
