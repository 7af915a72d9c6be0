//! What SPIR-V means, stated once for the optimizer, the validator and the interpreter.
//!
//! The tables of `spec` say what each name means by itself. This answers for an instruction or a global in its module,
//! and what it does not know counts against a rewrite.

mod access;
mod constraints;
mod facts;
mod flags;
mod floats;
pub mod graphs;
pub mod layout;
mod legality;
mod motion;
mod observable;
mod poison;
mod reach;
mod resources;
mod signedness;
mod workgroup;

pub use access::{Accesses, Ordering};
pub use constraints::OperandLimits;
pub use facts::{Meaning, may_repack};
pub use flags::{Fate, Flags, Role, fate, holds_of_contents};
pub use floats::{FloatEnv, FloatEnvs, FloatRules};
pub use legality::{Content, Legality, is_handle, may_have_handles};
pub use motion::Motion;
pub use observable::{built_ins, is_input_or_output, sample_input_read_by};
pub use reach::Reach;
pub use resources::{Indexing, indexing};
pub use signedness::{gives_any_signedness, ignores_signedness, ignores_signedness_at};
