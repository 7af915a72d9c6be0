//! What a rule answers.

use std::fmt;

use crate::base::Id;

/// What a rule has found out, or how it is broken.
pub type Verdict<T = ()> = Result<T, Violation>;

/// Boxed, so that a verdict fits in registers.
#[derive(Debug)]
pub struct Violation(pub(super) Box<Details>);

#[derive(Debug)]
pub(super) struct Details {
    pub message: String,
    pub vuid: Option<String>,
    pub culprit: Option<Id>,
}

impl Violation {
    /// Keeps the making of a message out of the rule, which is then small enough to be inlined.
    #[cold]
    #[inline(never)]
    pub fn new(message: impl FnOnce() -> String) -> Self {
        Self(Box::new(Details { message: message(), vuid: None, culprit: None }))
    }

    /// Cites another VUID than the rule's, as each row of a table does.
    #[must_use]
    pub fn citing(mut self, vuid: impl Into<String>) -> Self {
        self.0.vuid = Some(vuid.into());
        self
    }

    /// Points at another instruction than the one that the rule was asked about.
    #[must_use]
    pub fn at(mut self, culprit: Id) -> Self {
        self.0.culprit = Some(culprit);
        self
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl From<String> for Violation {
    fn from(message: String) -> Self {
        Self::new(|| message)
    }
}

impl From<&str> for Violation {
    fn from(message: &str) -> Self {
        Self::new(|| message.to_owned())
    }
}

/// Returns the formatted message as a violation. It may start with `vuid = …,`.
macro_rules! fail {
    (vuid = $vuid:expr, $($message:tt)+) => {
        return Err($crate::check::frame::Violation::new(|| format!($($message)+)).citing($vuid))
    };
    ($($message:tt)+) => {
        return Err($crate::check::frame::Violation::new(|| format!($($message)+)))
    };
}

/// Does what [`fail`] does, unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        match $holds {
            true => {}
            false => $crate::check::frame::fail!($($message)+),
        }
    };
}

pub(in crate::check) use {fail, require};
