//! What to do to a module, and how to read that from flags.

use std::fmt;

use super::flags::{Flag, Kind, Syntax};
use super::renumber::Numbering;
use super::stats::StatsFormat;
use crate::base::Diagnostic;
use crate::check::CheckOptions;
use crate::passes::{Pass, Recipe, Settings};
use crate::source::ReadOptions;
use crate::spec::TargetEnv;
use crate::text::suggest;

/// The names of the passes that are not named after a flag.
const ENGINES: &[&str] = &[
    "inline", "by-value", "localize", "split", "promote", "share", "sccp", "simplify", "cfg", "unroll", "dce", "prune",
    "describe", "legalize",
];

/// The work that one flag asks for.
#[derive(Clone, Debug)]
pub(super) enum Work {
    Pass(Pass),
    Recipe(Recipe),
    Renumber(Numbering),
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub flag: &'static Flag,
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

/// A flag that is unknown, refused, or given a wrong value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FlagError(String);

impl fmt::Display for FlagError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for FlagError {}

impl From<FlagError> for Diagnostic {
    fn from(error: FlagError) -> Self {
        Self::error(error.0)
    }
}

impl Options {
    pub fn parse(words: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, FlagError> {
        let mut options = Self::default();
        options.add_flags(words).map(|()| options)
    }

    /// Passes run after those that are already there.
    pub fn add_flags(&mut self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Result<(), FlagError> {
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            self.add_flag(word.as_ref(), || words.next().map(|next| next.as_ref().into()))?;
        }
        Ok(())
    }

    /// `next_word` is asked if the flag needs a value that `word` does not hold.
    pub fn add_flag(&mut self, word: &str, next_word: impl FnOnce() -> Option<String>) -> Result<(), FlagError> {
        let (name, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value.into())));
        let flag = Flag::named(name).ok_or_else(|| unknown_flag(name))?;
        let value = value_of(flag, attached, next_word)?;
        let bad_value = |reason| FlagError(format!("`{value}` is no value for `{}`: {reason}", flag.usage()));
        let work = match flag.kind {
            Kind::Pass(pass) => Work::Pass(pass()),
            Kind::PassWith(pass) => Work::Pass(pass(&value).map_err(bad_value)?),
            Kind::Recipe(recipe) => Work::Recipe(recipe),
            Kind::Renumber(numbering) => Work::Renumber(numbering),
            Kind::Switch(set) => {
                set(self);
                return Ok(());
            }
            Kind::Setting(set) => return set(self, &value).map_err(bad_value),
            Kind::Refused => return Err(FlagError(format!("`{name}` is not implemented: {}", flag.summary))),
        };
        self.steps.get_or_insert_default().push(Step { flag, work });
        Ok(())
    }

    /// How to read a module for these options.
    pub fn target(&self) -> ReadOptions {
        ReadOptions { env: self.target_env, id_bound: self.settings.max_id_bound }
    }

    pub fn check_options(&self) -> CheckOptions {
        CheckOptions { target_env: self.target_env, ..self.validator }
    }

    /// A flag stands for its pass, since the recipes run passes and not flags.
    pub(super) fn skip(&mut self, name: &str) -> Result<(), String> {
        let engine = ENGINES.iter().copied().find(|&engine| engine == name);
        let pass = engine.or_else(|| Flag::named(&format!("--{}", name.trim_start_matches('-')))?.pass_name());
        self.skipped.push(pass.ok_or_else(|| format!("name a pass's flag, or one of {}", ENGINES.join(", ")))?);
        Ok(())
    }

    /// Whether the result must lose its comments and the names of its ids, which in text are debug information too.
    pub(super) fn anonymizes(&self) -> bool {
        let strips = self.steps.iter().flatten().any(|step| step.flag.name == "--strip-debug");
        strips && !self.skipped.contains(&"strip-debug") && !self.keep_id_names
    }

    /// The steps to run.
    pub(super) fn plan(&self) -> Vec<Step> {
        let default = || Flag::named("-O").map(|flag| Step { flag, work: Work::Recipe(Recipe::Speed) });
        self.steps.clone().unwrap_or_else(|| default().into_iter().collect())
    }
}

fn value_of(flag: &Flag, attached: Option<String>, next: impl FnOnce() -> Option<String>) -> Result<String, FlagError> {
    let missing = || FlagError(format!("a value is missing in `{}`", flag.usage()));
    match (flag.syntax, attached) {
        _ if flag.is_refused() => Ok(String::new()),
        (Syntax::Bare | Syntax::Optional(_), None) => Ok(String::new()),
        (Syntax::Bare, Some(_)) => Err(FlagError(format!("`{}` takes no value", flag.name))),
        (_, attached) => attached.or_else(next).filter(|value| !value.is_empty()).ok_or_else(missing),
    }
}

fn unknown_flag(name: &str) -> FlagError {
    let likely = if name.starts_with("-O") { Some("-O") } else { suggest(name, Flag::all().map(|flag| flag.name)) };
    let advice = likely.map(|likely| format!("; did you mean `{likely}`?")).unwrap_or_default();
    FlagError(format!("`{name}` is not a flag of the optimizer{advice}"))
}
