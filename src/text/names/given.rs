//! What a module says about its ids besides defining them: names and decorations.

use super::hash::Hash;
use super::table::Names;
use crate::base::{Id, Table};
use crate::listing::{Label, Listing, Operand, Operands};
use crate::spec::{Decoration, EnumKind, Op};

/// A longer name is cut, and gets a hash of the whole.
const LONGEST: usize = 100;

/// The name that the author or the module gives each id, or an empty one. The first source wins: the id's own name in
/// the text, an `OpName`, a built-in, the name of an entry point or a linked symbol.
pub fn names(listing: &Listing) -> Names {
    let mut names = Names::empty(listing.labels.len());
    for id in listing.labels.ids() {
        if let Label::Named(name) = listing.labels.get(id) {
            names.set(id, name.as_bytes());
        }
    }
    let mut offers = Vec::new();
    for inst in &listing.insts {
        match (inst.op, listing.operands(inst)) {
            (Op::Name, [Operand::Id(id), name @ ..]) => offer(&mut names, *id, name.split_string().0),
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
    offers.into_iter().for_each(|(id, name)| offer(&mut names, id, name));
    names
}

fn built_in(operands: &[Operand]) -> Option<Vec<u8>> {
    let entry = EnumKind::BuiltIn.info().enumerants.by_number(operands.first()?.word()?)?;
    Some(
        match entry.name().strip_suffix("Id") {
            Some(stem) => format!("gl_{}ID", stem.replace("Workgroup", "WorkGroup")),
            None => format!("gl_{}", entry.name().replace("Workgroup", "WorkGroup")),
        }
        .into_bytes(),
    )
}

/// A name without any letter or digit that an id can hold is no name.
fn offer(names: &mut Names, id: Id, mut name: Vec<u8>) {
    if names.has(id) || !name.iter().any(u8::is_ascii_alphanumeric) {
        return;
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
    names.set(id, &name);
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
