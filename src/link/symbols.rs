//! Resolving each import against the definition of its name.

use rustc_hash::FxHashMap;

use super::{Files, LinkOptions, casts};
use crate::base::{Diagnostic, Id, limits};
use crate::edit;
use crate::ir::{Function, Module};
use crate::listing::{Operand, Operands};
use crate::spec::{Capability, Decoration, LinkageType, Op, Section};

struct Symbol {
    id: Id,
    name: Vec<u8>,
    linkage: LinkageType,
}

impl Symbol {
    fn of(module: &Module, id: Id) -> Option<Self> {
        let (name, rest) = module.decoration(id, Decoration::LinkageAttributes)?.split_string();
        Some(Self { id, name, linkage: LinkageType::from_word(rest.words().next()?)? })
    }

    /// Of the symbols with one name, the first of the highest rank stands for them all.
    fn rank(&self) -> u8 {
        match self.linkage {
            LinkageType::Import => 0,
            LinkageType::Export => 2,
            _ => 1,
        }
    }

    /// A function's signature or a variable's pointer type. Equal types have been merged.
    fn ty(&self, module: &Module) -> Option<Id> {
        if module.op(self.id) == Op::Function { Some(module.arg(self.id, 1)) } else { module.result_type(self.id) }
    }

    fn error(&self, module: &Module, complaint: &str) -> Diagnostic {
        let name = String::from_utf8_lossy(&self.name);
        Diagnostic::error(format!("the symbol {name:?} {complaint}")).at(module.place(self.id))
    }
}

pub fn resolve(module: &mut Module, files: &Files, options: LinkOptions) -> Result<(), Vec<Diagnostic>> {
    let candidates = module.globals().iter().copied().chain(module.functions.iter().map(|function| function.id));
    let symbols: Vec<Symbol> = candidates.filter_map(|id| Symbol::of(module, id)).collect();
    let mut chosen: FxHashMap<&[u8], &Symbol> = FxHashMap::default();
    for symbol in &symbols {
        let best = chosen.entry(&symbol.name).or_insert(symbol);
        if symbol.rank() > best.rank() {
            *best = symbol;
        }
    }
    let pairs = || symbols.iter().map(|symbol| (symbol, chosen[&symbol.name[..]]));
    let faults = pairs().filter_map(|(symbol, chosen)| fault(module, files, options, symbol, chosen));
    let errors: Vec<_> = faults.take(limits::ERRORS).collect();
    if !errors.is_empty() {
        return Err(errors);
    }
    let misfits = pairs().filter(|(symbol, chosen)| symbol.ty(module) != chosen.ty(module));
    let signatures: FxHashMap<_, _> =
        misfits.filter_map(|(symbol, chosen)| Some((symbol.id, chosen.ty(module)?))).collect();
    if !signatures.is_empty() {
        casts::cast_arguments(module, &signatures);
    }
    for (symbol, chosen) in pairs().filter(|(symbol, chosen)| symbol.id != chosen.id) {
        module.replace_global(symbol.id, chosen.id);
    }
    remove_replaced(module);
    if !options.create_library {
        remove_exports(module);
    }
    Ok(())
}

/// What is wrong with letting `chosen` stand for `symbol`.
fn fault(module: &Module, files: &Files, options: LinkOptions, symbol: &Symbol, chosen: &Symbol) -> Option<Diagnostic> {
    let (here, there) = (files.name_of(module, symbol.id), files.name_of(module, chosen.id));
    if symbol.id == chosen.id {
        // The device provides a built-in.
        let may_stay = options.allow_partial_linkage || module.has_decoration(symbol.id, Decoration::BuiltIn);
        (symbol.linkage == LinkageType::Import && !may_stay).then(|| {
            let error = symbol.error(module, &format!("is imported by {here}, but no module exports it"));
            error.with_help("--allow-partial-linkage leaves it to a later link")
        })
    } else if symbol.linkage == LinkageType::Export {
        Some(symbol.error(module, &format!("is exported twice, by {there} and by {here}")))
    } else {
        let may_cast =
            |(one, another)| options.allow_pointer_mismatch && casts::differ_in_pointees(module, one, another);
        let (ty, wanted) = (symbol.ty(module), chosen.ty(module));
        (ty != wanted && !ty.zip(wanted).is_some_and(may_cast)).then(|| {
            let error = symbol.error(module, &format!("has another type in {here} than in {there}"));
            error.with_help(
                "the types must be the same throughout, signedness, storage classes and decorations included",
            )
        })
    }
}

fn remove_replaced(module: &mut Module) {
    let mut functions = std::mem::take(&mut module.functions);
    let orphans: Vec<Id> =
        functions.extract_if(.., |function| module.is_replaced(function.id)).flat_map(|gone| gone.trailing).collect();
    // The imports that are left must precede the definitions.
    functions.sort_by_key(Function::has_body);
    if let Some(last) = functions.last_mut() {
        last.trailing.extend(orphans);
    }
    module.functions = functions;
    edit::remove_replaced_globals(module);
}

fn remove_exports(module: &mut Module) {
    edit::remove_decorations(module, |module, id, kind| {
        kind == Decoration::LinkageAttributes
            && Symbol::of(module, id).is_some_and(|symbol| symbol.linkage != LinkageType::Import)
    });
    edit::remove_extension(module, "SPV_KHR_linkonce_odr");
    let mut has_imports = false;
    module.for_each_inst(|id| has_imports |= module.has_decoration(id, Decoration::LinkageAttributes));
    if !has_imports {
        let linkage = [Operand::Word(Capability::Linkage.word())];
        module.retain(Section::Capabilities, |module, id| module.operands(id) != linkage);
    }
}
