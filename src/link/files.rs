//! Which file a place in the linked module came from.

use crate::base::{Diagnostic, Id, Place};
use crate::ir::Module;
use crate::listing::Listing;

/// The files that are linked. The places of each follow those of the one before it.
#[derive(Clone, Debug, Default)]
pub struct Files {
    names: Vec<String>,
    /// Where the places of each file start.
    starts: Vec<usize>,
    end: usize,
}

impl Files {
    /// Adds the next module, under the name that messages give it.
    pub fn add(&mut self, name: impl Into<String>, module: &Listing) -> Result<(), Diagnostic> {
        self.names.push(name.into());
        self.starts.push(self.end);
        self.end += module.insts.iter().filter_map(|inst| inst.place).max().map_or(0, Place::offset) + 1;
        let fits = self.end < u32::MAX as usize;
        if fits { Ok(()) } else { Err(Diagnostic::error("together, the modules are larger than the limit of 4 GiB")) }
    }

    /// The position of the file that a diagnostic about the linked module points into, and the diagnostic with its
    /// place in that file.
    pub fn localize(&self, mut diagnostic: Diagnostic) -> (Option<usize>, Diagnostic) {
        let Some(place) = diagnostic.place else { return (None, diagnostic) };
        let file = self.containing(place);
        let local = |place: Place| Place::at(place.offset() - self.starts[file]);
        if let Some(citation) = &mut diagnostic.citation {
            citation.definitions.retain(|&place| self.containing(place) == file);
            citation.definitions.iter_mut().for_each(|place| *place = local(*place));
        }
        (Some(file), diagnostic.at(local(place)))
    }

    /// The place in the linked module of what stands at `place` in `file`. Without one, that is the file's start.
    pub(super) fn globalize(&self, file: usize, place: Option<Place>) -> Place {
        Place::at(self.starts[file] + place.map_or(0, Place::offset))
    }

    pub(super) fn name(&self, file: usize) -> &str {
        &self.names[file]
    }

    pub(super) fn file_of(&self, module: &Module, id: Id) -> usize {
        module.place(id).map_or(0, |place| self.containing(place))
    }

    pub(super) fn name_of(&self, module: &Module, id: Id) -> &str {
        self.name(self.file_of(module, id))
    }

    fn containing(&self, place: Place) -> usize {
        self.starts.partition_point(|&start| start <= place.offset()) - 1
    }
}
