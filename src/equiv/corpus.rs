//! The draws that others are derived from: for each feature, the simplest that has it.

use super::draw::Draw;
use super::features::{Complexity, FeatureMap};
use super::mutation::Influences;
use super::verdict::Side;
use crate::exec::{Code, Feature, Profile};

/// How many of the features that it brought stand for a seed.
const FEATURES_KEPT: usize = 16;
/// From so many comparisons on, a feature is simply common.
const COMMON: u32 = 256;

pub struct Seed<'m> {
    pub draw: Draw<'m>,
    pub influences: Influences,
    /// Those of B's probe.
    pub steps: u64,
}

struct Entry<'m> {
    seed: Seed<'m>,
    complexity: Complexity,
    features: Vec<(Side, Feature)>,
    /// The steps of its own probe and of those derived from it.
    effort: u64,
}

#[derive(Clone, Copy)]
pub struct SeedRef(usize);

pub struct Corpus<'m> {
    pub features: [FeatureMap; 2],
    entries: Vec<Entry<'m>>,
}

impl<'m> Corpus<'m> {
    pub fn new(codes: [&Code; 2]) -> Self {
        Self { features: codes.map(|code| FeatureMap::new(code.module.id_count())), entries: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The steps of an average seed.
    pub fn typical_steps(&self) -> u64 {
        self.entries.iter().map(|entry| entry.seed.steps).sum::<u64>() / self.len().max(1) as u64
    }

    /// The seed that has had the least effort, for how rare its features still are.
    pub fn most_promising(&self) -> Option<(SeedRef, &Seed<'m>)> {
        let rank = |entry: &Entry| {
            let own = entry.features.iter();
            let counts = own.filter_map(|&(side, feature)| self.features[side].comparisons(feature, entry.complexity));
            entry.effort * u64::from(2 + counts.min().map_or(16 * COMMON, |count| count.min(COMMON)).isqrt())
        };
        let (at, entry) = self.entries.iter().enumerate().min_by_key(|(_, entry)| rank(entry))?;
        Some((SeedRef(at), &entry.seed))
    }

    pub fn charge(&mut self, seed: SeedRef, steps: u64) {
        self.entries[seed.0].effort += steps;
    }

    /// Counts a probe. If it is the simplest to have some feature, it keeps its `seed` and says so.
    pub fn offer(
        &mut self,
        profiles: [Option<&Profile>; 2],
        complexity: Complexity,
        seed: impl FnOnce() -> Seed<'m>,
    ) -> bool {
        let mut features = Vec::new();
        for side in Side::BOTH {
            let news = profiles[side].map(|profile| self.features[side].add(profile, complexity));
            features.extend(news.into_iter().flatten().map(|feature| (side, feature)));
        }
        if features.is_empty() {
            return false;
        }
        let spread = features.len().div_ceil(FEATURES_KEPT);
        let (seed, features) = (seed(), features.into_iter().rev().step_by(spread).collect());
        self.entries.push(Entry { effort: seed.steps + 1, seed, complexity, features });
        true
    }
}
