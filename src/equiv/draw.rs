//! The inputs of a trial: functions of a seed and of what is asked for, with a few changed on purpose.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::given::Given;
use super::proof::Witness;
use crate::base::Id;
use crate::eval::{FloatFormat, Lane, Scalar};
use crate::exec::{InputTag, Inputs, Key, Launch, Leaf, Resource, SpecConstant, resource_of};
use crate::ir::Module;
use crate::ir::views::Mode;
use crate::listing::Operands;
use crate::spec::{Decoration, Op, Section, StorageClass};

/// The kind of values in one trial. Most shaders index with their inputs and take roots of them, and only tame values
/// bring those to a defined end; wilder ones reach the corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    /// Integers below 4, and floats between 0 and 1.
    Tame,
    /// Integers 0 and 1, and floats between 0 and 2.
    Binary,
    /// Integers from 1 to 8, which may be divisors and sizes, and floats between 0 and 1.
    Positive,
    /// Integers to 20, and floats of either sign, many of them round.
    Small,
    /// Any integer, and floats of moderate size.
    Random,
    /// A blend of small, random and boundary values.
    Mixed,
    /// A blend of tame values with many boundary values.
    Boundary,
    /// A blend of tame values with the modules' own constants and their neighbours.
    Constants,
}

/// The styles of successive trials. Their number is prime, so that each meets every way to specialize and to dispatch.
const STYLES: [Style; 13] = {
    use Style::*;
    [Tame, Mixed, Small, Constants, Binary, Random, Positive, Boundary, Constants, Small, Tame, Mixed, Boundary]
};

/// In every other one of these draws, half of all floats are NaN. That hides most other differences, so they come last.
const NAN_DRAWS: Range<u32> = 55..66;
/// In one draw of so many, the storage buffers are one.
const OVERLAP_EVERY: u32 = 13;
/// The draws that go with a witness: they keep the defaults, start at the first invocation, and have tame values.
pub const WITNESS_DRAWS: [u32; 2] = [72, 33];

/// What the two modules suggest as inputs.
pub struct Hints {
    integers: Vec<i64>,
    floats: Vec<f64>,
    /// The `SpecId`s that the length of an array or the size of a workgroup depends on.
    sizes: FxHashSet<u32>,
    /// For a `SpecId` that a module gives several defaults, as to a workgroup's size and a constant for it: the largest.
    largest_defaults: BTreeMap<u32, u64>,
    given: Given,
    /// What the solver suggests.
    pub witnesses: Vec<Witness>,
    /// The storage buffers that an application may bind to the same memory.
    overlapping: Vec<Resource>,
}

impl Hints {
    pub fn new(modules: [&Module; 2], given: &Given, witnesses: Vec<Witness>) -> Self {
        // The neighbours of 0.0 are denormal.
        let mut hints = Self {
            integers: vec![0],
            floats: vec![0.0],
            sizes: FxHashSet::default(),
            largest_defaults: largest_defaults(modules),
            given: given.clone(),
            witnesses,
            overlapping: overlapping_buffers(modules, given),
        };
        for module in modules {
            let constants = module.globals().iter().filter(|&&id| module.op(id) == Op::Constant);
            for lane in constants.filter_map(|&id| Some(module.constant_value(id)?.lane(0))) {
                match lane.float() {
                    Some(x) => hints.floats.push(x),
                    None => hints.integers.push(lane.signed()),
                }
            }
            let sizing = sizing_constants(module).into_iter();
            hints.sizes.extend(sizing.filter_map(|id| module.decoration_word(id, Decoration::SpecId)));
        }
        hints.integers.sort_unstable();
        hints.integers.dedup();
        hints.floats.sort_unstable_by(f64::total_cmp);
        hints.floats.dedup();
        hints
    }
}

fn largest_defaults(modules: [&Module; 2]) -> BTreeMap<u32, u64> {
    let mut largest = BTreeMap::new();
    for module in modules {
        let mut defaults = BTreeMap::new();
        for &id in module.globals().iter().filter(|&&id| module.op(id) == Op::SpecConstant) {
            let Some(spec_id) = module.decoration_word(id, Decoration::SpecId) else { continue };
            let default = module.operands(id).number();
            let most = defaults.entry(spec_id).or_insert(default);
            if *most != default {
                *most = default.max(*most);
                largest.insert(spec_id, *most);
            }
        }
    }
    largest
}

fn overlapping_buffers(modules: [&Module; 2], given: &Given) -> Vec<Resource> {
    let mut may_overlap = BTreeMap::from_iter(given.buffers.iter().map(|buffer| (buffer.resource, false)));
    for (module, &id) in modules.into_iter().flat_map(|module| module.globals().iter().map(move |id| (module, id))) {
        let Some((resource, block)) = resource_of(module, id).zip(module.pointee(id)) else { continue };
        let is_storage = module.storage_class(id) == Some(StorageClass::StorageBuffer)
            || module.has_decoration(block, Decoration::BufferBlock);
        let mut decorations = module.decorations(id).chain(module.decorations(block));
        let is_apart = decorations.any(|found| matches!(found.kind, Decoration::Restrict | Decoration::NonWritable));
        *may_overlap.entry(resource).or_insert(true) &= is_storage && !is_apart;
    }
    may_overlap.into_iter().filter_map(|(resource, may)| may.then_some(resource)).collect()
}

fn sizing_constants(module: &Module) -> FxHashSet<Id> {
    let modes = module.section(Section::ExecutionModes).iter().filter(|&&id| module.view::<Mode>(id).is_some());
    let mut sizing: FxHashSet<Id> = modes.flat_map(|&mode| module.rest::<Mode>(mode).ids()).collect();
    for &id in module.globals().iter().rev() {
        let is_size = || module.op(id) == Op::SpecConstantComposite && module.has_decoration(id, Decoration::BuiltIn);
        if matches!(module.op(id), Op::TypeArray | Op::TypeVectorIdEXT)
            || is_size()
            || module.op(id).is_constant() && sizing.contains(&id)
        {
            sizing.extend(module.operands(id).ids());
        }
    }
    sizing
}

/// A change to the inputs that have one tag.
#[derive(Clone, Copy, Debug)]
pub struct Tweak {
    pub input: InputTag,
    pub change: Change,
}

/// Each applies to an input of any type, since a conversion may lie between it and what it is meant to move.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    Add(i64),
    AddFloat(f64),
    Scale(f64),
    Set(Lane),
    /// Another value, of the style that this key chooses.
    Redraw(Key),
}

/// All the inputs of one trial.
#[derive(Clone)]
pub struct Draw<'a> {
    hints: &'a Hints,
    /// Counts the draws that do not derive from another.
    pub number: u32,
    pub seed: Key,
    pub tweaks: Vec<Tweak>,
    pub witness: Option<&'a Witness>,
}

impl<'a> Draw<'a> {
    pub fn new(hints: &'a Hints, seed: u64, number: u32) -> Self {
        Self { hints, number, seed: Key::of((seed, number)), tweaks: Vec::new(), witness: None }
    }

    /// The buffers that are all the same memory in this draw.
    pub fn overlapping(&self) -> &'a [Resource] {
        let is_due = self.number % OVERLAP_EVERY == OVERLAP_EVERY - 3 && self.hints.overlapping.len() > 1;
        if is_due { &self.hints.overlapping } else { &[] }
    }

    fn untweaked(&self, key: Key, scalar: Scalar) -> u64 {
        if let Scalar::Float(format) = scalar
            && NAN_DRAWS.contains(&self.number)
            && self.number % 2 == 1
            && self.seed.and(key.bits()).and(3).below(2) == 0
        {
            return format.nan();
        }
        self.styled(STYLES[self.number as usize % STYLES.len()], self.seed.and(key.bits()), scalar)
    }

    fn styled(&self, style: Style, seed: Key, scalar: Scalar) -> u64 {
        let bits = match scalar {
            Scalar::Bool => seed.below(2),
            Scalar::Int { width } => self.integer(style, seed, width),
            Scalar::Float(format) => self.float(style, seed, format),
        };
        bits & scalar.mask()
    }

    fn integer(&self, style: Style, seed: Key, width: u32) -> u64 {
        match (style, seed.and(0).below(8)) {
            (Style::Tame, _) | (Style::Constants | Style::Boundary, 0..=2) => seed.below(4),
            (Style::Constants, _) => pick(seed, &self.hints.integers).cast_unsigned().wrapping_add_signed(nudge(seed)),
            (Style::Binary, _) => seed.below(2),
            (Style::Positive, _) => 1 + seed.below(8),
            (Style::Small, _) => seed.below(21),
            (Style::Mixed, 0..=3) => seed.below(25).wrapping_sub(4),
            (Style::Mixed, 4 | 5) | (Style::Boundary, _) => {
                let power = 1u64 << pick(seed, &[0, 7, 8, 15, 16, 31, 63]).min(width - 1);
                pick(seed.and(1), &[power, power - 1, power.wrapping_neg(), !power])
            }
            (Style::Mixed | Style::Random, _) => seed.bits(),
        }
    }

    fn float(&self, style: Style, seed: Key, format: FloatFormat) -> u64 {
        let fraction = (seed.bits() >> 11) as f64 / (1u64 << 53) as f64;
        format.encode(match (style, seed.and(0).below(16)) {
            (Style::Tame | Style::Positive, _) | (Style::Constants | Style::Boundary, 0..=5) => fraction,
            (Style::Constants, _) => {
                return format.encode(pick(seed, &self.hints.floats)).saturating_add_signed(nudge(seed));
            }
            (Style::Binary, _) => 2.0 * fraction,
            (Style::Small | Style::Mixed, 0..=5) => pick(seed, &[0.0, 1.0, 1.0, -1.0, 0.5, 2.0, 3.0]),
            (Style::Mixed, 6) | (Style::Boundary, _) => {
                let (sign, infinity) = (format.sign_bit(), format.encode(f64::INFINITY));
                return pick(
                    seed,
                    &[sign, sign, 1, infinity - 1, infinity, sign | infinity, format.nan(), format.nan()],
                );
            }
            (Style::Mixed | Style::Random, 7..=10) => 2000.0 * fraction - 1000.0,
            _ => 6.0 * fraction - 2.0,
        })
    }

    fn tweaked(&self, key: Key, mut lane: Lane) -> u64 {
        let tag = key.tag();
        for tweak in self.tweaks.iter().filter(|tweak| tweak.input == tag) {
            lane.bits = self.changed(lane, tweak.change) & lane.scalar.mask();
        }
        lane.bits
    }

    fn changed(&self, old: Lane, change: Change) -> u64 {
        let number = |lane: Lane| lane.float().unwrap_or(lane.signed() as f64);
        let encode = |x: f64| match old.scalar {
            Scalar::Float(format) => format.encode(x),
            Scalar::Bool | Scalar::Int { .. } => (libm::round(x) as i64).cast_unsigned(),
        };
        match change {
            Change::Redraw(seed) => self.styled(pick(seed.and(2), &STYLES), seed, old.scalar),
            _ if old.scalar == Scalar::Bool => !old.bits,
            Change::Add(n) if old.float().is_none() => old.bits.wrapping_add_signed(n),
            Change::Add(n) => encode(number(old) + n as f64),
            Change::AddFloat(x) => encode(number(old) + x),
            Change::Scale(factor) => encode(number(old) * factor),
            Change::Set(new) if new.scalar == old.scalar => new.bits,
            Change::Set(new) => encode(number(new)),
        }
    }
}

impl Inputs for Draw<'_> {
    fn value(&self, key: Key, leaf: Leaf) -> u64 {
        match leaf {
            Leaf::Number(scalar) => self.tweaked(key, Lane { scalar, bits: self.untweaked(key, scalar) }),
            // Far enough apart that what they point to does not overlap.
            Leaf::Pointer => (self.seed.and(key.bits()).below(1 << 20) + 1) << 40,
            Leaf::Opaque => self.seed.and(key.bits()).below(1 << 31),
        }
    }

    fn given_word(&self, resource: Resource, element: u64, index: u64) -> Option<u32> {
        let mut buffers = self.hints.given.buffers.iter();
        let buffer = buffers.find(|buffer| (buffer.resource, buffer.element.into()) == (resource, element));
        let given = buffer.and_then(|buffer| buffer.words.get(usize::try_from(index).ok()?));
        given.or_else(|| self.witness.filter(|_| element == 0)?.words.get(&(resource, index))).copied()
    }

    /// The constants of a real shader must suit each other, so some trials keep all the defaults, and some most.
    fn specialization(&self, constant @ SpecConstant { spec_id, scalar, default }: SpecConstant) -> u64 {
        let suggested = || self.witness?.specialization.get(&spec_id).copied();
        if let Some(bits) = self.hints.given.specialization(spec_id, scalar).or_else(suggested) {
            return bits;
        }
        // An application that sets such constants makes them agree.
        let largest = self.hints.largest_defaults.get(&spec_id).filter(|_| !self.number.is_multiple_of(6));
        let default = largest.map_or(default, |largest| largest & scalar.mask());
        let (key, seed) = (constant.key(), self.seed.and(spec_id));
        let keeps_default = match self.number % 3 {
            0 => true,
            1 => false,
            _ => seed.below(4) != 0,
        };
        if self.hints.sizes.contains(&spec_id) {
            // A default of 1 is often a placeholder, for what the application sets to the size of a subgroup.
            let other = if default == 1 { Launch::SUBGROUP_SIZE.into() } else { default };
            let choices = [default, default.saturating_add(1), other];
            return if keeps_default { default } else { pick(seed.and(0), &choices).min(scalar.mask()) };
        }
        self.tweaked(key, Lane { scalar, bits: if keeps_default { default } else { self.untweaked(key, scalar) } })
    }
}

pub fn pick<T: Copy>(seed: Key, choices: &[T]) -> T {
    choices[seed.below(choices.len() as u64) as usize]
}

fn nudge(seed: Key) -> i64 {
    pick(seed.and(1), &[0, 0, 1, -1])
}
