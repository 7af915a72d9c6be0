//! The draws on which the probes differed, but another invocation of A came to no defined end.
//!
//! They lack only sizes that suit the whole workgroup. Mending one fault often uncovers the next, so a draw is kept for
//! each instruction that A has stopped at.

use super::corpus::Seed;
use crate::base::Id;
use crate::exec::Key;

struct Entry<'m> {
    seed: Seed<'m>,
    stop: Option<Id>,
    respecialized: usize,
}

#[derive(Default)]
pub struct Spoiled<'m>(Vec<Entry<'m>>);

impl<'m> Spoiled<'m> {
    /// Keeps `seed`, unless one that changes fewer constants has the same `stop`.
    pub fn offer(&mut self, stop: Option<Id>, respecialized: usize, seed: Seed<'m>) {
        let entry = Entry { seed, stop, respecialized };
        match self.0.iter_mut().find(|known| known.stop == stop) {
            Some(known) if known.respecialized < respecialized => {}
            Some(known) => *known = entry,
            None => self.0.push(entry),
        }
    }

    pub fn pick(&self, key: Key) -> Option<&Seed<'m>> {
        (!self.0.is_empty()).then(|| &self.0[key.below(self.0.len() as u64) as usize].seed)
    }
}
