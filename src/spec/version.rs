//! SPIR-V versions, and the environments that run them.

use std::fmt;
use std::str::FromStr;

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Version {
    /// SPIR-V 1.0.
    V1_0,
    /// SPIR-V 1.1.
    V1_1,
    /// SPIR-V 1.2.
    V1_2,
    /// SPIR-V 1.3.
    V1_3,
    /// SPIR-V 1.4.
    V1_4,
    /// SPIR-V 1.5.
    V1_5,
    /// SPIR-V 1.6.
    V1_6,
}

use Version::{V1_0, V1_1, V1_2, V1_3, V1_4, V1_5, V1_6};

impl Version {
    pub(crate) const LATEST: Self = V1_6;

    pub(crate) fn from_minor(minor: u32) -> Option<Self> {
        [V1_0, V1_1, V1_2, V1_3, V1_4, V1_5, V1_6].get(minor as usize).copied()
    }

    pub(crate) fn from_word(word: u32) -> Option<Self> {
        Self::from_minor(word >> 8 & 0xff).filter(|version| version.word() == word)
    }

    /// The second word of a binary.
    pub fn word(self) -> u32 {
        0x1_0000 | (self as u32) << 8
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", *self as u32)
    }
}

/// The client API of an environment, with its version as (major, minor).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Universal,
    Vulkan(u8, u8),
    OpenCl(u8, u8),
    OpenGl(u8, u8),
}

/// Where a module is meant to run. Parse it from a name such as `vulkan1.3` or `spv1.5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetEnv {
    name: &'static str,
    pub(crate) api: Api,
    /// The newest version that it runs.
    pub(crate) version: Version,
}

impl TargetEnv {
    pub(crate) const ALL: &[Self] = &[
        Self::new("spv1.0", Api::Universal, V1_0),
        Self::new("spv1.1", Api::Universal, V1_1),
        Self::new("spv1.2", Api::Universal, V1_2),
        Self::new("spv1.3", Api::Universal, V1_3),
        Self::new("spv1.4", Api::Universal, V1_4),
        Self::new("spv1.5", Api::Universal, V1_5),
        Self::new("spv1.6", Api::Universal, V1_6),
        Self::new("vulkan1.0", Api::Vulkan(1, 0), V1_0),
        Self::new("vulkan1.1", Api::Vulkan(1, 1), V1_3),
        Self::new("vulkan1.1spv1.4", Api::Vulkan(1, 1), V1_4),
        Self::new("vulkan1.2", Api::Vulkan(1, 2), V1_5),
        Self::new("vulkan1.3", Api::Vulkan(1, 3), V1_6),
        Self::new("vulkan1.4", Api::Vulkan(1, 4), V1_6),
        Self::new("opencl1.2", Api::OpenCl(1, 2), V1_0),
        Self::new("opencl1.2embedded", Api::OpenCl(1, 2), V1_0),
        Self::new("opencl2.0", Api::OpenCl(2, 0), V1_0),
        Self::new("opencl2.0embedded", Api::OpenCl(2, 0), V1_0),
        Self::new("opencl2.1", Api::OpenCl(2, 1), V1_0),
        Self::new("opencl2.1embedded", Api::OpenCl(2, 1), V1_0),
        Self::new("opencl2.2", Api::OpenCl(2, 2), V1_2),
        Self::new("opencl2.2embedded", Api::OpenCl(2, 2), V1_2),
        Self::new("opengl4.0", Api::OpenGl(4, 0), V1_0),
        Self::new("opengl4.1", Api::OpenGl(4, 1), V1_0),
        Self::new("opengl4.2", Api::OpenGl(4, 2), V1_0),
        Self::new("opengl4.3", Api::OpenGl(4, 3), V1_0),
        Self::new("opengl4.5", Api::OpenGl(4, 5), V1_0),
    ];

    const fn new(name: &'static str, api: Api, version: Version) -> Self {
        Self { name, api, version }
    }

    /// The newest version that it runs.
    pub fn version(self) -> Version {
        self.version
    }
}

impl FromStr for TargetEnv {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|env| env.name == name).ok_or_else(|| {
            let known: Vec<_> = Self::ALL.iter().map(|env| env.name).collect();
            format!("unknown environment `{name}`; the known ones are {}", known.join(", "))
        })
    }
}

impl fmt::Display for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
