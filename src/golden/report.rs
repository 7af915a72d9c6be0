//! What came of the cases.

use std::time::Duration;

use rustc_hash::FxHashMap;

/// Why a case did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Complaint {
    pub text: String,
    /// The part that tells it from another failure.
    pub gist: String,
}

impl From<String> for Complaint {
    fn from(text: String) -> Self {
        Self { gist: text.clone(), text }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CaseStatus {
    Passed,
    /// Its expected file was written.
    Blessed,
    /// With the reason that its `XFAIL` line gives.
    FailedAsExpected(String),
    Failed(Complaint),
    /// It could not be judged: a file or the compiler is out of reach.
    Trouble(Complaint),
}

impl From<String> for CaseStatus {
    fn from(complaint: String) -> Self {
        Self::Failed(complaint.into())
    }
}

#[derive(Debug)]
pub struct CaseReport {
    pub name: String,
    pub status: CaseStatus,
    pub time: Duration,
}

impl CaseStatus {
    pub fn complaint(&self) -> Option<&Complaint> {
        match self {
            Self::Passed | Self::Blessed | Self::FailedAsExpected(_) => None,
            Self::Failed(complaint) | Self::Trouble(complaint) => Some(complaint),
        }
    }
}

/// The failures, of which equal ones are shown once, and the totals.
pub fn summary(reports: &[CaseReport], filtered_out: usize) -> String {
    let mut groups: Vec<(&Complaint, Vec<&str>)> = Vec::new();
    let mut by_gist = FxHashMap::default();
    for (name, complaint) in reports.iter().filter_map(|report| Some((&report.name, report.status.complaint()?))) {
        let group = *by_gist.entry(&complaint.gist).or_insert_with(|| {
            groups.push((complaint, Vec::new()));
            groups.len() - 1
        });
        groups[group].1.push(name);
    }
    let (heading, result) = if groups.is_empty() { ("", "ok") } else { ("failures:\n\n", "FAILED") };
    let failures: String = groups.iter().map(|(complaint, names)| failure(complaint, names)).collect();
    let count =
        |is_counted: fn(&CaseStatus) -> bool| reports.iter().filter(|report| is_counted(&report.status)).count();
    let as_expected = match count(|status| matches!(status, CaseStatus::FailedAsExpected(_))) {
        0 => String::new(),
        cases => format!("; {cases} failed as expected"),
    };
    format!(
        "\n{heading}{failures}test result: {result}. {} passed; {} failed; {} blessed; {filtered_out} filtered out{as_expected}\n",
        count(|status| *status == CaseStatus::Passed),
        count(|status| status.complaint().is_some()),
        count(|status| *status == CaseStatus::Blessed),
    )
}

fn failure(complaint: &Complaint, names: &[&str]) -> String {
    let others = match &names[1..] {
        [] => String::new(),
        others => format!("the same in {} more:\n  {}\n", others.len(), others.join("\n  ")),
    };
    format!("---- {} ----\n{}\n{others}\n", names[0], complaint.text.trim_end())
}
