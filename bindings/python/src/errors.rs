//! The library's errors as exceptions.

use pyo3::prelude::*;
use spvasm_opt::{Message, Position};

pyo3::import_exception!(spvasm, Error);

/// The arguments of a `spvasm.Message`.
#[derive(IntoPyObject)]
pub struct Fields {
    text: String,
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    word: Option<usize>,
    rule: Option<&'static str>,
    vuid: Option<String>,
    help: Option<String>,
    rendered: String,
}

impl From<&Message> for Fields {
    fn from(message: &Message) -> Self {
        let (line, column, word) = match message.location().map(|location| location.position) {
            Some(Position::Text { line, column }) => (Some(line), Some(column), None),
            Some(Position::Word(word)) => (None, None, Some(word)),
            None => (None, None, None),
        };
        Self {
            text: message.text().into(),
            file: message.location().map(|location| location.file.clone()),
            line,
            column,
            word,
            rule: message.rule(),
            vuid: message.vuid().map(Into::into),
            help: message.help().map(Into::into),
            rendered: message.to_string(),
        }
    }
}

pub fn fields(messages: &[Message]) -> Vec<Fields> {
    messages.iter().map(Fields::from).collect()
}

/// Does `work` while other threads have the interpreter, and raises its error as a `spvasm.Error`.
pub fn detached<T: Send>(py: Python, work: impl Send + FnOnce() -> Result<T, spvasm_opt::Error>) -> PyResult<T> {
    py.detach(work).or_else(|error| {
        let message = py.import("spvasm")?.getattr("Message")?;
        let construct = |fields: Fields| Ok(message.call((), Some(&fields.into_pyobject(py)?))?.unbind());
        let messages: PyResult<Vec<_>> = fields(error.messages()).into_iter().map(construct).collect();
        Err(Error::new_err((format!("{:?}", error.kind()).to_lowercase(), messages?)))
    })
}
