//! The text of an expression, and when it needs parentheses.

use std::fmt::{self, Display, Write};
use std::ops::Range;

/// As in C, from the loosest to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Choice,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Comparison,
    Shift,
    Sum,
    Product,
    Prefix,
    Postfix,
}

/// An operator between two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator(pub &'static str);

impl Operator {
    fn precedence(self) -> Precedence {
        match self.0 {
            "||" => Precedence::Or,
            "&&" => Precedence::And,
            "|" => Precedence::BitOr,
            "^" => Precedence::BitXor,
            "&" => Precedence::BitAnd,
            "<<" | ">>" => Precedence::Shift,
            "+" | "-" => Precedence::Sum,
            "*" | "/" | "%" => Precedence::Product,
            _ => Precedence::Comparison,
        }
    }

    /// Whether a reader would have to look up how it binds beside `operand`.
    fn is_obscure_with(self, operand: Precedence) -> bool {
        use Precedence::*;
        match self.precedence() {
            own @ (BitOr | BitXor | BitAnd | Shift) => operand != own && operand < Prefix,
            Or => operand == And,
            Comparison => operand == Comparison,
            _ => false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    text: String,
    precedence: Precedence,
    infix: Option<Infix>,
}

/// Where the parts of `left operator right` are in its text.
#[derive(Clone, Debug)]
struct Infix {
    left_end: usize,
    operator: Operator,
    /// Without parentheses.
    right: Range<usize>,
    has_integers: bool,
}

impl Expr {
    fn new(text: String, precedence: Precedence) -> Self {
        Self { text, precedence, infix: None }
    }

    /// A name or a literal.
    pub fn atom(text: impl Into<String>) -> Self {
        let text: String = text.into();
        let precedence = if text.starts_with('-') { Precedence::Prefix } else { Precedence::Postfix };
        Self::new(text, precedence)
    }

    pub fn call(name: impl Display, arguments: impl IntoIterator<Item = impl Display>) -> Self {
        Self::new(format!("{name}({})", comma_separated(arguments)), Precedence::Postfix)
    }

    pub fn choice(condition: Self, yes: Self, no: Self) -> Self {
        let [condition, yes, no] = [condition, yes, no].map(|part| part.tighter_than(Precedence::Choice));
        Self::new(format!("{condition} ? {yes} : {no}"), Precedence::Choice)
    }

    /// Operators group from the left, and any other grouping is shown, since it matters to floats.
    pub fn infix(self, operator: Operator, right: Self) -> Self {
        let precedence = operator.precedence();
        let encloses_left = self.precedence < precedence || operator.is_obscure_with(self.precedence);
        let encloses_right = right.precedence <= precedence || operator.is_obscure_with(right.precedence);
        let mut text = self.enclosed_if(encloses_left);
        let left_end = text.len();
        _ = write!(text, " {} ", operator.0);
        let start = text.len() + usize::from(encloses_right);
        let infix = Some(Infix { left_end, operator, right: start..start + right.text.len(), has_integers: false });
        Self { text: text + &right.enclosed_if(encloses_right), precedence, infix }
    }

    pub fn prefixed(self, operator: &str) -> Self {
        Self::new(format!("{operator}{}", self.tighter_than(Precedence::Prefix)), Precedence::Prefix)
    }

    /// Says that this is about integers, among which no NaN makes both `a < b` and `a >= b` false.
    pub fn of_integers(mut self) -> Self {
        self.infix.iter_mut().for_each(|infix| infix.has_integers = true);
        self
    }

    pub fn negated(mut self) -> Self {
        if let Some(positive) = self.text.strip_prefix('!').filter(|_| self.precedence == Precedence::Prefix) {
            return Self::new(positive.to_owned(), Precedence::Postfix);
        }
        let Some(Infix { left_end, operator: Operator(symbol), has_integers, .. }) = self.infix else {
            return self.prefixed("!");
        };
        let opposite = match symbol {
            "==" => "!=",
            "!=" => "==",
            "<" if has_integers => ">=",
            "<=" if has_integers => ">",
            ">" if has_integers => "<=",
            ">=" if has_integers => "<",
            _ => return self.prefixed("!"),
        };
        self.text.replace_range(left_end + 1..left_end + 1 + symbol.len(), opposite);
        Self::new(self.text, self.precedence)
    }

    /// `suffix` is a member, a swizzle or an index.
    pub fn followed_by(self, suffix: &str) -> Self {
        Self::new(self.tighter_than(Precedence::Prefix) + suffix, Precedence::Postfix)
    }

    /// The argument of a call of `name`.
    pub fn inside(self, name: impl Display) -> Self {
        Self::call(name, [self])
    }

    /// The assignment of this to `place`, as `place += x` or `place++` if it can be. `place` must have no effects.
    pub fn assigned_to(&self, place: &Self) -> String {
        match self.update_of(place) {
            Some((sign @ ("+" | "-"), "1" | "1u")) => format!("{place}{sign}{sign}"),
            Some((operator, right)) => format!("{place} {operator}= {right}"),
            None => format!("{place} = {self}"),
        }
    }

    /// The operator and the right side, if this is `place + x` or the like.
    pub fn update_of(&self, place: &Self) -> Option<(&str, &str)> {
        let Infix { left_end, operator, right, .. } = self.infix.as_ref()?;
        let has_assignment = self.precedence > Precedence::And && self.precedence != Precedence::Comparison;
        (has_assignment && self.text[..*left_end] == place.text).then(|| (operator.0, &self.text[right.clone()]))
    }

    pub fn width(&self) -> usize {
        self.text.len()
    }

    fn tighter_than(self, precedence: Precedence) -> String {
        let is_loose = self.precedence <= precedence;
        self.enclosed_if(is_loose)
    }

    fn enclosed_if(self, is_enclosed: bool) -> String {
        if is_enclosed { format!("({})", self.text) } else { self.text }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

pub fn comma_separated(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut text = String::new();
    for (at, item) in items.into_iter().enumerate() {
        _ = write!(text, "{}{item}", if at == 0 { "" } else { ", " });
    }
    text
}
