//! Reading options from flags.

use std::fmt;

use super::flags::{Flag, Kind, Syntax};
use super::options::{Options, Step, Work};
use crate::base::Diagnostic;
use crate::passes::{Pass, Recipe, Transform};
use crate::text::suggest;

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
        self.flags.push(if value.is_empty() { name.into() } else { format!("{name}={value}") });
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
        self.steps.get_or_insert_default().push(step(flag, work));
        Ok(())
    }

    /// The steps to run.
    pub(super) fn plan(&self) -> Vec<Step> {
        let default = || Flag::named("-O").map(|flag| step(flag, Work::Recipe(Recipe::Speed)));
        let mut steps = self.steps.clone().unwrap_or_else(|| default().into_iter().collect());
        // A pass may drop a clamp on the word of a shader that is not trusted, such as `NoSignedWrap`.
        let clamps = |step: &&Step| matches!(step.work, Work::Pass(Pass::Transform(Transform::ClampIndexes)));
        if let Some(clamping) = steps.iter().find(clamps).cloned()
            && let Some(last) = steps.iter().rposition(|step| !matches!(step.work, Work::Renumber(_)))
            && !clamps(&&steps[last])
        {
            steps.insert(last + 1, clamping);
        }
        steps
    }
}

fn step(flag: &Flag, work: Work) -> Step {
    Step { flag: flag.name, is_obligation: flag.is_obligation, keeps_meaning: flag.keeps_meaning, work }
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
