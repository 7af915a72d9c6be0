//! Decorations, indexed by their target. Those of a decoration group count as each of its targets' own.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Module;
use crate::base::Id;
use crate::listing::{Operand, Operands};
use crate::spec::{Decoration, Op, Section};

/// For each target, the instructions that decorate it, each with the member that it applies to.
pub(super) type Index = FxHashMap<Id, SmallVec<[(Id, Option<u32>); 2]>>;

/// One decoration of an id or of a struct's member.
#[derive(Clone, Copy, Debug)]
pub struct Decorated<'m> {
    pub member: Option<u32>,
    pub kind: Decoration,
    pub operands: &'m [Operand],
    /// The `OpDecorate` or the like. Its target may be a group.
    pub inst: Id,
}

impl<'m> Decorated<'m> {
    /// What it says, whichever instruction says it.
    pub fn content(self) -> (Option<u32>, Decoration, &'m [Operand]) {
        (self.member, self.kind, self.operands)
    }
}

impl Module {
    #[inline]
    pub fn is_decorated(&self, id: Id) -> bool {
        self.nodes[id].is_decorated
    }

    /// The decorations of `id` and of its members.
    #[inline]
    pub fn decorations(&self, id: Id) -> impl Iterator<Item = Decorated<'_>> + Clone {
        let entries = if self.is_decorated(id) { self.decorating(id) } else { &[] };
        entries.iter().filter_map(|&(inst, member)| self.read_decoration(inst, member))
    }

    /// Out of line, like the next, so that what is not decorated costs its callers one test.
    #[inline(never)]
    fn decorating(&self, id: Id) -> &[(Id, Option<u32>)] {
        self.decorations.get(&id).map_or(&[], SmallVec::as_slice)
    }

    #[inline(never)]
    fn read_decoration(&self, inst: Id, member: Option<u32>) -> Option<Decorated<'_>> {
        let (kind, operands) = self.operands(inst)[1 + usize::from(names_member(self.op(inst)))..].split_first()?;
        Some(Decorated { member, kind: Decoration::from_word(kind.word()?)?, operands, inst })
    }

    /// The operands of the decoration `kind` of `id` itself.
    #[inline]
    pub fn decoration(&self, id: Id, kind: Decoration) -> Option<&[Operand]> {
        self.decorations(id).find(|found| found.member.is_none() && found.kind == kind).map(|found| found.operands)
    }

    #[inline]
    pub fn has_decoration(&self, id: Id, kind: Decoration) -> bool {
        self.decoration(id, kind).is_some()
    }

    /// The literal of a decoration such as `Binding`.
    pub fn decoration_word(&self, id: Id, kind: Decoration) -> Option<u32> {
        self.decoration(id, kind)?.first()?.word()
    }

    pub fn member_decoration(&self, ty: Id, member: u32, kind: Decoration) -> Option<&[Operand]> {
        self.decorations(ty)
            .find(|found| found.member == Some(member) && found.kind == kind)
            .map(|found| found.operands)
    }

    /// Decorates `id`, unless it has a decoration of that kind.
    pub fn decorate(&mut self, id: Id, kind: Decoration, literals: &[Operand]) {
        if !self.has_decoration(id, kind) {
            self.declare(Op::Decorate, None, &[&[id.into(), Operand::Word(kind.word())], literals].concat());
        }
    }

    /// Gives `to` those decorations of `from` itself that are `wanted` and of a kind that `to` lacks.
    #[inline]
    pub fn copy_decorations(&mut self, from: Id, to: Id, wanted: impl Fn(Decoration) -> bool) {
        if !self.is_decorated(from) {
            return;
        }
        let own = self.decorations(from).filter(|found| found.member.is_none());
        let copied = own.filter(|found| wanted(found.kind) && !self.has_decoration(to, found.kind));
        for inst in copied.map(|found| found.inst).collect::<SmallVec<[Id; 4]>>() {
            let mut operands = SmallVec::<[Operand; 4]>::from_slice(self.operands(inst));
            operands[0] = to.into();
            self.declare(self.op(inst), None, &operands);
        }
    }

    /// Takes the decorating instruction `inst` off `id`, which must be its target. [`Module::tidy`] sweeps it up.
    pub fn undecorate(&mut self, id: Id, inst: Id) {
        if let Some(entries) = self.decorations.get_mut(&id) {
            entries.retain(|entry| entry.0 != inst);
            self.nodes[id].is_decorated = !entries.is_empty();
        }
        self.set_op(inst, Op::Nop);
    }

    pub(super) fn index_annotation(&mut self, inst: Id) {
        match self.op(inst) {
            Op::DecorationGroup | Op::Nop => {}
            Op::GroupDecorate | Op::GroupMemberDecorate => {
                let shared = self.decorations.get(&self.arg(inst, 0)).cloned().unwrap_or_default();
                for (target, member) in self.group_targets(inst) {
                    // A group is no valid target, and taking it for one could double the entries at each step.
                    if self.op(target) != Op::DecorationGroup {
                        shared.iter().for_each(|&(inst, own)| self.add_to_index(target, inst, member.or(own)));
                    }
                }
            }
            op => self.add_to_index(self.arg(inst, 0), inst, names_member(op).then(|| self.word(inst, 1))),
        }
    }

    /// The ids, each with its member, that an `OpGroupDecorate` or `OpGroupMemberDecorate` applies its group to.
    pub fn group_targets(&self, inst: Id) -> Vec<(Id, Option<u32>)> {
        let width = if self.op(inst) == Op::GroupMemberDecorate { 2 } else { 1 };
        let targets = self.operands(inst)[1..].chunks(width);
        targets.filter_map(|target| Some((target[0].id()?, target.words().next()))).collect()
    }

    fn add_to_index(&mut self, target: Id, inst: Id, member: Option<u32>) {
        self.nodes[target].is_decorated = true;
        self.decorations.entry(target).or_default().push((inst, member));
    }

    pub(super) fn reindex_annotations(&mut self) {
        for (target, _) in self.decorations.drain() {
            self.nodes[target].is_decorated = false;
        }
        let annotations = self.section(Section::Annotations).to_vec();
        let is_application = |module: &Self, id| matches!(module.op(id), Op::GroupDecorate | Op::GroupMemberDecorate);
        // A group has all its decorations before it is applied, wherever they stand.
        for applications in [false, true] {
            for &inst in &annotations {
                if is_application(self, inst) == applications {
                    self.index_annotation(inst);
                }
            }
        }
    }
}

fn names_member(op: Op) -> bool {
    matches!(op, Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT)
}
