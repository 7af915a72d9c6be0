//! Proves that one module does nothing that another may not do, for every input and specialization.
//!
//! This is translation validation: each entry point of both modules is evaluated into one graph of terms, and the two
//! traces are compared. It shares the tables of `spec` and `meaning` with the optimizer, and none of its analyses of
//! memory or values. What it cannot show is a [`Gap`], never a proof; `docs/proofs.md` has what a proof assumes.

// Each module uses only those above it.
mod gap;
mod subject;
mod terms;

mod sat;
mod trace;

mod compare;
mod symbolic;

mod witness;

pub use gap::{Cause, Gap};
use subject::Subject;
use symbolic::{Evaluator, Interface, Places, Unrolling};
use terms::Graph;
use trace::Trace;
pub use witness::Witness;

use super::given::Given;
use super::verdict::Side;
use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::EntryPoint;
use crate::meaning::Reach;

/// For one attempt at one entry point, and for all of them together.
const ATTEMPT_STEPS: u64 = 16_000_000;
const TOTAL_STEPS: u64 = 32_000_000;
/// For finding inputs for the trials, once a proof has failed.
const WITNESS_STEPS: u64 = 6_000_000;
/// Walks over terms recurse. Only the pages that they touch take memory.
const STACK_BYTES: usize = 128 << 20;

/// Proves that each entry point of B refines that of A. `entries` are their `OpEntryPoint`s, in pairs.
///
/// Where it fails, it fills `witnesses` with inputs that are worth a trial.
pub fn prove(
    modules: [&Module; 2],
    entries: &[[Id; 2]],
    given: &Given,
    witnesses: Option<&mut Vec<Witness>>,
) -> Result<(), Gap> {
    let unable = |what| Cause::Unsupported(what).at(Side::A, None);
    if entries.is_empty() {
        return Err(unable("a module without an entry point"));
    }
    if modules.iter().any(|module| !module.graphs.is_empty()) {
        return Err(unable("data graphs"));
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || {
            let subjects = Side::BOTH.map(|side| Subject::new(side, modules[side]));
            let mut prover =
                Prover { subjects, reach: modules.map(Reach::new), given, steps_left: TOTAL_STEPS, witnesses };
            entries.iter().try_for_each(|&pair| prover.prove(pair))
        });
        let thread = thread.map_err(|_| unable("a host that cannot start a thread"))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

struct Prover<'m> {
    subjects: [Subject<'m>; 2],
    reach: [Reach; 2],
    given: &'m Given,
    steps_left: u64,
    /// Until they have been looked for.
    witnesses: Option<&'m mut Vec<Witness>>,
}

/// The kinds of loop with a known bound that an attempt has met.
#[derive(Default)]
struct Met {
    marked: bool,
    unmarked: bool,
}

struct Evaluated {
    places: Places,
    traces: [Trace; 2],
}

impl Prover<'_> {
    /// A loop that one module has unrolled must be unrolled in the other too, and one that is too long for that must be
    /// paired. So each way to treat loops is tried, if it makes a difference.
    fn prove(&mut self, entries: [Id; 2]) -> Result<(), Gap> {
        let mut met = Met::default();
        let Err(mut gap) = self.attempt(entries, Unrolling::Marked, &mut met) else { return Ok(()) };
        for unrolling in [Unrolling::None, Unrolling::All] {
            if if unrolling == Unrolling::All { met.unmarked } else { met.marked } {
                match self.attempt(entries, unrolling, &mut met) {
                    Ok(()) => return Ok(()),
                    Err(other) if gap.cause == Cause::Budget => gap = other,
                    Err(_) => {}
                }
            }
        }
        Err(gap)
    }

    fn attempt(&mut self, entries: [Id; 2], unrolling: Unrolling, met: &mut Met) -> Result<(), Gap> {
        let functions = Side::BOTH.map(|side| self.subjects[side].module.view(entries[side]));
        let [Some(EntryPoint { function: a, .. }), Some(EntryPoint { function: b, .. })] = functions else {
            return Err(Cause::Interface.at(Side::A, entries[Side::A]));
        };
        let reached = Side::BOTH.map(|side| self.reach[side].from([a, b][side]));
        let steps = self.steps_left.min(ATTEMPT_STEPS);
        let mut graph = Graph::new(self.subjects[Side::A].meaning.floats.of_function(a), steps);
        let (evaluated, mut differences) = (self.evaluate(&mut graph, entries, &reached, unrolling, met), Vec::new());
        let outcome = evaluated
            .as_ref()
            .map_err(|&gap| gap)
            .and_then(|it| compare::compare(&mut graph, &it.traces, &mut differences));
        self.steps_left -= steps - graph.steps_left();
        if graph.is_spent() {
            return Err(Cause::Budget.at(Side::A, entries[Side::A]));
        }
        if let (Err(_), Ok(Evaluated { places, traces })) = (outcome, &evaluated)
            && let Some(witnesses) = self.witnesses.take()
        {
            graph.allow(WITNESS_STEPS);
            *witnesses = witness::find(&mut graph, places, traces, &differences);
        }
        outcome
    }

    fn evaluate(
        &self,
        graph: &mut Graph,
        entries: [Id; 2],
        reached: &[Vec<Id>; 2],
        unrolling: Unrolling,
        met: &mut Met,
    ) -> Result<Evaluated, Gap> {
        let nowhere = Places::default();
        let interfaces = for_both(|side| {
            let mut evaluator = Evaluator::new(graph, &self.subjects[side], &nowhere, self.given, entries[side]);
            evaluator.interface(&reached[side]).map_err(|cause| cause.at(side, evaluator.inst))
        })?;
        let places = Interface::unite(graph, &interfaces)?;
        let traces = for_both(|side| {
            let mut evaluator = Evaluator::new(graph, &self.subjects[side], &places, self.given, entries[side]);
            let trace = evaluator.trace(&interfaces[side], unrolling);
            met.marked |= evaluator.met_marked_loop;
            met.unmarked |= evaluator.met_unmarked_loop;
            trace.map_err(|cause| cause.at(side, evaluator.inst))
        })?;
        Ok(Evaluated { places, traces })
    }
}

fn for_both<T>(mut work: impl FnMut(Side) -> Result<T, Gap>) -> Result<[T; 2], Gap> {
    Ok([work(Side::A)?, work(Side::B)?])
}
