//! Instructions, bytes and time by pass.

use std::time::Duration;

use crate::base::{Scratch, json_string};
use crate::ir::Module;
use crate::listing::{Inst, Listing};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StatsFormat {
    Table,
    Json,
}

/// The size of a module as a binary, or a change in it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub instructions: i64,
    pub bytes: i64,
}

impl Size {
    pub fn of(listing: &Listing) -> Self {
        const HEADER_WORDS: usize = 5;
        let words = listing.insts.iter().map(Inst::word_count);
        Self { instructions: listing.insts.len() as i64, bytes: 4 * (HEADER_WORDS + words.sum::<usize>()) as i64 }
    }
}

/// The size of a module as its plain build would have it: no descriptions, no markers, and nothing that only they need.
pub(super) fn words_without_debug_info(module: &Module) -> usize {
    let (mut described, mut used) = (Scratch::default(), Scratch::default());
    if module.has_debug_info() || module.has_locations() {
        module.for_each_inst(|id| {
            let users = if module.is_debug(id) { &mut described } else { &mut used };
            module.mentions(id).for_each(|arg| _ = users.mark(arg));
            module.for_each_marker_of(id, |marker| module.mentions(marker).for_each(|arg| _ = described.mark(arg)));
        });
    }
    let mut words = 0;
    module.for_each_inst(|id| {
        if !module.is_debug(id) && (used.contains(id) || !described.contains(id)) {
            let head = 1 + usize::from(module.result_type(id).is_some()) + usize::from(module.op(id).has_result());
            words += head + module.operands(id).len();
        }
    });
    words
}

/// All the runs of one pass.
#[derive(Default)]
struct Row {
    pass: &'static str,
    runs: u32,
    change: Size,
    time: Duration,
}

#[derive(Default)]
pub(super) struct Stats {
    input: Size,
    output: Size,
    /// In the order of their first runs.
    rows: Vec<Row>,
}

impl Stats {
    pub fn starting_at(input: Size) -> Self {
        Self { input, output: input, rows: Vec::new() }
    }

    /// `after` is `None` if nothing changed.
    pub fn record(&mut self, pass: &'static str, time: Duration, after: Option<Size>) {
        let row = match self.rows.iter().position(|row| row.pass == pass) {
            Some(index) => &mut self.rows[index],
            None => self.rows.push_mut(Row { pass, ..Row::default() }),
        };
        let after = after.unwrap_or(self.output);
        row.runs += 1;
        row.time += time;
        row.change.instructions += after.instructions - self.output.instructions;
        row.change.bytes += after.bytes - self.output.bytes;
        self.output = after;
    }

    pub fn render(&self, file: &str, format: StatsFormat) -> String {
        match format {
            StatsFormat::Table => self.table(file),
            StatsFormat::Json => self.json(file),
        }
    }

    fn table(&self, file: &str) -> String {
        let milliseconds = |time: Duration| format!("{:.3}", time.as_secs_f64() * 1e3);
        let total = |name: &str, size: Size, time| {
            [name.into(), String::new(), size.instructions.to_string(), size.bytes.to_string(), time]
        };
        let mut lines = vec![["pass", "runs", "instructions", "bytes", "ms"].map(String::from)];
        lines.push(total("input", self.input, String::new()));
        lines.extend(self.rows.iter().map(|row| {
            let [instructions, bytes] = [row.change.instructions, row.change.bytes].map(|change| format!("{change:+}"));
            [row.pass.into(), row.runs.to_string(), instructions, bytes, milliseconds(row.time)]
        }));
        lines.push(total("output", self.output, milliseconds(self.rows.iter().map(|row| row.time).sum())));
        let width = lines.iter().map(|[name, ..]| name.len()).max().unwrap_or_default();
        lines.iter().fold(format!("{file}\n"), |table, [name, runs, instructions, bytes, time]| {
            table + format!("  {name:width$} {runs:>5} {instructions:>13} {bytes:>10} {time:>9}").trim_end() + "\n"
        })
    }

    /// One line, so that the output of a batch is JSON Lines.
    fn json(&self, file: &str) -> String {
        let size = |Size { instructions, bytes }| format!(r#""instructions":{instructions},"bytes":{bytes}"#);
        let passes = self.rows.iter().map(|Row { pass, runs, change, time }| {
            format!(r#"{{"name":"{pass}","runs":{runs},{},"seconds":{:.9}}}"#, size(*change), time.as_secs_f64())
        });
        let (file, passes) = (json_string(file), passes.collect::<Vec<_>>().join(","));
        let (input, output) = (size(self.input), size(self.output));
        format!(r#"{{"file":{file},"input":{{{input}}},"output":{{{output}}},"passes":[{passes}]}}"#) + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Stats {
        let mut stats = Stats::starting_at(Size { instructions: 100, bytes: 1600 });
        stats.record("inline", Duration::from_micros(30), Some(Size { instructions: 120, bytes: 1900 }));
        stats.record("dce", Duration::from_micros(8), Some(Size { instructions: 70, bytes: 1100 }));
        stats.record("dce", Duration::from_micros(4), None);
        stats
    }

    #[test]
    fn the_table_adds_up_the_runs_of_a_pass() {
        insta::assert_snapshot!(sample().table("a.spv"), @"
        a.spv
          pass    runs  instructions      bytes        ms
          input                  100       1600
          inline     1           +20       +300     0.030
          dce        2           -50       -800     0.012
          output                  70       1100     0.042
        ");
    }

    #[test]
    fn json_holds_any_file_name() {
        assert!(sample().json("a\"\\\n\x01é").starts_with(r#"{"file":"a\"\\\u000a\u0001é","input":"#));
    }
}
