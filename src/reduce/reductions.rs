//! The ways to make a module smaller, in the order in which they are tried: those that remove much at once come first.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cuts::Cut;
use super::outline::{Outline, has_list, is_skeleton, subject, targets};
use crate::base::Id;
use crate::listing::{Inst, Operand, Operands, Shape};
use crate::spec::{Capability, Op, Section};

pub enum Reduction {
    /// What it does, for the progress line, and the cuts that it could make, in the module's order.
    Cuts(&'static str, fn(&Outline) -> Vec<Cut>),
    /// Flags of the optimizer. None of them drops the name of what it keeps.
    Passes(&'static str),
}

use Reduction::{Cuts, Passes};

pub const REDUCTIONS: &[Reduction] = &[
    Cuts("removing entry points", |outline| each(outline, |inst| inst.op.section() == Section::EntryPoints)),
    Cuts("removing debug information", debug_information),
    Cuts("removing functions", functions),
    Cuts("removing constructs", |outline| jumps(outline, |header| Some(header.merge))),
    Cuts("removing instructions", instructions),
    // While a function is still called, what is left of it can move into its caller.
    Passes("--inline-entry-points-exhaustive"),
    Cuts("removing calls", |outline| each(outline, |inst| inst.op == Op::FunctionCall)),
    Cuts("removing unused declarations", unused_declarations),
    Cuts("removing cases", cases),
    Cuts("keeping first arms", |outline| jumps(outline, |header| header.arms.first().copied())),
    Cuts("keeping last arms", |outline| jumps(outline, |header| header.arms.last().copied())),
    Cuts("running loops once", loops),
    Passes("--private-to-local --scalar-replacement --ssa-rewrite"),
    Cuts("keeping first operands", |outline| bypasses(outline, <[Id]>::first)),
    Cuts("keeping last operands", |outline| bypasses(outline, <[Id]>::last)),
    Passes("--cfg-cleanup"),
    Cuts("joining blocks", joins),
    Cuts("removing parameters", parameters),
    Cuts("removing variables and constants", global_values),
    Passes("--eliminate-dead-members"),
    Passes("--remove-duplicates"),
    Cuts("merging constants", constants),
    Cuts("removing decorations and modes", decorations_and_modes),
    Cuts("narrowing types", composite_types),
    Cuts("removing capabilities", capabilities),
    Passes("--simplify-instructions"),
    Passes("-Os"),
];

fn each(outline: &Outline, is_wanted: impl Fn(&Inst) -> bool) -> Vec<Cut> {
    let insts = outline.listing.insts.iter().enumerate();
    insts.filter(|(_, inst)| is_wanted(inst)).map(|(at, _)| Cut::instruction(at)).collect()
}

fn decorations_and_modes(outline: &Outline) -> Vec<Cut> {
    each(outline, |inst| matches!(inst.op.section(), Section::ExecutionModes | Section::Annotations))
}

/// `Shader` stays, since any capability that implies it would otherwise be kept in its place.
fn capabilities(outline: &Outline) -> Vec<Cut> {
    each(outline, |inst| match inst.op.section() {
        Section::Capabilities => outline.listing.operands(inst) != [Operand::Word(Capability::Shader.word())],
        section => section == Section::Extensions,
    })
}

/// Puts the type of its first part in the place of a composite type.
fn composite_types(outline: &Outline) -> Vec<Cut> {
    let is_composite = |op| matches!(op, Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeStruct);
    let narrow = |at: usize| {
        let inst = Some(&outline.listing.insts[at]).filter(|inst| is_composite(inst.op))?;
        let part = outline.listing.operands(inst).ids().next().filter(|&part| outline.position(part) < Some(at))?;
        Some(Cut::Bypass { value: inst.result?, operand: part })
    };
    outline.globals().filter_map(narrow).collect()
}

/// All of it but the names, which let a person read the result.
fn debug_information(outline: &Outline) -> Vec<Cut> {
    let shape = Shape::of(outline.listing);
    each(outline, |inst| match inst.op {
        Op::Line | Op::NoLine => true,
        op if op.is_ext_inst() => {
            shape.import(outline.listing.operands(inst).ids().next()).is_some_and(|set| set.is_debug_info())
        }
        op => op != Op::String && matches!(op.section(), Section::Sources | Section::Processes),
    })
}

fn functions(outline: &Outline) -> Vec<Cut> {
    let entry_points = outline.listing.insts.iter().filter(|inst| inst.op.section() == Section::EntryPoints);
    let entries: FxHashSet<Id> = entry_points.flat_map(|inst| outline.listing.operands(inst).ids()).collect();
    let others = outline.functions.iter().filter(|function| !entries.contains(&function.id));
    others.map(|function| Cut::Remove(function.insts.clone())).collect()
}

fn instructions(outline: &Outline) -> Vec<Cut> {
    let is_loose = |op| !matches!(op, Op::FunctionParameter | Op::FunctionCall) && !is_skeleton(op);
    let code = outline.functions.iter().flat_map(|function| function.insts.clone());
    code.filter(|&at| is_loose(outline.listing.insts[at].op)).map(Cut::instruction).collect()
}

fn parameters(outline: &Outline) -> Vec<Cut> {
    let insts = outline.listing.insts.iter().enumerate();
    insts.filter(|(_, inst)| inst.op == Op::FunctionParameter).map(|(at, _)| Cut::RemoveParameter(at)).collect()
}

/// The declarations that no code needs, not even through another.
fn unused_declarations(outline: &Outline) -> Vec<Cut> {
    let listing = outline.listing;
    let (globals, code) = listing.insts.split_at(outline.globals().end);
    let is_root = |inst: &&Inst| match inst.op.section() {
        Section::ExecutionModes => true,
        _ => inst.result.is_none() && subject(listing, inst).is_none() && !has_list(inst.op),
    };
    let mut pending: Vec<&Inst> = globals.iter().filter(is_root).chain(code).collect();
    let mut used = FxHashSet::default();
    while let Some(inst) = pending.pop() {
        pending.extend(listing.mentions(inst).filter(|&id| used.insert(id)).filter_map(|id| outline.definition(id)));
    }
    each(outline, |inst| inst.result.is_some_and(|id| !used.contains(&id)))
}

/// A plain scalar constant is no larger than the null that would stand in for it.
fn global_values(outline: &Outline) -> Vec<Cut> {
    let is_large = |op: Op| op.is_variable() || op.is_spec_constant() || op == Op::ConstantComposite;
    outline.globals().filter(|&at| is_large(outline.listing.insts[at].op)).map(Cut::instruction).collect()
}

/// Puts the first number of a type in the place of each other one. A null would not do, as it may not index a struct.
fn constants(outline: &Outline) -> Vec<Cut> {
    let mut firsts = FxHashMap::default();
    let merge = |inst: &Inst| {
        let value = inst.result.filter(|_| inst.op == Op::Constant)?;
        let first = *firsts.entry(inst.ty).or_insert(value);
        (first != value).then_some(Cut::Bypass { value, operand: first })
    };
    outline.listing.insts[outline.globals()].iter().filter_map(merge).collect()
}

/// Where the header of a construct can go.
struct Header {
    merge: Id,
    /// A loop has none.
    arms: Vec<Id>,
}

fn jumps(outline: &Outline, choose: fn(Header) -> Option<Id>) -> Vec<Cut> {
    let listing = outline.listing;
    let jump = |header| {
        let block = &outline.blocks[&header];
        let (merge, branch) = (&listing.insts[block.merge?], &listing.insts[block.terminator()]);
        let arms = if merge.op == Op::SelectionMerge { targets(listing, branch) } else { Vec::new() };
        let target = choose(Header { merge: listing.operands(merge).ids().next()?, arms })?;
        Some(Cut::Jump { header, target })
    };
    outline.labels().filter_map(jump).collect()
}

fn cases(outline: &Outline) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for header in outline.labels() {
        let branch = &outline.listing.insts[outline.blocks[&header].terminator()];
        if branch.op == Op::Switch {
            cuts.extend(
                targets(outline.listing, branch).into_iter().skip(1).map(|target| Cut::DropCase { header, target }),
            );
        }
    }
    cuts
}

fn loops(outline: &Outline) -> Vec<Cut> {
    let is_loop =
        |label: &Id| outline.blocks[label].merge.is_some_and(|at| outline.listing.insts[at].op == Op::LoopMerge);
    outline.labels().filter(is_loop).map(|header| Cut::Unloop { header }).collect()
}

/// For each value in a function, the one that `choose` picks of its earlier operands of the same type.
fn bypasses(outline: &Outline, choose: fn(&[Id]) -> Option<&Id>) -> Vec<Cut> {
    let bypass = |at: usize| {
        let inst = &outline.listing.insts[at];
        let fits = |&id: &Id| {
            let definition = outline.definition(id).filter(|_| outline.position(id) < Some(at));
            definition.is_some_and(|other| other.ty.is_some() && other.ty == inst.ty && other.op != Op::Function)
        };
        let operands: Vec<Id> = outline.listing.operands(inst).ids().filter(fits).collect();
        Some(Cut::Bypass { value: inst.result?, operand: *choose(&operands)? })
    };
    outline.functions.iter().flat_map(|function| function.insts.clone()).filter_map(bypass).collect()
}

fn joins(outline: &Outline) -> Vec<Cut> {
    let insts = &outline.listing.insts;
    let merges = insts.iter().filter(|inst| inst.op.is_merge());
    let structural: FxHashSet<Id> = merges.flat_map(|inst| targets(outline.listing, inst)).collect();
    let join = |&[first, second]: &[Id; 2]| {
        let (before, after) = (&outline.blocks[&first], &outline.blocks[&second]);
        let falls_through = before.merge.is_none() && insts[before.terminator()].op == Op::Branch;
        let is_plain = after.predecessors == [first] && !structural.contains(&second);
        (falls_through && is_plain).then_some(Cut::Join { first, second })
    };
    outline.functions.iter().flat_map(|function| function.labels.array_windows()).filter_map(join).collect()
}
