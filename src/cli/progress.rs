//! A line on a terminal that says how far the work is.
//!
//! The crates for this estimate a rate with `pow`, and loading the C maths library for it would add a twentieth to
//! every run on a small shader.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const BETWEEN_UPDATES: Duration = Duration::from_millis(50);

/// It is wiped when it is dropped.
pub struct ProgressLine {
    /// When the line was written, and how many characters it has.
    shown: Option<(Instant, usize)>,
}

impl ProgressLine {
    /// There is none unless standard error is a terminal.
    pub fn new() -> Option<Self> {
        io::stderr().is_terminal().then_some(Self { shown: None })
    }

    /// `line` must be short enough not to wrap.
    pub fn show(&mut self, line: impl Display) {
        if self.shown.is_none_or(|(when, _)| when.elapsed() >= BETWEEN_UPDATES) {
            let line = line.to_string();
            self.replace_with(&line);
            self.shown = Some((Instant::now(), line.chars().count()));
        }
    }

    /// Makes way for a message.
    pub fn wipe(&mut self) {
        if self.shown.is_some() {
            self.replace_with("");
        }
    }

    fn replace_with(&mut self, line: &str) {
        let width = self.shown.take().map_or(0, |(_, width)| width);
        // The work goes on if the terminal has gone.
        _ = io::stderr().write_all(format!("\r{line:width$}\r").as_bytes());
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.wipe();
    }
}
