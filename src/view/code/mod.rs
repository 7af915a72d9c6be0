//! Pseudo-code for people who read GLSL.
//!
//! Two modules with the same text mean the same. So whatever an instruction says is either spelt, or follows from what
//! is; and read from left to right and top to bottom, the text has loads and effects in an order that is true.

// Each module uses only those above it.
mod idioms;
mod page;
mod structure;
mod swizzles;

mod nesting;
mod statements;

mod locals;

mod speller;

mod declarations;
mod flow;

mod function;

use std::{fmt, thread};

pub use idioms::undo_idioms;
pub use page::Line;

use super::words::Vocabulary;
use crate::analysis::Memory;
use crate::base::Id;
use crate::meaning::Meaning;
use speller::Context;

/// A function, or what stands before the functions.
#[derive(Debug)]
pub struct Section {
    /// No two have the same.
    pub title: String,
    pub lines: Vec<Line>,
}

#[derive(Debug, Default)]
pub struct Code {
    pub sections: Vec<Section>,
}

impl Code {
    /// Constructs are written by recursion, so a function that could nest them deeply gets a stack of its own.
    pub(super) fn of(words: &Vocabulary) -> Self {
        const FEW_BLOCKS: usize = 100;
        const STACK_BYTES: usize = flow::DEEPEST as usize * (32 << 10);
        if words.module.functions.iter().all(|function| function.blocks.len() <= FEW_BLOCKS) {
            return Self::write(words);
        }
        thread::scope(|scope| {
            match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || Self::write(words)) {
                Ok(writer) => writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                // Some platforms have no threads.
                Err(_) => Self::write(words),
            }
        })
    }

    fn write(words: &Vocabulary) -> Self {
        let (module, context) = (&words.module, Context::new(words));
        let meaning = Meaning::new(module);
        let mut memory = Memory::new(module, &meaning);
        let section = |title: &str, lines| Section { title: title.to_owned(), lines };

        let mut sections = vec![
            section("(module)", declarations::header(&context)),
            section("(declarations)", declarations::globals(&context)),
        ];
        let mut functions: Vec<_> = module.functions.iter().collect();
        functions.sort_by_key(|function| words.naming.rank(function.id));
        for function in functions {
            memory.enter(module, &meaning, function);
            let lines = function::lines(&context, function, &meaning, &memory);
            sections.push(section(words.name(function.id).unwrap_or_default(), lines));
        }
        let trailing = module.functions.iter().flat_map(|function| &function.trailing);
        let rest: Vec<Id> = trailing.chain(&module.graphs).copied().collect();
        sections.push(section("(after the functions)", declarations::in_order(&context, &rest)));
        sections.retain(|section| !section.lines.is_empty());
        Self { sections }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, section) in self.sections.iter().enumerate() {
            f.write_str(if at == 0 { "" } else { "\n" })?;
            section.lines.iter().try_for_each(|line| writeln!(f, "{}", line.text))?;
        }
        Ok(())
    }
}
