//! Exit statuses.

/// How a run ends. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// Done, the same, or passed.
    Success,
    /// Bad input; for the commands that compare, different or failed.
    Failed,
    /// Wrong usage; for the commands that compare, also input that cannot be read.
    Trouble,
    /// `equiv` or `--verify` could not tell.
    Undecided,
}
