//! Puts the parser's errors into words.

use lalrpop_util::ParseError;

use super::lexer::{Failure, Token};
use crate::base::Diagnostic;

/// A piece of the text as a message shows it: in backticks, and cut if it is long.
pub fn quoted(text: &[u8]) -> String {
    const LONGEST: usize = 80;
    let ellipsis = if text.len() > LONGEST { "..." } else { "" };
    format!("`{}{ellipsis}`", String::from_utf8_lossy(&text[..text.len().min(LONGEST)]))
}

/// `None` if the parse was stopped on request.
pub fn describe(text: &[u8], failure: &Failure) -> Option<Diagnostic> {
    let (start, token, end, expected) = match failure {
        ParseError::User { .. } => return None,
        &ParseError::UnrecognizedEof { location: at, .. } | &ParseError::InvalidToken { location: at } => {
            let at = at as usize;
            return Some(Diagnostic::error("the file ends inside an instruction").spanning(at..at));
        }
        ParseError::UnrecognizedToken { token: (start, token, end), expected } => (start, token, end, &expected[..]),
        ParseError::ExtraToken { token: (start, token, end) } => (start, token, end, &[][..]),
    };
    let bytes = *start as usize..*end as usize;
    let found = quoted(&text[bytes.clone()]);
    let error = match token {
        Token::Stray => return Some(stray_character(text, bytes.start)),
        Token::OpenString => Diagnostic::error("this string has no closing quote"),
        Token::ConflictMarker => Diagnostic::error("unresolved merge conflict"),
        Token::ForeignComment => Diagnostic::error("this is not assembly").with_help("a comment starts with `;`"),
        Token::BadId => Diagnostic::error(format!("{found} is not an id"))
            .with_help("an id is `%` followed by letters, digits and underscores"),
        _ => unexpected(*token, &found, expected),
    };
    Some(error.spanning(bytes))
}

fn unexpected(token: Token, found: &str, expected: &[String]) -> Diagnostic {
    let error = match expected {
        [only] => {
            let wanted = match only.trim_matches('"') {
                "opcode" => "an opcode".to_owned(),
                "word" => "a name or a number".to_owned(),
                mark => format!("`{mark}`"),
            };
            Diagnostic::error(format!("expected {wanted}, found {found}"))
        }
        _ => Diagnostic::error(format!("unexpected {found}")),
    };
    match token {
        Token::Comma => error.with_help("operands are separated by spaces"),
        Token::Equals => error.with_help("only an id such as `%name` can stand before `=`"),
        Token::OpUnknown => error.with_help("the result id of an `OpUnknown` is one of its operands"),
        Token::Word if expected == ["\"opcode\""] => error.with_help("an opcode starts with `Op` and a capital letter"),
        _ => error,
    }
}

fn stray_character(text: &[u8], at: usize) -> Diagnostic {
    let next = &text[at..text.len().min(at + 4)];
    let Some(character) = next.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) else {
        return Diagnostic::error(format!("unexpected byte {:#04x}", text[at])).spanning(at..at + 1);
    };
    let code = u32::from(character);
    let error = match character {
        '\u{2018}'..='\u{201f}' | '«' | '»' | '\'' => {
            Diagnostic::error(format!("`{character}` (U+{code:04X}) opens no string"))
                .with_help("a string needs the plain double quote, `\"`")
        }
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Diagnostic::error(format!("typographic dash U+{code:04X}"))
            .with_help("a negative number needs the plain `-`"),
        _ if character.is_control() => Diagnostic::error(format!("unexpected character U+{code:04X}")),
        _ => Diagnostic::error(format!("unexpected character `{character}` (U+{code:04X})")),
    };
    error.spanning(at..at + character.len_utf8())
}
