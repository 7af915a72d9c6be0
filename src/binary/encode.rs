//! From a listing to words.

use super::{HEADER_WORDS, MAGIC, bound_exceeded};
use crate::base::{Diagnostic, Id, Table, limits};
use crate::listing::{Listing, Operand};
use crate::spec::Op;

/// Fails if the module's bound would exceed `id_bound`, or an instruction is too long for its word count.
pub fn encode(listing: &Listing, id_bound: u32) -> Result<Vec<u32>, Diagnostic> {
    encode_numbered(listing, &listing.id_numbers(), id_bound)
}

/// `numbers` are the listing's [`id_numbers`](Listing::id_numbers).
pub fn encode_numbered(
    listing: &Listing,
    numbers: &Table<Id, Option<u32>>,
    id_bound: u32,
) -> Result<Vec<u32>, Diagnostic> {
    let bound = bound(listing, numbers);
    if bound > u64::from(id_bound) {
        return Err(bound_exceeded(bound, id_bound));
    }
    let number = |id: Id| numbers[id].unwrap_or_default();
    let mut words = Vec::with_capacity(HEADER_WORDS + 3 * listing.insts.len() + listing.pool.len());
    words.extend([MAGIC, listing.header.version.word(), listing.header.generator, bound as u32, 0]);
    for inst in &listing.insts {
        let operands = listing.operands(inst);
        if inst.op != Op::Unknown {
            let count = inst.word_count();
            if count > limits::INSTRUCTION_WORDS {
                return Err(inst.too_long());
            }
            words.push((count as u32) << 16 | inst.op.word());
            words.extend(inst.ty.map(number));
            words.extend(inst.result.map(number));
        }
        words.extend(operands.iter().map(|&operand| match operand {
            Operand::Id(id) => number(id),
            Operand::Word(word) => word,
        }));
    }
    Ok(words)
}

fn bound(listing: &Listing, numbers: &Table<Id, Option<u32>>) -> u64 {
    let mut highest = numbers.values().map(|number| number.unwrap_or(0)).max();
    // The words of an unknown instruction may be ids that nothing else mentions.
    if listing.first_unknown().is_some() {
        highest = highest.max(listing.labels.ids().filter_map(|id| listing.labels.number(id)).max());
    }
    u64::from(highest.unwrap_or(0)) + 1
}
