//! What stands outside the functions.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::locals::Locals;
use super::page::{Line, Page};
use super::speller::{Context, Speller};
use super::statements;
use crate::base::Id;
use crate::ir::views::{EntryPoint, Mode, Variable};
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::spec::{Decoration, EnumKind, Op, Section, StorageClass, Version};
use crate::view::words::{Vocabulary, comma_separated, quoted};

/// What the module asks of a device, and its entry points.
pub fn header(context: &Context) -> Vec<Line> {
    let (words, module, mut page) = (context.words, &context.words.module, Page::default());
    let all = |section: Section, op: Op| module.section(section).iter().copied().filter(move |&id| module.op(id) == op);
    let arguments = |section, op| all(section, op).flat_map(|id| words.global_arguments(id));
    let model = arguments(Section::MemoryModel, Op::MemoryModel);
    let capabilities: BTreeSet<String> = arguments(Section::Capabilities, Op::Capability).collect();
    let (version, model, capabilities) = (module.version(), comma_separated(model), comma_separated(capabilities));
    page.write(0, None, &format!("module spirv({version}) model({model}) capabilities({capabilities});"));
    for extension in arguments(Section::Extensions, Op::Extension).collect::<BTreeSet<String>>() {
        page.write(0, None, &format!("extension {extension};"));
    }
    let is_usual = |op| matches!(op, Op::Capability | Op::Extension | Op::MemoryModel | Op::EntryPoint);
    let sections = [Section::Capabilities, Section::Extensions, Section::MemoryModel, Section::EntryPoints];
    let unusual = sections.iter().flat_map(|&section| module.section(section)).filter(|&&id| !is_usual(module.op(id)));
    page.lines.extend(in_order(context, &unusual.copied().collect::<Vec<_>>()));
    entry_points(words).iter().for_each(|line| page.write(0, None, line));
    page.lines
}

/// `entry GLCompute "main" = main modes(LocalSize(8, 8, 1));`
fn entry_points(words: &Vocabulary) -> Vec<String> {
    let module = &words.module;
    let mut modes = FxHashMap::<Id, BTreeSet<String>>::default();
    for &id in module.section(Section::ExecutionModes) {
        if let Some(Mode { function, .. }) = module.view(id) {
            modes.entry(function).or_default().insert(words.choice(EnumKind::ExecutionMode, &module.operands(id)[1..]));
        }
    }
    let listable: BTreeSet<Id> = module.globals().iter().copied().filter(|&id| is_listable(module, id)).collect();
    let line = |id| {
        let EntryPoint { model, function } = module.view(id)?;
        let name = quoted(&module.rest::<EntryPoint>(id).split_string().0);
        let mut line = format!("entry {model:?} {name} = {}", words.global(function));
        if let Some(modes) = modes.get(&function) {
            line += &format!(" modes({})", comma_separated(modes));
        }
        let listed: BTreeSet<Id> = module.interface(id).collect();
        if listed != listable {
            let names: BTreeSet<String> = listed.into_iter().map(|id| words.global(id).to_string()).collect();
            line += &format!(" uses({})", comma_separated(names));
        }
        Some(line + ";")
    };
    module.entry_points().filter_map(line).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Whether an entry point that uses `id` has to list it.
fn is_listable(module: &Module, id: Id) -> bool {
    module.view::<Variable>(id).is_some_and(|Variable { class }| {
        module.version() >= Version::V1_4 || matches!(class, StorageClass::Input | StorageClass::Output)
    })
}

/// Constants and types, then the variables by what the outside knows them by.
pub fn globals(context: &Context) -> Vec<Line> {
    let (words, module) = (context.words, &context.words.module);
    let is_shown = |&id: &Id| match module.op(id) {
        Op::TypeForwardPointer => false,
        op => (words.name(id).is_some() || !op.has_result()) && words.block_variable(id).is_none(),
    };
    let strings = module.section(Section::Sources).iter().copied().filter(|&id| words.name(id).is_some());
    let mut ids: Vec<Id> = strings.chain(module.globals().iter().copied().filter(is_shown)).collect();
    words.naming.sort(&mut ids);
    ids.sort_by_cached_key(|&id| {
        let Variable { class } = module.view(id)?;
        let numbers = [Decoration::DescriptorSet, Decoration::Binding, Decoration::Location, Decoration::BuiltIn];
        Some((group(class), numbers.map(|kind| module.decoration_word(id, kind).unwrap_or(u32::MAX))))
    });
    let mut page = Page { lines: in_order(context, &ids) };
    let strides: BTreeSet<String> = module.globals().iter().filter_map(|&ty| pointer_stride(words, ty)).collect();
    if !strides.is_empty() {
        page.write(0, None, &format!("pointers({});", comma_separated(strides)));
    }
    page.lines
}

/// A pointer's type is spelt without its stride, which is shown again in the arithmetic that it counts for.
fn pointer_stride(words: &Vocabulary, ty: Id) -> Option<String> {
    let is_pointer = matches!(words.module.decode_type(ty), Type::Pointer { .. }) && words.name(ty).is_none();
    let stride = words.module.decoration_word(ty, Decoration::ArrayStride).filter(|_| is_pointer)?;
    Some(format!("{} stride {stride}", words.type_name(ty)))
}

fn group(class: StorageClass) -> u8 {
    match class {
        StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer => 0,
        StorageClass::PushConstant => 1,
        StorageClass::Input => 2,
        StorageClass::Output => 3,
        StorageClass::Workgroup => 5,
        StorageClass::Private => 6,
        _ => 4,
    }
}

pub fn in_order(context: &Context, ids: &[Id]) -> Vec<Line> {
    let locals = Locals::default();
    let mut writer = Writer { words: context.words, speller: context.speller(&locals), page: Page::default() };
    ids.iter().for_each(|&id| writer.declare(id));
    writer.page.lines
}

struct Writer<'a> {
    words: &'a Vocabulary,
    speller: Speller<'a>,
    page: Page,
}

impl Writer<'_> {
    fn declare(&mut self, id: Id) {
        let (words, module) = (self.words, &self.words.module);
        if !module.op(id).has_result() {
            return statements::write(&mut self.page, 0, &[self.speller.statement(id)]);
        }
        let (qualifiers, name) = (words.qualifiers(&words.own_decorations(id)), self.speller.name(id));
        match module.op(id) {
            Op::TypeStruct => self.structure(id, &format!("{qualifiers}struct {name}"), ""),
            op if op.is_type() => {
                self.page.write(0, None, &format!("{qualifiers}using {name} = {};", words.spell_type(id)))
            }
            op if op.is_variable() => self.variable(id),
            Op::String => self.page.write(0, None, &format!("const string {name} = {};", self.speller.definition(id))),
            _ if !self.is_constant(id) => {
                statements::write(&mut self.page, 0, &[self.speller.statement(id)]);
            }
            _ => {
                let (ty, value) = (words.type_name(module.type_of(id)), self.speller.definition(id));
                self.page.write(0, Some(id), &format!("{qualifiers}const {ty} {name} = {value};"));
            }
        }
    }

    fn is_constant(&self, id: Id) -> bool {
        let module = &self.words.module;
        module.value_type(id) != Type::Void && !module.op(id).is_graph_part() && module.storage_class(id).is_none()
    }

    fn variable(&mut self, id: Id) {
        let (words, module) = (self.words, &self.words.module);
        let (Some(Variable { class }), ty) = (module.view(id), module.data_type(id)) else { return };
        let mut decorations = words.own_decorations(id);
        let name = self.speller.name(id);
        let initializer =
            module.initializer(id).map(|value| format!(" = {}", self.speller.value(value))).unwrap_or_default();
        let element = ty.map(|ty| module.innermost_element(ty));
        let is_opaque = element.is_some_and(|element| matches!(module.decode_type(element), Type::Other(_)));
        let mut storage = match class {
            StorageClass::UniformConstant if is_opaque => "uniform".to_owned(),
            _ if module.op(id) == Op::UntypedVariableKHR => Vocabulary::storage(class) + " untyped",
            _ => Vocabulary::storage(class),
        };
        let Some((block, ty)) = element.zip(ty).filter(|&(block, _)| words.block_variable(block) == Some(id)) else {
            let (qualifiers, ty) =
                (words.qualifiers(&decorations), ty.map_or("void".to_owned(), |ty| words.type_name(ty)));
            return self.page.write(0, Some(id), &format!("{qualifiers}{storage} {ty} {name}{initializer};"));
        };
        if class == StorageClass::Uniform && module.has_decoration(block, Decoration::BufferBlock) {
            storage = "buffer".to_owned();
        }
        decorations.extend(words.own_decorations(block).into_iter().filter(|found| found.kind != Decoration::Block));
        let head = format!("{}{storage} {}", words.qualifiers(&decorations), words.type_name(block));
        let instance = match words.split_array(ty) {
            _ if words.is_anonymous(id) => String::new(),
            _ if ty == block => format!(" {name}"),
            (element, dimensions) if element == block && words.name(ty).is_none() => format!(" {name}{dimensions}"),
            _ => format!(" {name} as {}", words.type_name(ty)),
        };
        self.structure(block, &head, &(instance + &initializer));
    }

    /// Members that nothing is said of share a line, if they are few.
    fn structure(&mut self, ty: Id, head: &str, tail: &str) {
        let words = self.words;
        let member = |((index, part), decorations): ((u32, Id), Vec<_>)| {
            let name = words.member_name(ty, index).unwrap_or_default();
            format!("{}{} {name};", words.qualifiers(&decorations), words.type_name(part))
        };
        let members: Vec<String> =
            (0..).zip(words.module.operands(ty).ids()).zip(words.member_decorations(ty)).map(member).collect();
        let line = format!("{head} {{ {} }}{tail};", members.join(" "));
        if Page::fits(&line) && (members.len() <= 1 || words.module.decorations(ty).all(|found| found.member.is_none()))
        {
            return self.page.write(0, None, &line);
        }
        self.page.write(0, None, &format!("{head} {{"));
        members.iter().for_each(|member| self.page.write(1, None, member));
        self.page.write(0, None, &format!("}}{tail};"));
    }
}
