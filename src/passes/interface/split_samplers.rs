//! Splitting combined image samplers, for APIs that have none.
//!
//! Each variable, parameter and value that holds combined ones becomes two, which are computed alike. The two meet in an
//! `OpSampledImage` just before each instruction that samples.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Diagnostic, Id};
use crate::edit::{Cursor, descriptions, remove_unused_globals, set_interface, try_edit_functions, try_replace_bodies};
use crate::ir::views::{Call, FunctionHeader, Name, Variable};
use crate::ir::{Function, Module, Type};
use crate::listing::{Operand, Operands};
use crate::meaning::holds_of_contents;
use crate::spec::{Op, OpClass, Section, StorageClass};

/// What stands for the images, and for the samplers.
type Halves = [Id; 2];

pub fn split_samplers(module: &mut Module) -> Result<bool, Diagnostic> {
    let mut split = Split { combined: combined_types(module)?, ..Split::default() };
    if split.combined.is_empty() {
        return Ok(false);
    }
    let mut insts = Vec::new();
    module.for_each_inst(|id| insts.push(id));
    for id in insts {
        if split.is_split(module, id) {
            split.halve(module, id);
        }
    }
    if split.halves.is_empty() {
        return Ok(false);
    }
    descriptions::forget(module, |id| split.halves.contains_key(&id));
    split.declare_globals(module)?;
    let signatures = split.split_parameters(module);
    try_edit_functions(module, |module, function| split.rewrite_function(module, function).map(|()| true))?;
    split.name_halves(module);
    remove_unused_globals(module, |id| split.combined.contains(&id) || signatures.contains(&id));
    Ok(true)
}

/// The combined image samplers, the arrays of them, and the pointers to either.
fn combined_types(module: &Module) -> Result<FxHashSet<Id>, Diagnostic> {
    let (mut combined, mut in_structs) = (FxHashSet::default(), FxHashSet::default());
    for &id in module.globals() {
        let mentions = |types: &FxHashSet<Id>| module.mentions(id).any(|part| types.contains(&part));
        match module.op(id) {
            Op::TypeSampledImage => _ = combined.insert(id),
            Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer if mentions(&combined) => _ = combined.insert(id),
            op if op.is_type() && op != Op::TypeFunction && (mentions(&combined) || mentions(&in_structs)) => {
                in_structs.insert(id);
            }
            Op::Variable
                if mentions(&in_structs) && module.storage_class(id) == Some(StorageClass::UniformConstant) =>
            {
                let message = format!("the combined image samplers of {} are in a struct", module.describe(id));
                let help = "take it apart first, with --descriptor-composite-scalar-replacement";
                return Err(Diagnostic::error(message).at(module.place(id)).with_help(help));
            }
            _ => {}
        }
    }
    Ok(combined)
}

#[derive(Default)]
struct Split {
    combined: FxHashSet<Id>,
    types: FxHashMap<Id, Halves>,
    halves: FxHashMap<Id, Halves>,
}

impl Split {
    /// A bindless handle in a block or an input is a number to the host, and stays.
    fn is_split(&self, module: &Module, id: Id) -> bool {
        use StorageClass::{Function, Private, UniformConstant};
        self.is_combined(module, id)
            && match module.op(id) {
                Op::Variable => {
                    matches!(module.view(id), Some(Variable { class: UniformConstant | Private | Function }))
                }
                Op::FunctionParameter | Op::Undef | Op::Phi | Op::Select => true,
                Op::CompositeConstruct | Op::CompositeInsert => true,
                Op::AccessChain | Op::InBoundsAccessChain | Op::Load | Op::CopyObject | Op::CompositeExtract => {
                    module.args(id).is_some_and(|[from]| self.halves.contains_key(&from))
                }
                _ => false,
            }
    }

    fn is_combined(&self, module: &Module, value: Id) -> bool {
        module.op(value) != Op::Function && module.result_type(value).is_some_and(|ty| self.combined.contains(&ty))
    }

    /// Makes two copies of `id`, which still have its operands.
    fn halve(&mut self, module: &mut Module, id: Id) {
        let halves = self.half_types(module, module.type_of(id)).map(|ty| {
            let half = module.duplicate(id);
            module.set_type(half, ty);
            half
        });
        module.set_origin(halves[1], module.origin(id).helper());
        self.halves.insert(id, halves);
    }

    fn half_types(&mut self, module: &mut Module, ty: Id) -> Halves {
        let mut layers = vec![ty];
        while let Some(inner) =
            layers.last().filter(|ty| !self.types.contains_key(ty)).and_then(|&ty| wrapped(module, ty))
        {
            layers.push(inner);
        }
        for &layer in layers.iter().rev() {
            let halves = match wrapped(module, layer) {
                _ if self.types.contains_key(&layer) => continue,
                None => [module.arg(layer, 0), module.intern(Op::TypeSampler, None, &[])],
                Some(inner) => self.types[&inner].map(|half| {
                    let swap = |&operand: &Operand| if operand == inner.into() { half.into() } else { operand };
                    let operands: Vec<_> = module.operands(layer).iter().map(swap).collect();
                    module.intern(module.op(layer), None, &operands)
                }),
            };
            self.types.insert(layer, halves);
        }
        self.types[&ty]
    }

    /// The halves of `value`, which `user` needs.
    fn halves_of(&self, module: &Module, value: Id, user: Id) -> Result<Halves, Diagnostic> {
        let image_type = module.args(module.type_of(value)).map(|[image]| image);
        let is_made_here =
            |&[image, _]: &Halves| module.op(value) == Op::SampledImage && module.result_type(image) == image_type;
        let halves = self.halves.get(&value).copied().or_else(|| module.args(value).filter(is_made_here));
        halves.ok_or_else(|| refusal(module, value, user))
    }

    /// Has each of `copies` take its own half of the operands of `id`.
    fn connect(&self, module: &mut Module, id: Id, copies: Halves) -> Result<Halves, Diagnostic> {
        for position in 0..module.operands(id).len() {
            if let Some(arg) = module.operands(id)[position].id().filter(|&arg| self.is_combined(module, arg)) {
                for (copy, half) in copies.into_iter().zip(self.halves_of(module, arg, id)?) {
                    module.set_arg(copy, position, half);
                }
            }
        }
        Ok(copies)
    }

    fn or_halves<'a>(&'a self, id: &'a Id) -> &'a [Id] {
        self.halves.get(id).map_or(std::slice::from_ref(id), |halves| halves)
    }

    fn declare_globals(&self, module: &mut Module) -> Result<(), Diagnostic> {
        for id in module.globals().to_vec() {
            if let Some(&copies) = self.halves.get(&id) {
                self.connect(module, id, copies)?.into_iter().for_each(|half| module.append(half));
            } else if let Some(whole) = module.operands(id).ids().find(|arg| self.halves.contains_key(arg)) {
                return Err(refusal(module, whole, id));
            }
        }
        module.retain(Section::Globals, |_, id| !self.halves.contains_key(&id));
        for entry in module.entry_points().collect::<Vec<_>>() {
            let variables = module.interface(entry).flat_map(|id| self.or_halves(&id).to_vec()).collect();
            set_interface(module, entry, variables);
        }
        Ok(())
    }

    /// Returns the types that the functions had.
    fn split_parameters(&self, module: &mut Module) -> FxHashSet<Id> {
        let (mut functions, mut signatures) = (std::mem::take(&mut module.functions), FxHashSet::default());
        for function in &mut functions {
            if function.params.iter().any(|param| self.halves.contains_key(param)) {
                function.params = function.params.iter().flat_map(|param| self.or_halves(param)).copied().collect();
                let typed = [&function.id].into_iter().chain(&function.params);
                let types: Vec<Operand> = typed.map(|&id| module.type_of(id).into()).collect();
                let signature = module.intern(Op::TypeFunction, None, &types);
                module.update(function.id, |header: &mut FunctionHeader| {
                    signatures.insert(std::mem::replace(&mut header.signature, signature));
                });
            }
        }
        module.functions = functions;
        signatures
    }

    fn rewrite_function(&self, module: &mut Module, function: &mut Function) -> Result<(), Diagnostic> {
        for block in function.blocks.values_mut() {
            for phi in std::mem::take(&mut block.phis) {
                match self.halves.get(&phi) {
                    Some(&copies) => block.phis.extend(self.connect(module, phi, copies)?),
                    None => block.phis.push(phi),
                }
            }
            if let Some(whole) = module.operands(block.terminator).ids().find(|arg| self.halves.contains_key(arg)) {
                return Err(refusal(module, whole, block.terminator));
            }
        }
        try_replace_bodies(module, function, |module, id, code| {
            self.rewrite(&mut Cursor::before(module, id, code), id)
        })?;
        module.resolve_function(function);
        Ok(())
    }

    fn rewrite(&self, at: &mut Cursor, id: Id) -> Result<(), Diagnostic> {
        let first = at.module.args(id).and_then(|[first]| self.halves.get(&first));
        let copies = match (at.module.op(id), self.halves.get(&id), first) {
            (_, Some(&copies), _) => copies,
            (Op::Store | Op::CopyMemory, _, Some(_)) => [at.module.duplicate(id), at.module.duplicate(id)],
            (Op::Image, _, Some(&[image, _])) => {
                at.code.extend((!at.module.replace_or_copy(id, image)).then_some(id));
                return Ok(());
            }
            (Op::FunctionCall, ..) => return self.pass_halves(at, id),
            // A remark may not mention an `OpSampledImage`.
            _ if at.module.is_non_semantic(id)
                && at.module.operands(id).ids().any(|arg| self.halves.contains_key(&arg)) =>
            {
                return Ok(());
            }
            _ => return self.recombine(at, id),
        };
        at.code.extend(self.connect(at.module, id, copies)?);
        Ok(())
    }

    fn pass_halves(&self, at: &mut Cursor, call: Id) -> Result<(), Diagnostic> {
        let mut args: Vec<Operand> = Vec::new();
        for arg in at.module.rest::<Call>(call).ids() {
            if self.is_combined(at.module, arg) {
                args.extend(self.halves_of(at.module, arg, call)?.map(Operand::Id));
            } else {
                args.push(arg.into());
            }
        }
        at.module.set_rest::<Call>(call, &args);
        at.code.push(call);
        Ok(())
    }

    fn recombine(&self, at: &mut Cursor, user: Id) -> Result<(), Diagnostic> {
        for position in 0..at.module.operands(user).len() {
            let whole = at.module.operands(user)[position].id();
            let Some((&whole, halves)) = whole.and_then(|whole| self.halves.get_key_value(&whole)) else { continue };
            let (ty, op) = (at.module.type_of(whole), at.module.op(user));
            if at.module.op(ty) != Op::TypeSampledImage || matches!(op.class(), OpClass::Memory | OpClass::Composite) {
                return Err(refusal(at.module, whole, user));
            }
            let joined = at.add(Op::SampledImage, ty, halves);
            at.module.copy_decorations(whole, joined, holds_of_contents);
            at.module.set_arg(user, position, joined);
        }
        at.code.push(user);
        Ok(())
    }

    fn name_halves(&self, module: &mut Module) {
        for name in module.section(Section::Names).to_vec() {
            let Some(halves) = module.view(name).and_then(|Name { target }| self.halves.get(&target)) else { continue };
            for (&half, suffix) in halves.iter().zip(["_image", "_sampler"]) {
                let text = [&module.rest::<Name>(name).split_string().0, suffix.as_bytes()].concat();
                module.declare_name(half, &text);
            }
        }
    }
}

/// What an array holds, or a pointer points to.
fn wrapped(module: &Module, ty: Id) -> Option<Id> {
    match module.decode_type(ty) {
        Type::Array { element, .. } | Type::RuntimeArray { element } => Some(element),
        Type::Pointer { pointee, .. } => pointee,
        _ => None,
    }
}

fn refusal(module: &Module, whole: Id, user: Id) -> Diagnostic {
    let (whole, op) = (module.describe(whole), module.op(user).name());
    Diagnostic::error(format!("the combined image sampler {whole} cannot be split for this {op}"))
        .at(module.place(user))
        .with_help("--legalize-hlsl traces those in structs and in the results of functions to their variables")
}
