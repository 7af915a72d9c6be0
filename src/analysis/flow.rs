//! The analyses of a function's control flow, kept for as long as that stays the same.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Cfg, Constructs, Dominators};
use crate::base::Id;
use crate::ir::{Function, Module};

/// A function's graph, and what follows from it, worked out when it is first asked for.
#[derive(Debug)]
pub struct Flow {
    pub cfg: Cfg,
    dominators: OnceCell<Dominators>,
    constructs: OnceCell<Constructs>,
}

impl Flow {
    pub fn new(module: &Module, function: &Function) -> Self {
        Self { cfg: Cfg::new(module, function), dominators: OnceCell::new(), constructs: OnceCell::new() }
    }

    /// Dominance by branches alone.
    #[inline]
    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(&self.cfg))
    }

    #[inline]
    pub fn constructs(&self) -> &Constructs {
        self.constructs.get_or_init(|| Constructs::beside(&self.cfg))
    }
}

/// The latest [`Flow`] of each function. Most passes leave the branches alone, so the next can have the same one. It is
/// compared with the function each time, so no pass has to say what it has changed.
#[derive(Debug, Default)]
pub struct Flows(RefCell<FxHashMap<Id, Rc<Flow>>>);

impl Flows {
    pub fn of(&self, module: &Module, function: &Function) -> Rc<Flow> {
        let mut flows = self.0.borrow_mut();
        let known = flows.remove(&function.id).filter(|flow| flow.cfg.outline.describes(module, function));
        let flow = known.unwrap_or_else(|| Rc::new(Flow::new(module, function)));
        flows.insert(function.id, Rc::clone(&flow));
        flow
    }

    /// Frees what is known of a function that will not be asked about again.
    pub fn forget(&self, function: &Function) {
        self.0.borrow_mut().remove(&function.id);
    }
}
