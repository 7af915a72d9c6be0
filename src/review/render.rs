//! A review as text, and as Markdown for a pull request.

use std::fmt::Write;

use super::{Review, SectionDiff};
use crate::base::Side;
use crate::source::Color;
use crate::view::one_line;

impl Review {
    /// `name` tells which module it is about, where there may be several.
    pub fn to_text(&self, name: Option<&str>, color: Color) -> String {
        let mut text = String::new();
        let mut row = |label: &str, value: &str, details: &[String]| {
            _ = writeln!(text, "{label:11}{value}");
            details.iter().for_each(|detail| _ = writeln!(text, "  {detail}"));
        };
        if let Some(name) = name {
            row("module", &(one_line(name) + self.fate()), &[]);
        }
        self.interface.iter().for_each(|change| row("interface", &change.summary, &change.details));
        if self.interface.is_empty() {
            row("interface", "unchanged", &[]);
        }
        self.meaning.iter().for_each(|meaning| row("meaning", meaning, &[]));
        self.cost.iter().for_each(|cost| row("cost", cost, &[]));
        text.extend(self.code.iter().map(|section| section.render(color, |heading| heading)));
        text
    }

    /// Whatever comes from a module or a path is inside code, where Markdown reads nothing into it.
    pub fn to_markdown(&self, name: &str) -> String {
        let mut text = format!("### {}{}\n\n", code_span(&one_line(name)), self.fate());
        text += if self.interface.is_empty() { "- **Interface:** unchanged\n" } else { "- **Interface:**\n" };
        for change in &self.interface {
            _ = writeln!(text, "  - {}", code_span(&change.summary));
            change.details.iter().for_each(|detail| _ = writeln!(text, "    - {}", code_span(detail)));
        }
        self.meaning.iter().for_each(|meaning| _ = writeln!(text, "- **Meaning:** {}", code_span(meaning)));
        self.cost.iter().for_each(|cost| _ = writeln!(text, "- **Cost:** {}", code_span(cost)));
        let hunks = |section: &SectionDiff| section.render(Color::Plain, |heading| format!("@@ {heading} @@"));
        let code: String = self.code.iter().map(hunks).collect();
        if !code.is_empty() {
            let fence = "`".repeat(3.max(longest_ticks(&code) + 1));
            _ = write!(text, "\n{fence}diff\n{code}{fence}\n");
        }
        text
    }

    fn fate(&self) -> &'static str {
        match self.missing {
            Some(Side::A) => " (added)",
            Some(Side::B) => " (deleted)",
            None => "",
        }
    }
}

impl SectionDiff {
    /// A hunk is headed by its function and the source of its first changed line, in the new module if that tells it.
    fn render(&self, color: Color, frame: impl Fn(String) -> String) -> String {
        self.lines.render_hunks(color, |changed| {
            let source = |side: Side| changed[side].iter().find_map(|&line| self.sources[side][line].as_ref());
            frame(match source(Side::B).or_else(|| source(Side::A)) {
                Some(source) => format!("{}  {source}", self.title),
                None => self.title.clone(),
            })
        })
    }
}

/// `text` must be one line.
fn code_span(text: &str) -> String {
    let ticks = "`".repeat(longest_ticks(text) + 1);
    let padding = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

fn longest_ticks(text: &str) -> usize {
    text.split(|next| next != '`').map(str::len).max().unwrap_or(0)
}
