//! Assembling and disassembling.

use std::ffi::{c_char, c_int, c_void};
use std::io::{self, Write};
use std::mem::MaybeUninit;

use spvasm_opt::parse::Binary;
use spvasm_opt::spirv::Op;
use spvasm_opt::{Error, Module, Numbering, ReadOptions, SpirvDisStyle, assemble};

use crate::boundary::{self, Lent, array, cleared, required};
use crate::diagnostic::{diagnosed, spv_diagnostic};
use crate::environment::spv_context_t;
use crate::failure::Failure;
use crate::result::spv_result_t::{self, *};
use {spv_binary_to_text_options_t::*, spv_text_to_binary_options_t::*};

/// Words that this library has made.
#[repr(C)]
pub struct spv_binary_t {
    pub code: *mut u32,
    pub wordCount: usize,
}

pub type spv_binary = *mut spv_binary_t;

/// Text that this library has made. A NUL follows it.
#[repr(C)]
pub struct spv_text_t {
    pub str: *const c_char,
    pub length: usize,
}

pub type spv_text = *mut spv_text_t;

/// The bits of the options for assembling.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spv_text_to_binary_options_t {
    SPV_TEXT_TO_BINARY_OPTION_NONE = 1 << 0,
    /// Ids that are numbers keep them. Otherwise all are numbered in the order of their first mention.
    SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS = 1 << 1,
}

/// The bits of the options for disassembling.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spv_binary_to_text_options_t {
    SPV_BINARY_TO_TEXT_OPTION_NONE = 1 << 0,
    /// Write the text to standard output, and store none.
    SPV_BINARY_TO_TEXT_OPTION_PRINT = 1 << 1,
    /// Colour it for a terminal.
    SPV_BINARY_TO_TEXT_OPTION_COLOR = 1 << 2,
    /// Put the opcodes in one column.
    SPV_BINARY_TO_TEXT_OPTION_INDENT = 1 << 3,
    /// End each line with the offset of its instruction.
    SPV_BINARY_TO_TEXT_OPTION_SHOW_BYTE_OFFSET = 1 << 4,
    /// Leave out the comments that show the header.
    SPV_BINARY_TO_TEXT_OPTION_NO_HEADER = 1 << 5,
    /// Call ids by the names that `spirv-dis` gives them, not by their numbers.
    SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES = 1 << 6,
    /// Add headings, and the decorations of each id.
    SPV_BINARY_TO_TEXT_OPTION_COMMENT = 1 << 7,
    /// Indent blocks by their nesting.
    SPV_BINARY_TO_TEXT_OPTION_NESTED_INDENT = 1 << 8,
    /// Put blocks in the order of their constructs.
    SPV_BINARY_TO_TEXT_OPTION_REORDER_BLOCKS = 1 << 9,
    /// Show what the grammar lacks as `OpUnknown`, in place of failing.
    SPV_BINARY_TO_TEXT_OPTION_HANDLE_UNKNOWN_OPCODES = 1 << 10,
}

impl spv_binary_t {
    pub(crate) fn hand_out(words: Vec<u32>) -> spv_binary {
        let wordCount = words.len();
        Lent::hand_out(words, |code| Self { code, wordCount })
    }
}

impl spv_text_t {
    fn hand_out(mut text: Vec<u8>) -> spv_text {
        let length = text.len();
        text.push(0);
        Lent::hand_out(text, |start| Self { str: start.cast(), length })
    }
}

/// Assembles text into the newest version of the context's environment, and stores a binary for `spvBinaryDestroy`.
///
/// # Safety
///
/// `text` must have `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvTextToBinaryWithOptions(
    context: Option<&spv_context_t>,
    text: *const c_char,
    length: usize,
    options: u32,
    binary: Option<&mut MaybeUninit<spv_binary>>,
    diagnostic: Option<&mut MaybeUninit<spv_diagnostic>>,
) -> spv_result_t {
    let binary = cleared(binary);
    diagnosed(diagnostic, || {
        let env = required(context, "context")?.env;
        // SAFETY: the caller vouches for the length.
        let text = unsafe { array(text.cast::<u8>(), length, "text", SPV_ERROR_INVALID_TEXT) }?;
        let binary = required(binary, "binary")?;
        refuse_bits_above(SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS as u32, options)?;
        let keeps_numbers = options & SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS as u32 != 0;
        let numbering = if keeps_numbers { Numbering::Kept } else { Numbering::ByFirstMention };
        let words = assemble("<text>", text, Some(env), numbering).map_err(|error| Failure::in_text(&error, text))?;
        *binary = spv_binary_t::hand_out(words);
        Ok(())
    })
}

/// `spvTextToBinaryWithOptions` without options.
///
/// # Safety
///
/// `text` must have `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvTextToBinary(
    context: Option<&spv_context_t>,
    text: *const c_char,
    length: usize,
    binary: Option<&mut MaybeUninit<spv_binary>>,
    diagnostic: Option<&mut MaybeUninit<spv_diagnostic>>,
) -> spv_result_t {
    // SAFETY: the contract is the same.
    unsafe { spvTextToBinaryWithOptions(context, text, length, 0, binary, diagnostic) }
}

/// Disassembles a binary as `spirv-dis` does, and stores a text for `spvTextDestroy`. To print it, `text` may be null.
///
/// # Safety
///
/// `binary` must have `word_count` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvBinaryToText(
    context: Option<&spv_context_t>,
    binary: *const u32,
    word_count: usize,
    options: u32,
    text: Option<&mut MaybeUninit<spv_text>>,
    diagnostic: Option<&mut MaybeUninit<spv_diagnostic>>,
) -> spv_result_t {
    let text = cleared(text);
    diagnosed(diagnostic, || {
        required(context, "context")?;
        // SAFETY: the caller vouches for the count.
        let words = unsafe { boundary::words(binary, word_count) }?;
        refuse_bits_above(SPV_BINARY_TO_TEXT_OPTION_HANDLE_UNKNOWN_OPCODES as u32, options)?;
        let disassembly = disassemble(&words, options).map_err(|error| Failure::in_binary(&error, &words))?;
        if options & SPV_BINARY_TO_TEXT_OPTION_PRINT as u32 != 0 {
            return print(&disassembly)
                .map_err(|error| Failure::new(SPV_ERROR_INTERNAL, format!("cannot print: {error}")));
        }
        let text = required(text, "text")?;
        *text = spv_text_t::hand_out(disassembly);
        Ok(())
    })
}

/// Frees a binary.
///
/// # Safety
///
/// It must be null or come from this library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvBinaryDestroy(binary: spv_binary) {
    // SAFETY: `spv_binary_t::hand_out` has made each binary of this library.
    unsafe { Lent::<_, u32>::free(binary) }
}

/// Frees a text.
///
/// # Safety
///
/// It must be null or come from this library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvTextDestroy(text: spv_text) {
    // SAFETY: `spv_text_t::hand_out` has made each text of this library.
    unsafe { Lent::<_, u8>::free(text) }
}

fn disassemble(words: &[u32], options: u32) -> Result<Vec<u8>, Error> {
    let has = |option: spv_binary_to_text_options_t| options & option as u32 != 0;
    let mut reading = ReadOptions::default();
    reading.max_id_bound = u32::MAX;
    let module = Module::from_words_with(reading, words)?;
    let has_unknown = || module.instructions().any(|inst| inst.op() == Op::Unknown);
    if !has(SPV_BINARY_TO_TEXT_OPTION_HANDLE_UNKNOWN_OPCODES) && has_unknown() {
        // Parsing refuses such an instruction, and says where it is.
        Binary::new(words)?.instructions().try_for_each(|inst| inst.map(drop))?;
    }
    let mut style = SpirvDisStyle::default();
    style.color = has(SPV_BINARY_TO_TEXT_OPTION_COLOR);
    style.no_indent = !has(SPV_BINARY_TO_TEXT_OPTION_INDENT);
    style.offsets = has(SPV_BINARY_TO_TEXT_OPTION_SHOW_BYTE_OFFSET);
    style.no_header = has(SPV_BINARY_TO_TEXT_OPTION_NO_HEADER);
    style.raw_id = !has(SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES);
    style.comment = has(SPV_BINARY_TO_TEXT_OPTION_COMMENT);
    style.nested_indent = has(SPV_BINARY_TO_TEXT_OPTION_NESTED_INDENT);
    style.reorder_blocks = has(SPV_BINARY_TO_TEXT_OPTION_REORDER_BLOCKS);
    Ok(module.to_spirv_dis_text(style))
}

fn refuse_bits_above(highest: u32, options: u32) -> Result<(), Failure> {
    match options & !(2 * highest - 1) {
        0 => Ok(()),
        unknown => Err(Failure::new(SPV_ERROR_INVALID_VALUE, format!("the bits {unknown:#x} are no options"))),
    }
}

/// Writes after what the program has printed, which may still be in C's buffers.
fn print(text: &[u8]) -> io::Result<()> {
    unsafe extern "C" {
        fn fflush(stream: *mut c_void) -> c_int;
    }
    // SAFETY: null is how `fflush` is told to flush every stream.
    unsafe { fflush(std::ptr::null_mut()) };
    let mut out = io::stdout().lock();
    out.write_all(text).and_then(|()| out.flush())
}
