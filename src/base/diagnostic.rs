//! Errors and warnings, as data.

use std::num::NonZeroU32;

/// Where in its file something stands: an offset in bytes, in text and in a binary alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(NonZeroU32);

impl Place {
    pub fn at(offset: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(offset as u32))
    }

    pub fn offset(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

/// A message about a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub place: Option<Place>,
    /// How many bytes are at fault. Without it, the whole instruction at `place` is.
    pub len: Option<u32>,
    /// Advice, such as the likely spelling.
    pub help: Option<String>,
    pub citation: Option<Box<Citation>>,
    /// If it reports a fault of the optimizer: the words of the message that a smaller module with that fault gets too.
    pub fault: Option<Box<str>>,
}

/// The rule of the validator that a module breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Citation {
    pub rule: &'static str,
    /// Vulkan's name for the rule.
    pub vuid: Option<String>,
    /// Where the ids that the message names are defined.
    pub definitions: Vec<Place>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            place: None,
            len: None,
            help: None,
            citation: None,
            fault: None,
        }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// The id of the validator's rule that is broken.
    pub fn rule(&self) -> Option<&'static str> {
        self.citation.as_ref().map(|citation| citation.rule)
    }

    /// Points at the instruction that starts at `place`.
    #[must_use]
    pub fn at(self, place: impl Into<Option<Place>>) -> Self {
        Self { place: place.into(), ..self }
    }

    /// Points at a range of bytes.
    #[must_use]
    pub fn spanning(self, bytes: std::ops::Range<usize>) -> Self {
        Self { place: Some(Place::at(bytes.start)), len: Some(bytes.len() as u32), ..self }
    }

    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
