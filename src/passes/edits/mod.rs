//! Changes that are asked for by name and are no part of an optimizing engine.

use super::Context;
use crate::base::Diagnostic;
use crate::ir::Module;

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {}

impl Edit {
    pub fn name(&self) -> &'static str {
        match *self {}
    }

    pub fn run(&self, _module: &mut Module, _context: &mut Context) -> Result<bool, Diagnostic> {
        match *self {}
    }
}
