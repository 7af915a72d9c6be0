//! The answers.

use crate::base::Diagnostic;
pub use crate::base::Side;

#[derive(Debug)]
pub enum Verdict {
    /// For every input, B does nothing that A may not do.
    Proved,
    /// Trials reached every store and effect, and showed no difference. `values` counts the defined results compared.
    Tested {
        trials: usize,
        values: usize,
    },
    Different(Box<Difference>),
    Undecided(Doubt),
}

#[derive(Debug)]
pub struct Difference {
    /// What differs, and in which entry point and trial.
    pub summary: String,
    /// What each module does, with a place in that module.
    pub sides: [Diagnostic; 2],
    /// The inputs, a line each.
    pub inputs: Vec<String>,
}

/// Why trials that showed no difference settle nothing.
#[derive(Debug)]
pub enum Doubt {
    /// A proof was asked for, and this is where it stopped.
    Unproved(Side, Diagnostic),
    /// No trial brought some entry point of A to a defined end.
    NoBaseline(Diagnostic),
    /// The interpreter cannot run B.
    Unable(Diagnostic),
    /// This module was still running, long after the other had finished.
    Unfinished(Side, Diagnostic),
    /// The stores and effects of each module that no trial reached, in the order of its file.
    Unreached([Vec<Diagnostic>; 2]),
}

impl Doubt {
    /// `names` are what the two modules are called.
    pub fn summary(&self, names @ [a, b]: [&str; 2]) -> String {
        match self {
            Self::Unproved(..) => "there is no proof, and the trials found no difference".to_owned(),
            Self::NoBaseline(_) => format!("no trial brought {a} to a defined end"),
            Self::Unable(_) => format!("{b} cannot be run"),
            Self::Unfinished(slow, _) => format!("{} runs far longer than the other, and may never end", names[*slow]),
            Self::Unreached([in_a, in_b]) => {
                format!("no trial reached some stores and effects: {} of {a}, {} of {b}", in_a.len(), in_b.len())
            }
        }
    }

    /// What there is to say about one module.
    pub fn remarks(&self, side: Side) -> &[Diagnostic] {
        match (self, side) {
            (Self::Unreached(sites), _) => &sites[side],
            (Self::NoBaseline(remark), Side::A) | (Self::Unable(remark), Side::B) => std::slice::from_ref(remark),
            (Self::Unfinished(its, remark) | Self::Unproved(its, remark), _) if *its == side => {
                std::slice::from_ref(remark)
            }
            _ => &[],
        }
    }
}
