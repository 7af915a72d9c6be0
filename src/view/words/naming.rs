//! What each id would like to be called: by its `OpName`, or else by its name in text.

use rustc_hash::FxHashMap;

use super::identifiers::identifier;
use crate::base::Id;
use crate::listing::{Label, Listing, Operand, Operands};
use crate::spec::Op;
use crate::text::Names;

pub struct NameSource {
    given: FxHashMap<Id, String>,
    members: FxHashMap<Id, FxHashMap<u32, String>>,
    in_text: Names,
    /// Where the partner of each id stands in the older version of the module, if there is one.
    seniority: FxHashMap<Id, usize>,
}

impl NameSource {
    /// Drops the numbers of the listing's ids, which must not show.
    pub fn of(listing: &mut Listing) -> Self {
        forget_numbers(listing);
        Self::with(listing, Names::of(listing))
    }

    /// The naming of a `new` version of the module `old`, whose naming this is. What is made up for an id is taken from
    /// its `partner`, and with `ignore_debug` also what the module gives it.
    pub fn carried_over(
        &self,
        old: &Listing,
        new: &mut Listing,
        partner: impl Fn(Id) -> Option<Id>,
        ignore_debug: bool,
    ) -> Self {
        forget_numbers(new);
        let mut naming = Self::with(new, self.in_text.shared_with(new, &partner));
        let positions: FxHashMap<Id, usize> =
            old.insts.iter().enumerate().filter_map(|(at, inst)| Some((inst.result?, at))).collect();
        for inst in &new.insts {
            let Some((id, partner)) = inst.result.and_then(|id| Some((id, partner(id)?))) else { continue };
            let Some(&position) = positions.get(&partner) else { continue };
            naming.seniority.insert(id, position);
            if ignore_debug {
                adopt(&mut naming.given, id, self.given.get(&partner));
                if inst.word_count() == old.insts[position].word_count() {
                    adopt(&mut naming.members, id, self.members.get(&partner));
                }
            }
        }
        naming
    }

    fn with(listing: &Listing, in_text: Names) -> Self {
        let (mut given, mut members) = (FxHashMap::default(), FxHashMap::<Id, FxHashMap<u32, String>>::default());
        let text = |operands: &[Operand]| String::from_utf8_lossy(&operands.split_string().0).into_owned();
        for inst in &listing.insts {
            match (inst.op, listing.operands(inst)) {
                (Op::Name, [Operand::Id(id), name @ ..]) => _ = given.entry(*id).or_insert_with(|| text(name)),
                (Op::MemberName, [Operand::Id(id), Operand::Word(member), name @ ..]) => {
                    members.entry(*id).or_default().entry(*member).or_insert_with(|| text(name));
                }
                _ => {}
            }
        }
        Self { given, members, in_text, seniority: FxHashMap::default() }
    }

    /// The text of an `OpName`, as it is.
    pub fn given(&self, id: Id) -> Option<&str> {
        self.given.get(&id).map(String::as_str).filter(|name| !name.is_empty())
    }

    pub fn is_given(&self, id: Id) -> bool {
        self.given(id).is_some()
    }

    pub fn forget(&mut self, id: Id) {
        self.given.remove(&id);
    }

    /// Whether its `OpName` is empty.
    pub fn is_called_nothing(&self, id: Id) -> bool {
        self.given.get(&id).is_some_and(String::is_empty)
    }

    pub fn member(&self, ty: Id, member: u32) -> Option<&str> {
        self.members.get(&ty)?.get(&member).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// An identifier, which others may want too.
    pub fn proposal(&self, id: Id) -> String {
        let given = self.given(id).and_then(identifier);
        given.or_else(|| identifier(self.in_text.get(id))).unwrap_or_else(|| "_".to_owned())
    }

    /// Puts `ids` in the order of their partners, and those without one last.
    pub fn sort(&self, ids: &mut [Id]) {
        ids.sort_by_key(|&id| self.rank(id));
    }

    /// Of two ids that want one name, the one that the module gives it to gets it, and then the older.
    pub fn sort_for_claims(&self, ids: &mut [Id]) {
        ids.sort_by_cached_key(|&id| (!self.is_given(id), self.rank(id)));
    }

    pub fn rank(&self, id: Id) -> usize {
        self.seniority.get(&id).copied().unwrap_or(usize::MAX)
    }
}

fn adopt<V: Clone>(names: &mut FxHashMap<Id, V>, id: Id, theirs: Option<&V>) {
    match theirs {
        Some(theirs) => names.insert(id, theirs.clone()),
        None => names.remove(&id),
    };
}

fn forget_numbers(listing: &mut Listing) {
    // Messages about the module still need them.
    for id in listing.labels.ids() {
        if let Label::Numbered(number) = listing.labels.get(id) {
            listing.labels.set(id, Label::Encoded(number));
        }
    }
}
