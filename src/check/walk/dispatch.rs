//! Which rules hold for a module, and which of them look at each opcode.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use crate::check::frame::*;
use crate::spec::CORE;

/// Every rule, those of [`Level::Safety`] first.
static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
    let mut rules: Vec<_> = crate::check::rules().collect();
    rules.sort_by_key(|rule| rule.level);
    rules
});

/// The positions in [`RULES`] of those that look at `op`. They are found once in a process.
fn looking_at(op: Op) -> &'static [usize] {
    static BY_OPCODE: LazyLock<Vec<OnceLock<Box<[usize]>>>> = LazyLock::new(|| vec![OnceLock::new(); opcode_count()]);
    BY_OPCODE[op as usize].get_or_init(|| {
        let looks = |&at: &usize| match RULES[at].check {
            Check::Instruction(picks, _) | Check::Reached(picks, _) => picks(op),
            _ => false,
        };
        (0..RULES.len()).filter(looks).collect()
    })
}

/// With `OpUnknown`.
fn opcode_count() -> usize {
    CORE.rows.len() + 1
}

type InstructionRule = (&'static Rule, fn(&Subject) -> Verdict);

#[derive(Clone)]
struct Row {
    rules: Range<u16>,
    depends_on_entry_point: bool,
}

pub struct Dispatch {
    /// By the position in [`RULES`].
    holds: Vec<bool>,
    /// Those that hold and do not look at single instructions.
    pub rules: Vec<&'static Rule>,
    /// By opcode, filled when it is first met.
    rows: Vec<Option<Row>>,
    pool: Vec<InstructionRule>,
}

impl Dispatch {
    pub fn new(cx: &Context) -> Self {
        let holds: Vec<_> = RULES.iter().map(|rule| rule.holds_in(cx)).collect();
        let holding = RULES.iter().zip(&holds).filter(|(_, holds)| **holds).map(|(&rule, _)| rule);
        let rules = holding.filter(|rule| !matches!(rule.check, Check::Instruction(..) | Check::Reached(..))).collect();
        Self { holds, rules, rows: vec![None; opcode_count()], pool: Vec::new() }
    }

    #[inline]
    pub fn for_opcode(&mut self, op: Op) -> &[InstructionRule] {
        let rules = match &self.rows[op as usize] {
            Some(row) => row.rules.clone(),
            None => self.fill(op),
        };
        &self.pool[rules.start.into()..rules.end.into()]
    }

    #[cold]
    fn fill(&mut self, op: Op) -> Range<u16> {
        let start = self.pool.len() as u16;
        for &at in looking_at(op).iter().filter(|&&at| self.holds[at]) {
            if let Check::Instruction(_, check) = RULES[at].check {
                self.pool.push((RULES[at], check));
            }
        }
        let rules = start..self.pool.len() as u16;
        let depends_on_entry_point = self.for_reached(op).next().is_some();
        self.rows[op as usize] = Some(Row { rules: rules.clone(), depends_on_entry_point });
        rules
    }

    /// Whether a rule looks at `op`, which has been met, together with the entry points that reach it.
    #[inline]
    pub fn depends_on_entry_point(&self, op: Op) -> bool {
        self.rows[op as usize].as_ref().is_some_and(|row| row.depends_on_entry_point)
    }

    pub fn for_reached(&self, op: Op) -> impl Iterator<Item = (&'static Rule, fn(&Subject, &EntryPoint) -> Verdict)> {
        looking_at(op).iter().filter(|&&at| self.holds[at]).filter_map(|&at| match RULES[at].check {
            Check::Reached(_, check) => Some((RULES[at], check)),
            _ => None,
        })
    }
}
