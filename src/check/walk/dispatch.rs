//! Which rules hold for a module, and which of them look at each opcode.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::check::frame::*;

/// Every rule, those of [`Level::Safety`] first.
static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
    let of_level = |level| crate::check::rules().filter(move |rule| rule.level == level);
    [Level::Safety, Level::Full, Level::Pedantic].into_iter().flat_map(of_level).collect()
});

/// Positions in [`RULES`]. Every test fails once there are more than it has bits.
#[derive(Clone, Copy, Default)]
struct RuleSet([u64; 8]);

impl RuleSet {
    fn insert(&mut self, position: usize) {
        self.0[position / 64] |= 1 << (position % 64);
    }

    fn combine(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|at| operation(self.0[at], other.0[at])))
    }

    fn for_each(self, mut visit: impl FnMut(usize)) {
        for (at, mut bits) in self.0.into_iter().enumerate() {
            while bits != 0 {
                visit(64 * at + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }
}

/// Which rules have been asked about an opcode, and which of those look at it.
#[derive(Default)]
struct Answers {
    asked: RuleSet,
    looking: RuleSet,
}

/// Those of `rules` that look at `op`. Asking them all would take longer than checking a small shader, so each is asked
/// only when it holds, and only once.
fn looking_at(op: Op, rules: RuleSet) -> RuleSet {
    thread_local!(static ANSWERS: RefCell<FxHashMap<Op, Box<Answers>>> = RefCell::default());
    ANSWERS.with_borrow_mut(|answers| {
        let (Answers { asked, looking }, all) = (&mut **answers.entry(op).or_default(), &RULES[..]);
        rules.combine(*asked, |rules, asked| rules & !asked).for_each(|at| {
            if matches!(all[at].check, Check::Instruction(picks, _) | Check::Reached(picks, _) if picks(op)) {
                looking.insert(at);
            }
        });
        *asked = rules.combine(*asked, |rules, asked| rules | asked);
        rules.combine(*looking, |rules, looking| rules & looking)
    })
}

type InstructionRule = (&'static Rule, fn(&Subject) -> Verdict);
type ReachedRule = (&'static Rule, fn(&Subject, &EntryPoint) -> Verdict);

/// Where the rules for one opcode lie in the pools.
#[derive(Clone)]
struct Row {
    each: Range<u16>,
    reached: Range<u16>,
}

pub struct Dispatch {
    /// Those that hold and look at single instructions.
    by_opcode: RuleSet,
    /// The others that hold.
    pub rules: Vec<&'static Rule>,
    /// By opcode, filled when it is first met.
    rows: Vec<Option<Row>>,
    each: Vec<InstructionRule>,
    reached: Vec<ReachedRule>,
}

impl Dispatch {
    pub fn new(cx: &Context) -> Self {
        let (mut by_opcode, mut rules) = (RuleSet::default(), Vec::new());
        for (at, &rule) in RULES.iter().enumerate().filter(|(_, rule)| rule.holds_in(cx)) {
            match rule.check {
                Check::Instruction(..) | Check::Reached(..) => by_opcode.insert(at),
                _ => rules.push(rule),
            }
        }
        Self { by_opcode, rules, rows: vec![None; Op::COUNT], each: Vec::with_capacity(128), reached: Vec::new() }
    }

    #[inline]
    pub fn for_opcode(&mut self, op: Op) -> &[InstructionRule] {
        let rules = match &self.rows[op as usize] {
            Some(row) => row.each.clone(),
            None => self.fill(op),
        };
        &self.each[rules.start.into()..rules.end.into()]
    }

    #[cold]
    fn fill(&mut self, op: Op) -> Range<u16> {
        let (each, reached) = (self.each.len() as u16, self.reached.len() as u16);
        looking_at(op, self.by_opcode).for_each(|at| match RULES[at].check {
            Check::Instruction(_, check) => self.each.push((RULES[at], check)),
            Check::Reached(_, check) => self.reached.push((RULES[at], check)),
            _ => {}
        });
        let row = Row { each: each..self.each.len() as u16, reached: reached..self.reached.len() as u16 };
        self.rows[op as usize].insert(row).each.clone()
    }

    /// The rules that look at `op`, which has been met, together with the entry points that reach it.
    #[inline]
    pub fn for_reached(&self, op: Op) -> &[ReachedRule] {
        self.rows[op as usize]
            .as_ref()
            .map_or(&[], |row| &self.reached[row.reached.start.into()..row.reached.end.into()])
    }
}
