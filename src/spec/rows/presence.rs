//! Whether a global matters by being there.

/// What is lost if a global that no instruction mentions is removed. It is the most that its storage class, its
/// decorations and its built-ins say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// Nothing.
    Inert,
    /// It does nothing, but another stage may declare it and rely on the match.
    Matched,
    /// It does something by itself, or we do not know that it does not.
    Active,
}
