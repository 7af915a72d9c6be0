//! `spvasm-opt [PASS FLAGS] INPUT`.

use std::ffi::OsString;

use super::{Failure, Status};

/// `args` are all the arguments after the program's name, with response files expanded.
pub fn run(_args: Vec<OsString>) -> Status {
    Failure::new("optimizing is not implemented").report(Status::Trouble)
}
