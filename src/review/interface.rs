//! How an interface changed: what came, went or moved, and which members of a block lie elsewhere.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashSet;

use crate::base::Side;
use crate::diff::ordered_pairs;
use crate::view::interface::{Declaration, Interface, Item, Member, Struct};
use crate::view::one_line;

pub struct Change {
    pub summary: String,
    /// A line for each struct that changed, with its members.
    pub details: Vec<String>,
}

pub fn changes(interfaces: [Option<&Interface>; 2]) -> Vec<Change> {
    let items = interfaces.map(|interface| interface.map(Interface::items).unwrap_or_default());
    let mut pairing = Pairing::new([&items[Side::A], &items[Side::B]]);
    let name = |item: &Item| item.declaration.map(|declaration| declaration.name.clone());
    pairing.by(|item| Some((item.topic.clone(), item.place.clone(), name(item))));
    pairing.by(|item| Some((item.topic.clone(), name(item)?)));
    pairing.by(|item| Some((item.topic.clone(), item.place.clone())));

    let mut layouts = interfaces[Side::A].zip(interfaces[Side::B]).map(|(old, new)| Layouts::new([old, new]));
    let whole = |word: &str, side: Side, item: &Item| {
        let description = item.description(interfaces[side]?);
        let colon = if description.is_empty() { "" } else { ": " };
        Some(Change {
            summary: format!("{word} {}{colon}{description}", place(item, interfaces[side]?)),
            details: Vec::new(),
        })
    };
    let change = |pair: [Option<&Item>; 2]| match pair {
        [Some(old), Some(new)] => layouts.as_mut()?.compare([old, new]),
        [Some(old), None] => whole("removed", Side::A, old),
        [_, new] => whole("added", Side::B, new?),
    };
    pairing.pairs().filter_map(change).collect()
}

/// The entry point is named where there are several.
fn place(item: &Item, interface: &Interface) -> String {
    match &item.topic.entry_point {
        Some(entry_point) if interface.entry_points.len() > 1 => format!("{entry_point} {}", item.place),
        _ => item.place.clone(),
    }
}

/// Which things of an old list are which of a new one.
struct Pairing<'a, T> {
    lists: [&'a [T]; 2],
    partners: [Vec<Option<usize>>; 2],
}

impl<'a, T> Pairing<'a, T> {
    fn new(lists: [&'a [T]; 2]) -> Self {
        Self { lists, partners: lists.map(|list| vec![None; list.len()]) }
    }

    /// Pairs those that are left and have equal keys.
    fn by<K: Hash + Eq>(&mut self, key: impl Fn(&'a T) -> Option<K>) {
        let keyed = Side::BOTH.map(|side| {
            let left = self.lists[side].iter().enumerate().filter(|&(at, _)| self.partners[side][at].is_none());
            left.filter_map(|(at, thing)| Some((key(thing)?, at))).collect::<Vec<_>>()
        });
        for (old, new) in ordered_pairs(keyed) {
            self.partners[Side::A][old] = Some(new);
            self.partners[Side::B][new] = Some(old);
        }
    }

    /// Those that are gone, and then each new one with its partner.
    fn pairs(&self) -> impl Iterator<Item = [Option<&'a T>; 2]> {
        let [old, new] = self.lists;
        let gone = old.iter().zip(&self.partners[Side::A]).filter(|(_, partner)| partner.is_none());
        let kept = new.iter().zip(&self.partners[Side::B]).map(|(thing, at)| [at.map(|at| &old[at]), Some(thing)]);
        gone.map(|(thing, _)| [Some(thing), None]).chain(kept)
    }
}

struct Layouts<'a> {
    interfaces: [&'a Interface; 2],
    /// The pairs of structs that have been compared. Each is told of once, under the first thing that has it.
    seen: FxHashSet<[usize; 2]>,
    waiting: VecDeque<[usize; 2]>,
}

impl<'a> Layouts<'a> {
    fn new(interfaces: [&'a Interface; 2]) -> Self {
        Self { interfaces, seen: FxHashSet::default(), waiting: VecDeque::new() }
    }

    fn compare(&mut self, items @ [old, new]: [&Item; 2]) -> Option<Change> {
        let (mut notes, mut details) = (Vec::new(), Vec::new());
        notes.extend((old.place != new.place).then(|| format!("moved to {}", new.place)));
        let declarations = old.declaration.zip(new.declaration).map(<[_; 2]>::from);
        notes.extend(declarations.and_then(|pair| arrow(pair.map(Declaration::to_string))));
        notes.extend(arrow(items.map(|item| item.remark.clone())));
        let own = declarations.and_then(|pair| self.follow(pair));
        notes.extend(own.and_then(|pair| self.size_change(pair)));

        let mut has_moved = false;
        while let Some(pair) = self.waiting.pop_front() {
            let members = self.member_changes(pair);
            has_moved |= members.has_moved;
            if !members.notes.is_empty() {
                let inner = (Some(pair) != own).then(|| format!("in {}: ", self.structs(pair)[Side::B].name));
                details.push(inner.unwrap_or_default() + &members.notes.join(";  "));
            }
        }
        notes.extend(
            (!details.is_empty()).then(|| if has_moved { "layout changed" } else { "members changed" }.to_owned()),
        );
        let name = match old.declaration {
            Some(Declaration { structure: Some(at), .. }) => format!(" {}", self.interfaces[Side::A].structs[*at].name),
            Some(declaration) => format!(" {}", one_line(&declaration.name)),
            None => String::new(),
        };
        let summary = format!("{}{name}: {}", place(old, self.interfaces[Side::A]), notes.join(", "));
        (!notes.is_empty()).then_some(Change { summary, details })
    }

    /// Has the structs of two declarations compared.
    fn follow(&mut self, [old, new]: [&Declaration; 2]) -> Option<[usize; 2]> {
        let pair = [old.structure?, new.structure?];
        if self.seen.insert(pair) {
            self.waiting.push_back(pair);
        }
        Some(pair)
    }

    fn structs(&self, pair: [usize; 2]) -> [&'a Struct; 2] {
        Side::BOTH.map(|side| &self.interfaces[side].structs[pair[side]])
    }

    fn size_change(&self, pair: [usize; 2]) -> Option<String> {
        let [old, new] = self.structs(pair).map(Struct::size_formula);
        Some(arrow([old?, new?])? + " bytes")
    }

    fn member_changes(&mut self, pair: [usize; 2]) -> MemberChanges {
        let mut pairing = Pairing::new(self.structs(pair).map(|structure| &structure.members[..]));
        // A name that only numbers a member says nothing about which one it is.
        let name = |member: &'a Member| Some(&member.declaration.name).filter(|name| !is_numbered(name));
        pairing.by(name);
        pairing.by(|member| Some((member.offset, member.form())));
        pairing.by(|member| name(member).is_none().then(|| member.form()));
        pairing.by(|member| name(member).is_none().then_some(member.offset));

        let mut changes = MemberChanges { notes: Vec::new(), has_moved: false };
        for members in pairing.pairs() {
            match members {
                [Some(old), Some(new)] => {
                    self.follow([&old.declaration, &new.declaration]);
                    changes.compare([old, new]);
                }
                [Some(old), None] => changes.add(format!("- {old}"), old.offset.is_some()),
                [_, new] => new.into_iter().for_each(|new| changes.add(format!("+ {new}"), new.offset.is_some())),
            }
        }
        // Without offsets, it is the order that must match.
        let order = pairing.partners[Side::B].iter().flatten();
        if self.structs(pair)[Side::B].size.is_none() && !order.is_sorted() {
            changes.add("members in another order".to_owned(), true);
        }
        changes
    }
}

struct MemberChanges {
    notes: Vec<String>,
    /// Whether any bytes mean something else now.
    has_moved: bool,
}

impl MemberChanges {
    fn add(&mut self, note: String, has_moved: bool) {
        self.notes.push(note);
        self.has_moved |= has_moved;
    }

    fn compare(&mut self, members @ [old, new]: [&Member; 2]) {
        let names = members.map(|member| one_line(&member.declaration.name));
        let is_renamed = names[Side::A] != names[Side::B] && !names.iter().all(|name| is_numbered(name));
        let offsets = members.map(|member| member.offset.map_or("no offset".to_owned(), |offset| format!("@{offset}")));
        let changes = [
            is_renamed.then(|| format!("renamed to {}", names[Side::B])),
            arrow(members.map(Member::form)),
            arrow(offsets),
        ];
        let changes: Vec<String> = changes.into_iter().flatten().collect();
        if !changes.is_empty() {
            let layout = |it: &Member| (it.offset, it.size, it.array_stride, it.matrix_stride, it.is_row_major);
            self.add(format!("{} {}", names[Side::A], changes.join(", ")), layout(old) != layout(new));
        }
    }
}

/// Whether `name` is like `m3`, which a member without a name is called.
fn is_numbered(name: &str) -> bool {
    name.strip_prefix('m').is_some_and(|number| number.parse::<u32>().is_ok())
}

/// `old -> new`, unless they are the same.
fn arrow([old, new]: [String; 2]) -> Option<String> {
    (old != new).then(|| format!("{old} -> {new}"))
}
