//! What a module says about its ids besides defining them: names and decorations.

use rustc_hash::FxHashMap;

use super::demangle::demangle;
use super::hash::Hash;
use super::table::Names;
use crate::base::{Id, Table};
use crate::listing::{Label, Listing, Operand, Operands};
use crate::spec::{BuiltIn, Decoration, Op};

/// A longer name is cut, and gets a hash of the whole.
const LONGEST: usize = 100;

pub struct Given {
    /// Empty for an id without one.
    pub names: Names,
    /// Those that are mangled, without their signatures.
    pub demangled: FxHashMap<Id, Vec<u8>>,
}

/// The name that the author or the module gives each id. The first source wins: the id's own name in the text, an
/// `OpName`, a built-in, the name of an entry point or a linked symbol.
pub fn names(listing: &Listing) -> Given {
    let mut given = Given { names: Names::empty(listing.labels.len()), demangled: FxHashMap::default() };
    for id in listing.labels.ids() {
        if let Label::Named(name) = listing.labels.get(id) {
            given.names.set(id, name.as_bytes());
        }
    }
    let mut offers = Vec::new();
    for inst in &listing.insts {
        match (inst.op, listing.operands(inst)) {
            (Op::Name, [Operand::Id(id), name @ ..]) => offer(&mut given, *id, name.split_string().0),
            (Op::EntryPoint, [_, Operand::Id(id), name @ ..]) => offers.push((*id, name.split_string().0)),
            (Op::Decorate, [Operand::Id(id), Operand::Word(decoration), rest @ ..]) => {
                match Decoration::from_word(*decoration) {
                    Some(Decoration::BuiltIn) => offers.extend(built_in(rest).map(|name| (*id, name))),
                    Some(Decoration::LinkageAttributes) => offers.push((*id, rest.split_string().0)),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    offers.into_iter().for_each(|(id, name)| offer(&mut given, id, name));
    given
}

fn built_in(operands: &[Operand]) -> Option<Vec<u8>> {
    Some(built_in_name(BuiltIn::from_word(operands.first()?.word()?)?).into())
}

/// As GLSL spells most of them.
pub fn built_in_name(built_in: BuiltIn) -> String {
    let name = format!("gl_{built_in:?}").replace("Workgroup", "WorkGroup");
    name.strip_suffix("Id").map(|stem| format!("{stem}ID")).unwrap_or(name)
}

fn offer(given: &mut Given, id: Id, name: Vec<u8>) {
    if given.names.has(id) {
        return;
    }
    let plain = demangle(&name);
    if plain.len() < name.len() {
        given.demangled.extend(as_id(plain.to_vec()).map(|plain| (id, plain)));
    }
    if let Some(name) = as_id(name) {
        given.names.set(id, &name);
    }
}

/// A name without any letter or digit that an id can hold is no name.
fn as_id(mut name: Vec<u8>) -> Option<Vec<u8>> {
    if !name.iter().any(u8::is_ascii_alphanumeric) {
        return None;
    }
    if name.len() > LONGEST {
        let hash = Hash::of_bytes(&name);
        name.truncate(LONGEST / 2);
        hash.push_tag(&mut name);
    }
    if name[0].is_ascii_digit() {
        name.insert(0, b'_');
    }
    make_legal(&mut name);
    Some(name)
}

pub fn make_legal(name: &mut [u8]) {
    name.iter_mut().filter(|byte| !byte.is_ascii_alphanumeric()).for_each(|byte| *byte = b'_');
}

/// A hash of the literals in each id's decorations, whatever their order; 0 for an id without any.
pub fn decorations(listing: &Listing) -> Table<Id, u64> {
    let mut hashes = Table::filled(listing.labels.len(), 0u64);
    for inst in &listing.insts {
        if let Op::Decorate | Op::DecorateId | Op::DecorateString | Op::MemberDecorate | Op::MemberDecorateString =
            inst.op
            && let [Operand::Id(target), rest @ ..] = listing.operands(inst)
        {
            let hash = rest.words().fold(Hash::START.with(inst.op.word()), Hash::with);
            hashes[*target] = hashes[*target].wrapping_add(hash.0);
        }
    }
    hashes
}
