//! Cases, and their expected files.

use std::path::PathBuf;

use super::directives::Language;

/// What makes a file a case for a compiler.
pub const SHADER_SUFFIXES: &[&str] = &[
    "vert", "tesc", "tese", "geom", "frag", "comp", "task", "mesh", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall",
    "glsl", "hlsl", "slang", "wgsl", "cl",
];
pub const EXPECTED_SUFFIX: &str = "expected.spvasm";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CaseKind {
    Source(Language),
    /// An expected file whose case is gone.
    Orphan,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Case {
    pub path: PathBuf,
    pub kind: CaseKind,
}

impl Case {
    /// The case that an expected file is when it has none. It may have one of either kind, since a folder may hold both.
    pub fn orphan(expected: PathBuf) -> Option<Self> {
        let stem = expected.with_extension("").with_extension("");
        let has_case = stem.is_file() || stem.with_added_extension("spvasm").is_file();
        (!has_case).then_some(Self { path: expected, kind: CaseKind::Orphan })
    }

    pub fn expected_path(&self) -> PathBuf {
        match self.kind {
            CaseKind::Source(Language::Assembly) => self.path.with_extension(EXPECTED_SUFFIX),
            CaseKind::Source(Language::Shader) => self.path.with_added_extension(EXPECTED_SUFFIX),
            CaseKind::Orphan => self.path.clone(),
        }
    }
}
