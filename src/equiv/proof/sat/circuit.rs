//! Gates and arithmetic on words, as clauses.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use rustc_hash::FxHashMap;

/// The lowest bit first.
pub type Word = Vec<Lit>;

/// Stops the solver after a number of conflicts, which is the same on every machine.
#[derive(Default)]
struct ConflictLimit {
    left: u32,
}

impl Callbacks for ConflictLimit {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            self.left = self.left.saturating_sub(1);
        }
    }

    fn stop(&self) -> bool {
        self.left == 0
    }
}

pub struct Circuit {
    solver: Solver<ConflictLimit>,
    one: Lit,
    /// Each gate chooses by its first input between the other two.
    gates: FxHashMap<[Lit; 3], Lit>,
}

impl Circuit {
    pub fn new() -> Self {
        let mut solver = Solver::new(SolverOpts::default(), ConflictLimit::default());
        let one = Lit::new(solver.new_var_default(), true);
        let mut circuit = Self { solver, one, gates: FxHashMap::default() };
        circuit.assert(one);
        circuit
    }

    pub fn gate_count(&self) -> usize {
        self.gates.len()
    }

    /// Whether what has been asserted can hold, unless that takes more than so many conflicts to tell.
    pub fn is_satisfiable(&mut self, conflicts: u32) -> Option<bool> {
        self.solver.cb_mut().left = conflicts;
        let outcome = self.solver.solve_limited(&[]);
        (outcome != lbool::UNDEF).then_some(outcome == lbool::TRUE)
    }

    /// What a word is in the assignment that has been found.
    pub fn value(&self, word: &[Lit]) -> u64 {
        word.iter().rev().fold(0, |high, &bit| high << 1 | u64::from(self.solver.value_lit(bit) == lbool::TRUE))
    }

    pub fn propagations(&self) -> u64 {
        self.solver.num_propagations()
    }

    pub fn assert(&mut self, bit: Lit) {
        self.solver.add_clause_reuse(&mut vec![bit]);
    }

    pub fn bit(&self, value: bool) -> Lit {
        if value { self.one } else { !self.one }
    }

    pub fn free_bit(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn constant(&self, bits: u64, width: usize) -> Word {
        (0..width).map(|at| self.bit(bits >> at & 1 != 0)).collect()
    }

    pub fn mux(&mut self, condition: Lit, yes: Lit, no: Lit) -> Lit {
        let (one, zero) = (self.one, !self.one);
        // In its own arm, the condition is known.
        let known = |arm, own: Lit| {
            if arm == condition {
                own
            } else if arm == !condition {
                !own
            } else {
                arm
            }
        };
        let (yes, no) = (known(yes, one), known(no, zero));
        match [yes, no] {
            _ if condition == one || yes == no => return yes,
            _ if condition == zero => return no,
            arms if arms == [one, zero] => return condition,
            arms if arms == [zero, one] => return !condition,
            _ => {}
        }
        if let Some(&gate) = self.gates.get(&[condition, yes, no]) {
            return gate;
        }
        let gate = self.free_bit();
        for (unless, arm) in [(!condition, yes), (condition, no)] {
            self.solver.add_clause_reuse(&mut vec![unless, !arm, gate]);
            self.solver.add_clause_reuse(&mut vec![unless, arm, !gate]);
        }
        if yes != !no {
            self.solver.add_clause_reuse(&mut vec![!yes, !no, gate]);
            self.solver.add_clause_reuse(&mut vec![yes, no, !gate]);
        }
        self.gates.insert([condition, yes, no], gate);
        gate
    }

    pub fn and(&mut self, a: Lit, b: Lit) -> Lit {
        self.mux(a.min(b), a.max(b), !self.one)
    }

    pub fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        self.mux(a.min(b), !a.max(b), a.max(b))
    }

    pub fn choose(&mut self, condition: Lit, yes: &[Lit], no: &[Lit]) -> Word {
        yes.iter().zip(no).map(|(&yes, &no)| self.mux(condition, yes, no)).collect()
    }

    /// The sum, and its carry.
    fn add_with_carry(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> (Word, Lit) {
        let full_adder = |(&x, &y): (&Lit, &Lit)| {
            let differ = self.xor(x, y);
            let sum = self.xor(differ, carry);
            carry = self.mux(differ, carry, x);
            sum
        };
        (a.iter().zip(b).map(full_adder).collect(), carry)
    }

    pub fn add(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        self.add_with_carry(a, b, !self.one).0
    }

    pub fn subtract(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        if b.iter().all(|&bit| bit == !self.one) {
            return a.to_vec();
        }
        self.add_with_carry(a, &b.iter().map(|&bit| !bit).collect::<Word>(), self.one).0
    }

    pub fn multiply(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        let mut product = self.constant(0, a.len());
        for (shift, &factor) in b.iter().enumerate() {
            let row: Word = a[..a.len() - shift].iter().map(|&bit| self.and(bit, factor)).collect();
            let high = self.add(&product[shift..], &row);
            product[shift..].copy_from_slice(&high);
        }
        product
    }

    /// The quotient and the remainder, for a divisor that is not zero.
    pub fn divide(&mut self, dividend: &[Lit], divisor: &[Lit]) -> [Word; 2] {
        let (mut quotient, mut remainder) = (dividend.to_vec(), self.constant(0, dividend.len()));
        let negated: Word = divisor.iter().map(|&bit| !bit).chain([self.one]).collect();
        for bit in quotient.iter_mut().rev() {
            remainder.insert(0, *bit);
            let (less, fits) = self.add_with_carry(&remainder, &negated, self.one);
            remainder = self.choose(fits, &less[..dividend.len()], &remainder);
            *bit = fits;
        }
        [quotient, remainder]
    }

    pub fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        a.iter().zip(b).fold(self.one, |all, (&x, &y)| {
            let differ = self.xor(x, y);
            self.and(all, !differ)
        })
    }

    pub fn less(&mut self, is_signed: bool, a: &[Lit], b: &[Lit]) -> Lit {
        a.iter().zip(b).enumerate().fold(!self.one, |below, (at, (&x, &y))| {
            let differ = self.xor(x, y);
            self.mux(differ, if is_signed && at == a.len() - 1 { x } else { y }, below)
        })
    }

    /// Shifts towards the lowest bit, by an amount that is less than the width.
    pub fn shift_down(&mut self, mut word: Word, amount: &[Lit], fill: Lit) -> Word {
        let stages = word.len().next_power_of_two().ilog2() as usize;
        for (stage, &bit) in amount.iter().take(stages).enumerate() {
            let shifted: Word =
                (0..word.len()).map(|at| word.get(at + (1 << stage)).copied().unwrap_or(fill)).collect();
            word = self.choose(bit, &shifted, &word);
        }
        word
    }
}
