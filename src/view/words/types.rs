//! Types under their names in GLSL.

use super::Vocabulary;
use super::arguments::{enumerant, lower_camel};
use super::expr::comma_separated;
use crate::base::Id;
use crate::ir::Type;
use crate::ir::views::ImageType;
use crate::listing::Operands;
use crate::spec::{Decoration, Dim, EnumKind, Op, OperandKind, StorageClass};

impl Vocabulary {
    pub fn type_name(&self, ty: Id) -> String {
        self.name(ty).map_or_else(|| self.spell_type(ty), str::to_owned)
    }

    /// What the name of a declared type stands for.
    pub fn spell_type(&self, ty: Id) -> String {
        let module = &self.module;
        let known = match module.decode_type(ty) {
            Type::Void => Some("void".to_owned()),
            Type::Bool => Some("bool".to_owned()),
            Type::Int { signed, .. } => self.integer_type(ty, signed),
            Type::Float { width: 32, encoding: None } => Some("float".to_owned()),
            Type::Float { width: 64, encoding: None } => Some("double".to_owned()),
            Type::Float { width, encoding: None } => Some(format!("float{width}_t")),
            Type::Vector { element, len } => self.prefix(element).map(|prefix| format!("{prefix}vec{len}")),
            Type::Matrix { column, len } => self.matrix(column, len),
            Type::Array { .. } | Type::RuntimeArray { .. } => {
                let (element, dimensions) = self.split_array(ty);
                Some(self.type_name(element) + &dimensions)
            }
            Type::Pointer { class, pointee } => {
                let pointee = pointee.map_or_else(|| "void".to_owned(), |pointee| self.type_name(pointee));
                Some(format!("{}{pointee}*", Self::address_space(class)))
            }
            Type::Other(Op::TypeImage) => self.image(ty, None),
            Type::Other(Op::TypeSampledImage) => self.image(module.arg(ty, 0), Some("sampler")),
            _ => None,
        };
        known.unwrap_or_else(|| self.generic_type(ty))
    }

    /// The integer type or vector `ty`, with this signedness.
    pub fn integer_type(&self, ty: Id, signed: bool) -> Option<String> {
        let lanes = self.module.lanes(ty)?;
        let Type::Int { width, .. } = self.module.decode_type(lanes.component) else { return None };
        let (sign, letter) = if signed { ("", "i") } else { ("u", "u") };
        Some(match (lanes.count, width) {
            (1, 32) => format!("{sign}int"),
            (1, _) => format!("{sign}int{width}_t"),
            (count, 32) => format!("{letter}vec{count}"),
            (count, _) => format!("{letter}{width}vec{count}"),
        })
    }

    /// The element of an array of arrays, and `[2][3 stride 16]`. Any other type is its own element.
    pub fn split_array(&self, mut ty: Id) -> (Id, String) {
        let (module, mut dimensions) = (&self.module, String::new());
        loop {
            let (element, length) = match module.decode_type(ty) {
                Type::Array { element, len } => (element, Some(self.count_or_name(len))),
                Type::RuntimeArray { element } => (element, None),
                _ => break,
            };
            let strides = module.decorations(ty).filter(|found| found.kind == Decoration::ArrayStride);
            let strides = strides.map(|found| format!("stride {}", found.operands.number()));
            dimensions += &format!("[{}]", length.into_iter().chain(strides).collect::<Vec<_>>().join(" "));
            ty = element;
            if self.name(ty).is_some() {
                break;
            }
        }
        (ty, dimensions)
    }

    /// What stands before the type that a pointer or a reference points to.
    pub fn address_space(class: StorageClass) -> String {
        if class == StorageClass::Function { String::new() } else { Self::storage(class) + " " }
    }

    pub fn storage(class: StorageClass) -> String {
        match class {
            StorageClass::Input => "in".to_owned(),
            StorageClass::Output => "out".to_owned(),
            StorageClass::StorageBuffer => "buffer".to_owned(),
            StorageClass::Workgroup => "shared".to_owned(),
            StorageClass::PushConstant => "push_constant".to_owned(),
            StorageClass::PhysicalStorageBuffer => "device".to_owned(),
            StorageClass::CrossWorkgroup => "global".to_owned(),
            StorageClass::UniformConstant => "constant".to_owned(),
            _ => lower_camel(&enumerant(EnumKind::StorageClass, class.word())),
        }
    }

    fn count_or_name(&self, id: Id) -> String {
        self.count(id).map_or_else(|| self.global(id).to_string(), |count| count.to_string())
    }

    /// What stands before `vec` and `mat`.
    fn prefix(&self, component: Id) -> Option<String> {
        Some(match self.module.decode_type(component) {
            _ if self.name(component).is_some() => return None,
            Type::Bool => "b".to_owned(),
            Type::Int { width: 32, signed } => if signed { "i" } else { "u" }.to_owned(),
            Type::Int { width, signed } => format!("{}{width}", if signed { "i" } else { "u" }),
            Type::Float { width: 32, encoding: None } => String::new(),
            Type::Float { width: 64, encoding: None } => "d".to_owned(),
            Type::Float { width, encoding: None } => format!("f{width}"),
            _ => return None,
        })
    }

    fn matrix(&self, column: Id, columns: u32) -> Option<String> {
        let rows = self.module.lanes(column)?;
        let size = if rows.count == columns { columns.to_string() } else { format!("{columns}x{}", rows.count) };
        Some(format!("{}mat{size}", self.prefix(rows.component)?))
    }

    /// What GLSL's name does not say stands in angle brackets.
    fn image(&self, ty: Id, combined: Option<&str>) -> Option<String> {
        let ImageType { texel, dim, depth, arrayed, multisampled, sampled } = self.module.view(ty)?;
        if depth > 2 || arrayed > 1 || multisampled > 1 || sampled > 2 || combined.is_some() && self.name(ty).is_some()
        {
            return None;
        }
        let (stem, usual_sampled) = match (combined, dim) {
            (Some(stem), _) => (stem, 1),
            (None, Dim::SubpassData) => ("subpass", 2),
            (None, _) if sampled == 1 => ("texture", 1),
            (None, _) => ("image", 2),
        };
        let dim = if dim == Dim::SubpassData { "Input".to_owned() } else { enumerant(EnumKind::Dim, dim.word()) };
        let prefix = self.prefix(texel);
        let mut name = format!("{}{stem}{dim}", prefix.as_deref().unwrap_or_default());
        let suffixes = [(multisampled, "MS"), (arrayed, "Array"), (depth, "Shadow")];
        name.extend(suffixes.into_iter().filter(|suffix| suffix.0 == 1).map(|suffix| suffix.1));

        let mut details: Vec<String> = prefix.is_none().then(|| self.type_name(texel)).into_iter().collect();
        details.extend((depth == 2).then(|| "AnyDepth".to_owned()));
        details
            .extend((sampled != usual_sampled).then(|| ["AnyUse", "Sampled", "Storage"][sampled as usize].to_owned()));
        let format_and_access = self.global_arguments(ty).into_iter().skip(6);
        details.extend(format_and_access.filter(|detail| detail != "Unknown"));
        Some(with_details(name, details))
    }

    /// `coopmat<float, Subgroup, 16, 16, 0>`.
    fn generic_type(&self, ty: Id) -> String {
        let op = self.module.op(ty);
        let name = match op {
            Op::TypeCooperativeMatrixKHR => "coopmat".to_owned(),
            _ => lower_camel(op.name().trim_start_matches("OpType")),
        };
        let specs = op.argument_specs();
        let is_count = |at: usize| specs.get(at).is_some_and(|spec| spec.kind == OperandKind::IdRef);
        let mut details = self.global_arguments(ty);
        for (at, (detail, operand)) in details.iter_mut().zip(self.module.operands(ty)).enumerate() {
            if let Some(count) = operand.id().filter(|_| is_count(at)).and_then(|id| self.count(id)) {
                *detail = count.to_string();
            }
        }
        with_details(name, details)
    }
}

fn with_details(name: String, details: Vec<String>) -> String {
    if details.is_empty() { name } else { format!("{name}<{}>", comma_separated(details)) }
}
