//! Errors and warnings, each with its place.

use std::fmt;

use crate::base::Citation;

/// Why an operation failed.
///
/// It displays as the command line would print it, with the lines at fault.
///
/// ```
/// use spvasm_opt::{ErrorKind, Module, Position};
///
/// let error = Module::read("light.spvasm", "OpCapability Shader\nOpMemoryModel Logical GLSL45").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Read);
/// let location = error.messages()[0].location().unwrap();
/// assert_eq!(location.position, Position::Text { line: 2, column: 23 });
/// assert!(error.to_string().contains("GLSL450"));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    pub(super) kind: ErrorKind,
    pub(super) messages: Vec<Message>,
}

/// The step at which an operation failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text or the words are not a module.
    Read,
    /// A [`Builder`](crate::Builder) was used wrongly.
    Build,
    /// A flag is unknown, refused, or has a wrong value.
    Flags,
    /// The module is invalid.
    Check,
    /// The module is unsafe to optimize, or a flag's work could not be done.
    Optimize,
    /// The modules do not fit together.
    Link,
    /// The shader could not be run to its end.
    Run,
    /// The module exceeds a limit of the binary form.
    Write,
    /// A check line does not hold, or has a mistake.
    FileCheck,
    /// The test of a reduction does not hold on its input.
    Reduce,
}

/// One error or warning. It displays as the command line would print it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub(super) text: String,
    pub(super) help: Option<String>,
    pub(super) citation: Option<Box<Citation>>,
    pub(super) location: Option<Location>,
    pub(super) instruction: Option<String>,
    pub(super) rendered: String,
}

/// A place in an input. It displays as `file:line:column`, or as `file: word N`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The name under which the module was read.
    pub file: String,
    /// Where in that file.
    pub position: Position,
}

/// A place in text or in a binary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// A place in text.
    Text {
        /// Counts from 1.
        line: usize,
        /// Counts characters, from 1.
        column: usize,
    },
    /// The index of a word in a binary, whose header is included.
    Word(usize),
}

impl Error {
    /// The step that failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The id of the first rule of the validator that is broken. Each of the [messages](Self::messages) has its own.
    pub fn rule(&self) -> Option<&'static str> {
        self.messages.iter().find_map(Message::rule)
    }

    /// What is wrong: at least one message, and at most 20.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }
}

impl Message {
    /// What it says, without the place. The wording may change between releases.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Advice, such as the likely spelling.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The id of the validator's rule that is broken, such as `memory.load`.
    pub fn rule(&self) -> Option<&'static str> {
        self.citation.as_ref().map(|citation| citation.rule)
    }

    /// Vulkan's name for that rule, in a Vulkan environment.
    pub fn vuid(&self) -> Option<&str> {
        self.citation.as_ref()?.vuid.as_deref()
    }

    /// Where it points. What concerns a whole module, or one that a builder made, has no place.
    pub fn location(&self) -> Option<&Location> {
        self.location.as_ref()
    }

    /// The instruction of a binary that it points to, as text.
    pub fn instruction(&self) -> Option<&str> {
        self.instruction.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<_> = self.messages.iter().map(|message| message.rendered.as_str()).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

/// `unwrap` and a failing `main` show this form, so it is the readable one too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} failed\n{self}", self.kind)
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rendered)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Position::Text { line, column } => write!(f, "{}:{line}:{column}", self.file),
            Position::Word(index) => write!(f, "{}: word {index}", self.file),
        }
    }
}
