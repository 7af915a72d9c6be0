//! Whether one module does nothing that another may not do, by running both on the same inputs.
//!
//! A trial can show a difference. Trials that show none vouch only for what they reached, so the answer is
//! [`Verdict::Tested`] only if that is every store and effect of both modules.

// Each module uses only those above it.
mod verdict;

mod live;

mod coverage;
mod draw;

mod refinement;
mod steering;

mod trial;

mod campaign;

use std::collections::BTreeMap;

use campaign::Campaign;
pub use campaign::Effort;
use draw::Hints;
pub use verdict::{Difference, Doubt, Side, Verdict};

use crate::base::Diagnostic;
use crate::exec::{Code, EntryPoint};
use crate::ir::Module;
use crate::meaning::graphs::Graphs;

/// Whether `b` refines `a`: wherever what `a` does is defined, `b` does the same, and no less exactly.
pub fn compare(a: &Module, b: &Module, effort: Effort) -> Verdict {
    let entries = [a, b].map(EntryPoint::all);
    let pairs = match pair_up(&entries) {
        Ok(pairs) => pairs,
        Err(difference) => return Verdict::Different(difference),
    };
    let graphs = Graphs::of(a);
    if pairs.is_empty() && graphs.is_empty() {
        return Verdict::Undecided(Doubt::NoBaseline(Diagnostic::error("the module has no entry point")));
    }
    let verdict = match (Code::new(a), Code::new(b)) {
        (Ok(first), Ok(second)) => Campaign::new([&first, &second], &Hints::new([a, b]), effort).run(&pairs),
        (Err(stop), _) => Verdict::Undecided(Doubt::NoBaseline(stop.diagnostic(a))),
        (_, Err(stop)) => Verdict::Undecided(Doubt::Unable(stop.diagnostic(b))),
    };
    match verdict {
        Verdict::Tested { .. } if !graphs.are_those_of(b) => {
            let remark = Diagnostic::error("the data graphs are not the same, and the interpreter cannot run them");
            Verdict::Undecided(Doubt::Unable(remark.at(b.graphs.first().and_then(|&id| b.place(id)))))
        }
        verdict => verdict,
    }
}

/// The entry points of the same stage and name.
fn pair_up(entries: &[Vec<EntryPoint>; 2]) -> Result<Vec<[&EntryPoint; 2]>, Box<Difference>> {
    let mut by_name = BTreeMap::<_, [Option<&EntryPoint>; 2]>::new();
    for side in Side::BOTH {
        for entry in &entries[side] {
            by_name.entry((entry.model, &entry.name)).or_default()[side] = Some(entry);
        }
    }
    let pair = |((model, name), found): (_, [Option<_>; 2])| match found {
        [Some(a), Some(b)] => Ok([a, b]),
        _ => Err(Box::new(Difference {
            summary: format!("only one module has the entry point {model:?} {name:?}"),
            sides: found.map(|entry| Diagnostic::error(if entry.is_some() { "it is there" } else { "it is missing" })),
            inputs: Vec::new(),
        })),
    };
    by_name.into_iter().map(pair).collect()
}
