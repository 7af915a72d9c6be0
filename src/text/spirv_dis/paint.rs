//! The colours of `spirv-dis`, down to the resets that it repeats.

use crate::listing::{Choice, Slot};

pub const RESET: &[u8] = b"\x1b[0m";
pub const RESULT: &[u8] = b"\x1b[34m";
pub const OFFSET: &[u8] = b"\x1b[1;30m";
const ID: &[u8] = b"\x1b[33m";
const NUMBER: &[u8] = b"\x1b[31m";
const STRING: &[u8] = b"\x1b[32m";

/// Colours the operand that `out` holds from `start` on.
pub fn operand(slot: Slot, start: usize, out: &mut Vec<u8>) {
    let text = out.split_off(start);
    let parts: &[&[u8]] = match slot {
        Slot::Id => &[ID, &text],
        Slot::Number(_) | Slot::Unclear(_) => &[NUMBER, &text, RESET],
        Slot::String => &[b"\"", STRING, &text[1..text.len() - 1], RESET, b"\""],
        Slot::Choice(Choice::Enumerant(_)) => &[&text],
        Slot::Choice(Choice::ExtInst(_) | Choice::Opcode) => &[NUMBER, &text],
    };
    parts.iter().chain([&RESET]).for_each(|part| out.extend_from_slice(part));
}
