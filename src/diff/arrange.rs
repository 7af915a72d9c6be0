//! Prints both modules, the new one in the order of the old.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::hunks::Text;
use super::outline::{Item, Outline};
use super::pairing::{Pairing, Side, ordered_pairs};
use crate::base::Id;
use crate::listing::{Operand, Operands};
use crate::spec::{Op, Section};
use crate::text::{self, Names, Printer};

pub fn texts(outlines: &[Outline; 2], names: [&Names; 2], pairing: &Pairing) -> [Text; 2] {
    let printed = Side::BOTH.map(|side| Printed::of(&outlines[side], names[side]));
    let partners = item_partners(outlines, &printed, pairing);
    let [old, new] = outlines;
    let mut texts =
        outlines.each_ref().map(|outline| Text::from(text::header(outline.listing.header.version).into_bytes()));
    let mut push = |side: Side, item: &Item, blocks: &[Range<usize>]| {
        let (outline, text) = (&outlines[side], &mut texts[side]);
        let subject = outline.subject(item);
        if subject.result.is_some_and(|id| is_left_out(outlines, pairing, side, id)) {
            return;
        }
        text.begin_section(subject.result.filter(|_| subject.op == Op::Function).map(|id| names[side].get(id)));
        item.with_blocks(blocks).for_each(|at| text.push(printed[side].get(at..at + 1)));
    };
    old.items.iter().for_each(|item| push(Side::A, item, &item.blocks));
    for at in item_order(outlines, &partners) {
        let item = &new.items[at];
        let old_blocks = partners[at].map_or(&[][..], |partner| &old.items[partner].blocks);
        push(Side::B, item, &following(outlines, pairing, &[old_blocks, &item.blocks]));
    }
    texts
}

/// A type or constant that only ignored debug information used is shown only where the other module has it too.
fn is_left_out(outlines: &[Outline; 2], pairing: &Pairing, side: Side, id: Id) -> bool {
    let (own, other) = (&outlines[side], &outlines[side.other()]);
    own.is_leftover[id] && pairing.partner(side, id).is_none_or(|partner| other.is_leftover[partner])
}

/// The new blocks, each where its partner stands among the old. The entry stays first: that is what makes it one.
pub fn following(
    outlines: &[Outline; 2],
    pairing: &Pairing,
    blocks: &[impl AsRef<[Range<usize>]>; 2],
) -> Vec<Range<usize>> {
    let [old, new] = blocks.each_ref().map(AsRef::as_ref);
    let positions: FxHashMap<Id, usize> =
        old.iter().zip(0..).filter_map(|(block, at)| Some((outlines[Side::A].label(block)?, at))).collect();
    let position = |block| positions.get(&pairing.partner(Side::B, outlines[Side::B].label(block)?)?).copied();
    let places = new.iter().enumerate().map(|(at, block)| if at == 0 { Some(0) } else { position(block) });
    order_by(places).map(|at| new[at].clone()).collect()
}

/// The indices of `places`, sorted by those. One without a place stays behind the one before it.
fn order_by(places: impl Iterator<Item = Option<usize>>) -> impl Iterator<Item = usize> {
    let filled = places.scan(None, |last, place| {
        *last = place.or(*last);
        Some(*last)
    });
    let mut order: Vec<(Option<usize>, usize)> = filled.zip(0..).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, at)| at)
}

/// A new function goes after the old declarations, whichever of them it follows in its own module.
fn item_order(outlines: &[Outline; 2], partners: &[Option<usize>]) -> impl Iterator<Item = usize> {
    let is_function = |outline: &Outline, item: &Item| outline.subject(item).op == Op::Function;
    let first_function =
        outlines.each_ref().map(|outline| outline.items.iter().take_while(|item| !is_function(outline, item)).count());
    let end_of_declarations = first_function[Side::A].checked_sub(1);
    order_by(
        partners
            .iter()
            .enumerate()
            .map(move |(at, partner)| partner.or(end_of_declarations.filter(|_| at == first_function[Side::B]))),
    )
}

/// For each new item, the old one beside which it is shown: its equal, or else one about the same thing.
fn item_partners(outlines: &[Outline; 2], printed: &[Printed; 2], pairing: &Pairing) -> Vec<Option<usize>> {
    let mut partners = outlines.each_ref().map(|outline| vec![None; outline.items.len()]);
    pair_items(outlines, &mut partners, |side, item| {
        item.blocks.is_empty().then(|| printed[side].get(item.insts.clone()))
    });
    for literals in [2, 1, 0] {
        pair_items(outlines, &mut partners, |side, item| {
            let outline = &outlines[side];
            let (inst, operands) = (outline.subject(item), outline.operands(outline.subject(item)));
            let about = inst.result.or_else(|| operands.ids().next()).map(|id| pairing.common(side, id));
            let is_annotation = inst.result.is_none() && inst.op.section() >= Section::Names;
            let detail: &[Operand] = if is_annotation { operands.get(1..=literals)? } else { &[] };
            (about != Some(None)).then_some((inst.op, about, detail))
        });
    }
    let [_, of_new] = partners;
    of_new
}

fn pair_items<K: std::hash::Hash + Eq>(
    outlines: &[Outline; 2],
    partners: &mut [Vec<Option<usize>>; 2],
    key: impl Fn(Side, &Item) -> Option<K>,
) {
    let keyed = Side::BOTH.map(|side| {
        let free = outlines[side].items.iter().enumerate().filter(|&(at, _)| partners[side][at].is_none());
        free.filter_map(|(at, item)| Some((key(side, item)?, at))).collect::<Vec<_>>()
    });
    for (old, new) in ordered_pairs(keyed) {
        partners[Side::A][old] = Some(new);
        partners[Side::B][new] = Some(old);
    }
}

/// The text of each instruction.
struct Printed {
    bytes: Vec<u8>,
    /// One more than there are instructions.
    starts: Vec<usize>,
}

impl Printed {
    fn of(outline: &Outline, names: &Names) -> Self {
        let mut printer = Printer::new(outline.listing, names);
        let (mut bytes, mut starts) = (Vec::new(), vec![0]);
        for inst in outline.insts.iter() {
            printer.instruction(inst, &mut bytes);
            bytes.push(b'\n');
            starts.push(bytes.len());
        }
        Self { bytes, starts }
    }

    fn get(&self, insts: Range<usize>) -> &[u8] {
        &self.bytes[self.starts[insts.start]..self.starts[insts.end]]
    }
}
