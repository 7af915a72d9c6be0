//! Finding the cases, and choosing among them.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::cli::failure::Failure;
use crate::cli::input::read_source;
use crate::cli::walk::{files_below, has_suffix};
use crate::golden::{Case, CaseStatus, EXPECTED_SUFFIX, Language, SHADER_SUFFIXES, Script};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Selection {
    /// Cases, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Also give the files with this suffix to the compiler
    #[arg(long, value_name = "SUFFIX", value_delimiter = ',', requires = "compiler")]
    ext: Vec<String>,

    /// Run only the cases whose name contains TEXT, or one of several
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,

    /// Leave out the cases whose name contains TEXT
    #[arg(long, value_name = "TEXT")]
    exclude: Vec<String>,
}

pub struct Task {
    pub case: Case,
    /// The script and the index of the variant, unless it is clear without running how the case ends.
    pub work: Result<(Arc<Script>, usize), CaseStatus>,
    /// Its name as filters see it, however its path was spelt.
    key: String,
}

impl Selection {
    /// The cases to run, and how many more were filtered out.
    pub fn tasks(&self, language: Language) -> Result<(Vec<Task>, usize), Failure> {
        let here = std::env::current_dir().map_err(|error| Failure::io("read", ".".as_ref(), error))?;
        let mut files = Vec::new();
        for path in &self.paths {
            files.extend(self.files_at(path, language)?.into_iter().map(|file| (resolved(&here, &file), file, path)));
        }
        files.sort();
        files.dedup_by(|later, first| later.0 == first.0);
        let mut tasks = Vec::new();
        for (absolute, file, named) in files {
            // The folders above the working one, or above a path outside it, are no part of the suite.
            let outside = resolved(&here, named);
            let key = absolute.strip_prefix(&here).or(absolute.strip_prefix(outside.parent().unwrap_or(&outside)));
            tasks.extend(tasks_of(file, language, key.unwrap_or(&absolute)));
        }
        refuse_shared_expected_files(&mut tasks);
        let found = tasks.len();
        tasks.retain(|task| self.selects(task));
        match (tasks.len(), found) {
            (0, 0) => Err(Failure::new("no tests found: name the cases, not their expected files")),
            (0, _) => Err(Failure::new(format_args!("no tests found: the filter matches none of the {found} cases"))),
            (kept, _) => Ok((tasks, found - kept)),
        }
    }

    fn selects(&self, task: &Task) -> bool {
        let matches = |text: &String| task.key.contains(text.trim_start_matches("./"));
        (self.filter.is_empty() || self.filter.iter().any(matches)) && !self.exclude.iter().any(matches)
    }

    /// The sources and the orphans. A path that gives none is a mistake, unless it is an expected file, which a shell's
    /// `*` names too.
    fn files_at(&self, path: &Path, language: Language) -> Result<Vec<PathBuf>, Failure> {
        let more = self.ext.iter().map(|suffix| suffix.trim_start_matches('.'));
        let (suffixes, advice) = match language {
            Language::Shader => (SHADER_SUFFIXES.iter().copied().chain(more).collect(), "--ext adds a suffix"),
            Language::Assembly => (vec!["spvasm"], "shaders need --compiler"),
        };
        let wanted = [&suffixes[..], &[EXPECTED_SUFFIX]].concat();
        let mut files = if fs::metadata(path).map_err(|error| Failure::io("read", path, error))?.is_dir() {
            files_below(path, &wanted)?
        } else {
            Vec::from_iter(wanted.iter().any(|suffix| has_suffix(path, suffix)).then(|| path.to_owned()))
        };
        files.retain(|file| !is_expected_file(file) || !Case::possible_owners(file).iter().any(exists));
        if files.is_empty() && !has_suffix(path, EXPECTED_SUFFIX) {
            let (path, suffixes) = (path.display(), suffixes.join(", ."));
            return Err(Failure::new(format_args!("no tests found at {path}: a case ends in .{suffixes}; {advice}")));
        }
        Ok(files)
    }
}

/// A link to nothing is a case that cannot be read.
fn is_expected_file(path: &Path) -> bool {
    has_suffix(path, EXPECTED_SUFFIX) && path.exists()
}

/// A file with a mistake may have any variant.
fn exists(case: &Case) -> bool {
    let has_variant = |script: Script| script.variant_names().any(|name| name == case.variant.as_deref());
    case.path.is_file() && read_script(&case.path, case.language).map_or(true, has_variant)
}

fn read_script(path: &Path, language: Language) -> Result<Script, CaseStatus> {
    Ok(Script::parse(read_source(path)?, language)?)
}

fn tasks_of(path: PathBuf, language: Language, key: &Path) -> Vec<Task> {
    let task = |variant: Option<&str>, work| {
        let case = Case { path: path.clone(), language, variant: variant.map(String::from) };
        Task { key: key.display().to_string() + &case.variant_mark(), case, work }
    };
    if is_expected_file(&path) {
        return vec![task(None, Err("this expected file has no case; delete it".to_owned().into()))];
    }
    match read_script(&path, language).map(Arc::new) {
        Ok(script) => {
            script.variant_names().enumerate().map(|(index, name)| task(name, Ok((script.clone(), index)))).collect()
        }
        Err(status) => vec![task(None, Err(status))],
    }
}

/// The variant `b` of `a.spvasm` and the case `a.b.spvasm` would bless each other away.
fn refuse_shared_expected_files(tasks: &mut [Task]) {
    let mut owners = FxHashMap::default();
    for task in tasks {
        if let Some(owner) = owners.insert(task.case.expected_path(), task.case.name()) {
            task.work = Err(format!("{owner} has the same expected file; rename one of them").into());
        }
    }
}

/// The absolute path without `.` and `..`. Links stay, as they are part of a case's name.
fn resolved(here: &Path, path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in here.join(path).components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            other => resolved.push(other),
        }
    }
    resolved
}
