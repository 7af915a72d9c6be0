//! Rebuilds a function with codes in its webs, in one forward pass.

use rustc_hash::FxHashMap;

use super::codes::Codes;
use super::uses::{Derived, Exit};
use super::webs::{Member, WebRef, Webs};
use crate::base::{Id, Table};
use crate::edit::{Cursor, switch_over};
use crate::ir::views::{Select, TexelPointer};
use crate::ir::{Block, BlockRef, Function, Module, Origin};
use crate::listing::Operands;
use crate::meaning::Meaning;
use crate::passes::repair;
use crate::spec::{Decoration, Op, StorageClass};

pub(super) fn run(module: &mut Module, meaning: &Meaning, function: &mut Function, mut webs: Webs) {
    // A loop header cannot head a switch as well.
    function.free_loop_headers(module, |module, header| !header.forks_inside_loop(module));
    move_inputs_into_code(module, meaning, function, &mut webs);
    let mut rewriter = Rewriter {
        meaning,
        codes: webs.all.values().map(Codes::new).collect(),
        webs: &webs,
        derived: Derived::default(),
        loaded: FxHashMap::default(),
        written: Table::default(),
    };
    let (members, mut renamed) =
        (function.insts().filter(|&id| webs.find(id).is_some()).collect(), FxHashMap::default());
    for mut open in std::mem::take(&mut function.blocks).into_vec() {
        let label = open.label;
        for id in std::mem::take(&mut open.body) {
            rewriter.rewrite(module, id, &mut open);
        }
        renamed.insert(label, open.label);
        rewriter.written.push(open);
    }
    rewriter.retype(module, members);
    function.blocks = rewriter.written;
    function.rename_parents(module, &renamed);
    repair::localize_handles(module, meaning, function);
}

/// Has a copy or a store take each resource that a phi or an initializer takes, since code can precede those.
fn move_inputs_into_code(module: &mut Module, meaning: &Meaning, function: &mut Function, webs: &mut Webs) {
    let mut appended: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
    let phis = function.blocks.values().flat_map(|block| block.phis.iter().copied());
    for phi in phis.filter(|&phi| meaning.legality.is_opaque(module, module.type_of(phi))).collect::<Vec<_>>() {
        let mut incoming: Vec<_> = module.incoming(phi).collect();
        for (value, parent) in &mut incoming {
            *value = module.add(Op::CopyObject, module.result_type(phi), &[(*value).into()], Origin::default());
            appended.entry(*parent).or_default().push(*value);
            webs.find(phi).into_iter().for_each(|(web, kind)| webs.adopt(web, *value, kind));
        }
        module.set_incoming(phi, &incoming);
    }
    for block in function.blocks.values_mut() {
        block.body.extend(appended.remove(&block.label).into_iter().flatten());
    }
    let mut stores = Vec::new();
    for variable in function.variables(module).collect::<Vec<_>>() {
        if let Some((web, _)) = webs.find(variable)
            && let Some(store) = module.initializer_as_store(variable, Origin::default())
        {
            webs.adopt(web, store, Member::Store);
            stores.push(store);
        }
    }
    function.start_with(module, stores);
}

struct Rewriter<'a> {
    meaning: &'a Meaning,
    webs: &'a Webs,
    codes: Table<WebRef, Codes>,
    derived: Derived,
    /// The code that each texel pointer found in its cell.
    loaded: FxHashMap<Id, Id>,
    written: Table<BlockRef, Block>,
}

/// For each resource that an instruction uses, the number of one that it may be.
type Choice = Vec<(Exit, u32)>;

impl Rewriter<'_> {
    fn rewrite(&mut self, module: &mut Module, id: Id, open: &mut Block) {
        if module.is_debug(id) {
            let is_lost =
                module.operands(id).ids().any(|arg| self.webs.find(arg).is_some() || self.derived.contains(arg));
            return open.body.extend((!is_lost).then_some(id));
        }
        let at = &mut Cursor { origin: module.origin(id).helper(), module, code: &mut open.body };
        if let Some((web, _)) = self.webs.find(id) {
            self.encode_sources(at, web, id);
            return open.body.push(id);
        }
        self.load_code(at, id);
        let Some(exits) = self.derived.visit(at.module, self.meaning, self.webs, id) else { return };
        let mut choices: Vec<Choice> = vec![Vec::new()];
        for &exit in &exits {
            let numbers = exit.candidates(self.webs);
            let extended = |choice: &Choice| {
                numbers.iter().map(|&number| [&choice[..], &[(exit, number)]].concat()).collect::<Vec<_>>()
            };
            choices = choices.iter().flat_map(extended).collect();
        }
        match &choices[..] {
            [only] => self.specialize(at, id, only),
            _ => self.switch(module, id, &choices, open),
        }
    }

    fn encode_sources(&mut self, at: &mut Cursor, web: WebRef, member: Id) {
        for position in 0..at.module.operands(member).len() {
            let Some(value) = at.module.operands(member)[position].id() else { continue };
            if let Some(source) = self.webs.all[web].sources.get(&value) {
                let ty = at.module.type_of(value);
                let encoded = self.codes[web].encoded_type(at.module, &self.meaning.legality, ty);
                let code = self.codes[web].encode(at, source, encoded, value);
                at.module.set_arg(member, position, code);
            }
        }
        if let Some(Select { condition, .. }) = at.module.view(member) {
            let ty = at.module.type_of(member);
            let encoded = self.codes[web].encoded_type(at.module, &self.meaning.legality, ty);
            if let Some(lanes) = at.module.lanes(encoded).filter(|lanes| lanes.count > 1) {
                let ty = at.module.vector_type(at.module.type_of(condition), lanes.count);
                let conditions = at.add(Op::CompositeConstruct, ty, &vec![condition; lanes.count as usize]);
                at.module.update(member, |select: &mut Select| select.condition = conditions);
            }
        }
    }

    /// A texel pointer is into the image that its cell holds when it is taken.
    fn load_code(&mut self, at: &mut Cursor, id: Id) {
        if let Some(TexelPointer { image }) = at.module.view(id)
            && let Some((web, Member::Cell)) = self.webs.find(image)
            && let Some(ty) = at.module.pointee(image)
        {
            let encoded = self.codes[web].encoded_type(at.module, &self.meaning.legality, ty);
            self.loaded.insert(id, at.add(Op::Load, encoded, &[image]));
        }
    }

    fn code_of(&self, exit: Exit) -> Id {
        exit.texel_pointer.map_or(exit.member, |taken| self.loaded[&taken])
    }

    /// Adds `user`, with the resources of `choice` and what derives from them made just before it.
    fn specialize(&self, at: &mut Cursor, user: Id, choice: &Choice) {
        let mut made = FxHashMap::default();
        for &(exit, number) in choice {
            let web = &self.webs.all[exit.web];
            let resource = &web.resources[number as usize];
            made.insert(
                exit.member,
                self.codes[exit.web].decode(at, web, resource, self.code_of(exit), exit.texel_pointer.is_some()),
            );
        }
        let is_non_uniform = choice.iter().any(|(exit, _)| self.webs.all[exit.web].is_non_uniform);
        let mut pending = vec![user];
        while let Some(&id) = pending.last().filter(|_| !choice.is_empty()) {
            let lacking =
                at.module.operands(id).ids().find(|arg| self.derived.contains(*arg) && !made.contains_key(arg));
            if let Some(arg) = lacking {
                pending.push(arg);
                continue;
            }
            pending.pop();
            let copy = if id == user { user } else { *at.code.push_mut(at.module.recompute(id)) };
            at.module.map_args(copy, |arg| made.get(&arg).copied().unwrap_or(arg));
            if is_non_uniform && id != user {
                at.module.decorate(copy, Decoration::NonUniform, &[]);
            }
            made.insert(id, copy);
        }
        at.code.push(user);
    }

    /// Ends `open` in a switch with a copy of `user` for each of the `choices`, and opens the block after it.
    fn switch(&mut self, module: &mut Module, user: Id, choices: &[Choice], open: &mut Block) {
        let origin = module.origin(user).helper();
        let selector = self.selector(&mut Cursor { module, code: &mut open.body, origin }, &choices[0]);
        let literal = |choice| self.digits(choice).fold(0, |literal, (_, number, radix)| literal * radix + number);
        let literals: Vec<u32> = choices.iter().map(literal).collect();
        let fill = |at: &mut Cursor, case: usize, copy| self.specialize(at, copy, &choices[case]);
        for block in switch_over(module, open, user, selector, &literals, fill) {
            self.written.push(block);
        }
    }

    /// The resources of `choice` as the digits of one number: each with its own number, and how many its web has.
    fn digits(&self, choice: &Choice) -> impl Iterator<Item = (Exit, u32, u32)> {
        let digits =
            choice.iter().map(|&(exit, number)| (exit, number, self.webs.all[exit.web].resources.len() as u32));
        digits.filter(|&(exit, ..)| exit.candidates(self.webs).len() > 1)
    }

    fn selector(&self, at: &mut Cursor, choice: &Choice) -> Id {
        let (uint, mut selector) = (at.module.uint_type(), at.module.uint_constant(0));
        for (exit, _, radix) in self.digits(choice) {
            let (digit, radix) = (self.codes[exit.web].number(at, self.code_of(exit)), at.module.uint_constant(radix));
            let shifted = at.add(Op::IMul, uint, &[selector, radix]);
            selector = at.add(Op::IAdd, uint, &[shifted, digit]);
        }
        selector
    }

    /// Comes last, since the uses go by the types that the members had.
    fn retype(&mut self, module: &mut Module, members: Vec<Id>) {
        for id in members {
            let (Some((web, kind)), Some(ty)) = (self.webs.find(id), module.result_type(id)) else { continue };
            let held = module.pointee(id).filter(|_| kind == Member::Cell);
            let encoded = self.codes[web].encoded_type(module, &self.meaning.legality, held.unwrap_or(ty));
            let ty = if held.is_some() { module.pointer_type(StorageClass::Function, encoded) } else { encoded };
            module.set_type(id, ty);
            // What was said of the resource is not true of a number.
            module.retain_decorations(id, |_| false);
        }
    }
}
