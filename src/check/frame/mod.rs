//! What rules are written with. A topic imports all of it: `use crate::check::frame::*`.

mod contents;
mod context;
mod entry_point;
mod features;
mod findings;
mod flow;
mod image;
mod level;
mod matching;
mod operands;
mod options;
mod rule;
mod shape;
mod subject;
mod verdict;
pub mod want;

pub use contents::Contents;
pub use context::{Context, Fact, GLOBAL, Home, Role};
pub use entry_point::{EntryPoint, Reach, Use};
pub use findings::{Findings, Report};
pub use flow::Flow;
pub use image::{Action, Image, TexelAccess, image_operand_ids};
pub use level::{Environments, Level};
pub use operands::{MemoryOperands, ScopeKind};
pub use options::{CheckOptions, DescriptorLayout, Limits};
pub(super) use rule::ops;
pub use rule::{Check, Rule};
pub use shape::{Form, Kinds, Shape};
pub use subject::Subject;
pub use verdict::{Verdict, Violation};
pub(super) use verdict::{fail, require};

pub use crate::base::Id;
pub use crate::ir::Type;
pub use crate::listing::{Operand, Operands};
pub use crate::spec::{Capability, Decoration, Op, OpClass, Section, StorageClass, Version};
