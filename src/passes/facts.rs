//! What every engine is given: the user's settings, and what is known of the module.

use super::fold::Folder;
use crate::analysis::{Flows, Memory};
use crate::base::limits;
use crate::ir::{Function, Module};
use crate::meaning::{Meaning, OperandLimits};

/// What the user allows the passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub fast_math: bool,
    pub preserve_bindings: bool,
    pub preserve_interface: bool,
    pub preserve_spec_constants: bool,
    pub max_id_bound: u32,
    /// By how many instructions peeling may grow a loop.
    pub peeling_threshold: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            fast_math: false,
            preserve_bindings: false,
            preserve_interface: false,
            preserve_spec_constants: false,
            max_id_bound: limits::ID_BOUND,
            peeling_threshold: 1000,
        }
    }
}

/// No engine makes them untrue; a transform may.
#[derive(Debug)]
pub struct Facts {
    pub settings: Settings,
    pub meaning: Meaning,
    pub memory: Memory,
    pub flows: Flows,
    pub limits: OperandLimits,
}

impl Facts {
    pub fn new(module: &Module, settings: Settings) -> Self {
        let meaning = Meaning::new(module);
        let (memory, limits) = (Memory::new(module, &meaning), OperandLimits::new(module));
        Self { settings, meaning, memory, flows: Flows::default(), limits }
    }

    pub fn folder(&self, function: &Function) -> Folder<'_> {
        Folder { legality: &self.meaning.legality, floats: self.meaning.floats.of_function(function.id) }
    }
}
