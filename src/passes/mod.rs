//! The engines that change a module, and the recipes that combine them.

pub mod edits;
mod recipes;

pub use recipes::Recipe;

use crate::base::{Diagnostic, limits};
use crate::ir::Module;

/// What the user allows the passes, and what they have to tell the user.
#[derive(Clone, Debug)]
pub struct Context {
    pub settings: Settings,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub fast_math: bool,
    pub preserve_bindings: bool,
    pub preserve_interface: bool,
    pub preserve_spec_constants: bool,
    pub max_id_bound: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            fast_math: false,
            preserve_bindings: false,
            preserve_interface: false,
            preserve_spec_constants: false,
            max_id_bound: limits::ID_BOUND,
        }
    }
}

impl Context {
    /// One context serves all the passes that run on `module`.
    pub fn new(_module: &Module, settings: Settings) -> Self {
        Self { settings, warnings: Vec::new() }
    }
}

/// An engine and its settings.
#[derive(Clone, Debug, PartialEq)]
pub enum Pass {
    Edit(edits::Edit),
}

impl Pass {
    /// The name under which the pass is reported and skipped.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Edit(edit) => edit.name(),
        }
    }

    /// Says whether the module changed. An error is an obligation that cannot be met.
    pub fn run(&self, module: &mut Module, context: &mut Context) -> Result<bool, Diagnostic> {
        let changed = match self {
            Self::Edit(edit) => edit.run(module, context)?,
        };
        if changed {
            module.tidy();
        }
        Ok(changed)
    }
}
