//! The pattern of one check line: text, `{{regex}}`, `[[name:regex]]`, `[[name]]` and `[[#number]]`.

use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::haystack::canonical_spacing;
use super::numeric::{Expression, Format, is_variable_name};
use super::query::{Match, Term};
use super::regex::Regex;

/// Matching recurses once for each.
const MOST_PIECES: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum VariableType {
    Text,
    Number(Format),
}

pub enum Value {
    Text(Vec<u8>),
    Number(i128),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => String::from_utf8_lossy(text).fmt(f),
            Self::Number(number) => number.fmt(f),
        }
    }
}

/// What each variable has last matched.
pub type Variables = FxHashMap<String, Value>;

/// What the patterns of one file share.
#[derive(Default)]
pub struct Symbols {
    types: FxHashMap<String, VariableType>,
    regexes: FxHashMap<String, Rc<Regex>>,
}

impl Symbols {
    fn regex(&mut self, source: &str) -> Result<Piece, String> {
        if !self.regexes.contains_key(source) {
            self.regexes.insert(source.into(), Regex::parse(source)?.into());
        }
        Ok(Piece::Fixed(Term::Regex(self.regexes[source].clone())))
    }

    fn declare(&mut self, name: &str, ty: VariableType) -> Result<(), String> {
        match self.types.insert(checked_name(name)?.into(), ty) {
            Some(earlier) if earlier != ty => Err(format!("`{name}` was defined with another type or format")),
            _ => Ok(()),
        }
    }

    /// The format that an expression has from its variables.
    fn implied_format(&self, expression: &Expression) -> Result<Format, String> {
        let mut formats = expression.variables().filter_map(|name| match self.types.get(name)? {
            VariableType::Number(format) => Some(*format),
            VariableType::Text => None,
        });
        let first = formats.next().unwrap_or_default();
        if formats.all(|format| format == first) {
            Ok(first)
        } else {
            Err("the variables differ in their formats, so the expression needs one, as in [[#%u,a+b]]".into())
        }
    }
}

enum Piece {
    Fixed(Term),
    /// A variable of text from an earlier line.
    Variable(String),
    Number(Expression, Format),
}

/// A variable that keeps what one piece matches.
struct Definition {
    name: String,
    ty: VariableType,
    piece: usize,
}

#[derive(Default)]
pub struct Pattern {
    pieces: Vec<Piece>,
    definitions: Vec<Definition>,
}

impl Pattern {
    pub fn literal(text: &str) -> Self {
        Self { pieces: vec![Piece::Fixed(Term::Text(canonical_spacing(text.as_bytes())))], ..Self::default() }
    }

    /// Matches the line break before an empty line.
    pub fn empty_line(symbols: &mut Symbols) -> Result<Self, String> {
        Ok(Self { pieces: vec![symbols.regex(r"\n$")?], ..Self::default() })
    }

    /// `line` is the value of `@LINE`.
    pub fn parse(text: &str, line: usize, symbols: &mut Symbols) -> Result<Self, String> {
        let text = canonical_spacing(text.as_bytes());
        let mut rest = &*String::from_utf8_lossy(&text);
        let mut parser = Parser { pattern: Self::default(), line, symbols };
        while !rest.is_empty() {
            let (piece, after) = parser.piece(rest)?;
            parser.pattern.pieces.push(piece);
            if parser.pattern.pieces.len() > MOST_PIECES {
                return Err(format!("the pattern has more than {MOST_PIECES} parts"));
            }
            rest = after;
        }
        Ok(parser.pattern)
    }

    pub fn has_variables(&self) -> bool {
        !self.definitions.is_empty() || self.pieces.iter().any(|piece| !matches!(piece, Piece::Fixed(_)))
    }

    /// The names of the variables of earlier lines that it reads.
    pub fn uses(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for piece in &self.pieces {
            match piece {
                Piece::Fixed(_) => {}
                Piece::Variable(name) => names.push(name.as_str()),
                Piece::Number(expression, _) => names.extend(expression.variables()),
            }
        }
        names
    }

    /// A term for each piece, with the values that the variables have now.
    pub fn terms(&self, variables: &Variables) -> Result<Vec<Term>, String> {
        let number = |name: &str| match variables.get(name) {
            Some(Value::Number(number)) => Ok(*number),
            _ => Err(format!("the numeric variable `{name}` is not defined")),
        };
        let term = |piece: &Piece| match piece {
            Piece::Fixed(term) => Ok(term.clone()),
            Piece::Number(expression, format) => Ok(Term::Text(format.write(expression.evaluate(number)?)?.into())),
            Piece::Variable(name) => match variables.get(name) {
                Some(Value::Text(text)) => Ok(Term::Text(text.clone())),
                Some(Value::Number(_)) => Err(format!("`{name}` is numeric, and is used as [[#{name}]]")),
                None => Err(format!("the variable `{name}` is not defined")),
            },
        };
        self.pieces.iter().map(term).collect()
    }

    /// Gives its variables what they have matched in `text`.
    pub fn define(&self, found: &Match, text: &[u8], variables: &mut Variables) -> Result<(), String> {
        for Definition { name, ty, piece } in &self.definitions {
            let matched = &text[found.range_of(*piece)];
            let value = match ty {
                VariableType::Text => Value::Text(matched.to_vec()),
                VariableType::Number(format) => Value::Number(format.read(&String::from_utf8_lossy(matched))?),
            };
            variables.insert(name.clone(), value);
        }
        Ok(())
    }

    fn latest_definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.iter().rfind(|definition| definition.name == name)
    }
}

struct Parser<'a> {
    pattern: Pattern,
    line: usize,
    symbols: &'a mut Symbols,
}

impl Parser<'_> {
    /// The piece at the start of `text`, and what follows it.
    fn piece<'t>(&mut self, text: &'t str) -> Result<(Piece, &'t str), String> {
        if let Some(inside) = text.strip_prefix("{{") {
            let first = inside.find("}}").ok_or("`{{` is not closed")?;
            // In `{{a{2}}}`, the regex takes the first brace.
            let last = first + inside[first + 2..].bytes().take_while(|&byte| byte == b'}').count();
            let mut ending_at = |end: usize| Ok((self.symbols.regex(&inside[..end])?, &inside[end + 2..]));
            return ending_at(first).or_else(|_: String| ending_at(last));
        }
        if let Some(inside) = text.strip_prefix("[[").filter(|inside| !inside.starts_with('[')) {
            let end = block_end(inside).ok_or("`[[` is not closed")?;
            return Ok((self.block(&inside[..end])?, &inside[end + 2..]));
        }
        let opener = text.as_bytes()[1..].array_windows().position(|pair| pair == b"{{" || pair == b"[[");
        let (plain, rest) = text.split_at(opener.map_or(text.len(), |at| at + 1));
        Ok((Piece::Fixed(Term::Text(plain.into())), rest))
    }

    /// `text` is what stands between `[[` and `]]`.
    fn block(&mut self, text: &str) -> Result<Piece, String> {
        if text.starts_with(['#', '@']) {
            return self.number(text.strip_prefix('#').unwrap_or(text));
        }
        if let Some((name, regex)) = text.split_once(':') {
            self.define(name, VariableType::Text)?;
            return self.symbols.regex(regex);
        }
        Ok(match self.pattern.latest_definition(checked_name(text)?) {
            Some(own) if own.ty == VariableType::Text => Piece::Fixed(Term::BackReference(own.piece)),
            _ => Piece::Variable(text.into()),
        })
    }

    /// `text` is `%FORMAT, NAME: == EXPRESSION`, of which each part may be missing.
    fn number(&mut self, text: &str) -> Result<Piece, String> {
        let (format, text) = match text.split_once(',').filter(|(before, _)| !before.contains('(')) {
            Some((format, rest)) => (Some(Format::parse(format.trim())?), rest),
            None => (None, text),
        };
        let (name, text) = text.split_once(':').map_or((None, text), |(name, rest)| (Some(name.trim()), rest));
        let expression = match text.trim() {
            "" => None,
            text => Some(Expression::parse(text.strip_prefix("==").unwrap_or(text), self.line)?),
        };
        let is_own = |name: &&str| self.pattern.latest_definition(name).is_some();
        if let Some(own) = expression.iter().flat_map(Expression::variables).find(is_own) {
            return Err(format!("the numeric variable `{own}` cannot be used on the line that defines it"));
        }
        let format = match (format, &expression) {
            (None, Some(expression)) => self.symbols.implied_format(expression)?,
            _ => format.unwrap_or_default(),
        };
        if let Some(name) = name {
            self.define(name, VariableType::Number(format))?;
        }
        match expression {
            Some(expression) => Ok(Piece::Number(expression, format)),
            None => self.symbols.regex(&format.regex()),
        }
    }

    /// Has the next piece define `name`.
    fn define(&mut self, name: &str, ty: VariableType) -> Result<(), String> {
        self.symbols.declare(name, ty)?;
        self.pattern.definitions.push(Definition { name: name.into(), ty, piece: self.pattern.pieces.len() });
        Ok(())
    }
}

fn checked_name(name: &str) -> Result<&str, String> {
    if is_variable_name(name) { Ok(name) } else { Err(format!("`{name}` is not the name of a variable")) }
}

/// Where the `]]` stands that is not part of a character class.
fn block_end(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b']' if depth == 0 && text[at..].starts_with("]]") => return Some(at),
            b']' => depth = depth.saturating_sub(1),
            b'[' => depth += 1,
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
    None
}
