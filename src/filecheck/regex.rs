//! The regular expressions in patterns.
//!
//! Their syntax is that of the `regex` crate, which is nearly a superset of POSIX's; what only POSIX accepts is
//! translated. They match as in POSIX: the longest match wins, and a negated class stays on its line.

use std::cell::RefCell;
use std::error::Error;
use std::hash::{Hash, Hasher};

use regex_automata::hybrid::dfa::{Cache, DFA, OverlappingState};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::{Anchored, Input, MatchKind};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Hir, HirKind};

const MOST_BYTES: usize = 10 << 20;

/// Two are equal if they are spelt alike.
pub struct Regex {
    source: String,
    pub hir: Hir,
    pub automaton: Automaton,
}

impl Regex {
    pub fn parse(source: &str) -> Result<Self, String> {
        let spelt = source.replace("[[:<:]]", r"\b{start}").replace("[[:>:]]", r"\b{end}");
        let hir = syntax_tree(&spelt).or_else(|error| syntax_tree(&from_posix(&spelt)).or(Err(error)))?;
        Ok(Self { source: source.into(), automaton: Automaton::new(&hir)?, hir })
    }
}

impl PartialEq for Regex {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Eq for Regex {}

impl Hash for Regex {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source.hash(state);
    }
}

fn syntax_tree(source: &str) -> Result<Hir, String> {
    let mut parser = ParserBuilder::new().unicode(false).utf8(false).multi_line(true).build();
    parser.parse(&with_classes_on_one_line(source)).map_err(bad_regex)
}

/// Keeps the cause, and not the picture of the regex that precedes it.
pub fn bad_regex(error: impl Error) -> String {
    format!("bad regex: {}", error.to_string().rsplit("error: ").next().unwrap_or_default())
}

fn with_classes_on_one_line(source: &str) -> String {
    let mut adapted = String::new();
    let mut chars = source.chars().peekable();
    while let Some(char) = chars.next() {
        adapted.push(char);
        if char == '\\' {
            adapted.extend(chars.next());
        } else if char == '[' && chars.next_if_eq(&'^').is_some() {
            adapted += r"^\n";
            // These two are plain characters only at the start of a class.
            if let Some(first) = chars.next_if(|first| "]-".contains(*first)) {
                adapted.extend(['\\', first]);
            }
        }
    }
    adapted
}

/// Escapes what is plain only in POSIX: a `{` that starts no count, and `[` and `\` in a class.
fn from_posix(source: &str) -> String {
    let mut adapted = String::new();
    let mut rest = source;
    while let Some(char) = rest.chars().next() {
        rest = &rest[char.len_utf8()..];
        if char == '{' && !rest.starts_with(|next: char| next.is_ascii_digit()) && !adapted.ends_with(r"\b") {
            adapted.push('\\');
        }
        adapted.push(char);
        if char == '\\' {
            let mut chars = rest.chars();
            adapted.extend(chars.next());
            rest = chars.as_str();
        } else if char == '[' {
            rest = class_from_posix(rest, &mut adapted);
        }
    }
    adapted
}

/// Adds the members of the class that starts `text` to `adapted`, and gives the text from its `]` on.
fn class_from_posix<'a>(text: &'a str, adapted: &mut String) -> &'a str {
    let members = text.strip_prefix('^').unwrap_or(text);
    *adapted += &text[..text.len() - members.len()];
    let mut rest = members;
    while let Some(char) = rest.chars().next().filter(|&char| char != ']' || rest.len() == members.len()) {
        let named = rest.strip_prefix("[:").and_then(|name| name.find(":]")).map(|name| name + "[::]".len());
        if named.is_none() && r"[]\&~".contains(char) {
            adapted.push('\\');
        }
        let (member, after) = rest.split_at(named.unwrap_or(char.len_utf8()));
        *adapted += member;
        rest = after;
    }
    rest
}

/// Whether it has a `*?` or the like, which POSIX lacks, and which asks for less than the longest match.
pub fn is_lazy(hir: &Hir) -> bool {
    matches!(hir.kind(), HirKind::Repetition(repetition) if !repetition.greedy) || hir.kind().subs().iter().any(is_lazy)
}

/// Finds every match that starts at one place, where an ordinary search gives the one that Perl would prefer.
pub struct Automaton {
    dfa: DFA,
    cache: RefCell<Cache>,
}

impl Automaton {
    pub fn new(hir: &Hir) -> Result<Self, String> {
        let nfa = thompson::Config::new().utf8(false).which_captures(WhichCaptures::None);
        let nfa = thompson::Compiler::new().configure(nfa.nfa_size_limit(Some(MOST_BYTES))).build_from_hir(hir);
        let config = DFA::config().match_kind(MatchKind::All).skip_cache_capacity_check(true);
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa.map_err(bad_regex)?).map_err(bad_regex)?;
        Ok(Self { cache: dfa.create_cache().into(), dfa })
    }

    /// Where the matches end that begin at `start`, the shortest first.
    pub fn ends(&self, text: &[u8], start: usize) -> Vec<usize> {
        let input = Input::new(text).range(start..).anchored(Anchored::Yes);
        let (mut cache, mut state) = (self.cache.borrow_mut(), OverlappingState::start());
        let next_end = || {
            let search = self.dfa.try_search_overlapping_fwd(&mut cache, &input, &mut state);
            search.expect("the automaton has no byte to quit at, and never gives up");
            state.get_match().map(|end| end.offset())
        };
        std::iter::from_fn(next_end).collect()
    }
}
