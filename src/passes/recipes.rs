//! The order in which `-O`, `-Os` and `--legalize-hlsl` run the engines.

use super::Pass;
use crate::base::Diagnostic;
use crate::ir::Module;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipe {
    Speed,
    Size,
    Legalize,
}

impl Recipe {
    /// Has `step` run each pass, which answers whether the module changed.
    pub fn run<E: From<Diagnostic>>(
        self,
        _module: &mut Module,
        _step: &mut dyn FnMut(&Pass, &mut Module) -> Result<bool, E>,
    ) -> Result<(), E> {
        Ok(())
    }
}
