//! The library's public face. Everything here is kept from one release to the next, so it is small.

mod compare;
mod convert;
mod equiv;
mod error;
mod filecheck;
mod index;
pub mod inspect;
mod link;
mod module;
mod optimize;
mod origin;
pub mod parse;
mod reduce;
mod run;
mod view;

pub use compare::{Diff, DiffOptions, assert_same, stable_text};
pub use convert::assemble;
pub use equiv::{EquivOptions, Equivalence, Verdict};
pub use error::{Error, ErrorKind, Location, Message, Position};
pub use filecheck::FileCheckOptions;
pub use module::{Module, ReadOptions};
pub use optimize::{Optimized, Options};
pub use run::Dispatch;

pub use crate::base::Id;
pub use crate::check::{CheckOptions, DescriptorLayout, Limits};
pub use crate::ir::builder::{Builder, IntoOperands};
pub use crate::link::LinkOptions;
pub use crate::listing::Operand;
pub use crate::pipeline::Assurance;
pub use crate::source::Numbering;
pub use crate::spec::{TargetEnv, Version};
pub use crate::text::Naming;
pub use crate::text::spirv_dis::SpirvDisStyle;
pub use crate::view::{Costs, InstructionKind, interface};
