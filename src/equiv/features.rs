//! What the probes of one module have covered, how often, and how simply.

use crate::exec::{Feature, Profile};

/// How far a draw is from a short run with the defaults of all specialization constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Complexity(u8);

impl Complexity {
    /// That of a probe which did not finish.
    pub const UNFINISHED: Self = Self(u8::MAX);

    /// One more constant counts as much as 16 times the steps.
    pub fn new(respecialized: usize, steps: u64) -> Self {
        Self((respecialized + (steps + 1).ilog2() as usize / 4).min(usize::from(u8::MAX) - 1) as u8)
    }
}

#[derive(Clone, Copy)]
struct Count {
    /// The least of any probe that had the feature.
    simplest: Option<Complexity>,
    /// By how many probes that both modules finished.
    comparisons: u32,
}

pub struct FeatureMap(Vec<Count>);

impl FeatureMap {
    pub fn new(id_count: usize) -> Self {
        Self(vec![Count { simplest: None, comparisons: 0 }; id_count * Feature::KINDS])
    }

    /// How often the least compared feature of a probe has been, or 0 if the probe is the simplest to have one.
    pub fn familiarity(&self, profile: &Profile, complexity: Complexity) -> u32 {
        let counts = profile.features().map(|feature| self.0[feature.index()]);
        counts.map(|count| if Some(complexity) < count.simplest { 0 } else { count.comparisons }).min().unwrap_or(0)
    }

    /// How often `feature` has been compared, unless a simpler probe than one of `complexity` has had it.
    pub fn comparisons(&self, feature: Feature, complexity: Complexity) -> Option<u32> {
        let count = self.0[feature.index()];
        (count.simplest == Some(complexity)).then_some(count.comparisons)
    }

    /// Counts a probe, and gives the features that it is the simplest to have.
    pub fn add(&mut self, profile: &Profile, complexity: Complexity) -> Vec<Feature> {
        let mut news = Vec::new();
        for feature in profile.features() {
            let count = &mut self.0[feature.index()];
            count.comparisons += u32::from(complexity != Complexity::UNFINISHED);
            if count.simplest.is_none_or(|simplest| complexity < simplest) {
                count.simplest = Some(complexity);
                news.push(feature);
            }
        }
        news
    }

    /// How many features any probe has had.
    pub fn len(&self) -> usize {
        self.0.iter().filter(|count| count.simplest.is_some()).count()
    }
}
