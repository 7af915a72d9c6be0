//! What a reviewer asks about a changed module: does the layout still fit, does it compute the same, does it cost more,
//! and what changed in the code?

mod interface;
mod render;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::base::{Diagnostic, Id, Place, Side};
use crate::diff::{self, Diff, LineCounts};
use crate::equiv::{self, Effort, Evidence, Request, Verdict};
use crate::ir::views::Store;
use crate::ir::{Function, Module};
use crate::listing::{Listing, Shape};
use crate::pipeline;
use crate::view::{Costs, NameSource, Section, View, comma_separated, one_line};
use interface::Change;

/// How much a review tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Interface,
    /// The interface and the code.
    Code,
    /// Also the meaning and the cost, which take the time.
    Whole,
}

/// The default is that of two modules that are the same.
#[derive(Default)]
pub struct Review {
    /// The side that there is no module on.
    missing: Option<Side>,
    interface: Vec<Change>,
    code: Vec<SectionDiff>,
    meaning: Option<String>,
    cost: Option<String>,
}

struct SectionDiff {
    title: String,
    lines: Diff,
    /// Where each line of each side came from.
    sources: [Vec<Option<String>>; 2],
}

/// The errors of a module that cannot be shown.
pub struct Invalid(pub Side, pub Vec<Diagnostic>);

impl Review {
    /// A module that was added or deleted has one of the two versions.
    pub fn new(versions: [Option<&Listing>; 2], depth: Depth, options: &diff::Options) -> Result<Self, Invalid> {
        if let [Some(old), Some(new)] = versions
            && diff::compare(old, new, options).is_same()
        {
            return View::new(old.clone()).map(|_| Self::default()).map_err(|errors| Invalid(Side::A, errors));
        }
        let views = views(versions, options.ignore_debug)?;
        let interfaces = views.each_ref().map(|view| view.as_ref().map(View::interface));
        let mut review = Self {
            missing: Side::BOTH.into_iter().find(|&side| versions[side].is_none()),
            interface: interface::changes(interfaces.each_ref().map(Option::as_ref)),
            code: if depth == Depth::Interface { Vec::new() } else { code(&views, options.context) },
            meaning: None,
            cost: None,
        };
        if depth == Depth::Whole && !review.is_same() {
            review.meaning =
                versions[Side::A].zip(versions[Side::B]).and_then(|(old, new)| meaning([old, new], &views));
            review.cost = Some(cost(versions, &views));
        }
        Ok(review)
    }

    pub fn is_same(&self) -> bool {
        self.interface.is_empty() && self.code.is_empty()
    }

    pub fn changed_lines(&self) -> LineCounts {
        self.code.iter().map(|section| section.lines.changed_lines()).sum()
    }
}

/// The new module is seen in the names and the order of the old.
fn views(versions: [Option<&Listing>; 2], ignore_debug: bool) -> Result<[Option<View>; 2], Invalid> {
    let [old, new] = match versions.map(Option::<&Listing>::cloned) {
        [Some(mut old), Some(mut new)] => {
            let partners = diff::partners(&old, &new);
            let old_naming = NameSource::of(&mut old);
            let new_naming = old_naming.carried_over(&old, &mut new, partners, ignore_debug);
            [Some(View::with_naming(old, old_naming)), Some(View::with_naming(new, new_naming))]
        }
        listings => listings.map(|listing| listing.map(View::new)),
    };
    let old = old.transpose().map_err(|errors| Invalid(Side::A, errors))?;
    let mut views = [old, new.transpose().map_err(|errors| Invalid(Side::B, errors))?];
    if ignore_debug {
        for (view, listing) in views.iter_mut().flatten().zip(versions.into_iter().flatten()) {
            view.leave_out_extensions(diff::debug_extensions(listing, &Shape::of(listing)));
        }
    }
    Ok(views)
}

/// The sections that differ: the new module's in its order, and then those that are gone.
fn code(views: &[Option<View>; 2], context: usize) -> Vec<SectionDiff> {
    let [old, new] = views.each_ref().map(|view| view.as_ref().map(View::code).unwrap_or_default().sections);
    let mut unmatched: FxHashMap<&str, &Section> = old.iter().map(|section| (&section.title[..], section)).collect();
    let mut pairs: Vec<_> = new.iter().map(|section| [unmatched.remove(&section.title[..]), Some(section)]).collect();
    pairs
        .extend(old.iter().filter(|section| unmatched.contains_key(&section.title[..])).map(|gone| [Some(gone), None]));

    let compare = |pair: [Option<&Section>; 2]| {
        let lines = |side: Side| pair[side].into_iter().flat_map(|section| &section.lines);
        let [old, new] = Side::BOTH.map(|side| lines(side).flat_map(|line| [&line.text, "\n"]).collect::<String>());
        let diff = Some(Diff::new(old.into_bytes(), new.into_bytes(), context)).filter(|diff| !diff.is_same())?;
        let sources = Side::BOTH.map(|side| lines(side).map(|line| views[side].as_ref()?.source_of(line)).collect());
        Some(SectionDiff { title: pair[Side::A].or(pair[Side::B])?.title.clone(), lines: diff, sources })
    };
    pairs.into_iter().filter_map(compare).collect()
}

/// The answer of `equiv`, with its first word.
fn meaning(versions: [&Listing; 2], views: &[Option<View>; 2]) -> Option<String> {
    let [old, new] = versions.map(|listing| equiv::runnable(listing.clone()).ok());
    let modules = [old?, new?];
    Some(one_line(&match verdict(&modules) {
        Verdict::Proved => "proved: the new module does nothing that the old may not do".to_owned(),
        Verdict::Tested { trials, .. } => format!("tested: no difference in {trials} trials, which is no proof"),
        Verdict::Different(difference) => {
            let stored =
                |side: Side| views[side].as_ref()?.describe(stored_at(&modules[side], difference.sides[side].place?)?);
            match stored(Side::B).or_else(|| stored(Side::A)) {
                Some(variable) => format!("different: {variable} ({})", difference.summary),
                None => format!("different: {}", difference.summary),
            }
        }
        Verdict::Undecided(doubt) => format!("undecided: {}", doubt.summary(["the old module", "the new module"])),
    }))
}

/// Most edits change the result. A trial shows that at once, where a proof would first spend its whole budget.
fn verdict([old, new]: &[Module; 2]) -> Verdict {
    match equiv::compare(
        old,
        new,
        &Request { evidence: Evidence::Trials, effort: Effort::SLIGHT, ..Request::default() },
    ) {
        different @ Verdict::Different(_) => different,
        _ => equiv::compare(old, new, &Request::default()),
    }
}

/// The variable that the instruction at `place` stores to.
fn stored_at(module: &Module, place: Place) -> Option<Id> {
    let store = module.functions.iter().flat_map(Function::body).find(|&id| module.place(id) == Some(place))?;
    Some(module.base_of(module.view::<Store>(store)?.pointer))
}

/// What compilers leave to the optimizer is no cost, so instructions are counted after it, if it takes both modules.
fn cost(versions: [Option<&Listing>; 2], views: &[Option<View>; 2]) -> String {
    let optimized = versions.map(|listing| listing.map_or(Some(Costs::default()), optimized_costs));
    let ([old, new], when) = match optimized {
        [Some(old), Some(new)] => ([old, new], "after -O"),
        _ => (views.each_ref().map(|view| view.as_ref().map(View::costs).cloned().unwrap_or_default()), "unoptimized"),
    };
    let kinds: BTreeSet<_> = old.by_kind.keys().chain(new.by_kind.keys()).copied().collect();
    let change = |kind| {
        let change = new.count(kind).checked_signed_diff(old.count(kind)).filter(|&change| change != 0)?;
        Some(format!("{kind} {change:+}"))
    };
    let changes = comma_separated(kinds.into_iter().filter_map(change));
    let detail = if changes.is_empty() { changes } else { format!(" ({changes})") };
    format!("{} -> {} instructions {when}{detail}", old.instructions(), new.instructions())
}

fn optimized_costs(listing: &Listing) -> Option<Costs> {
    let copy = || listing.clone();
    let optimized = pipeline::optimize(copy(), &copy, &pipeline::Options::default()).ok()?;
    Some(Costs::of(&Module::lower(optimized.listing).ok()?))
}
