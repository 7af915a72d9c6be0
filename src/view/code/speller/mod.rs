//! Instructions as expressions and simple statements.

mod calls;
mod operators;
mod places;

use rustc_hash::FxHashSet;

use super::locals::Locals;
use super::statements::{Assignment, Kind, Statement};
use super::swizzles::{self, Run};
use crate::base::Id;
use crate::ir::views::{CopyObject, Extract, Insert, Select, Store};
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::spec::{Decoration, Op};
use crate::view::words::{Expr, Vocabulary};

/// What holds for all functions.
pub struct Context<'a> {
    pub words: &'a Vocabulary,
    /// Each struct and member that is decorated `RelaxedPrecision`.
    relaxed_members: FxHashSet<(Id, u32)>,
}

impl<'a> Context<'a> {
    pub fn new(words: &'a Vocabulary) -> Self {
        let relaxed = |&ty: &Id| {
            let found = words.module.decorations(ty).filter(|found| found.kind == Decoration::RelaxedPrecision);
            found.filter_map(move |found| Some((ty, found.member?)))
        };
        Self { words, relaxed_members: words.module.globals().iter().flat_map(relaxed).collect() }
    }

    pub fn speller(&'a self, locals: &'a Locals) -> Speller<'a> {
        let (words, module) = (self.words, &self.words.module);
        Speller { context: self, words, module, locals, precision: Precision::High, assigned: None }
    }
}

/// As in GLSL, an operation has the precision of what is around it, and a load that of its variable. Only one that
/// differs is marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Precision {
    High,
    Medium,
}

#[derive(Clone, Copy)]
pub struct Speller<'a> {
    context: &'a Context<'a>,
    words: &'a Vocabulary,
    module: &'a Module,
    locals: &'a Locals,
    /// Of the operation or the assignment whose operands are being spelt.
    precision: Precision,
    /// The value that is being assigned, and so has the type of its place.
    assigned: Option<Id>,
}

impl Speller<'_> {
    /// How an operand mentions `id`.
    pub fn value(self, id: Id) -> Expr {
        if self.is_place(id) {
            self.address(id)
        } else if self.locals.nesting.is_inline(id) {
            self.operation(id)
        } else if self.words.is_formula(id) {
            self.definition(id)
        } else if let Some(expr) = self.locals.folded.get(&id).cloned() {
            if self.precision == Precision::High { expr } else { expr.inside("highp") }
        } else {
            self.name(id)
        }
    }

    pub fn name(self, id: Id) -> Expr {
        self.locals.name(id).map_or_else(|| self.words.global(id), Expr::atom)
    }

    /// The statement of an instruction that is not nested.
    pub fn statement(self, id: Id) -> Statement {
        let kind = match self.module.view(id) {
            Some(Store { pointer, value }) if self.is_plain_access(id, pointer, self.module.rest::<Store>(id)) => {
                let (place, assigned) = (self.place(pointer), self.module.stores_exact_type(id).then_some(value));
                Kind::Assignment(Assignment {
                    variable: self.module.op(pointer).is_variable().then_some(pointer),
                    declaration: self.locals.is_declaring(id).then(|| self.declaration(pointer)),
                    value: Self { precision: place.precision, assigned, ..self }.value(value),
                    place: place.expr,
                })
            }
            _ if self.has_name(id) => Kind::Assignment(Assignment {
                variable: None,
                declaration: Some(self.declaration(id)),
                place: self.name(id),
                value: self.definition(id),
            }),
            _ => Kind::Simple(self.operation(id).to_string()),
        };
        Statement { origin: Some(id), kind }
    }

    /// The value that `phi` gets.
    pub fn assigned(self, phi: Id, value: Id) -> Expr {
        let is_nameless_undef = self.module.op(value) == Op::Undef && !self.has_name(value);
        if is_nameless_undef && !self.module.is_decorated(value) {
            return Expr::atom("undefined");
        }
        Self { assigned: Some(value), ..self.within(phi) }.value(value)
    }

    /// The value that `phi` gets after a branch on `condition`.
    pub fn chosen(self, phi: Id, Select { condition, yes, no }: Select) -> Expr {
        let own = self.within(phi);
        Expr::choice(own.value(condition), own.value(yes), own.value(no))
    }

    /// What stands before the name of a local or a parameter where it is declared, such as `mediump float `.
    pub fn declaration(self, id: Id) -> String {
        let (module, words) = (self.module, self.words);
        let qualifiers = words.qualifiers(&words.own_decorations(id));
        let Some(ty) = module.result_type(id) else { return qualifiers + "auto " };
        match (module.storage_class(id), module.data_type(id)) {
            (Some(_), Some(data)) if module.op(id) == Op::Variable => format!("{qualifiers}{} ", words.type_name(data)),
            (_, Some(data)) if module.op(id).is_variable() => format!("{qualifiers}untyped {} ", words.type_name(data)),
            (Some(class), Some(pointee)) if self.is_place(id) => {
                format!("{qualifiers}{}{} &", Vocabulary::address_space(class), words.type_name(pointee))
            }
            _ => format!("{qualifiers}{} ", words.type_name(ty)),
        }
    }

    /// What the instruction `id` computes, without its own decorations.
    pub fn definition(self, id: Id) -> Expr {
        let (own, module) = (self.within(id), self.module);
        let spelt = match module.op(id) {
            Op::Load => own.load(id).map(|place| place.expr),
            Op::ArrayLength => own.array_length(id),
            Op::CompositeConstruct => Some(Expr::call(self.type_of(id), own.values(id))),
            Op::CompositeExtract => own.extract(id),
            Op::CompositeInsert => own.insert(id),
            Op::VectorShuffle => swizzles::runs(module, id).map(|runs| own.shuffle(id, runs)),
            Op::VectorExtractDynamic => {
                module.args(id).map(|[vector, index]| own.value(vector).followed_by(&own.index(index)))
            }
            Op::Select => module.view(id).map(|select| own.select(select)),
            Op::CopyObject => own.copy(id),
            _ if self.is_spelt_chain(id) => Some(own.chain(id).expr),
            _ => self.words.constant(id).or_else(|| own.operator(id)),
        };
        spelt.unwrap_or_else(|| own.call(id))
    }

    /// The same with its decorations.
    fn operation(self, id: Id) -> Expr {
        let (expr, usual) = match self.load(id) {
            Some(place) => (place.expr, place.precision),
            // A handle is no number, and takes no precision from around it.
            None if matches!(self.module.op(id), Op::SampledImage | Op::Image) => {
                (self.definition(id), Precision::High)
            }
            None => (self.definition(id), self.precision),
        };
        let mut decorations = self.words.own_decorations(id);
        decorations.retain(|found| found.kind != Decoration::RelaxedPrecision);
        let expr = self.words.decorated(expr, &decorations);
        match self.precision_of(id) {
            own if own == usual => expr,
            Precision::High => expr.inside("highp"),
            Precision::Medium => expr.inside("mediump"),
        }
    }

    fn has_name(self, id: Id) -> bool {
        self.locals.name(id).or_else(|| self.words.name(id)).is_some()
    }

    fn precision_of(self, id: Id) -> Precision {
        if self.module.has_decoration(id, Decoration::RelaxedPrecision) { Precision::Medium } else { Precision::High }
    }

    /// The speller for the operands of `id`.
    fn within(self, id: Id) -> Self {
        Self { precision: self.precision_of(id), ..self }
    }

    fn type_of(self, id: Id) -> String {
        self.module.result_type(id).map(|ty| self.words.type_name(ty)).unwrap_or_default()
    }

    fn values(self, id: Id) -> impl Iterator<Item = Expr> {
        self.module.operands(id).ids().map(move |operand| self.value(operand))
    }

    /// `?:` skips one side, and takes no vector for its condition. Where that would matter, it is a call.
    fn select(self, Select { condition, yes, no }: Select) -> Expr {
        let is_plain = self.module.value_type(condition) == Type::Bool
            && [yes, no].into_iter().all(|side| self.locals.nesting.is_harmless(side));
        let [condition, yes, no] = [condition, yes, no].map(|operand| self.value(operand));
        if is_plain { Expr::choice(condition, yes, no) } else { Expr::call("select", [condition, yes, no]) }
    }

    /// Compilers copy a value only to decorate the copy, which then says it all.
    fn copy(self, id: Id) -> Option<Expr> {
        let CopyObject { value } = self.module.view(id)?;
        let is_decorated = self.module.has_decoration(id, Decoration::NonUniform) && self.precision == Precision::High;
        (is_decorated || self.has_name(id)).then(|| self.value(value))
    }

    fn extract(self, id: Id) -> Option<Expr> {
        let Extract { composite } = self.module.view(id)?;
        let path = self.literal_path(self.module.result_type(composite)?, self.module.rest::<Extract>(id))?;
        Some(self.value(composite).followed_by(&path))
    }

    /// `with(v, .x = a, .y = b)`.
    fn insert(self, id: Id) -> Option<Expr> {
        let (module, mut arguments, mut whole) = (self.module, Vec::new(), id);
        let is_in_row =
            |inner| self.locals.nesting.is_inline(inner) && !module.is_decorated(inner) && !module.is_decorated(id);
        while let Some(Insert { object, composite }) = module.view(whole).filter(|_| whole == id || is_in_row(whole)) {
            let path = self.literal_path(module.result_type(composite)?, module.rest::<Insert>(whole))?;
            arguments.push(format!("{path} = {}", self.value(object)));
            whole = composite;
        }
        arguments.push(self.value(whole).to_string());
        Some(Expr::call("with", arguments.iter().rev()))
    }

    fn shuffle(self, id: Id, runs: Vec<Run>) -> Expr {
        let part = |run: &Run| match run.vector {
            None => Expr::atom("undefined"),
            Some(vector) if run.is_whole && runs.len() > 1 => self.value(vector),
            Some(vector) => self.value(vector).followed_by(&run.swizzle),
        };
        match &runs[..] {
            [run] if matches!(self.module.value_type(id), Type::Vector { .. }) => part(run),
            _ => Expr::call(self.type_of(id), runs.iter().map(part)),
        }
    }
}
