//! Working on many files at once.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};

use rayon::iter::{ParallelBridge, ParallelIterator};

#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Jobs {
    /// Work on N files at a time [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

/// Puts results back into the order of their items.
struct Queue<R, F> {
    next: usize,
    waiting: BTreeMap<usize, R>,
    finish: F,
}

impl Jobs {
    pub const ONE: Self = Self { jobs: Some(NonZeroUsize::MIN) };

    /// Calls `work` on the items in parallel, and `finish` on the results one at a time, in the items' order.
    pub fn run<T: Sync, R: Send>(self, items: &[T], work: impl Fn(&T) -> R + Sync, mut finish: impl FnMut(R) + Send) {
        let Some(pool) = self.pool(items.len()) else {
            return items.iter().for_each(|item| finish(work(item)));
        };
        let queue = Mutex::new(Queue { next: 0, waiting: BTreeMap::new(), finish });
        // The bridge hands the items out in order, so few results wait for an earlier one.
        pool.install(|| {
            items.iter().enumerate().par_bridge().for_each(|(index, item)| {
                let result = work(item);
                let Queue { next, waiting, finish } = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
                waiting.insert(index, result);
                while let Some(result) = waiting.remove(next) {
                    finish(result);
                    *next += 1;
                }
            });
        });
    }

    /// How many items are worked on at a time.
    pub fn count(self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    /// There is none if one thread is enough, or if the system grants no more.
    fn pool(self, items: usize) -> Option<rayon::ThreadPool> {
        let threads = self.count().min(items);
        (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build().ok())?
    }
}
