//! The program under the names of SPIRV-Tools' programs: each reads that tool's arguments, and calls the library.

mod common;

mod assemble;
mod cfg;
mod diff;
mod disassemble;
mod link;
mod optimize;
mod reduce;
mod validate;

use std::ffi::{OsStr, OsString};
use std::path::Path;

pub use common::Exit;

use super::failure::Failure;
use super::status::Status;
use super::usage::PROGRAM;
use super::{output, panics};
use crate::pipeline::contain_panic;
use crate::spec::Version;
use common::Outcome;

pub struct Tool {
    pub name: &'static str,
    /// Takes the tool's name, and the arguments after it.
    run: fn(&'static str, Vec<OsString>) -> Outcome,
}

pub const TOOLS: &[Tool] = &[
    Tool { name: "spirv-as", run: assemble::run },
    Tool { name: "spirv-cfg", run: cfg::run },
    Tool { name: "spirv-diff", run: diff::run },
    Tool { name: "spirv-dis", run: disassemble::run },
    Tool { name: "spirv-link", run: link::run },
    Tool { name: "spirv-opt", run: optimize::run },
    Tool { name: "spirv-reduce", run: reduce::run },
    Tool { name: "spirv-val", run: validate::run },
];

impl Tool {
    /// The tool that a program started as `path` stands in for.
    pub fn called(path: &OsStr) -> Option<&'static Self> {
        let name = Path::new(path).file_stem()?;
        TOOLS.iter().find(|tool| name == tool.name)
    }

    pub fn main(&self, args: Vec<OsString>) -> Exit {
        panics::silence();
        let run = || {
            if args.iter().take_while(|&arg| arg != "--").any(|arg| arg == "--version") {
                let (version, name) = (env!("CARGO_PKG_VERSION"), self.name);
                return Ok(output::print(format!(
                    "{PROGRAM} {version}, as {name}\nTarget: SPIR-V {}\n",
                    Version::LATEST
                ))?);
            }
            (self.run)(self.name, args)
        };
        match contain_panic(run) {
            Ok(outcome) => outcome.err().unwrap_or(Exit::Success),
            Err(message) => Failure::new(message).report(Status::Failed).into(),
        }
    }
}
