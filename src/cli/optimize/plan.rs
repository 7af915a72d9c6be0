//! Which file of a batch goes where, so that no input and no result is lost.

use std::fs;
use std::path::{self, Component, Path, PathBuf};

use file_id::get_file_id;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cli::failure::Failure;
use crate::cli::input::{MODULE_SUFFIXES, is_standard_stream};
use crate::cli::walk::{files_below, has_suffix};
use crate::source::Form;

pub struct Task {
    pub input: PathBuf,
    pub output: PathBuf,
}

#[derive(Clone, Copy)]
pub enum Destination<'a> {
    Folder { path: &'a Path, emit: Option<Form> },
    InPlace,
}

impl Destination<'_> {
    pub fn form(self, input: Form) -> Form {
        match self {
            Self::Folder { emit: Some(form), .. } => form,
            _ => input,
        }
    }

    pub fn tasks_for(self, input: &Path) -> Result<Vec<Task>, Failure> {
        if is_standard_stream(input) {
            return Err(Failure::new("standard input has no name for its result to take; use -o"));
        }
        if !input.is_dir() {
            return Ok(vec![self.task(input, input.file_name().unwrap_or_default().as_ref())]);
        }
        let files = files_below(input, MODULE_SUFFIXES)?;
        let earlier_results = match self {
            Self::Folder { path, .. } => path_below(path, input),
            Self::InPlace => None,
        };
        let named = files.iter().filter_map(|file| Some((file, file.strip_prefix(input).ok()?)));
        let fresh = named.filter(|(_, name)| earlier_results.as_ref().is_none_or(|folder| !name.starts_with(folder)));
        let tasks: Vec<_> = fresh.map(|(file, name)| self.task(file, name)).collect();
        if tasks.is_empty() { Err(Failure::io("optimize", input, "it has no .spv or .spvasm file")) } else { Ok(tasks) }
    }

    /// `name` is the path that the input has below a folder.
    fn task(self, input: &Path, name: &Path) -> Task {
        let output = match self {
            Self::Folder { path, emit } => with_suffix_of(emit, path.join(name)),
            Self::InPlace => input.into(),
        };
        Task { input: input.into(), output }
    }

    /// Leaves tasks that cannot disturb each other, or fails.
    pub fn reconcile(self, tasks: &mut Vec<Task>) -> Result<(), Failure> {
        let mut real_paths = RealPaths::default();
        if let Self::InPlace = self {
            // A file that is reached twice must not go through the passes twice.
            let mut seen = FxHashSet::default();
            tasks.retain(|task| seen.insert(real_paths.of(&task.input)));
            return Ok(());
        }
        let outputs: Vec<_> = tasks.iter().map(|task| real_paths.of(&task.output)).collect();
        refuse_clashes(tasks, &outputs)?;
        refuse_to_overwrite_inputs(tasks, &outputs)
    }
}

/// The way from `outer` to `inner`, if that is spelt as a path below it or really lies there.
fn path_below(inner: &Path, outer: &Path) -> Option<PathBuf> {
    let outer = fs::canonicalize(outer).ok()?;
    [path::absolute(inner), fs::canonicalize(inner)].into_iter().flatten().find_map(|inner| {
        let above = inner.ancestors().find(|above| fs::canonicalize(above).is_ok_and(|above| above == outer))?;
        let way = inner.strip_prefix(above).ok()?;
        let leads_down = above != inner && way.components().all(|step| matches!(step, Component::Normal(_)));
        leads_down.then(|| way.to_owned())
    })
}

/// A name that states a form is corrected when `--emit` changes the form.
fn with_suffix_of(emit: Option<Form>, path: PathBuf) -> PathBuf {
    let states_form = MODULE_SUFFIXES.iter().any(|suffix| has_suffix(&path, suffix));
    match emit {
        Some(Form::Binary) if states_form => path.with_extension("spv"),
        Some(Form::Text) if states_form => path.with_extension("spvasm"),
        _ => path,
    }
}

fn refuse_clashes(tasks: &[Task], real_outputs: &[PathBuf]) -> Result<(), Failure> {
    let mut writers = FxHashMap::default();
    for (Task { input, output }, real_output) in tasks.iter().zip(real_outputs) {
        if let Some(other) = writers.insert(real_output, input) {
            let [other, input, output] = [other, input, output].map(|path| path.display());
            return Err(Failure::new(format_args!("{other} and {input} would both be written to {output}")));
        }
    }
    Ok(())
}

/// Goes by the files' identities, which also see through mounts and through file systems that ignore case.
fn refuse_to_overwrite_inputs(tasks: &[Task], real_outputs: &[PathBuf]) -> Result<(), Failure> {
    let overwritten: FxHashSet<_> = real_outputs.iter().filter_map(|output| get_file_id(output).ok()).collect();
    match tasks.iter().find(|task| get_file_id(&task.input).is_ok_and(|file| overwritten.contains(&file))) {
        Some(Task { input, .. }) => Err(Failure::new(format_args!(
            "--out-dir would overwrite the input {}; name another folder, or use --in-place",
            input.display()
        ))),
        None => Ok(()),
    }
}

/// Where paths lead once their folders are created: without links, `.` or `..`.
#[derive(Default)]
struct RealPaths(FxHashMap<PathBuf, PathBuf>);

impl RealPaths {
    fn of(&mut self, path: &Path) -> PathBuf {
        if let Some(real) = self.0.get(path) {
            return real.clone();
        }
        let real = match (path.parent(), path.components().next_back()) {
            (Some(parent), Some(Component::Normal(name))) => {
                let real = self.of(parent).join(name);
                if real.is_symlink() { fs::canonicalize(&real).unwrap_or(real) } else { real }
            }
            (Some(parent), Some(Component::ParentDir)) => {
                let mut real = self.of(parent);
                real.pop();
                real
            }
            _ => fs::canonicalize(Path::new(".").join(path)).unwrap_or_else(|_| path.into()),
        };
        self.0.insert(path.into(), real.clone());
        real
    }
}
