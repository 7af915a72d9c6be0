//! Trying the reductions until none of them gains anything.

use rustc_hash::FxHashSet;

use super::cuts::{self, Cut};
use super::outline::Outline;
use super::reductions::{REDUCTIONS, Reduction};
use super::rules::Rules;
use crate::binary;
use crate::listing::{Inst, Listing};
use crate::pipeline::{self, Options};
use crate::text::Hash;

/// Tells the candidates that still show what the user is after.
pub trait Judge {
    type Error;

    /// How many candidates it can try at a time. The result does not depend on it: each candidate of a batch is the one
    /// that would be tried if those before it failed.
    fn width(&self) -> usize;

    /// The index of the first candidate to keep, which is then the best module so far. `activity` says what made them.
    fn first_interesting(&mut self, activity: &str, candidates: &[Listing]) -> Result<Option<usize>, Self::Error>;
}

/// The smallest module found. The judge is not asked about the input.
pub fn reduce<J: Judge>(input: Listing, rules: &Rules, judge: &mut J) -> Result<Listing, J::Error> {
    let mut search = Search { best: input, trials: Trials { rules, judge, refused: FxHashSet::default() } };
    let mut fruitless = 0;
    for reduction in REDUCTIONS.iter().cycle() {
        let before = words(&search.best);
        match *reduction {
            Reduction::Cuts(activity, find) => search.cut(activity, find)?,
            Reduction::Passes(flags) => search.optimize(flags)?,
        }
        fruitless = if words(&search.best) < before { 0 } else { fruitless + 1 };
        if fruitless == REDUCTIONS.len() {
            break;
        }
    }
    Ok(search.best)
}

fn words(listing: &Listing) -> usize {
    listing.insts.iter().map(Inst::word_count).sum()
}

struct Search<'a, J> {
    best: Listing,
    trials: Trials<'a, J>,
}

impl<J: Judge> Search<'_, J> {
    fn cut(&mut self, activity: &str, find: fn(&Outline) -> Vec<Cut>) -> Result<(), J::Error> {
        let mut resumed: Option<Chunk> = None;
        loop {
            let outline = Outline::of(&self.best);
            let cuts = find(&outline);
            let first = resumed.map_or(Chunk::whole(cuts.len()), |done| done.next(cuts.len()));
            let chunks = std::iter::successors(first, |chunk| chunk.next(cuts.len()));
            let candidates = chunks.filter_map(|chunk| Some((chunk, cuts::apply(&outline, chunk.of(&cuts))?)));
            let Some((chunk, smaller)) = self.trials.first_kept(activity, &self.best, candidates)? else {
                return Ok(());
            };
            (self.best, resumed) = (smaller, Some(chunk));
        }
    }

    /// A pass that fails gives no candidate: its failure may be the very thing that is being reduced.
    fn optimize(&mut self, flags: &str) -> Result<(), J::Error> {
        let mut options = Options::parse(flags.split(' ')).expect("the flags are ours");
        options.validator = self.trials.rules.options;
        options.target_env = options.validator.target_env;
        let optimized = pipeline::optimize(self.best.clone(), &|| self.best.clone(), &options);
        let candidates = optimized.into_iter().map(|optimized| ((), optimized.listing));
        if let Some(((), smaller)) = self.trials.first_kept(flags, &self.best, candidates)? {
            self.best = smaller;
        }
        Ok(())
    }
}

/// Some cuts in a row. Chunks go from the last cut to the first, since users follow what they use, and since a cut then
/// leaves those before it at their indexes. At the first they start again, half as long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Chunk {
    end: usize,
    len: usize,
}

impl Chunk {
    fn whole(count: usize) -> Option<Self> {
        (count > 0).then_some(Self { end: count, len: count })
    }

    /// There are `count` cuts by now.
    fn next(self, count: usize) -> Option<Self> {
        match self.end.saturating_sub(self.len).min(count) {
            0 if self.len == 1 || count == 0 => None,
            0 => Some(Self { end: count, len: self.len.div_ceil(2).min(count) }),
            end => Some(Self { end, ..self }),
        }
    }

    fn of<T>(self, items: &[T]) -> &[T] {
        &items[self.end.saturating_sub(self.len)..self.end]
    }
}

struct Trials<'a, J> {
    rules: &'a Rules,
    judge: &'a mut J,
    /// The hashes of the candidates that were invalid or uninteresting. Different cuts often give the same one.
    refused: FxHashSet<Hash>,
}

impl<J: Judge> Trials<'_, J> {
    /// The first of the `candidates` that is smaller than `best`, valid and interesting, with its tag.
    fn first_kept<T>(
        &mut self,
        activity: &str,
        best: &Listing,
        candidates: impl Iterator<Item = (T, Listing)>,
    ) -> Result<Option<(T, Listing)>, J::Error> {
        let limit = words(best);
        let mut smaller = candidates.filter(|(_, candidate)| words(candidate) < limit).fuse();
        loop {
            let (mut tags, mut batch, mut hashes) = (Vec::new(), Vec::new(), Vec::new());
            while batch.len() < self.judge.width()
                && let Some((tag, candidate)) = smaller.next()
            {
                let is_new = |hash: &Hash| !self.refused.contains(hash) && !hashes.contains(hash);
                let Some(hash) = fingerprint(&candidate).filter(is_new) else { continue };
                if self.rules.allow(&candidate) {
                    tags.push(tag);
                    batch.push(candidate);
                    hashes.push(hash);
                } else {
                    self.refused.insert(hash);
                }
            }
            if batch.is_empty() {
                return Ok(None);
            }
            let found = self.judge.first_interesting(activity, &batch)?;
            self.refused.extend(&hashes[..found.unwrap_or(batch.len())]);
            if let Some(index) = found {
                return Ok(Some((tags.swap_remove(index), batch.swap_remove(index))));
            }
        }
    }
}

fn fingerprint(listing: &Listing) -> Option<Hash> {
    Some(binary::encode(listing, u32::MAX).ok()?.into_iter().fold(Hash::START, Hash::with))
}
