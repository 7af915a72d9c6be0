//! The capabilities and extensions that a module declares.

use rustc_hash::FxHashSet;

use crate::ir::Module;
use crate::listing::Operands;
use crate::spec::{Capability, EnumKind, Section};

pub struct Features {
    /// By the capability's position in its enum, with those that the declared ones imply.
    capabilities: Vec<bool>,
    extensions: FxHashSet<Vec<u8>>,
}

impl Features {
    /// A conditional capability or extension counts as declared.
    pub fn of(module: &Module) -> Self {
        let declared = |section| module.section(section).iter().map(|&id| module.operands(id));
        let known = &EnumKind::Capability.info().enumerants;
        let mut capabilities = vec![false; known.rows.len()];
        let mut pending: Vec<_> = declared(Section::Capabilities).flat_map(|operands| operands.words()).collect();
        while let Some(word) = pending.pop() {
            if let Some((capability, entry)) = Capability::from_word(word).zip(known.by_number(word))
                && !std::mem::replace(&mut capabilities[capability as usize], true)
            {
                pending.extend(entry.capabilities().iter().map(|implied| implied.word()));
            }
        }
        let names = declared(Section::Extensions).map(|operands| operands[operands.ids().count()..].split_string().0);
        Self { capabilities, extensions: names.collect() }
    }

    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities[capability as usize]
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.contains(name.as_bytes())
    }
}
