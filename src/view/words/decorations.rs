//! Decorations as GLSL's qualifiers, or else by their own names inside `layout(...)`.

use super::Vocabulary;
use super::expr::{Expr, comma_separated};
use crate::base::Id;
use crate::ir::Decorated;
use crate::listing::Operand;
use crate::spec::{Decoration, EnumKind};

/// Those that GLSL has inside `layout(...)`, in the order in which they are shown.
const LAYOUT: &[(Decoration, &str)] = &[
    (Decoration::DescriptorSet, "set"),
    (Decoration::Binding, "binding"),
    (Decoration::InputAttachmentIndex, "input_attachment_index"),
    (Decoration::Location, "location"),
    (Decoration::Component, "component"),
    (Decoration::Index, "index"),
    (Decoration::BuiltIn, "builtin"),
    (Decoration::SpecId, "constant_id"),
    (Decoration::Offset, "offset"),
    (Decoration::RowMajor, "row_major"),
    (Decoration::ColMajor, "column_major"),
    (Decoration::MatrixStride, "matrix_stride"),
    (Decoration::XfbBuffer, "xfb_buffer"),
    (Decoration::XfbStride, "xfb_stride"),
    (Decoration::Stream, "stream"),
];

fn qualifier(kind: Decoration) -> Option<&'static str> {
    Some(match kind {
        Decoration::Centroid => "centroid",
        Decoration::Coherent => "coherent",
        Decoration::Flat => "flat",
        Decoration::Invariant => "invariant",
        Decoration::NoContraction => "precise",
        Decoration::NoPerspective => "noperspective",
        Decoration::NonReadable => "writeonly",
        Decoration::NonUniform => "nonuniformEXT",
        Decoration::NonWritable => "readonly",
        Decoration::Patch => "patch",
        Decoration::PerPrimitiveEXT => "perprimitiveEXT",
        Decoration::PerVertexKHR => "pervertexEXT",
        Decoration::RelaxedPrecision => "mediump",
        Decoration::Restrict => "restrict",
        Decoration::Sample => "sample",
        Decoration::Volatile => "volatile",
        _ => return None,
    })
}

impl Vocabulary {
    /// The decorations of `id` itself.
    pub fn own_decorations(&self, id: Id) -> Vec<Decorated<'_>> {
        self.module.decorations(id).filter(|found| found.member.is_none()).collect()
    }

    /// The decorations of each member of the struct `ty`.
    pub fn member_decorations(&self, ty: Id) -> Vec<Vec<Decorated<'_>>> {
        let mut members = vec![Vec::new(); self.module.operands(ty).len()];
        for found in self.module.decorations(ty) {
            if let Some(member) = found.member.and_then(|member| members.get_mut(member as usize)) {
                member.push(found);
            }
        }
        members
    }

    /// What stands before a declaration with these decorations: `layout(location = 0) flat `.
    pub fn qualifiers(&self, decorations: &[Decorated]) -> String {
        let (words, layout): (Vec<_>, Vec<_>) = decorations.iter().partition(|found| qualifier(found.kind).is_some());
        let layout = (!layout.is_empty()).then(|| Expr::call("layout", self.spell_decorations(layout)).to_string());
        layout.into_iter().chain(self.spell_decorations(words)).map(|word| word + " ").collect()
    }

    /// `value` with its decorations around it: `precise(a * b)`, or `[[NoSignedWrap]](a + b)`.
    pub fn decorated(&self, value: Expr, decorations: &[Decorated]) -> Expr {
        let (words, others): (Vec<_>, Vec<_>) = decorations.iter().partition(|found| qualifier(found.kind).is_some());
        let others = (!others.is_empty()).then(|| format!("[[{}]]", comma_separated(self.spell_decorations(others))));
        self.spell_decorations(words).into_iter().chain(others).fold(value, Expr::inside)
    }

    /// In an order that does not depend on the module's.
    pub fn spell_decorations<'m>(&self, decorations: impl IntoIterator<Item = Decorated<'m>>) -> Vec<String> {
        let rank = |kind| LAYOUT.iter().position(|row| row.0 == kind).unwrap_or(LAYOUT.len());
        let mut spelt: Vec<_> =
            decorations.into_iter().map(|found| (rank(found.kind), self.decoration(found))).collect();
        spelt.sort();
        spelt.into_iter().map(|(_, text)| text).collect()
    }

    fn decoration(&self, found: Decorated) -> String {
        let in_layout = || LAYOUT.iter().find(|row| row.0 == found.kind).map(|row| row.1);
        let entry = EnumKind::Decoration.info().enumerants.by_number(found.kind.word());
        match (qualifier(found.kind).or_else(in_layout), entry) {
            (Some(word), _) if found.operands.is_empty() => word.to_owned(),
            (Some(word), Some(entry)) => {
                let values = self.arguments(entry.operands(), found.operands, &|id| self.global(id));
                format!("{word} = {}", comma_separated(values))
            }
            _ => self.choice(EnumKind::Decoration, &[&[Operand::Word(found.kind.word())], found.operands].concat()),
        }
    }
}
