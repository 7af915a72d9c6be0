//! Choosing inputs that turn a comparison the way that no trial has seen it go.
//!
//! Each value knows one input that it depends on. To turn a comparison, a trial that made it is run again with that
//! input moved by the distance between the operands, as if it were a term of one of them. Where that guess is wrong,
//! others follow: the opposite way, a factor, the other operand itself, a value at random.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::draw::{Change, Draw, MAX_TWEAKS, Tweak};
use super::features::Complexity;
use super::style::pick;
use super::verdict::Side;
use crate::base::Id;
use crate::eval::{Lane, Scalar};
use crate::exec::{Decision, Key};

/// A comparison, a branch or a case, in one of the modules.
type Site = (Side, Id);

struct Goal<'a> {
    /// A trial in which it came out the usual way.
    draw: Rc<Draw<'a>>,
    /// How it did. For a branch, the comparison that decided it, if that is known.
    decision: Decision,
    complexity: Complexity,
    attempts: u32,
}

#[derive(Default)]
pub struct Steering<'a> {
    /// For each site, whether it has come out false and whether true.
    outcomes: BTreeMap<Site, [bool; 2]>,
    /// The sites that have come out only one way.
    goals: BTreeMap<Site, Goal<'a>>,
    aim: Option<Site>,
}

impl<'a> Steering<'a> {
    /// Takes in the decisions that each module made on `draw`.
    pub fn learn(&mut self, draw: Draw<'a>, decisions: [&[Decision]; 2], complexity: Complexity) {
        let (draw, aim) = (Rc::new(draw), self.aim.take());
        let mut is_news = false;
        for side in Side::BOTH {
            for decision in decisions[side] {
                let seen = self.outcomes.entry((side, decision.inst)).or_default();
                is_news |= !std::mem::replace(&mut seen[usize::from(decision.outcome)], true);
            }
        }
        for side in Side::BOTH {
            for (at, decision) in decisions[side].iter().enumerate() {
                let site = (side, decision.inst);
                if self.outcomes[&site] == [true; 2] {
                    self.goals.remove(&site);
                    continue;
                }
                if decision.operands.iter().all(|(_, input)| input.is_none()) {
                    continue;
                }
                let (goal, cause) = (self.goals.get(&site), || cause(&decisions[side][..at], *decision));
                // Going on from the last attempt meets the parts of a conjunction one by one.
                let moves_on = goal.is_none_or(|goal| match complexity.cmp(&goal.complexity) {
                    Ordering::Less => true,
                    Ordering::Equal => is_news && draw.tweaks.len() < MAX_TWEAKS / 2 || aim == Some(site),
                    Ordering::Greater => aim == Some(site) && cause().inst != goal.decision.inst,
                });
                if moves_on {
                    let attempts = goal.map_or(0, |goal| goal.attempts);
                    self.goals.insert(site, Goal { draw: Rc::clone(&draw), decision: cause(), complexity, attempts });
                }
            }
        }
    }

    /// Inputs that aim at the goal with the fewest attempts, unless each has had `patience`.
    pub fn next(&mut self, patience: u32) -> Option<Draw<'a>> {
        let open = self.goals.iter_mut().filter(|(_, goal)| goal.attempts < patience);
        let (&site, goal) = open.min_by_key(|(_, goal)| goal.attempts)?;
        let mut draw = Draw::clone(&goal.draw);
        if let Some(tweak) = tweak(goal.decision, goal.attempts, draw.seed.and((site, goal.attempts))) {
            draw.tweak(tweak);
        }
        goal.attempts += 1;
        self.aim = Some(site);
        Some(draw)
    }

    /// How many attempts the goal of the latest inputs has had.
    pub fn attempts(&self) -> u32 {
        self.aim.and_then(|site| self.goals.get(&site)).map_or(0, |goal| goal.attempts)
    }
}

/// The comparison that a branch's condition came from: the latest one of the same input. Any other is its own cause.
fn cause(earlier: &[Decision], decision: Decision) -> Decision {
    /// A comparison is seldom far from its branch.
    const REACH: usize = 16;
    let [(Lane { scalar: Scalar::Bool, .. }, input), _] = decision.operands else { return decision };
    let is_cause =
        |other: &&Decision| other.operands.iter().any(|&(lane, its)| lane.scalar != Scalar::Bool && its == input);
    earlier.iter().rev().take(REACH).find(is_cause).copied().unwrap_or(decision)
}

fn tweak(decision: Decision, attempt: u32, seed: Key) -> Option<Tweak> {
    let [first, second] = decision.operands;
    let moves_first = second.1.is_none() || first.1.is_some() && seed.below(2) == 0;
    let ((from, input), (to, _)) = if moves_first { (first, second) } else { (second, first) };
    // Meeting the other operand turns an equality. An order may need a step past it, or off it to either side.
    let beyond = match attempt % 2 {
        0 if from != to => 0,
        _ if from == to => pick(seed.and(0), &[-1, 1]),
        _ => 1,
    };
    let way = if attempt < 2 { 0 } else { seed.and(1).below(12) };
    let change = match (way, from.float().zip(to.float())) {
        (0 | 1, None) => Change::Add(integer_distance(from, to, beyond)),
        (2 | 3, None) => Change::Add(integer_distance(from, to, beyond).wrapping_neg()),
        (4, None) => Change::Scale(to.signed() as f64 / from.signed().max(1) as f64),
        (0, Some((from, to))) => Change::AddFloat(float_distance(from, to, beyond)),
        (1..=3, Some((from, to))) => {
            Change::AddFloat(float_distance(from, to, beyond) * pick(seed.and(2), &[-1.0, -2.0, 2.0, -16.0, 16.0]))
        }
        (4, Some((from, to))) => Change::Scale(to / from * pick(seed.and(2), &[0.5, 1.0, 2.0])),
        (5, _) => Change::Set(to),
        // The input may have been divided or shifted on its way.
        (6 | 7, None) => Change::Add(integer_distance(from, to, 1).wrapping_shl(1 + seed.and(2).below(11) as u32)),
        (8, None) => Change::Scale(pick(seed.and(2), &[0.125, 0.5, 2.0, 4.0, 16.0])),
        (9, None) => Change::Flip(1 << seed.and(2).below(pick(seed.and(3), &[4, 8, 32]))),
        _ => Change::at_random(seed),
    };
    Some(Tweak { input: input?, change })
}

/// How far it is from `from` to `to`, and then `beyond` steps further.
fn integer_distance(from: Lane, to: Lane, beyond: i64) -> i64 {
    let distance = to.signed().wrapping_sub(from.signed());
    distance.wrapping_add(if distance < 0 { -beyond } else { beyond })
}

fn float_distance(from: f64, to: f64, beyond: i64) -> f64 {
    let step = if to == 0.0 { 0.25 } else { to.abs() / 4.0 };
    to - from + beyond as f64 * step.copysign(to - from)
}
