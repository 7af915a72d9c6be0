//! The flags that ask for one particular change.

use super::Flag;

pub const EDITS: &[Flag] = &[];
