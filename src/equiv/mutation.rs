//! Realistic draws, and random changes to them.

use super::draw::{Change, Draw, Origin, Position, Tweak};
use super::hints::Hints;
use super::style::{Style, pick};
use crate::eval::{Lane, Scalar};
use crate::exec::{InputTag, Key, Outcome, Program, Resource};

/// Each axis of a workgroup's id is below this, and mostly far below.
const FARTHEST_GROUP: u64 = 8;

/// The inputs of a probe that are worth changing.
#[derive(Clone, Default)]
pub struct Influences {
    constants: Vec<InputTag>,
    /// The push constants, and whatever took part in a decision.
    parameters: Vec<InputTag>,
    /// What had a part in an early end.
    culprits: Vec<InputTag>,
    resources: Vec<Option<Resource>>,
}

impl Influences {
    pub fn of(program: &Program, outcome: &Outcome) -> Self {
        let constants = distinct(program.specialization.iter().map(|(constant, _)| constant.key().tag()));

        let pushed = outcome.drawn.iter().filter(|(address, _)| address.resource == Resource::PushConstants);
        let pushed = pushed.filter_map(|(_, word)| word.provenance.input);
        Self {
            parameters: distinct(deciding_inputs(outcome).chain(pushed).filter(|input| !constants.contains(input))),
            constants,
            culprits: Vec::new(),
            resources: distinct(outcome.drawn.keys().map(|address| Some(address.resource)).chain([None])),
        }
    }

    pub fn blame_input(&mut self, culprit: InputTag) {
        self.culprits.push(culprit);
    }

    /// Notes what led to the early end of `outcome`.
    pub fn blame(&mut self, outcome: &Outcome) {
        /// How many inputs of the latest decisions are blamed, failing a better clue.
        const RECENT: usize = 3;
        match outcome.profile.culprit {
            Some(culprit) => self.blame_input(culprit),
            None => self.culprits.extend(deciding_inputs(outcome).rev().take(RECENT)),
        }
    }
}

fn deciding_inputs(outcome: &Outcome) -> impl DoubleEndedIterator<Item = InputTag> {
    outcome.profile.decisions.iter().flat_map(|decision| decision.operands).filter_map(|(_, input)| input)
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    Vec::from_iter(std::collections::BTreeSet::from_iter(items))
}

pub fn fresh(hints: &Hints, seed: Key) -> Draw<'_> {
    let group = [0, 1, 2].map(|axis| group_id(seed.and(("group", axis))));
    Draw::realistic(hints, seed, Position { group, local: local_id(seed.and("local")) })
}

fn group_id(seed: Key) -> u32 {
    seed.below(pick(seed.and(0), &[1, 2, 3, FARTHEST_GROUP])) as u32
}

/// The first invocations often have work that the others have not.
fn local_id(seed: Key) -> u32 {
    seed.below(pick(seed.and(0), &[1, 4, 32, 1 << 16])) as u32
}

/// `parent` with a few changes.
pub fn mutant<'a>(parent: &Draw<'a>, influences: &Influences, seed: Key) -> Draw<'a> {
    let mut draw = parent.clone();
    if let Some(input) = pick_any(seed.and("culprit"), &influences.culprits).filter(|_| seed.and(0).below(3) != 0) {
        draw.tweak(Tweak { input, change: change_of_size(seed.and(1)) });
        return draw;
    }
    // A constant that was changed for no need may spoil the rest of the workgroup.
    let tweaked = distinct(draw.tweaks.iter().map(|it| it.input).filter(|input| influences.constants.contains(input)));
    if let Some(constant) = pick_any(seed.and("constant"), &tweaked).filter(|_| seed.and(2).below(4) == 0) {
        draw.tweaks.retain(|tweak| tweak.input != constant);
        return draw;
    }
    for round in 0..pick(seed, &[1, 1, 2, 2, 3, 5]) {
        mutate(&mut draw, influences, seed.and(("round", round)));
    }
    draw
}

fn mutate(draw: &mut Draw, influences: &Influences, seed: Key) {
    let (choice, value) = (seed.and(0), seed.and(1));
    let Origin::Realistic { position, reseeded } = &mut draw.origin else { return };
    match (seed.below(17), pick_any(choice, &influences.parameters), pick_any(choice, &influences.constants)) {
        (0..=5, Some(input), _) => draw.tweak(Tweak { input, change: change_of_parameter(value) }),
        (6 | 7, _, Some(input)) => draw.tweak(Tweak { input, change: change_of_size(value) }),
        (8 | 9, ..) if !draw.tweaks.is_empty() => {
            _ = draw.tweaks.remove(choice.below(draw.tweaks.len() as u64) as usize)
        }
        (10 | 11, ..) => position.local = local_id(value),
        (12, ..) => position.group[choice.below(3) as usize] = group_id(value),
        (13, ..) => draw.set_workgroup_width(pick(value, &[32, 64, 128, 128, 256])),
        _ => {
            let resource = pick_any(choice, &influences.resources).flatten();
            reseeded.retain(|&(other, _)| other != resource);
            reseeded.push((resource, value));
        }
    }
}

fn change_of_parameter(seed: Key) -> Change {
    match seed.and("kind").below(8) {
        0 => Change::at_random(seed),
        1 => Change::Redraw(pick(seed.and(2), &[Style::Constants, Style::Scaled(-10), Style::Scaled(10)]), seed),
        2..=4 => Change::Redraw(Style::Sizes(pick(seed.and(2), &[3, 6, 10, 13])), seed),
        _ => change_of_size(seed),
    }
}

/// Sizes are mostly powers of two, and flags single bits.
fn change_of_size(seed: Key) -> Change {
    match seed.below(8) {
        0..=2 => Change::Scale(pick(seed.and(0), &[0.25, 0.5, 0.5, 2.0, 2.0, 4.0, 16.0])),
        3 => Change::Add(pick(seed.and(0), &[-1, 1, 1, 2])),
        4 => Change::Flip(1 << seed.and(0).below(6)),
        _ => Change::Set(Lane {
            scalar: Scalar::INT,
            bits: pick(seed.and(0), &[0, 1, 1, 2, 3, 4, 8, 16, 32, 32, 64, 128, 256]),
        }),
    }
}

fn pick_any<T: Copy>(seed: Key, choices: &[T]) -> Option<T> {
    (!choices.is_empty()).then(|| pick(seed, choices))
}
