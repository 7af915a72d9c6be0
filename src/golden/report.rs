//! What came of a case.

use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CaseStatus {
    Passed,
    /// Its expected file was written.
    Blessed,
    Failed(String),
    /// It could not be judged: a file or the compiler is out of reach.
    Trouble(String),
}

#[derive(Debug)]
pub struct CaseReport {
    pub name: String,
    pub status: CaseStatus,
    pub time: Duration,
}

impl CaseReport {
    /// Why the case did not pass.
    pub fn complaint(&self) -> Option<&str> {
        match &self.status {
            CaseStatus::Passed | CaseStatus::Blessed => None,
            CaseStatus::Failed(text) | CaseStatus::Trouble(text) => Some(text),
        }
    }
}
