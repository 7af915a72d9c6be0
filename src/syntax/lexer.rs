//! Tokens. The text is bytes, since strings and comments need not be UTF-8.

use lalrpop_util::ParseError;
use logos::{Lexer, Logos};

/// The sink has asked for no more.
#[derive(Debug)]
pub struct Stopped;

pub type Failure = ParseError<u32, Token, Stopped>;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
#[logos(skip br"[ \t\r\n\x0c]+")]
// What web pages and editors put in: no-break and typographic spaces, and a byte order mark.
#[logos(skip br"\xc2?\xa0|\xe2\x80[\x80-\x8b\xaf]|\xe3\x80\x80|\xef\xbb\xbf")]
#[logos(skip(br";[^\n]*", allow_greedy = true))]
pub enum Token {
    #[regex(br"%[A-Za-z0-9_]+", priority = 4)]
    Id,
    /// An id and the `=` after it. Only [`Tokens`] makes these.
    Result,
    #[token(b"=")]
    Equals,
    #[regex(br"Op[A-Z][A-Za-z0-9_]*", priority = 4)]
    Opcode,
    #[token(b"OpUnknown")]
    OpUnknown,
    #[regex(br"[A-Za-z0-9_.+\-]+", priority = 3)]
    Word,
    #[regex(br"![A-Za-z0-9_.+\-]+")]
    Raw,
    #[token(b"\"", finish_string)]
    String,
    /// The rest of a line on which a string opens that never closes.
    OpenString,
    #[token(b"|")]
    Pipe,
    #[token(b"(")]
    Open,
    #[token(b",")]
    Comma,
    #[token(b")")]
    Close,
    #[regex(br"%[A-Za-z0-9_]*([.+\-$@:<>\[\]][A-Za-z0-9_]*)*", priority = 2)]
    BadId,
    #[regex(br"(<<<<<<<|=======|>>>>>>>|\|\|\|\|\|\|\|)[^\n]*", allow_greedy = true)]
    ConflictMarker,
    #[regex(br"(//|/\*|#)[^\n]*", allow_greedy = true)]
    ForeignComment,
    #[regex(br"\x1b\[[0-9;]*[mK]")]
    ColourCode,
    /// A byte that starts no token.
    Stray,
}

/// A string runs to the first delimiter outside quotes, so `"a""b"` is one token.
fn finish_string(lexer: &mut Lexer<Token>) -> Token {
    let rest = lexer.remainder();
    let (mut at, mut closed_at, mut is_open) = (0, None, true);
    while let Some(&byte) = rest.get(at) {
        match byte {
            b'\\' => at += 1,
            b'"' => (is_open, closed_at) = (!is_open, Some(at + 1)),
            b' ' | b'\t' | b'\r' | b'\n' | b';' | b',' | b'(' | b')' | 0x80.. if !is_open => break,
            _ => {}
        }
        at += 1;
    }
    if !is_open && closed_at == Some(at) {
        lexer.bump(at);
        return Token::String;
    }
    // A quote that seems to close it opens a later string, so reading goes on with the next line.
    lexer.bump(rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len()));
    Token::OpenString
}

impl Token {
    fn starts_statement(self) -> bool {
        matches!(self, Self::Result | Self::Opcode | Self::OpUnknown)
    }
}

type Spanned = (u32, Token, u32);

/// The parser's input. `%id =` becomes one token, which keeps the grammar LR(1).
pub struct Tokens<'a> {
    lexer: Lexer<'a, Token>,
    ahead: Option<Spanned>,
    open_strings: u32,
}

impl<'a> Tokens<'a> {
    /// Each string that never closes costs a scan of the remaining text, so after this many the input ends.
    const MOST_OPEN_STRINGS: u32 = 32;

    pub fn new(text: &'a [u8]) -> Self {
        Self { lexer: Token::lexer(text), ahead: None, open_strings: 0 }
    }

    /// Skips to the first token that starts a statement, from the `last` one that was taken on.
    pub fn resume_at_statement(&mut self, last: Spanned) {
        self.ahead = [Ok(last)].into_iter().chain(&mut *self).flatten().find(|(_, token, _)| token.starts_statement());
    }

    #[inline]
    fn lex(&mut self) -> Option<Spanned> {
        // Most tokens follow a single space or line break, and this is cheaper than a turn of the lexer.
        if matches!(self.lexer.remainder().first(), Some(b' ' | b'\n')) {
            self.lexer.bump(1);
        }
        let token = self.lexer.next()?.unwrap_or(Token::Stray);
        let span = self.lexer.span();
        Some((span.start as u32, token, span.end as u32))
    }

    /// Takes the `=` after an id, if there is one.
    #[inline]
    fn take_equals(&mut self) -> bool {
        match self.lexer.remainder() {
            [b' ', b'=', b' ', ..] => self.lexer.bump(2),
            [b' ' | b'\n', b'%' | b'0'..=b'9' | b'A'..=b'Z', ..] => return false,
            _ => {
                self.ahead = self.lex();
                return self.ahead.take_if(|ahead| ahead.1 == Token::Equals).is_some();
            }
        }
        true
    }
}

impl Iterator for Tokens<'_> {
    type Item = Result<Spanned, Stopped>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (start, mut token, end) = self.ahead.take().or_else(|| self.lex())?;
        match token {
            Token::Id if self.take_equals() => token = Token::Result,
            Token::OpenString if self.open_strings == Self::MOST_OPEN_STRINGS => return None,
            Token::OpenString => self.open_strings += 1,
            _ => {}
        }
        Some(Ok((start, token, end)))
    }
}

/// Whether a terminal's colour code stands outside the strings and comments, where it cannot be data.
pub fn has_colour_codes(text: &[u8]) -> bool {
    text.contains(&0x1b) && Tokens::new(text).flatten().any(|(_, token, _)| token == Token::ColourCode)
}

/// The length of the statement that starts `text`.
pub fn statement_len(text: &[u8]) -> usize {
    let (mut len, mut previous) = (0, Token::Result);
    for (_, token, end) in Tokens::new(text).flatten() {
        if previous != Token::Result && token.starts_statement() {
            break;
        }
        (len, previous) = (end as usize, token);
    }
    len
}

/// The offset of the first token, or the length of a text without any.
pub fn first_token(text: &[u8]) -> usize {
    Tokens::new(text).lex().map_or(text.len(), |(start, ..)| start as usize)
}

/// Whether a line of `text` starts like an instruction.
pub fn has_opcode(text: &[u8]) -> bool {
    let mut starts = text
        .split(|&byte| byte == b'\n')
        .filter_map(|line| Tokens::new(line).flatten().find(|token| token.1 != Token::Result));
    starts.any(|(_, token, _)| token == Token::Opcode)
}
