//! A module as people read it: as pseudo-code, and as its interface.
//!
//! Nothing here depends on the numbers of ids. A module must pass the safety net, so its code may be taken for well
//! typed and well structured.

// Each module uses only those above it.
mod words;

mod code;
mod costs;
pub mod interface;

mod json;

pub use code::{Code, Line, Section};
pub use costs::{Costs, InstructionKind};
pub use words::{NameSource, comma_separated, one_line};

use crate::base::{Diagnostic, Id};
use crate::equiv;
use crate::ir::Module;
use crate::ir::views::{self, ExtInst};
use crate::listing::{Listing, Operands};
use crate::spec::{self, Op, StorageClass};
use interface::Interface;
use words::Vocabulary;

pub struct View {
    words: Vocabulary,
    costs: Costs,
}

impl View {
    pub fn new(mut listing: Listing) -> Result<Self, Vec<Diagnostic>> {
        let naming = NameSource::of(&mut listing);
        Self::with_naming(listing, naming)
    }

    pub fn with_naming(listing: Listing, mut naming: NameSource) -> Result<Self, Vec<Diagnostic>> {
        let mut module = equiv::runnable(listing)?;
        let costs = Costs::of(&module);
        code::undo_idioms(&mut module, &mut naming);
        Ok(Self { words: Vocabulary::new(module, naming), costs })
    }

    pub fn code(&self) -> Code {
        Code::of(&self.words)
    }

    pub fn interface(&self) -> Interface {
        interface::read(&self.words)
    }

    pub fn costs(&self) -> &Costs {
        &self.costs
    }

    /// The interface and the costs, as those of the module in `file`.
    pub fn json(&self, file: &str) -> String {
        json::module(file, &self.interface(), &self.costs)
    }

    pub fn leave_out_extensions(&mut self, names: &[&[u8]]) {
        let is_kept = |module: &Module, id| !names.contains(&&module.operands(id).split_string().0[..]);
        self.words.module.retain(spec::Section::Extensions, is_kept);
    }

    /// Such as `output color`, if `variable` is a global one.
    pub fn describe(&self, variable: Id) -> Option<String> {
        let module = &self.words.module;
        let kind = match module.storage_class(variable)? {
            StorageClass::Output => "output".to_owned(),
            StorageClass::Uniform => "buffer".to_owned(),
            class => Vocabulary::storage(class),
        };
        Some(format!("{kind} {}", self.words.name(variable)?))
    }

    /// `file:line`, if debug information says where `line` came from.
    pub fn source_of(&self, line: &Line) -> Option<String> {
        let module = &self.words.module;
        let marker = module.line_at(module.origin(line.origin?).location?)?;
        let (file, number): (Id, u32) = match module.view(marker) {
            Some(views::Line { file, line }) => (file, line),
            None => {
                let views::DebugLine { source, line, .. } = module.view(marker)?;
                module.view::<ExtInst>(source)?;
                (module.rest::<ExtInst>(source).ids().next()?, module.index_value(line)?)
            }
        };
        let (path, _) = (module.op(file) == Op::String).then(|| module.operands(file).split_string())?;
        Some(format!("{}:{number}", one_line(&String::from_utf8_lossy(&path))))
    }
}
