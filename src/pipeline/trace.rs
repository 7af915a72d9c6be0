//! Reports of what each pass did: `--explain`, `--print-all` and `--stats`.

use std::time::Duration;

use super::options::{Options, Reports};
use super::stats::{Size, Stats};
use crate::listing::Listing;
use crate::source::{Color, printable};
use crate::{diff, text};

/// Collects the reports of one module.
pub struct Trace {
    file: String,
    reports: Reports,
    color: Color,
    /// The module after the latest change.
    current: Option<Listing>,
    stats: Stats,
    text: String,
}

impl Trace {
    /// There is none unless `options` ask for a report.
    pub fn new(file: &str, options: &Options, color: impl FnOnce() -> Color) -> Option<Self> {
        (options.reports != Reports::default()).then(|| Self {
            file: file.into(),
            reports: options.reports,
            color: color(),
            current: None,
            stats: Stats::default(),
            text: String::new(),
        })
    }

    pub(super) fn begin(&mut self, input: &Listing) {
        self.print_module("before any pass", input);
        self.stats = Stats::starting_at(Size::of(input));
        self.current = Some(input.clone());
    }

    /// `changed` is the module after the pass, unless it is as before.
    pub(super) fn record(&mut self, pass: &'static str, time: Duration, changed: Option<Listing>) {
        self.stats.record(pass, time, changed.as_ref().map(Size::of));
        let Some(after) = changed else {
            if self.reports.print_all {
                self.text += &format!("; {}: {pass} changed nothing\n", self.file);
            }
            return;
        };
        if let Some(before) = self.current.take().filter(|_| self.reports.explain) {
            let diff = diff::compare(&before, &after, &diff::Options::default());
            let [old, new] = ["before", "after"].map(|when| format!("{} {when} {pass}", self.file));
            self.text += &diff.render(&old, &new, self.color);
        }
        self.print_module(&format!("after {pass}"), &after);
        self.current = Some(after);
    }

    fn print_module(&mut self, when: &str, module: &Listing) {
        if self.reports.print_all {
            let text = printable(&String::from_utf8_lossy(&text::print(module)));
            self.text += &format!("; {}: {when}\n{text}\n", self.file);
        }
    }

    /// The text of all reports.
    pub fn finish(mut self) -> String {
        self.text.extend(self.reports.stats.map(|format| self.stats.render(&self.file, format)));
        self.text
    }
}
