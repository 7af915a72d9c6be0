//! Whether one module does nothing that another may not do: by a proof, or else by running both on the same inputs.
//!
//! Only a trial can show that behaviour differs. Trials that show no difference vouch only for what they reached, so the
//! answer is [`Verdict::Tested`] only if that is every store and effect of both modules.

// Each module uses only those above it.
mod given;
mod verdict;

mod features;
mod live;
mod proof;
mod style;

mod coverage;
mod hints;

mod draw;

mod mutation;
mod refinement;
mod steering;

mod corpus;
mod probe;
mod trial;

mod leads;
mod spoiled;

mod fuzzer;

mod campaign;

use std::collections::BTreeMap;

use campaign::Campaign;
pub use campaign::Effort;
pub use given::Given;
use hints::Hints;
use proof::{Cause, Gap, Witness};
pub use verdict::{Difference, Doubt, Side, Verdict};

use crate::base::{Diagnostic, Id};
use crate::check::{self, CheckOptions};
use crate::exec::{Code, EntryPoint};
use crate::ir::Module;
use crate::listing::Listing;
use crate::meaning::graphs::Graphs;

/// Refuses a module that is too broken to mean anything. HLSL that needs legalizing does mean something.
pub fn runnable(listing: Listing) -> Result<Module, Vec<Diagnostic>> {
    let (module, options) =
        (Module::lower(listing)?, CheckOptions { before_hlsl_legalization: true, ..CheckOptions::default() });
    check::safety_net(&module, &options).map(|()| module)
}

/// How two modules are to be compared.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub effort: Effort,
    pub given: Given,
    pub evidence: Evidence,
}

/// What may show that two modules are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Evidence {
    #[default]
    ProofOrTrials,
    /// Trials count only if they find a difference.
    Proof,
    Trials,
}

/// Whether `b` refines `a`: wherever what `a` does is defined, `b` does the same, and no less exactly.
pub fn compare(a: &Module, b: &Module, request: &Request) -> Verdict {
    let entries = [a, b].map(EntryPoint::all);
    let pairs = match pair_up(&entries) {
        Ok(pairs) => pairs,
        Err(difference) => return Verdict::Different(difference),
    };
    if request.evidence == Evidence::Trials {
        return test([a, b], &pairs, request, Vec::new());
    }
    let mut witnesses = Vec::new();
    let Err(gap) = proof::prove([a, b], &instructions(&pairs), &request.given, Some(&mut witnesses)) else {
        return Verdict::Proved;
    };
    match test([a, b], &pairs, request, witnesses) {
        Verdict::Different(difference) => Verdict::Different(difference),
        _ if gap.cause == Cause::Interface => Verdict::Different(interface_difference([a, b], gap)),
        _ if request.evidence == Evidence::Proof => Verdict::Undecided(Doubt::Unproved(gap.side, gap.remark([a, b]))),
        verdict => verdict,
    }
}

/// Proves that `b` refines `a`, or says where the proof stopped. It runs no trial.
pub fn prove(a: &Module, b: &Module) -> Result<(), Doubt> {
    let entries = [a, b].map(EntryPoint::all);
    let pairs = pair_up(&entries).map_err(|it| Doubt::Unproved(Side::B, Diagnostic::error(it.summary)))?;
    proof::prove([a, b], &instructions(&pairs), &Given::default(), None)
        .map_err(|gap| Doubt::Unproved(gap.side, gap.remark([a, b])))
}

fn instructions(pairs: &[[&EntryPoint; 2]]) -> Vec<[Id; 2]> {
    pairs.iter().map(|pair| pair.map(|entry| entry.inst)).collect()
}

/// No input is needed to show it.
fn interface_difference(modules: [&Module; 2], gap: Gap) -> Box<Difference> {
    let remark =
        |side| if side == gap.side { gap.remark(modules) } else { Diagnostic::error("nothing here is the same") };
    let summary = "the interface, a mode or a decoration differs".to_owned();
    Box::new(Difference { summary, sides: Side::BOTH.map(remark), inputs: Vec::new() })
}

fn test([a, b]: [&Module; 2], pairs: &[[&EntryPoint; 2]], request: &Request, witnesses: Vec<Witness>) -> Verdict {
    let graphs = Graphs::of(a);
    if pairs.is_empty() && graphs.is_empty() {
        return Verdict::Undecided(Doubt::NoBaseline(Diagnostic::error("the module has no entry point")));
    }
    let verdict = match (Code::new(a), Code::new(b)) {
        (Ok(first), Ok(second)) => {
            Campaign::new([&first, &second], &Hints::new([a, b], &request.given, witnesses), request.effort).run(pairs)
        }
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
