//! Finding the cases below a path, and pairing them with their expected files.

use std::path::{Path, PathBuf};

/// What makes a file a case for a compiler.
pub const SHADER_SUFFIXES: &[&str] = &[
    "vert", "tesc", "tese", "geom", "frag", "comp", "task", "mesh", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall",
    "glsl", "hlsl", "slang", "wgsl", "cl",
];
const EXPECTED: &str = "expected.spvasm";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CaseKind {
    /// A module to optimize.
    Assembly,
    /// A source for the compiler.
    Shader,
    /// An expected file whose case is gone.
    Orphan,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Case {
    pub path: PathBuf,
    pub kind: CaseKind,
}

impl Case {
    pub fn expected_path(&self) -> PathBuf {
        match self.kind {
            CaseKind::Assembly => self.path.with_extension(EXPECTED),
            CaseKind::Shader => self.path.with_added_extension(EXPECTED),
            CaseKind::Orphan => self.path.clone(),
        }
    }
}

/// The cases in or below `paths`, in order: those of `kind` with one of `suffixes`, and the orphans.
pub fn discover(paths: &[PathBuf], kind: CaseKind, suffixes: &[&str]) -> Result<Vec<Case>, walkdir::Error> {
    let mut cases = Vec::new();
    for entry in paths.iter().flat_map(walkdir::WalkDir::new) {
        let path = entry?.into_path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let has_suffix = |suffix: &str| name.strip_suffix(suffix).is_some_and(|stem| stem.ends_with('.'));
        if has_suffix(EXPECTED) {
            if is_orphan(&path) {
                cases.push(Case { path, kind: CaseKind::Orphan });
            }
        } else if suffixes.iter().any(|suffix| has_suffix(suffix)) && path.is_file() {
            cases.push(Case { path, kind });
        }
    }
    cases.sort();
    cases.dedup();
    Ok(cases)
}

/// Looks for a case of either kind, since one folder may hold both.
fn is_orphan(expected: &Path) -> bool {
    let stem = expected.with_extension("").with_extension("");
    !stem.is_file() && !stem.with_added_extension("spvasm").is_file()
}
