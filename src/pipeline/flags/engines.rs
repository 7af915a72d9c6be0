//! The flags that pick an optimizing engine and its settings.

use super::Flag;

pub const ENGINES: &[Flag] = &[];
