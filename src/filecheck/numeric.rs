//! What stands in `[[#…]]`: the format of a number, and an expression for its value.

/// How deep parentheses and calls may nest.
const DEEPEST: usize = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Notation {
    #[default]
    Unsigned,
    Signed,
    LowerHex,
    UpperHex,
}

/// How a number is written. The default is `%u`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    notation: Notation,
    /// What stands before the digits: `0x` or nothing.
    prefix: &'static str,
    least_digits: u8,
}

impl Format {
    /// Reads `%#.8x` and the like.
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::from_specifier(text).ok_or_else(|| format!("`{text}` is no format, such as %u, %d, %x, %X or %#.8x"))
    }

    fn from_specifier(text: &str) -> Option<Self> {
        let text = text.strip_prefix('%')?;
        let (prefix, text) = text.strip_prefix('#').map_or(("", text), |rest| ("0x", rest));
        let (precision, letter) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let least_digits = if precision.is_empty() { 0 } else { precision.strip_prefix('.')?.parse().ok()? };
        let notation = match (letter, prefix) {
            ("u" | "", "") => Notation::Unsigned,
            ("d", "") => Notation::Signed,
            ("x", _) => Notation::LowerHex,
            ("X", _) => Notation::UpperHex,
            _ => return None,
        };
        Some(Self { notation, prefix, least_digits })
    }

    /// Matches any number in this format.
    pub fn regex(self) -> String {
        let (sign, letters) = match self.notation {
            Notation::Unsigned => ("", ""),
            Notation::Signed => ("-?", ""),
            Notation::LowerHex => ("", "a-f"),
            Notation::UpperHex => ("", "A-F"),
        };
        let (prefix, digit) = (self.prefix, format!("[0-9{letters}]"));
        match self.least_digits {
            0 => format!("{sign}{prefix}{digit}+"),
            least => format!("{sign}{prefix}([1-9{letters}]{digit}*)?{digit}{{{least}}}"),
        }
    }

    pub fn write(self, value: i128) -> Result<String, String> {
        let (prefix, width, magnitude) = (self.prefix, usize::from(self.least_digits), value.unsigned_abs());
        Ok(match self.notation {
            Notation::Signed if value < 0 => format!("-{magnitude:0width$}"),
            _ if value < 0 => return Err(format!("the value is {value}, and only the format %d has a sign")),
            Notation::Unsigned | Notation::Signed => format!("{magnitude:0width$}"),
            Notation::LowerHex => format!("{prefix}{magnitude:0width$x}"),
            Notation::UpperHex => format!("{prefix}{magnitude:0width$X}"),
        })
    }

    /// `text` has this format.
    pub fn read(self, text: &str) -> Result<i128, String> {
        let radix = if matches!(self.notation, Notation::LowerHex | Notation::UpperHex) { 16 } else { 10 };
        i128::from_str_radix(&text[self.prefix.len()..], radix).map_err(|_| format!("the number {text} is too large"))
    }
}

/// Gives nothing on an overflow or a division by zero.
type Operator = fn(i128, i128) -> Option<i128>;

fn function_named(name: &str) -> Option<Operator> {
    Some(match name {
        "add" => i128::checked_add,
        "sub" => i128::checked_sub,
        "mul" => i128::checked_mul,
        "div" => i128::checked_div,
        "max" => |a, b| Some(a.max(b)),
        "min" => |a, b| Some(a.min(b)),
        _ => return None,
    })
}

enum Step {
    Constant(i128),
    Variable(String),
    Apply(Operator),
}

/// In postfix order.
pub struct Expression(Vec<Step>);

impl Expression {
    /// `line` is the value of `@LINE`.
    pub fn parse(text: &str, line: usize) -> Result<Self, String> {
        let mut parser = Parser { rest: text, line, steps: Vec::new() };
        parser.sum(0)?;
        if parser.rest.is_empty() { Ok(Self(parser.steps)) } else { Err(parser.expected("`+` or `-`")) }
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|step| if let Step::Variable(name) = step { Some(name.as_str()) } else { None })
    }

    pub fn evaluate(&self, value_of: impl Fn(&str) -> Result<i128, String>) -> Result<i128, String> {
        let mut stack = Vec::new();
        for step in &self.0 {
            let value = match step {
                Step::Constant(value) => *value,
                Step::Variable(name) => value_of(name)?,
                Step::Apply(operator) => {
                    let (right, left) = stack.pop().zip(stack.pop()).expect("an operator follows its operands");
                    operator(left, right).ok_or("the expression overflows or divides by zero")?
                }
            };
            stack.push(value);
        }
        Ok(stack[0])
    }
}

/// Whether `name` may be that of a variable, numeric or not.
pub fn is_variable_name(name: &str) -> bool {
    let name = name.strip_prefix('$').unwrap_or(name);
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

struct Parser<'a> {
    rest: &'a str,
    line: usize,
    steps: Vec<Step>,
}

impl<'a> Parser<'a> {
    fn sum(&mut self, depth: usize) -> Result<(), String> {
        if depth > DEEPEST {
            return Err(format!("the expression nests deeper than {DEEPEST}"));
        }
        self.operand(depth)?;
        while let Some(sign) = ['+', '-'].into_iter().find(|&sign| self.eat(sign)) {
            self.operand(depth)?;
            self.steps.push(Step::Apply(if sign == '+' { i128::checked_add } else { i128::checked_sub }));
        }
        Ok(())
    }

    fn operand(&mut self, depth: usize) -> Result<(), String> {
        if self.eat('(') {
            self.sum(depth + 1)?;
            return self.require(')');
        }
        let sign = if self.eat('-') { -1 } else { 1 };
        let step = match self.word() {
            word if word.starts_with(|first: char| first.is_ascii_digit()) => Step::Constant(sign * integer(word)?),
            word if sign < 0 => return Err(format!("only a number can have a sign, not `{word}`")),
            "@LINE" => Step::Constant(self.line as i128),
            word if self.eat('(') => self.call(word, depth)?,
            word if is_variable_name(word) => Step::Variable(word.into()),
            word => return Err(format!("expected a number or a variable at `{word}{}`", self.rest)),
        };
        self.steps.push(step);
        Ok(())
    }

    fn call(&mut self, name: &str, depth: usize) -> Result<Step, String> {
        let operator = function_named(name)
            .ok_or_else(|| format!("unknown function `{name}`; there are add, sub, mul, div, max and min"))?;
        for closer in [',', ')'] {
            self.sum(depth + 1)?;
            self.require(closer)?;
        }
        Ok(Step::Apply(operator))
    }

    fn word(&mut self) -> &'a str {
        let end = self.rest.find(|char: char| !char.is_ascii_alphanumeric() && !"_$@".contains(char));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    /// Skips spaces, and then `token` if that is next.
    fn eat(&mut self, token: char) -> bool {
        self.rest = self.rest.trim_start();
        let Some(rest) = self.rest.strip_prefix(token) else { return false };
        self.rest = rest;
        true
    }

    fn require(&mut self, token: char) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        format!("expected {what} at `{}]]`", self.rest)
    }
}

/// The radix is written as in C.
fn integer(word: &str) -> Result<i128, String> {
    let (radix, digits) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &word[2..]),
        [b'0', b'b' | b'B', ..] => (2, &word[2..]),
        [b'0', b'o', ..] => (8, &word[2..]),
        [b'0', ..] => (8, word),
        _ => (10, word),
    };
    i128::from_str_radix(digits, radix).map_err(|_| format!("`{word}` is not a number"))
}
