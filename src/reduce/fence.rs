//! Confining a reduction to one function.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::listing::{Label, Listing, Operand};
use crate::spec::{Op, Section};
use crate::text::Names;

/// The declarations and the other functions of a module, which every candidate must still have.
pub struct Fence {
    function: Part,
    outside: FxHashSet<Line>,
}

/// An instruction in terms that outlast the renumbering of [`Id`](crate::base::Id)s, and how many equal ones precede it.
type Line = (Op, Vec<Part>, usize);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Part {
    Word(u32),
    Number(u32),
    Name(String),
    NewId,
}

impl Fence {
    /// Around the function that has `name` as its number or as its name in the text.
    pub fn around(listing: &Listing, name: &str) -> Option<Self> {
        let (names, name) = (Names::of(listing), name.strip_prefix('%').unwrap_or(name));
        let mut functions = listing.insts.iter().filter(|inst| inst.op == Op::Function).filter_map(|inst| inst.result);
        let has_number = |id| listing.labels.number(id).is_some_and(|number| number.to_string() == name);
        let function = part(listing, functions.find(|&id| has_number(id) || names.get(id) == name)?.into());
        Some(Self { outside: lines_outside(listing, &function), function })
    }

    pub fn admits(&self, candidate: &Listing) -> bool {
        self.outside.is_subset(&lines_outside(candidate, &self.function))
    }
}

/// Names and decorations go with their targets, so they do not count.
fn lines_outside(listing: &Listing, function: &Part) -> FxHashSet<Line> {
    let (mut lines, mut is_inside) = (FxHashSet::default(), false);
    let mut repeats = FxHashMap::<_, usize>::default();
    for inst in &listing.insts {
        is_inside |= inst.op == Op::Function && inst.result.is_some_and(|id| part(listing, id.into()) == *function);
        if !is_inside && !matches!(inst.op.section(), Section::Names | Section::Annotations) {
            let operands = inst.ty.into_iter().chain(inst.result).map(Operand::Id);
            let parts: Vec<_> =
                operands.chain(listing.operands(inst).iter().copied()).map(|it| part(listing, it)).collect();
            let count = repeats.entry((inst.op, parts.clone())).or_default();
            lines.insert((inst.op, parts, *count));
            *count += 1;
        }
        is_inside &= inst.op != Op::FunctionEnd;
    }
    lines
}

fn part(listing: &Listing, operand: Operand) -> Part {
    match operand {
        Operand::Word(word) => Part::Word(word),
        Operand::Id(id) => match listing.labels.get(id) {
            Label::Named(name) => Part::Name(name.into()),
            Label::Numbered(number) | Label::Encoded(number) => Part::Number(number),
            Label::Fresh => Part::NewId,
        },
    }
}
