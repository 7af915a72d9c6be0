//! What to do to a module.

use super::renumber::Numbering;
use super::stats::StatsFormat;
use crate::check::CheckOptions;
use crate::passes::{Pass, Recipe, Settings};
use crate::source::ReadOptions;
use crate::spec::TargetEnv;

/// The work that one flag asks for.
#[derive(Clone, Debug)]
pub(super) enum Work {
    Pass(Pass),
    Recipe(Recipe),
    Renumber(Numbering),
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    /// The name of the flag that asks for it.
    pub flag: &'static str,
    pub is_obligation: bool,
    pub keeps_meaning: bool,
    pub work: Work,
}

/// Which reports are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Reports {
    pub explain: bool,
    pub print_all: bool,
    pub stats: Option<StatsFormat>,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `None` until a flag asks for some work or for none.
    pub(super) steps: Option<Vec<Step>>,
    /// The names of the passes to leave out.
    pub(super) skipped: Vec<&'static str>,
    pub(super) reports: Reports,
    /// The flags that were read, each as one word.
    pub(super) flags: Vec<String>,
    pub settings: Settings,
    pub target_env: Option<TargetEnv>,
    /// What the result is validated under, but for the environment.
    pub validator: CheckOptions,
    pub skip_validation: bool,
    pub validate_after_all: bool,
    pub verify: bool,
    pub prove: bool,
    pub fallback: bool,
    pub deny_warnings: bool,
    /// Whether ids keep their names through `--strip-debug`, as the check lines of a test refer to them.
    pub keep_id_names: bool,
}

impl Options {
    /// How to read a module for these options.
    pub fn target(&self) -> ReadOptions {
        ReadOptions { env: self.target_env, id_bound: self.settings.max_id_bound }
    }

    /// The flags that give these options again.
    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.flags.iter().map(String::as_str)
    }

    pub fn check_options(&self) -> CheckOptions {
        CheckOptions { target_env: self.target_env, ..self.validator }
    }

    /// Whether the result must lose its comments and the names of its ids, which in text are debug information too.
    pub(super) fn anonymizes(&self) -> bool {
        let strips = self.steps.iter().flatten().any(|step| step.flag == "--strip-debug");
        strips && !self.skipped.contains(&"strip-debug") && !self.keep_id_names
    }
}
