//! Finds the instructions that `!N` and `OpUnknown` words spell, by way of the binary form.

use crate::base::{Diagnostic, Place};
use crate::binary::{self, Decoder, HEADER_WORDS};
use crate::listing::{Label, Listing, Operand};
use crate::spec::Op;

/// Ids keep their labels and instructions their places, and so their comments.
pub fn decode(mut written: Listing, id_bound: u32) -> Result<Listing, Diagnostic> {
    let numbers = written.id_numbers();
    let words = binary::encode_numbered(&written, &numbers, id_bound)?;
    let (labels, comments) = (std::mem::take(&mut written.labels), std::mem::take(&mut written.comments));
    let mut decoder = Decoder::new(Listing { labels, comments, ..Listing::new(written.header) }, words.len(), id_bound);
    for (id, number) in numbers.iter().filter_map(|(id, &number)| Some((id, number?))) {
        *decoder.ids.entry(number) = Some(id);
    }
    let origins = Origins::of(&written);
    decoder.read_body(&words).map_err(|error| Diagnostic { place: origins.place(error.place), ..error })?;

    let mut listing = decoder.listing;
    for inst in &mut listing.insts {
        if let (Op::Unknown, Some(place)) = (inst.op, inst.place) {
            // Only the text knows which of its words are ids.
            for (operand, origin) in listing.pool[inst.operands.indices()].iter_mut().zip(origins.from(place)).skip(1) {
                *operand = origin.0.filter(|written| written.id().is_some()).unwrap_or(*operand);
            }
        }
        inst.place = origins.place(inst.place);
    }
    for id in listing.labels.ids() {
        if let Label::Encoded(number) = listing.labels.get(id) {
            listing.labels.set(id, Label::Numbered(number));
        }
    }
    Ok(listing)
}

/// For each word of the binary, the operand that it encodes and the place of its instruction.
struct Origins(Vec<(Option<Operand>, Option<Place>)>);

impl Origins {
    fn of(listing: &Listing) -> Self {
        let mut words = vec![(None, None); HEADER_WORDS];
        for inst in &listing.insts {
            let opcode = (inst.op != Op::Unknown).then_some(None);
            let operands =
                inst.ty.into_iter().chain(inst.result).map(Operand::Id).chain(listing.operands(inst).iter().copied());
            words.extend(opcode.into_iter().chain(operands.map(Some)).map(|operand| (operand, inst.place)));
        }
        Self(words)
    }

    fn from(&self, in_binary: Place) -> &[(Option<Operand>, Option<Place>)] {
        &self.0[in_binary.offset() / 4..]
    }

    fn place(&self, in_binary: Option<Place>) -> Option<Place> {
        self.from(in_binary?).first()?.1
    }
}
