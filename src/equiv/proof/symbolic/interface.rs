//! What an entry point shows to the pipeline around it, and how the variables of two modules correspond.

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluator::{Evaluator, ILL_TYPED, Result};
use super::places::{AliasClass, Place, Places, Root};
use crate::base::Id;
use crate::equiv::proof::gap::{Cause, Gap};
use crate::equiv::proof::terms::{Graph, Sort, Term};
use crate::equiv::verdict::Side;
use crate::exec::resource_of;
use crate::ir::Module;
use crate::ir::views::{EntryPoint, MemoryModel, Mode, Name, Variable};
use crate::listing::Operand;
use crate::meaning::{built_ins, is_input_or_output, sample_input_read_by};
use crate::spec::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, Presence, Section, Sharing, StorageClass};

const SIZE_MODES: [ExecutionMode; 2] = [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId];

pub struct Interface {
    pub function: Id,
    pub model: ExecutionModel,
    /// Its modes, and all else that acts by being there.
    traits: Vec<(Term, Id)>,
    globals: Vec<Global>,
}

struct Global {
    id: Id,
    class: StorageClass,
    /// What the pipeline knows it by. Variables of one module may share that, as all workgroup variables do.
    identity: Term,
    /// For an input: where it comes from, and the decorations that the pipeline goes by.
    port: Option<[Term; 2]>,
    /// These only help to guess which variables correspond.
    ty: Option<Term>,
    name: Option<Vec<Operand>>,
    sharing: Sharing,
    is_local: bool,
    /// Whether both modules must have it.
    is_required: bool,
    is_unread: bool,
    root: Root,
}

impl Evaluator<'_> {
    /// `reached` are the functions and globals that the entry point in hand uses.
    pub fn interface(&mut self, reached: &[Id]) -> Result<Interface> {
        let (module, entry) = (self.module, self.inst);
        let EntryPoint { model, function } = module.view(entry).ok_or(ILL_TYPED)?;
        if !module.has_logical_pointers() || model == ExecutionModel::Kernel {
            return Err(Cause::Unsupported("kernels"));
        }
        let (mut traits, size) = (self.traits(function, reached)?, self.workgroup_size(function)?);
        traits.extend(
            size.iter().map(|(axes, inst)| (self.graph.apply("workgroup size", &[], Sort::Opaque, axes), *inst)),
        );
        let size = size.map(|(axes, _)| axes.map(|axis| self.graph.bits(axis))).unwrap_or_default();

        let presence = |id| self.subject.meaning.observables.presence(module, id);
        let is_stage_variable = |id| module.storage_class(id).is_some_and(is_input_or_output);
        let listed = module.interface(entry).filter(|&id| is_stage_variable(id));
        let others = module.globals().iter().copied().filter(|&id| !is_stage_variable(id));
        let acting = listed.chain(others).filter(|&id| module.op(id).is_variable() && presence(id) != Presence::Inert);
        let required: Vec<Id> = acting.collect();
        let mut variables: Vec<Id> = reached.iter().copied().filter(|&id| module.op(id).is_variable()).collect();
        variables.extend(&required);
        variables.sort_unstable();
        variables.dedup();
        self.spend(module.globals().len() / 16)?;

        let has_shared = variables.iter().any(|&id| module.storage_class(id) == Some(StorageClass::Workgroup));
        let read = if has_shared { self.subject.variables_read(reached) } else { FxHashSet::default() };
        let names = module.section(Section::Names).iter().filter_map(|&id| Some((module.view::<Name>(id)?.target, id)));
        let names: FxHashMap<Id, Id> = names.filter(|&(target, _)| module.op(target).is_variable()).collect();
        let mut globals = Vec::new();
        for id in variables {
            self.inst = id;
            let mut global = self.global_variable(id, model, size)?;
            global.name = names.get(&id).map(|&name| module.rest::<Name>(name).to_vec());
            global.is_required = required.contains(&id) || global.class == StorageClass::Output;
            global.is_unread = global.class == StorageClass::Workgroup
                && global.sharing == Sharing::Group
                && !global.is_required
                && !read.contains(&id);
            globals.push(global);
        }
        Ok(Interface { function, model, traits, globals })
    }

    fn traits(&mut self, function: Id, reached: &[Id]) -> Result<Vec<(Term, Id)>> {
        let (module, mut traits) = (self.module, Vec::new());
        for &id in module.section(Section::MemoryModel).iter().filter(|&&id| module.view::<MemoryModel>(id).is_some()) {
            traits.push((self.describe("memory model", 0, module.operands(id))?, id));
        }
        for &id in module.section(Section::ExecutionModes) {
            match module.view::<Mode>(id) {
                Some(it) if it.function != function || SIZE_MODES.contains(&it.mode) => {}
                Some(Mode { mode, .. }) => {
                    traits.push((self.describe("mode", mode.word(), module.rest::<Mode>(id))?, id))
                }
                None => traits.push((self.signature(id)?, id)),
            }
        }
        let functions = module.functions.iter().map(|function| function.id);
        for id in module.globals().iter().copied().chain(functions).filter(|&id| module.is_decorated(id)) {
            self.inst = id;
            if module.has_decoration(id, Decoration::LinkageAttributes) {
                return Err(Cause::Unsupported("imports and exports"));
            }
            let acts = self.subject.meaning.observables.presence(module, id) != Presence::Inert;
            if module.op(id).is_constant() && acts && !is_workgroup_size(module, id) {
                let mut parts = vec![self.describe_decorations(module.decorations(id), false)?];
                parts.extend(self.value(id)?.iter().map(|leaf| leaf.term));
                traits.push((self.graph.apply("acting constant", &[], Sort::Opaque, &parts), id));
            }
        }
        let bodies = reached.iter().filter_map(|id| self.subject.outlines.get(id));
        let mut code = bodies.flat_map(|outline| outline.function.body());
        if let Some(load) = code.find(|&id| sample_input_read_by(module, id).is_some()) {
            traits.push((self.graph.apply("sample shading", &[], Sort::Opaque, &[]), load));
        }
        Ok(traits)
    }

    /// The size of a workgroup along each axis, and what states it. A constant overrides the mode.
    fn workgroup_size(&mut self, function: Id) -> Result<Option<([Term; 3], Id)>> {
        let module = self.module;
        let states_size = |&id: &Id| {
            module.view::<Mode>(id).is_some_and(|it| it.function == function && SIZE_MODES.contains(&it.mode))
        };
        let mut constants = module.globals().iter().copied().filter(|&id| is_workgroup_size(module, id));
        let mut axes = Vec::new();
        let inst = match (constants.next(), constants.next()) {
            (_, Some(_)) => return Err(Cause::Unsupported("several constants for the size of a workgroup")),
            (Some(constant), _) => {
                axes.extend(self.value(constant)?.iter().map(|leaf| leaf.term));
                constant
            }
            (None, _) => {
                let Some(mode) = module.section(Section::ExecutionModes).iter().copied().find(states_size) else {
                    return Ok(None);
                };
                for &operand in module.rest::<Mode>(mode) {
                    axes.push(match operand {
                        Operand::Word(word) => self.graph.constant(Sort::Bits(32), word.into()),
                        Operand::Id(id) => self.leaf(id)?.term,
                    });
                }
                mode
            }
        };
        Ok(Some((axes.try_into().map_err(|_| ILL_TYPED)?, inst)))
    }

    fn global_variable(&mut self, id: Id, model: ExecutionModel, size: [Option<u64>; 3]) -> Result<Global> {
        use ExecutionModel::{Fragment, Geometry, TessellationEvaluation, Vertex};
        let module = self.module;
        let Variable { class } = module.view(id).ok_or(ILL_TYPED)?;
        let (row, ty) = (class.row(), module.data_type(id));
        let is_local = class == StorageClass::Private
            || class == StorageClass::Output && matches!(model, Vertex | TessellationEvaluation | Geometry | Fragment);
        let signature = ty.map(|ty| self.signature(ty)).transpose()?;

        let mut parts = vec![self.describe_decorations(module.decorations(id), false)?];
        match ty {
            // Each access states the part of the layout that it relies on.
            Some(ty) if row.is_matched_by_offset && module.op(id) == Op::Variable => {
                let block = module.decorations(module.innermost_element(ty)).filter(|found| found.member.is_none());
                parts.push(self.describe_decorations(block, false)?);
                parts.extend(self.length(ty)?);
            }
            _ => parts.extend(signature),
        }
        if let Some(initializer) = module.initializer(id).filter(|_| !is_local) {
            parts.extend(self.value(initializer)?.iter().map(|leaf| leaf.term));
        }

        let last = |count: Option<u64>| count.map_or(u64::MAX, |count| count.wrapping_sub(1));
        let limits = match built_ins(module, id).next().filter(|_| module.has_decoration(id, Decoration::BuiltIn)) {
            Some(BuiltIn::LocalInvocationId) => size.map(last).to_vec(),
            Some(BuiltIn::LocalInvocationIndex) => {
                vec![last(size.into_iter().try_fold(1_u64, |all, next| all.checked_mul(next?)))]
            }
            _ => Vec::new(),
        };
        // An input may be an array of more vertices than the primitive has.
        let is_arrayed = class == StorageClass::Input && ty.is_none_or(|ty| module.op(ty) == Op::TypeArray);
        let root = Root {
            place: Place::ReadOnly,
            is_resource: matches!(
                class,
                StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::StorageBuffer
            ),
            may_be_absent: !(row.is_always_bound || row.is_internal || class == StorageClass::Output)
                || is_arrayed
                || built_ins(module, id).any(|it| it.row().is_conditional),
            resource: resource_of(module, id),
            is_position: built_ins(module, id).any(is_position),
            limits,
        };
        let is_source = |kind| matches!(kind, Decoration::Location | Decoration::Component | Decoration::BuiltIn);
        let source = module.decorations(id).filter(|found| is_source(found.kind));
        let port = match class == StorageClass::Input && source.clone().next().is_some() {
            true => {
                let seen = module.decorations(id).filter(|found| !found.kind.row().orders_accesses);
                Some([self.describe_decorations(source, false)?, self.describe_decorations(seen, false)?])
            }
            false => None,
        };
        Ok(Global {
            port,
            id,
            class,
            identity: self.graph.apply("variable", &[class.word()], Sort::Opaque, &parts),
            ty: signature,
            name: None,
            sharing: self.subject.meaning.sharing(module, id),
            is_local,
            is_required: false,
            is_unread: false,
            root,
        })
    }
}

fn is_workgroup_size(module: &Module, id: Id) -> bool {
    module.op(id).is_constant()
        && module.decoration_word(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.word())
}

fn is_position(built_in: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(built_in, GlobalInvocationId | LocalInvocationId | LocalInvocationIndex | WorkgroupId)
        || matches!(built_in, SubgroupId | SubgroupLocalInvocationId)
}

impl Interface {
    pub fn variables(&self) -> impl Iterator<Item = Id> {
        self.globals.iter().map(|global| global.id)
    }

    /// Checks that the two are alike, and gives each variable of B the address of its counterpart in A.
    pub fn unite(graph: &mut Graph, interfaces: &[Self; 2]) -> std::result::Result<Places, Gap> {
        for (side, other) in [(Side::B, Side::A), (Side::A, Side::B)] {
            let is_shared = |term| interfaces[other].traits.iter().any(|&(its, _)| its == term);
            if let Some(&(_, inst)) = interfaces[side].traits.iter().find(|&&(term, _)| !is_shared(term)) {
                return Err(Cause::Interface.at(side, inst));
            }
        }
        let ports =
            interfaces.each_ref().map(|it| it.globals.iter().filter_map(|global| Some((global.port?, global.id))));
        let [of_a, of_b] = ports.map(Iterator::collect::<Vec<_>>);
        for (port @ [source, _], id) in of_b {
            if of_a.iter().any(|(its, _)| its[0] == source) && of_a.iter().all(|&(its, _)| its != port) {
                return Err(Cause::Interface.at(Side::B, id));
            }
        }
        let mut places = Places::default();
        for (number, pair) in (0..).zip(pair_variables(graph, interfaces)) {
            let mut present = Side::BOTH.into_iter().filter_map(|side| Some((side, pair[side]?)));
            let Some((side, global)) = present.next() else { continue };
            let other = present.next().map(|(_, other)| other);
            if other.map_or(global.is_required, |other| other.sharing != global.sharing) {
                return Err(Cause::Interface.at(side, global.id));
            }
            if global.is_local {
                for side in Side::BOTH.into_iter().filter(|_| global.class == StorageClass::Output) {
                    places.outputs[side].extend(pair[side].map(|global| global.id));
                }
                continue;
            }
            let is_internal = global.class == StorageClass::Workgroup && global.sharing == Sharing::Group;
            let place = match global.sharing {
                _ if is_internal && pair[Side::B].is_none_or(|global| global.is_unread) => Place::Unread,
                Sharing::ReadOnly => Place::ReadOnly,
                Sharing::Invocation | Sharing::Group => Place::Shared(places.new_class()),
                Sharing::Buffer | Sharing::Opaque => Place::Shared(AliasClass::BUFFERS),
            };
            let address = graph.apply("address", &[number], Sort::Opaque, &[global.identity]);
            for side in Side::BOTH {
                places.addresses[side].extend(pair[side].map(|global| (global.id, address)));
            }
            places.roots.insert(address, Root { place, ..global.root.clone() });
            let of_class = places.by_class.entry(global.class).or_insert(Some(place));
            *of_class = of_class.filter(|&known| known == place && place != Place::Unread);
        }
        Ok(places)
    }
}

/// Any pairing of variables with one identity is sound. The right one is needed for a proof.
fn pair_variables<'i>(graph: &mut Graph, [a, b]: &'i [Interface; 2]) -> Vec<[Option<&'i Global>; 2]> {
    let mut pairs: Vec<_> = a.globals.iter().map(|global| [Some(global), None]).collect();
    let mut by_identity = FxHashMap::<Term, Vec<usize>>::default();
    a.globals.iter().enumerate().for_each(|(at, global)| by_identity.entry(global.identity).or_default().push(at));
    let likenesses: [fn(&Global, &Global) -> bool; 5] = [
        |a, b| a.name == b.name && a.ty == b.ty && a.id == b.id,
        |a, b| a.name == b.name && a.ty == b.ty && a.is_unread == b.is_unread,
        |a, b| a.name == b.name && a.name.is_some(),
        |a, b| a.ty == b.ty,
        |_, _| true,
    ];
    let mut unpaired: Vec<&Global> = b.globals.iter().collect();
    for is_like in likenesses {
        unpaired.retain(|&global| {
            let Some(free) = by_identity.get_mut(&global.identity).filter(|_| !graph.is_spent()) else { return true };
            graph.spend(free.len() / 8);
            let found = free.iter().position(|&at| is_like(&a.globals[at], global));
            found.map(|at| pairs[free.remove(at)][Side::B] = Some(global)).is_none()
        });
    }
    pairs.extend(unpaired.into_iter().map(|global| [None, Some(global)]));
    pairs
}
