//! When a rule holds: at which level, and in which environments.

use std::fmt;

use crate::spec::Api;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Passes rely on it, so a module that breaks it is not optimized.
    Safety,
    /// A module that breaks it is invalid, but safe to optimize.
    Full,
    /// A specification has it, but `spirv-val` does not, so modules that break it are in use. It is checked on request.
    Pedantic,
}

/// A set of client APIs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Environments(u8);

impl Environments {
    /// No client API is named.
    pub const UNIVERSAL: Self = Self(1);
    pub const VULKAN: Self = Self(2);
    pub const OPENCL: Self = Self(4);
    pub const OPENGL: Self = Self(8);
    pub const ALL: Self = Self::UNIVERSAL.or(Self::VULKAN).or(Self::OPENCL).or(Self::OPENGL);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, api: Api) -> bool {
        let wanted = match api {
            Api::Universal => Self::UNIVERSAL,
            Api::Vulkan(..) => Self::VULKAN,
            Api::OpenCl(..) => Self::OPENCL,
            Api::OpenGl(..) => Self::OPENGL,
        };
        self.0 & wanted.0 != 0
    }
}

impl fmt::Display for Environments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::ALL {
            return f.pad("all");
        }
        let names =
            [(Self::UNIVERSAL, "spv"), (Self::VULKAN, "vulkan"), (Self::OPENCL, "opencl"), (Self::OPENGL, "opengl")];
        let present: Vec<_> = names.iter().filter(|(one, _)| self.0 & one.0 != 0).map(|(_, name)| *name).collect();
        f.pad(&present.join(","))
    }
}
