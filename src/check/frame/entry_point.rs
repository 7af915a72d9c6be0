//! Entry points, decoded, and what each of them reaches.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::base::Id;
use crate::ir::{Function, Module};
use crate::spec::{ExecutionMode, ExecutionModel, Op, Section};

pub struct EntryPoint {
    /// The `OpEntryPoint` or `OpConditionalEntryPointINTEL`.
    pub id: Id,
    pub function: Id,
    pub model: ExecutionModel,
    /// The execution modes of its function, each with the first instruction that sets it.
    pub modes: Rc<Vec<(ExecutionMode, Id)>>,
}

impl EntryPoint {
    /// Those whose declarations `is_sound` accepts.
    pub fn all(module: &Module, is_sound: impl Fn(Id) -> bool) -> Vec<Self> {
        let mut modes: FxHashMap<Id, Rc<Vec<(ExecutionMode, Id)>>> = FxHashMap::default();
        for &id in module.section(Section::ExecutionModes) {
            let own = Rc::make_mut(modes.entry(module.arg(id, 0)).or_default());
            let mode = ExecutionMode::from_word(module.word(id, 1)).filter(|&mode| own.iter().all(|set| set.0 != mode));
            own.extend(mode.map(|mode| (mode, id)));
        }
        let decode = |id| {
            let first = usize::from(module.op(id) == Op::ConditionalEntryPointINTEL);
            let (model, function) = (ExecutionModel::from_word(module.word(id, first))?, module.arg(id, first + 1));
            Some(Self { id, function, model, modes: modes.get(&function).cloned().unwrap_or_default() })
        };
        module.section(Section::EntryPoints).iter().copied().filter(|&id| is_sound(id)).filter_map(decode).collect()
    }

    pub fn has_mode(&self, mode: ExecutionMode) -> bool {
        self.modes.iter().any(|set| set.0 == mode)
    }

    /// The variables that it lists.
    pub fn interface(&self, module: &Module) -> impl Iterator<Item = Id> {
        module.interface(self.id).skip(usize::from(module.op(self.id) == Op::ConditionalEntryPointINTEL))
    }
}

/// A global variable, and the first instruction found that mentions it. Debug information is no use.
#[derive(Clone, Copy)]
pub struct Use {
    pub variable: Id,
    pub user: Id,
}

/// An entry point with its static call tree.
pub struct Reach<'a> {
    pub entry: &'a EntryPoint,
    /// Its own function comes first.
    pub functions: Vec<&'a Function>,
    /// Each variable once.
    pub uses: Vec<Use>,
}
