//! The inputs of a trial: functions of a seed and of what is asked for, with a few changed on purpose.

use std::ops::Range;

use super::hints::Hints;
use super::proof::Witness;
use super::style::{Style, pick};
use crate::eval::{Lane, Scalar};
use crate::exec::{InputTag, Inputs, Key, Launch, Leaf, Resource, SpecConstant};

/// The styles of successive draws. Their number is prime, so that each meets every way to specialize and to dispatch.
const STYLES: [Style; 13] = {
    use Style::*;
    [Tame, Mixed, Small, Constants, Binary, Random, Positive, Boundary, Constants, Small, Tame, Mixed, Boundary]
};
/// Those of a realistic draw, for push constants, for buffers, and for all else.
const PARAMETER_STYLES: &[Style] = {
    use Style::*;
    &[Positive, Sizes(4), Sizes(6), Sizes(6), Sizes(9), Sizes(12), Equal(1), Equal(3), Equal(8), Equal(64), Equal(512)]
};
const BUFFER_STYLES: &[Style] = {
    use Style::*;
    &[Packed, Packed, Packed, Packed, Exponents, Tame, Tame, Binary, Positive, Small, Sizes(6), Sizes(8), Scaled(4)]
};
const OTHER_STYLES: &[Style] = {
    use Style::*;
    &[Tame, Tame, Tame, Positive, Binary, Small, Sizes(6), Scaled(-8), Scaled(-3), Scaled(6)]
};

/// In every other one of these draws, half of all floats are NaN. That hides most other differences, so they come last.
const NAN_DRAWS: Range<u32> = 55..66;
/// In one draw of so many, the storage buffers are one.
const OVERLAP_EVERY: u32 = 13;
/// The draws that go with a witness: they keep the defaults, start at the first invocation, and have tame values.
pub const WITNESS_DRAWS: [u32; 2] = [72, 33];
/// How far a tweak may raise a constant that sizes an array or a workgroup.
const LARGEST_SIZE: u64 = 1024;
/// The most changes in one trial's inputs.
pub const MAX_TWEAKS: usize = 48;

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
    /// These bits.
    Flip(u64),
    Set(Lane),
    Redraw(Style, Key),
}

impl Change {
    pub fn at_random(seed: Key) -> Self {
        Self::Redraw(pick(seed.and(2), &STYLES), seed)
    }
}

/// An invocation of a dispatch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    pub group: [u32; 3],
    /// Its index in the workgroup, modulo the size of that.
    pub local: u32,
}

#[derive(Clone, Debug)]
pub enum Origin {
    /// One of a fixed series, in which all inputs have one style.
    Numbered(u32),
    /// As an application might give them: each buffer has a style of its own, and constants have their defaults.
    Realistic {
        position: Position,
        /// The seeds that stand in for the draw's own, for a resource or for all other inputs. The last counts.
        reseeded: Vec<(Option<Resource>, Key)>,
    },
}

/// All the inputs of one trial.
#[derive(Clone)]
pub struct Draw<'a> {
    hints: &'a Hints,
    pub origin: Origin,
    pub seed: Key,
    pub tweaks: Vec<Tweak>,
    pub witness: Option<&'a Witness>,
}

impl<'a> Draw<'a> {
    pub fn numbered(hints: &'a Hints, seed: u64, number: u32) -> Self {
        let seed = Key::of((seed, number));
        Self { hints, origin: Origin::Numbered(number), seed, tweaks: Vec::new(), witness: None }
    }

    pub fn realistic(hints: &'a Hints, seed: Key, position: Position) -> Self {
        let origin = Origin::Realistic { position, reseeded: Vec::new() };
        Self { hints, origin, seed, tweaks: Vec::new(), witness: None }
    }

    pub fn tweak(&mut self, tweak: Tweak) {
        if matches!(tweak.change, Change::Set(_) | Change::Redraw(..)) {
            self.tweaks.retain(|earlier| earlier.input != tweak.input);
        }
        self.tweaks.truncate(MAX_TWEAKS - 1);
        self.tweaks.push(tweak);
    }

    /// Sets the first dimension of the workgroup, if that is a specialization constant.
    pub fn set_workgroup_width(&mut self, width: u64) {
        for &spec_id in &self.hints.workgroup_widths {
            let change = Change::Set(Lane { scalar: Scalar::INT, bits: width });
            self.tweak(Tweak { input: SpecConstant::key_of(spec_id).tag(), change });
        }
    }

    /// The buffers that are all the same memory in this draw.
    pub fn overlapping(&self) -> &'a [Resource] {
        let is_due = matches!(self.origin, Origin::Numbered(number) if number % OVERLAP_EVERY == OVERLAP_EVERY - 3);
        if is_due && self.hints.overlapping.len() > 1 { &self.hints.overlapping } else { &[] }
    }

    /// The seed of what lies in `resource`, or of all that lies in none.
    fn seed_of(&self, resource: Option<Resource>) -> Key {
        let Origin::Realistic { reseeded, .. } = &self.origin else { return self.seed };
        reseeded.iter().rfind(|(its, _)| *its == resource).map_or(self.seed, |&(_, seed)| seed)
    }

    fn untweaked(&self, resource: Option<Resource>, key: Key, scalar: Scalar) -> u64 {
        let shared_seed = self.seed_of(resource);
        let seed = shared_seed.and(key.bits());
        let style = match (&self.origin, scalar, resource) {
            (Origin::Numbered(number), Scalar::Float(format), _)
                if NAN_DRAWS.contains(number) && number % 2 == 1 && seed.and(3).below(2) == 0 =>
            {
                return format.nan();
            }
            (&Origin::Numbered(number), ..) => STYLES[number as usize % STYLES.len()],
            (_, _, Some(Resource::PushConstants)) => pick(shared_seed.and(resource), PARAMETER_STYLES),
            (_, _, Some(_)) => pick(shared_seed.and(resource), BUFFER_STYLES),
            (_, _, None) => pick(shared_seed.and(resource), OTHER_STYLES),
        };
        style.draw(seed, scalar, &self.hints.dictionary)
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
            Change::Redraw(style, seed) => style.draw(seed, old.scalar, &self.hints.dictionary),
            _ if old.scalar == Scalar::Bool => !old.bits,
            Change::Add(n) if old.float().is_none() => old.bits.wrapping_add_signed(n),
            Change::Add(n) => encode(number(old) + n as f64),
            Change::AddFloat(x) => encode(number(old) + x),
            Change::Scale(factor) => encode(number(old) * factor),
            Change::Flip(bits) => old.bits ^ bits,
            Change::Set(new) if new.scalar == old.scalar => new.bits,
            Change::Set(new) => encode(number(new)),
        }
    }

    /// The default of `constant`, or the largest of those with its `SpecId`: an application makes them agree.
    fn agreed_default(&self, constant: SpecConstant) -> u64 {
        let largest = self.hints.largest_defaults.get(&constant.spec_id);
        largest.map_or(constant.default, |largest| largest & constant.scalar.mask())
    }

    /// What a realistic draw gives `constant` before any tweak.
    fn usual_value(&self, constant: SpecConstant) -> u64 {
        match self.agreed_default(constant) {
            // A compiler gives that default where the application is to choose.
            1 if self.hints.workgroup_widths.contains(&constant.spec_id) => {
                pick(self.seed.and(constant.spec_id), &[1, 32, 32, 64, 128, 256]).min(constant.scalar.mask())
            }
            default => default,
        }
    }

    /// Names those of the constants in `specialization` that have not their usual value, each with the one that it has.
    pub fn departures(&self, specialization: &[(SpecConstant, u64)]) -> Vec<Key> {
        let unusual = specialization.iter().filter(|&&(constant, bits)| bits != self.usual_value(constant));
        unusual.map(|(constant, bits)| constant.key().and(bits)).collect()
    }

    /// The constants of a real shader must suit each other, so some draws keep all the defaults, and some most.
    fn numbered_specialization(
        &self,
        number: u32,
        constant @ SpecConstant { spec_id, scalar, .. }: SpecConstant,
    ) -> u64 {
        let default = if number.is_multiple_of(6) { constant.default } else { self.agreed_default(constant) };
        let (key, seed) = (constant.key(), self.seed.and(spec_id));
        let keeps_default = match number % 3 {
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
        let bits = if keeps_default { default } else { self.untweaked(None, key, scalar) };
        self.tweaked(key, Lane { scalar, bits })
    }
}

impl Inputs for Draw<'_> {
    fn value(&self, resource: Option<Resource>, key: Key, leaf: Leaf) -> u64 {
        match leaf {
            Leaf::Number(scalar) => self.tweaked(key, Lane { scalar, bits: self.untweaked(resource, key, scalar) }),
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

    fn specialization(&self, constant @ SpecConstant { spec_id, scalar, .. }: SpecConstant) -> u64 {
        let suggested = || self.witness?.specialization.get(&spec_id).copied();
        if let Some(bits) = self.hints.given.specialization(spec_id, scalar).or_else(suggested) {
            return bits;
        }
        if let Origin::Numbered(number) = self.origin {
            return self.numbered_specialization(number, constant);
        }
        let default = self.usual_value(constant);
        let bits = self.tweaked(constant.key(), Lane { scalar, bits: default });
        if bits > LARGEST_SIZE && self.hints.sizes.contains(&spec_id) { default } else { bits }
    }
}
