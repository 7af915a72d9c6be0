//! An interface as text, and as the items that `info` lists and a review compares.

use std::fmt::{self, Display};

use super::{Declaration, DescriptorKind, Dimension, EntryPoint, Interface, Member, StageVariable, Struct};
use crate::view::words::{Vocabulary, comma_separated, one_line, quoted};

/// What an item is about. The outside finds it by this and its place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Topic {
    /// Such as `Fragment "main"`, for what belongs to one entry point.
    pub entry_point: Option<String>,
    /// Such as `binding` or `input`.
    pub kind: &'static str,
}

/// One line of an interface.
pub struct Item<'a> {
    pub topic: Topic,
    /// Such as `set 0 binding 1`.
    pub place: String,
    /// What is said of it besides its declaration.
    pub remark: String,
    pub declaration: Option<&'a Declaration>,
}

impl Interface {
    pub(crate) fn items(&self) -> Vec<Item<'_>> {
        let mut list = List { items: Vec::new(), entry_point: None };
        list.add("version", "version".to_owned(), format!("SPIR-V {}", self.version), None);
        for capability in &self.capabilities {
            list.add("capability", format!("capability {capability:?}"), String::new(), None);
        }
        for extension in &self.extensions {
            list.add("extension", format!("extension {}", one_line(extension)), String::new(), None);
        }
        self.entry_points.iter().for_each(|entry_point| list.add_entry_point(entry_point));
        for resource in &self.bindings {
            let place = format!("set {} binding {}", resource.set, resource.binding);
            list.add("binding", place, resource.kind.to_string(), Some(&resource.declaration));
        }
        for block in &self.push_constants {
            list.add("push constants", "push constants".to_owned(), String::new(), Some(block));
        }
        for constant in &self.spec_constants {
            let (place, default) = (format!("spec constant {}", constant.id), format!("default {}", constant.default));
            list.add("spec constant", place, default, Some(&constant.declaration));
        }
        for other in &self.others {
            list.add(
                "other",
                other.storage.map_or_else(|| "function".to_owned(), Vocabulary::storage),
                String::new(),
                Some(other),
            );
        }
        list.items
    }

    fn write_members(&self, f: &mut fmt::Formatter<'_>, depth: usize, structure: &Struct) -> fmt::Result {
        structure.members.iter().try_for_each(|member| writeln!(f, "{:1$}{member}", "", 2 * depth))
    }
}

struct List<'a> {
    items: Vec<Item<'a>>,
    entry_point: Option<String>,
}

impl<'a> List<'a> {
    fn add(&mut self, kind: &'static str, place: String, remark: String, declaration: Option<&'a Declaration>) {
        self.items.push(Item {
            topic: Topic { entry_point: self.entry_point.clone(), kind },
            place,
            remark,
            declaration,
        });
    }

    fn add_entry_point(&mut self, entry_point: &'a EntryPoint) {
        let title = format!("{:?} {}", entry_point.stage, quoted(entry_point.name.as_bytes()));
        self.add("entry point", format!("entry point {title}"), String::new(), None);
        self.entry_point = Some(title);
        if let Some([x, y, z]) = entry_point.workgroup_size {
            self.add("workgroup size", "workgroup size".to_owned(), format!("{x} x {y} x {z}"), None);
        }
        if !entry_point.modes.is_empty() {
            self.add("modes", "modes".to_owned(), comma_separated(&entry_point.modes), None);
        }
        for (kind, variables) in [("input", &entry_point.inputs), ("output", &entry_point.outputs)] {
            for variable in variables {
                self.add(kind, format!("{kind} {}", variable.place()), String::new(), Some(&variable.declaration));
            }
        }
        for (at, parameter) in entry_point.parameters.iter().enumerate() {
            self.add("parameter", format!("parameter {at}"), String::new(), Some(parameter));
        }
        self.entry_point = None;
    }
}

impl Item<'_> {
    /// All but its place: `Params p, uniform buffer, 24 bytes`.
    pub fn description(&self, interface: &Interface) -> String {
        let structure = self.declaration.and_then(|declaration| interface.structs.get(declaration.structure?));
        let size = structure.and_then(Struct::size_in_words);
        let remark = Some(self.remark.clone()).filter(|remark| !remark.is_empty());
        comma_separated(self.declaration.map(Declaration::to_string).into_iter().chain(remark).chain(size))
    }
}

impl StageVariable {
    fn place(&self) -> String {
        match (self.location, self.component, self.built_in) {
            (_, _, Some(built_in)) => format!("{built_in:?}"),
            (Some(location), Some(component), _) => format!("location {location}.{component}"),
            (Some(location), None, _) => format!("location {location}"),
            (None, ..) => "block".to_owned(),
        }
    }
}

impl Struct {
    /// `24`, or `16 + 4n` if it ends in an array without a fixed length.
    pub(crate) fn size_formula(&self) -> Option<String> {
        let size = self.size?;
        Some(match self.members.iter().find(|member| member.size.is_none()).map(|member| member.array_stride) {
            None => size.to_string(),
            Some(Some(stride)) if size == 0 => format!("{stride}n"),
            Some(Some(stride)) => format!("{size} + {stride}n"),
            Some(None) => format!("at least {size}"),
        })
    }

    fn size_in_words(&self) -> Option<String> {
        Some(self.size_formula()? + " bytes")
    }
}

impl Member {
    /// Its type, with all that is said of it but its name and its offset.
    pub(crate) fn form(&self) -> String {
        let major = self.is_row_major.then(|| "row_major".to_owned());
        let stride = self.matrix_stride.map(|stride| format!("matrix_stride = {stride}"));
        form(&self.declaration, major.into_iter().chain(stride))
    }
}

impl Declaration {
    /// Its type, with its qualifiers.
    pub(crate) fn form(&self) -> String {
        form(self, [])
    }
}

fn form(declaration: &Declaration, more: impl IntoIterator<Item = String>) -> String {
    let qualifiers = comma_separated(more.into_iter().chain(declaration.qualifiers.iter().cloned()));
    if qualifiers.is_empty() {
        declaration.type_name.clone()
    } else {
        format!("[{qualifiers}] {}", declaration.type_name)
    }
}

/// A struct is listed under the first declaration that has it, or else at the end.
impl Display for Interface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "SPIR-V {}", self.version)?;
        writeln!(f, "capabilities: {}", comma_separated(self.capabilities.iter().map(|it| format!("{it:?}"))))?;
        if !self.extensions.is_empty() {
            writeln!(f, "extensions: {}", comma_separated(self.extensions.iter().map(|name| one_line(name))))?;
        }
        let mut is_listed = vec![false; self.structs.len()];
        for item in
            self.items().iter().filter(|item| !["version", "capability", "extension"].contains(&item.topic.kind))
        {
            let (depth, description) = (usize::from(item.topic.entry_point.is_some()), item.description(self));
            let colon = if description.is_empty() { "" } else { ": " };
            writeln!(f, "{:indent$}{}{colon}{description}", "", item.place, indent = 2 * depth)?;
            if let Some(at) = item.declaration.and_then(|declaration| declaration.structure)
                && is_listed.get_mut(at).is_some_and(|is_listed| !std::mem::replace(is_listed, true))
            {
                self.write_members(f, depth + 1, &self.structs[at])?;
            }
        }
        for (structure, _) in self.structs.iter().zip(is_listed).filter(|(_, is_listed)| !is_listed) {
            let size = structure.size_in_words().map(|size| format!(": {size}")).unwrap_or_default();
            writeln!(f, "struct {}{size}", structure.name)?;
            self.write_members(f, 1, structure)?;
        }
        Ok(())
    }
}

/// As in `[flat] uint index`.
impl Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.form())?;
        // A block without an instance name is called by its type.
        if self.name == self.type_name { Ok(()) } else { write!(f, " {}", one_line(&self.name)) }
    }
}

/// As in `float gain @16`.
impl Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.form(), one_line(&self.declaration.name))?;
        self.offset.map_or(Ok(()), |offset| write!(f, " @{offset}"))
    }
}

/// As in `64 (spec constant 0)`.
impl Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.size, self.spec_id) {
            (Some(size), Some(id)) => write!(f, "{size} (spec constant {id})"),
            (Some(size), None) => write!(f, "{size}"),
            (None, _) => f.write_str("(computed)"),
        }
    }
}

/// As in `uniform buffer`.
impl Display for DescriptorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sampler => "sampler",
            Self::CombinedImageSampler => "combined image sampler",
            Self::SampledImage => "sampled image",
            Self::StorageImage => "storage image",
            Self::UniformTexelBuffer => "uniform texel buffer",
            Self::StorageTexelBuffer => "storage texel buffer",
            Self::UniformBuffer => "uniform buffer",
            Self::StorageBuffer => "storage buffer",
            Self::InputAttachment => "input attachment",
            Self::AccelerationStructure => "acceleration structure",
            Self::Other => "other resource",
        })
    }
}
