//! The pattern of one check line: literal text, `{{regex}}`, `[[name:regex]]` and `[[name]]`.

use std::ops::Range;

use regex::bytes::{Captures, Regex, RegexBuilder};
use rustc_hash::FxHashMap;

/// What each `[[name:regex]]` has matched so far.
pub type Variables = FxHashMap<String, Vec<u8>>;

#[derive(Debug)]
enum Piece {
    Literal(String),
    Regex(String),
    Define { name: String, regex: String },
    Use(String),
}

#[derive(Debug)]
pub struct Pattern(Vec<Piece>);

/// Where a pattern matched, and the variables that it defines there.
pub struct Match {
    pub range: Range<usize>,
    pub defined: Variables,
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut pieces = Vec::new();
        let mut rest = text.trim();
        if rest.is_empty() {
            return Err("the pattern is empty".into());
        }
        while !rest.is_empty() {
            let (piece, after) = Piece::parse(rest)?;
            pieces.push(piece);
            rest = after;
        }
        Ok(Self(pieces))
    }

    pub fn has_variables(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Define { .. } | Piece::Use(_)))
    }

    /// The names of the variables that it reads.
    pub fn uses(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|piece| if let Piece::Use(name) = piece { Some(name.as_str()) } else { None })
    }

    /// The first match inside `text[within]`.
    pub fn find(&self, text: &[u8], within: Range<usize>, variables: &Variables) -> Result<Option<Match>, String> {
        let text = &text[..within.end];
        let regex = self.compile(variables, None)?;
        let mut from = within.start;
        while let Some(captures) = (from <= text.len()).then(|| regex.captures_at(text, from)).flatten() {
            let (start, defined) = (captures.get_match().start(), self.definitions(&captures));
            if !self.uses().any(|name| defined.contains_key(name)) {
                return Ok(Some(Match { range: captures.get_match().range(), defined }));
            }
            // The regex engine has no back references, so each candidate is tried again with its values spelled out.
            let exact = self.compile(variables, Some(&captures))?.find_at(text, start);
            if let Some(exact) = exact.filter(|exact| exact.start() == start) {
                return Ok(Some(Match { range: exact.range(), defined }));
            }
            from = start + 1;
        }
        Ok(None)
    }

    fn definitions(&self, captures: &Captures<'_>) -> Variables {
        let definitions = self.0.iter().enumerate().filter_map(|(index, piece)| match piece {
            Piece::Define { name, .. } => Some((name.clone(), captures[group(index).as_str()].to_vec())),
            _ => None,
        });
        definitions.collect()
    }

    /// With a `candidate`, this line's own variables stand for what they matched there, and else for their regexes.
    fn compile(&self, variables: &Variables, candidate: Option<&Captures<'_>>) -> Result<Regex, String> {
        let mut source = String::new();
        let mut own = FxHashMap::default();
        for (index, piece) in self.0.iter().enumerate() {
            source += &match piece {
                Piece::Literal(text) => escape(&super::squeeze_blanks(text.as_bytes())),
                Piece::Regex(regex) => format!("(?:{regex})"),
                Piece::Define { name, regex } => {
                    let regex = candidate.map_or_else(|| regex.clone(), |found| escape(&found[group(index).as_str()]));
                    own.insert(name, format!("(?:{regex})"));
                    format!("(?<{}>{regex})", group(index))
                }
                Piece::Use(name) => (own.get(name).cloned())
                    .or_else(|| variables.get(name).map(|value| escape(value)))
                    .ok_or_else(|| format!("the variable `{name}` is not defined"))?,
            };
        }
        build(&source)
    }
}

impl Piece {
    /// The piece at the start of `text`, and what follows it.
    fn parse(text: &str) -> Result<(Self, &str), String> {
        if let Some(inside) = text.strip_prefix("{{") {
            let first = inside.find("}}").ok_or("`{{` is not closed")?;
            // In `{{a{2}}}`, the regex takes the first brace.
            let end = first + inside[first + 2..].bytes().take_while(|&byte| byte == b'}').count();
            return Ok((Self::Regex(checked_regex(&inside[..end])?), &inside[end + 2..]));
        }
        if let Some(inside) = text.strip_prefix("[[") {
            let end = variable_end(inside).ok_or("`[[` is not closed")?;
            return Ok((Self::variable(&inside[..end])?, &inside[end + 2..]));
        }
        let end = ["{{", "[["].iter().filter_map(|opener| text.find(opener)).min().unwrap_or(text.len());
        Ok((Self::Literal(text[..end].into()), &text[end..]))
    }

    fn variable(text: &str) -> Result<Self, String> {
        let (name, regex) = text.split_once(':').map_or((text, None), |(name, regex)| (name, Some(regex)));
        let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
        if !starts_well || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err(format!("`{name}` is not the name of a variable"));
        }
        Ok(match regex {
            Some(regex) => Self::Define { name: name.into(), regex: checked_regex(regex)? },
            None => Self::Use(name.into()),
        })
    }
}

/// Where the `]]` stands that is not part of a character class.
fn variable_end(text: &str) -> Option<usize> {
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

/// `regex` with FileCheck's meaning, in which a negated class stays on its line.
fn checked_regex(regex: &str) -> Result<String, String> {
    build(regex)?;
    let mut adapted = String::new();
    let mut chars = regex.chars().peekable();
    while let Some(char) = chars.next() {
        adapted.push(char);
        if char == '\\' {
            adapted.extend(chars.next());
        } else if char == '[' && chars.next_if_eq(&'^').is_some() {
            // These two are plain characters only at the start of a class.
            let first = chars.next_if(|first| "]-".contains(*first));
            adapted += &format!(r"^\n{}", first.map_or_else(String::new, |first| format!(r"\{first}")));
        }
    }
    Ok(adapted)
}

fn build(source: &str) -> Result<Regex, String> {
    RegexBuilder::new(source).unicode(false).multi_line(true).build().map_err(|error| {
        let message = error.to_string();
        format!("bad regex: {}", message.rsplit("error: ").next().unwrap_or_default())
    })
}

fn group(piece: usize) -> String {
    format!("piece{piece}")
}

fn escape(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!(r"\x{byte:02x}")).collect()
}
