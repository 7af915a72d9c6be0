//! The syntax of SPIR-V assembly: tokens, statements and literals. Nothing here knows an opcode.
//!
//! Lines mean nothing in assembly, so a statement runs from one opcode to the next. What its bare words and numbers
//! stand for depends on the operand kinds that the opcode asks for, and is left to the caller.

mod digits;
mod float;
mod lexer;
mod microscaling;
mod mistakes;
mod number;

lalrpop_util::lalrpop_mod!(grammar, "/assembly.rs");

use std::ops::{ControlFlow, Range};

use lalrpop_util::ParseError;

pub use digits::{NumberError, push_decimal};
pub use float::FloatFormat;
pub use lexer::{first_token, has_colour_codes, has_opcode, statement_len};
pub use microscaling::Microscaling;
pub use mistakes::quoted;
pub use number::NumberType;

use crate::base::Diagnostic;
use lexer::Failure;

/// A range of bytes in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomKind {
    /// `%name`.
    Id,
    /// A number or an enumerant.
    Word,
    /// A word after a `|`.
    Alternative,
    String,
    /// `!N`.
    Raw,
}

/// One token among a statement's operands.
#[derive(Clone, Copy, Debug)]
pub struct Atom {
    pub kind: AtomKind,
    pub span: Span,
}

/// What a statement starts with.
#[derive(Clone, Copy, Debug)]
pub enum Head {
    /// Nothing: these are the tokens before the first opcode.
    Missing,
    Opcode {
        result: Option<Span>,
        name: Span,
    },
    /// `OpUnknown(opcode, count)`.
    Unknown {
        whole: Span,
        opcode: Span,
        count: Span,
    },
}

/// Takes each statement as it is parsed, so that no tree is ever built. It can end the parse by breaking.
pub trait Sink {
    fn statement(&mut self, head: Head, operands: &[Atom]) -> ControlFlow<()>;
    /// A statement with an error is not passed on.
    fn error(&mut self, error: Diagnostic) -> ControlFlow<()>;
}

/// After a mistake, parsing starts again at the next statement.
pub fn parse(text: &[u8], sink: &mut dyn Sink) {
    let mut state = State { sink, operands: Vec::new() };
    let mut tokens = lexer::Tokens::new(text);
    while let Err(failure) = grammar::ModuleParser::new().parse(&mut state, &mut tokens) {
        if mistakes::describe(text, &failure).is_none_or(|error| state.sink.error(error).is_break()) {
            return;
        }
        let ParseError::UnrecognizedToken { token, .. } = failure else { return };
        state.operands.clear();
        tokens.resume_at_statement(token);
    }
}

/// The bytes that a string token stands for.
pub fn unescape(token: &[u8]) -> Vec<u8> {
    let inside = &token[1..token.len() - 1];
    let mut bytes = Vec::with_capacity(inside.len());
    let mut rest = inside.iter().copied();
    while let Some(byte) = rest.next() {
        bytes.extend(if byte == b'\\' { rest.next() } else { Some(byte) });
    }
    bytes
}

/// Appends `bytes` as a string token.
pub fn push_string(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'"');
    for &byte in bytes {
        if matches!(byte, b'"' | b'\\') {
            out.push(b'\\');
        }
        out.push(byte);
    }
    out.push(b'"');
}

/// What the grammar's actions work on.
pub struct State<'a> {
    sink: &'a mut dyn Sink,
    /// Those of the current statement.
    operands: Vec<Atom>,
}

impl State<'_> {
    #[inline]
    fn push(&mut self, kind: AtomKind, span: Span) {
        self.operands.push(Atom { kind, span });
    }

    fn finish(&mut self, head: Head) -> Result<(), Failure> {
        let flow = self.sink.statement(head, &self.operands);
        self.operands.clear();
        flow.continue_value().ok_or(ParseError::User { error: lexer::Stopped })
    }
}
