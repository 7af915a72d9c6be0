//! Follows the resources that come out of the webs to the instructions that use them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Obstacle;
use super::sources::Recipe;
use super::webs::{Member, WebRef, Webs};
use crate::base::Id;
use crate::edit::{MOST_CASES, WORDS_PER_CASE};
use crate::ir::views::{Extract, TexelPointer};
use crate::ir::{Function, Module};
use crate::listing::Operands;
use crate::meaning::{Meaning, Motion};
use crate::passes::repair::is_recomputed;
use crate::spec::{Op, OpClass};

/// A resource that leaves its web.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Exit {
    /// The member that has its code, or the cell that a texel pointer is taken from.
    pub member: Id,
    pub web: WebRef,
    /// The type of the resource.
    pub ty: Id,
    /// The instruction that takes the pointer which the resource is loaded from, and not the resource.
    pub texel_pointer: Option<Id>,
}

impl Exit {
    /// The numbers of the resources that it may be.
    pub fn candidates(self, webs: &Webs) -> Vec<u32> {
        let fits = |recipe: &Recipe| self.texel_pointer.is_none() || matches!(recipe, Recipe::Loaded(_));
        let resources = webs.all[self.web].resources.iter().zip(0..);
        resources
            .filter(|(resource, _)| resource.ty == self.ty && fits(&resource.recipe))
            .map(|found| found.1)
            .collect()
    }
}

pub(super) type Exits = SmallVec<[Exit; 2]>;

/// The pointers and handles that are made from the resources of webs, each with those resources. They are made again
/// wherever something else uses them.
#[derive(Default)]
pub(super) struct Derived(FxHashMap<Id, Exits>);

impl Derived {
    pub fn contains(&self, id: Id) -> bool {
        self.0.contains_key(&id)
    }

    /// The resources that `id` uses, or `None` if it only derives from them. Takes instructions in the order of the code.
    pub fn visit(&mut self, module: &Module, meaning: &Meaning, webs: &Webs, id: Id) -> Option<Exits> {
        let mut exits = Exits::new();
        for (position, arg) in module.operands(id).ids().enumerate() {
            let direct = as_exit(module, webs, id, position, arg);
            for &exit in self.0.get(&arg).into_iter().flatten().chain(&direct) {
                if !exits.contains(&exit) {
                    exits.push(exit);
                }
            }
        }
        // What only moves a resource belongs to another web, whose turn comes later.
        let moves = module.op(id) == Op::Select || module.op(id).class() == OpClass::Composite;
        if exits.is_empty() || moves || !is_recomputed(module, meaning, id) {
            return Some(exits);
        }
        self.0.insert(id, exits);
        None
    }
}

fn as_exit(module: &Module, webs: &Webs, user: Id, position: usize, member: Id) -> Option<Exit> {
    let (web, kind) = webs.find(member).filter(|_| !webs.passes_on(module, user, position, member))?;
    let is_by_pointer = kind == Member::Cell;
    let ty = if is_by_pointer {
        module.view::<TexelPointer>(user).and(module.pointee(member))?
    } else {
        module.type_of(member)
    };
    (!matches!(module.op(ty), Op::TypeStruct | Op::TypeArray)).then_some(Exit {
        member,
        web,
        ty,
        texel_pointer: is_by_pointer.then_some(user),
    })
}

/// Finds what stands in the way of each web, and what its switches cost.
pub(super) fn study(module: &Module, meaning: &Meaning, function: &Function, webs: &mut Webs) {
    let mut derived = Derived::default();
    for block in function.blocks.values() {
        for id in block.insts().filter(|&id| !module.is_debug(id)) {
            note_escapes(module, webs, id);
            let Some(exits) = derived.visit(module, meaning, webs, id) else { continue };
            let cases = exits.iter().map(|exit| exit.candidates(webs).len()).fold(1, usize::saturating_mul);
            for exit in exits {
                let obstacle = match exit.candidates(webs).len() {
                    0 => Some(Obstacle::NeverSet),
                    _ if id == block.terminator => Some(Obstacle::Escapes),
                    1 => None,
                    _ if cases > MOST_CASES => Some(Obstacle::TooLarge),
                    _ if block.is_loop_header(module) && block.forks_inside_loop(module) => {
                        Some(Obstacle::UseCannotBeCopied)
                    }
                    _ => obstacle_to_switch(module, meaning, id, webs.all[exit.web].varies),
                };
                let web = &mut webs.all[exit.web];
                web.obstacle = web.obstacle.or(obstacle);
                web.growth = web.growth.saturating_add(cases.saturating_mul(WORDS_PER_CASE));
            }
        }
    }
}

/// Only a single resource can be made again. Of a composite, the data may be read.
fn note_escapes(module: &Module, webs: &mut Webs, user: Id) {
    let reads_data = module.view::<Extract>(user).is_some() || module.op(user).is_access_chain();
    for (position, arg) in module.operands(user).ids().enumerate() {
        if let Some((web, _)) = webs.find(arg)
            && !reads_data
            && !webs.passes_on(module, user, position, arg)
            && as_exit(module, webs, user, position, arg).is_none()
        {
            webs.all[web].obstacle = Some(Obstacle::Escapes);
        }
    }
}

fn obstacle_to_switch(module: &Module, meaning: &Meaning, user: Id, varies: bool) -> Option<Obstacle> {
    if varies && !meaning.may_move(module, user, Motion::CrossMerge) {
        return Some(Obstacle::NeedsWholeQuad);
    }
    let legality = &meaning.legality;
    let can_join =
        |ty| module.op(ty) == Op::TypeVoid || legality.allows_phi(module, ty) || legality.is_opaque(module, ty);
    let can_copy = meaning.can_duplicate(module, [user].into_iter()) && module.result_type(user).is_none_or(can_join);
    (!can_copy).then_some(Obstacle::UseCannotBeCopied)
}
