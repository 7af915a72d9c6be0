//! The library's messages, in the terms of the C interface.

use spvasm_opt::{Error, Message, Position};

use crate::result::spv_position_t;
use crate::result::spv_result_t::{self, *};
use crate::rules;

const HEADER_WORDS: usize = 5;
const MAGIC: u32 = 0x0723_0203;

#[derive(Debug)]
pub struct Failure {
    pub code: spv_result_t,
    /// There is at least one.
    pub remarks: Vec<Remark>,
}

/// An error or a warning.
#[derive(Debug)]
pub struct Remark {
    pub position: spv_position_t,
    pub text: String,
}

impl Failure {
    /// One without a place.
    pub fn new(code: spv_result_t, text: impl Into<String>) -> Self {
        Self { code, remarks: vec![Remark { position: spv_position_t::default(), text: text.into() }] }
    }

    pub fn in_text(error: &Error, text: &[u8]) -> Self {
        let remark = |message| Remark { position: position_in_text(message, text), text: describe(message) };
        Self { code: SPV_ERROR_INVALID_TEXT, remarks: error.messages().iter().map(remark).collect() }
    }

    pub fn in_binary(error: &Error, words: &[u32]) -> Self {
        Self {
            code: error.rule().map_or(SPV_ERROR_INVALID_BINARY, rules::code),
            remarks: error.messages().iter().map(|message| Remark::in_binary(message, words)).collect(),
        }
    }
}

impl Remark {
    pub fn in_binary(message: &Message, words: &[u32]) -> Self {
        let index = match message.location().map(|location| location.position) {
            Some(Position::Word(word)) => instructions_up_to(word, words),
            _ => 0,
        };
        Self { position: spv_position_t { line: 0, column: 0, index }, text: describe(message) }
    }
}

/// The VUID comes first, in brackets, since the Vulkan validation layers look for it there.
fn describe(message: &Message) -> String {
    let vuid = message.vuid().map(|vuid| format!("[{vuid}] ")).unwrap_or_default();
    let rule = message.rule().map(|rule| format!(" [{rule}]")).unwrap_or_default();
    let details = [message.instruction(), message.help()].into_iter().flatten();
    details.fold(format!("{vuid}{}{rule}", message.text()), |text, detail| text + "\n  " + detail)
}

/// The library counts from 1, and characters; C counts from 0, and bytes.
fn position_in_text(message: &Message, text: &[u8]) -> spv_position_t {
    let Some(Position::Text { line, column }) = message.location().map(|location| location.position) else {
        return spv_position_t::default();
    };
    let start: usize = text.split_inclusive(|&byte| byte == b'\n').take(line - 1).map(<[u8]>::len).sum();
    let widths = text[start..]
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().map(char::len_utf8).chain(chunk.invalid().iter().map(|_| 1)));
    let column = widths.take(column - 1).sum();
    spv_position_t { line: line - 1, column, index: start + column }
}

/// How many instructions start at `word` or before it.
fn instructions_up_to(word: usize, words: &[u32]) -> usize {
    let native = |word: u32| if words[0] == MAGIC { word } else { word.swap_bytes() };
    let next = |&start: &usize| {
        let count = native(*words.get(start)?) >> 16;
        (count > 0).then(|| start + count as usize)
    };
    std::iter::successors(Some(HEADER_WORDS), next).take_while(|&start| start <= word).count()
}
