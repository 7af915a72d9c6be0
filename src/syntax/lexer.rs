//! Tokens. The text is bytes, since strings and comments need not be UTF-8.

use logos::{Lexer, Logos};

use super::Stopped;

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

type Spanned = (u32, Token, u32);

/// The parser's input. `%id =` becomes one token, which keeps the grammar LR(1).
pub struct Tokens<'a> {
    lexer: Lexer<'a, Token>,
    ahead: Option<Spanned>,
    /// How many tokens in a row can be no operand.
    junk: u32,
}

impl<'a> Tokens<'a> {
    /// The parser keeps the tokens that it skips, so a run of junk this long ends the input. It has been reported.
    const MOST_JUNK: u32 = 256;

    pub fn new(text: &'a [u8]) -> Self {
        Self { lexer: Token::lexer(text), ahead: None, junk: 0 }
    }

    #[inline]
    fn lex(&mut self) -> Option<Spanned> {
        let token = self.lexer.next()?.unwrap_or(Token::Stray);
        let span = self.lexer.span();
        Some((span.start as u32, token, span.end as u32))
    }
}

impl Iterator for Tokens<'_> {
    type Item = Result<Spanned, Stopped>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (start, mut token, end) = self.ahead.take().or_else(|| self.lex())?;
        match token {
            Token::Id => {
                self.junk = 0;
                self.ahead = self.lex();
                if self.ahead.take_if(|ahead| ahead.1 == Token::Equals).is_some() {
                    token = Token::Result;
                }
            }
            Token::Opcode | Token::Word | Token::String | Token::Raw => self.junk = 0,
            _ if self.junk == Self::MOST_JUNK => return None,
            _ => self.junk += 1,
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
        if previous != Token::Result && matches!(token, Token::Result | Token::Opcode | Token::OpUnknown) {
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
    let starts = text
        .split(|&byte| byte == b'\n')
        .filter_map(|line| Tokens::new(line).flatten().find(|token| token.1 != Token::Result));
    starts.into_iter().any(|(_, token, _)| token == Token::Opcode)
}
