//! Cases, and their expected files.

use std::path::{Path, PathBuf};

use super::directives::Language;

/// What makes a file a case for a compiler.
pub const SHADER_SUFFIXES: &[&str] = &[
    "vert", "tesc", "tese", "geom", "frag", "comp", "task", "mesh", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall",
    "glsl", "hlsl", "slang", "wgsl", "cl",
];
pub const EXPECTED_SUFFIX: &str = "expected.spvasm";

/// One variant of a file.
#[derive(Clone, Debug)]
pub struct Case {
    pub path: PathBuf,
    pub language: Language,
    pub variant: Option<String>,
}

impl Case {
    pub fn name(&self) -> String {
        self.path.display().to_string() + &self.variant_mark()
    }

    /// What its name has after the path.
    pub fn variant_mark(&self) -> String {
        self.variant.as_ref().map(|name| format!("({name})")).unwrap_or_default()
    }

    pub fn expected_path(&self) -> PathBuf {
        let suffix = self.variant.as_ref().map_or(EXPECTED_SUFFIX.into(), |name| format!("{name}.{EXPECTED_SUFFIX}"));
        match self.language {
            Language::Assembly => self.path.with_extension(suffix),
            Language::Shader => self.path.with_added_extension(suffix),
        }
    }

    /// The cases that would have this expected file. They are of both languages, since a folder may hold both.
    pub fn possible_owners(expected: &Path) -> Vec<Self> {
        let stem = expected.with_extension("").with_extension("");
        let named = stem.extension().map(|name| (stem.with_extension(""), Some(name.to_string_lossy().into_owned())));
        let in_both_languages = |(path, variant): (PathBuf, Option<String>)| {
            let module = Self {
                path: path.with_added_extension("spvasm"),
                language: Language::Assembly,
                variant: variant.clone(),
            };
            [module, Self { path, language: Language::Shader, variant }]
        };
        [(stem, None)].into_iter().chain(named).flat_map(in_both_languages).collect()
    }
}
