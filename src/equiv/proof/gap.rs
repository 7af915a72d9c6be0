//! Why there is no proof.

use crate::base::{Diagnostic, Id};
use crate::equiv::verdict::Side;
use crate::ir::Module;

/// What the prover could not follow or could not match. It is no evidence of a difference.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub cause: Cause,
    pub side: Side,
    pub inst: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Budget,
    /// The prover has no model of this.
    Unsupported(&'static str),
    Interface,
    Result,
    Taint,
    Event,
    Hazard,
    Loop,
}

impl Gap {
    pub fn remark(self, modules: [&Module; 2]) -> Diagnostic {
        Diagnostic::error(self.cause.describe()).at(self.inst.and_then(|inst| modules[self.side].place(inst)))
    }
}

impl Cause {
    fn describe(self) -> String {
        match self {
            Self::Budget => "the proof takes more steps than its budget has".into(),
            Self::Unsupported(what) => format!("proofs do not cover {what}"),
            Self::Interface => "this part of the interface has no match in the other module".into(),
            Self::Result => "what is stored here is not shown to be the same".into(),
            Self::Taint => "this may be less precise or less defined than in the original".into(),
            Self::Event => "the original is not shown to do this with the same operands and invocations".into(),
            Self::Hazard => "this may be undefined behaviour where the original has none".into(),
            Self::Loop => "this loop is not shown to take the same trips as one of the other module".into(),
        }
    }

    pub fn at(self, side: Side, inst: impl Into<Option<Id>>) -> Gap {
        Gap { cause: self, side, inst: inst.into() }
    }
}
