//! Whether a module is valid, at two levels.
//!
//! The [`safety_net`] refuses only what makes optimizing unsafe, and runs on every input and every result. Code that
//! has passed it may be taken for well typed and well structured. [`check`] adds the rules that no pass relies on.
//! Neither refuses a valid module: an instruction without a rule is checked only for its ids.

mod facts;
mod flow;
mod net;
mod options;
mod rules;
mod shape;
mod strict;
mod structure;
mod subject;

pub use options::CheckOptions;

use crate::base::Diagnostic;
use crate::ir::Module;
use crate::listing::Listing;

/// A rule's outcome: what it found, or how it is broken.
type Verdict<T = ()> = Result<T, String>;

/// Returns the formatted message as a broken rule, unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::check::out_of_line(|| format!($($message)+)));
        }
    };
}
use require;

/// Keeps the making of a message out of the rule, which is then small enough to be inlined.
#[cold]
#[inline(never)]
fn out_of_line(message: impl FnOnce() -> String) -> String {
    message()
}

/// A broken rule as an error at the instruction `id`.
#[cold]
fn broken(module: &Module, id: crate::base::Id, rule: String) -> Diagnostic {
    let name = match module.glsl_op(id) {
        Some(op) => format!("{op:?}"),
        None => module.op(id).name().to_owned(),
    };
    Diagnostic::error(format!("{name}: {rule}")).at(module.place(id))
}

/// Checks what optimization relies on: ids and dominance, types, phis, structured control flow and nesting.
pub fn safety_net(module: &Module, options: &CheckOptions) -> Result<(), Vec<Diagnostic>> {
    net::check(module, options).map(drop)
}

/// Checks every rule that we know.
pub fn check(listing: Listing, options: &CheckOptions) -> Result<(), Vec<Diagnostic>> {
    let features = strict::Features::of(&listing);
    let mut errors = strict::check_listing(&listing, &features);
    let module = Module::lower(listing)?;
    match net::check(&module, options) {
        Ok(facts) => errors.extend(strict::check_module(&facts, &features)),
        Err(found) => errors.extend(found),
    }
    // One mistake often breaks several rules at one place.
    errors.sort_by_key(|error| error.place);
    errors.dedup_by(|later, earlier| later.place.is_some() && later.place == earlier.place);
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}
