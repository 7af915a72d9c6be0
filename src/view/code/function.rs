//! One function: its signature, its variables and its body.

use super::flow::{self, attributes};
use super::locals::Locals;
use super::nesting::Nesting;
use super::page::{Line, Page};
use super::speller::Context;
use super::statements::{self, Kind, Statement};
use super::structure::Structure;
use crate::analysis::Memory;
use crate::base::Id;
use crate::ir::Function;
use crate::ir::views::FunctionHeader;
use crate::listing::Operand;
use crate::meaning::Meaning;
use crate::spec::{Effects, EnumKind, Op};
use crate::view::words::comma_separated;

pub fn lines(context: &Context, function: &Function, meaning: &Meaning, memory: &Memory) -> Vec<Line> {
    let (words, module, mut page) = (context.words, &context.words.module, Page::default());
    if !function.has_body() {
        let signature = signature(context, function, &Locals::of_parameters(words, function));
        page.write(0, Some(function.id), &format!("{signature};"));
        return page.lines;
    }
    let structure = Structure::new(module, function);
    let nesting = Nesting::new(words, function, &structure, meaning, memory);
    let is_call = |id| meaning.effects(module, id).intersects(Effects::WRITES) && module.op(id) != Op::Load;
    let mut locals = Locals::new(words, function, &structure, nesting, is_call);
    let body = flow::body(context, function, &structure, &mut locals);

    page.write(0, Some(function.id), &format!("{} {{", signature(context, function, &locals)));
    let mut undeclared = [locals.undeclared_variables(module, function), body.undeclared].concat();
    words.naming.sort(&mut undeclared);
    statements::write(&mut page, 1, &variables(context, &locals, undeclared));
    statements::write(&mut page, 1, &body.statements);
    page.write(0, None, "}");
    page.lines
}

fn signature(context: &Context, function: &Function, locals: &Locals) -> String {
    let (words, speller) = (context.words, context.speller(locals));
    let control =
        words.module.view::<FunctionHeader>(function.id).map(|header| header.control.0).filter(|&mask| mask != 0);
    let hints = attributes(control.map(|mask| words.choice(EnumKind::FunctionControl, &[Operand::Word(mask)])));
    let params = function.params.iter().map(|&param| format!("{}{}", speller.declaration(param), speller.name(param)));
    format!("{hints}{}{}({})", speller.declaration(function.id), speller.name(function.id), comma_separated(params))
}

fn variables(context: &Context, locals: &Locals, ids: Vec<Id>) -> Vec<Statement> {
    let (module, speller) = (&context.words.module, context.speller(locals));
    let initialized = ids.iter().filter_map(|&id| {
        let text =
            format!("{}{} = {}", speller.declaration(id), speller.name(id), speller.value(module.initializer(id)?));
        Some(Statement { origin: Some(id), kind: Kind::Simple(text) })
    });
    let bare = ids.iter().copied().filter(|&id| module.initializer(id).is_none());
    flow::declarations(speller, bare).into_iter().chain(initialized).collect()
}
