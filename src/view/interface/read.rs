//! Gathers the interface of a module.

use rustc_hash::FxHashMap;

use super::{
    Binding, Declaration, DescriptorKind, Dimension, EntryPoint, Interface, Member, SpecConstant, StageVariable, Struct,
};
use crate::base::Id;
use crate::ir::views::{self, ImageType, Mode, Variable};
use crate::ir::{Decorated, Function, Module, Type};
use crate::listing::{Operand, Operands};
use crate::meaning::layout::{self, Layouts, Major, Rules};
use crate::spec::{
    BuiltIn, Capability, Decoration, Dim, EnumKind, ExecutionMode, ExecutionModel, Op, Section, StorageClass,
};
use crate::view::words::{Vocabulary, comma_separated};

pub fn read(words: &Vocabulary) -> Interface {
    let module = &words.module;
    let mut reader = Reader { words, module, structs: Vec::new(), positions: FxHashMap::default() };
    let declared = |section, op| module.section(section).iter().filter(move |&&id| module.op(id) == op);
    let capabilities = declared(Section::Capabilities, Op::Capability).flat_map(|&id| module.operands(id).words());
    let extensions = declared(Section::Extensions, Op::Extension).map(|&id| text(module.operands(id)));
    let mut interface = Interface {
        version: module.version(),
        capabilities: sorted(capabilities.filter_map(Capability::from_word).collect()),
        extensions: sorted(extensions.collect()),
        entry_points: reader.entry_points(),
        bindings: Vec::new(),
        push_constants: Vec::new(),
        spec_constants: Vec::new(),
        others: Vec::new(),
        structs: Vec::new(),
    };
    module.globals().iter().for_each(|&id| reader.add_global(id, &mut interface));
    let is_linked = |function: &&Function| module.has_decoration(function.id, Decoration::LinkageAttributes);
    interface.others.extend(module.functions.iter().filter(is_linked).map(|function| reader.function(function)));
    interface.bindings.sort_by_key(|binding| (binding.set, binding.binding));
    interface.spec_constants.sort_by_key(|constant| constant.id);
    interface.structs = reader.structs();
    interface
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

fn text(operands: &[Operand]) -> String {
    String::from_utf8_lossy(&operands.split_string().0).into_owned()
}

struct Reader<'a> {
    words: &'a Vocabulary,
    module: &'a Module,
    /// The structs that have been mentioned so far, and where each stands among them.
    structs: Vec<Id>,
    positions: FxHashMap<Id, usize>,
}

impl Reader<'_> {
    fn entry_points(&mut self) -> Vec<EntryPoint> {
        let module = self.module;
        let mut modes = FxHashMap::<Id, Vec<Id>>::default();
        for &id in module.section(Section::ExecutionModes) {
            modes.entry(module.arg(id, 0)).or_default().push(id);
        }
        let is_size = |&id: &Id| {
            matches!(module.op(id), Op::ConstantComposite | Op::SpecConstantComposite)
                && module.decoration_word(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.word())
        };
        let built_in_size = module.globals().iter().copied().find(is_size).map(|id| module.operands(id));
        let functions: FxHashMap<Id, &Function> = module.functions.iter().map(|it| (it.id, it)).collect();

        let mut entry_points = Vec::new();
        for id in module.entry_points() {
            let Some(views::EntryPoint { model, function }) = module.view(id) else { continue };
            let is_size = |&id: &Id| {
                matches!(
                    module.view(id),
                    Some(Mode { mode: ExecutionMode::LocalSize | ExecutionMode::LocalSizeId, .. })
                )
            };
            let (sizes, modes): (Vec<Id>, Vec<Id>) =
                modes.get(&function).into_iter().flatten().copied().partition(is_size);
            let size =
                built_in_size.filter(|_| has_workgroups(model)).or(sizes.first().map(|&id| module.rest::<Mode>(id)));
            let mode = |id| self.words.choice(EnumKind::ExecutionMode, &module.operands(id)[1..]);
            let params = functions.get(&function).into_iter().flat_map(|function| &function.params);
            entry_points.push(EntryPoint {
                name: text(module.rest::<views::EntryPoint>(id)),
                stage: model,
                workgroup_size: size.and_then(|size| Some(size.first_chunk()?.map(|size| self.dimension(size)))),
                modes: sorted(modes.into_iter().map(mode).collect()),
                inputs: self.stage_variables(id, StorageClass::Input),
                outputs: self.stage_variables(id, StorageClass::Output),
                parameters: params.map(|&param| self.declaration(param, &[])).collect(),
            });
        }
        entry_points.sort_by(|a, b| (&a.name, a.stage).cmp(&(&b.name, b.stage)));
        entry_points
    }

    fn dimension(&self, size: Operand) -> Dimension {
        match size {
            Operand::Word(size) => Dimension { size: Some(size), spec_id: None },
            Operand::Id(id) => Dimension {
                size: self.module.index_value(id).or_else(|| self.default_bits(id)?.try_into().ok()),
                spec_id: self.module.decoration_word(id, Decoration::SpecId),
            },
        }
    }

    fn default_bits(&self, id: Id) -> Option<u64> {
        match self.module.op(id) {
            Op::SpecConstant => Some(self.module.operands(id).number()),
            Op::SpecConstantTrue => Some(1),
            Op::SpecConstantFalse => Some(0),
            _ => None,
        }
    }

    fn stage_variables(&mut self, entry_point: Id, class: StorageClass) -> Vec<StageVariable> {
        const FIELDS: [Decoration; 3] = [Decoration::Location, Decoration::Component, Decoration::BuiltIn];
        let module = self.module;
        let mut listed =
            sorted(module.interface(entry_point).filter(|&id| module.storage_class(id) == Some(class)).collect());
        listed.sort_by_cached_key(|&id| {
            let [location, component, built_in] = FIELDS.map(|kind| module.decoration_word(id, kind));
            (location.is_none(), location, component, built_in, self.words.name(id))
        });
        let variable = |id| {
            let [location, component, built_in] = FIELDS.map(|kind| module.decoration_word(id, kind));
            let built_in = built_in.and_then(BuiltIn::from_word);
            StageVariable { location, component, built_in, declaration: self.declaration(id, &FIELDS) }
        };
        listed.into_iter().map(variable).collect()
    }

    fn add_global(&mut self, id: Id, interface: &mut Interface) {
        let module = self.module;
        if let Some((spec_id, default_bits)) = module.decoration_word(id, Decoration::SpecId).zip(self.default_bits(id))
        {
            let default = self.words.constant(id).map(|value| value.to_string()).unwrap_or_default();
            let declaration = self.declaration(id, &[Decoration::SpecId]);
            interface.spec_constants.push(SpecConstant { id: spec_id, default, default_bits, declaration });
        }
        let Some(Variable { class }) = module.view(id) else { return };
        let is_linked = module.has_decoration(id, Decoration::LinkageAttributes);
        match (class, module.decoration_word(id, Decoration::Binding)) {
            (_, Some(binding)) => interface.bindings.push(Binding {
                set: module.decoration_word(id, Decoration::DescriptorSet).unwrap_or(0),
                binding,
                kind: descriptor_kind(module, id, class).unwrap_or(DescriptorKind::Other),
                count: module.data_type(id).map_or(Some(1), |ty| descriptor_count(module, ty)),
                declaration: self.declaration(id, &[Decoration::DescriptorSet, Decoration::Binding]),
            }),
            (StorageClass::PushConstant, _) => interface.push_constants.push(self.declaration(id, &[])),
            (StorageClass::Input | StorageClass::Output, _) => {}
            _ if class.row().is_internal && !is_linked => {}
            _ => interface.others.push(self.declaration(id, &[])),
        }
    }

    fn function(&mut self, function: &Function) -> Declaration {
        let mut declaration = self.declaration(function.id, &[]);
        let params = function.params.iter().map(|&param| self.words.type_name(self.module.type_of(param)));
        declaration.type_name += &format!("({})", comma_separated(params));
        declaration
    }

    /// `fields` are the decorations that are no qualifiers.
    fn declaration(&mut self, id: Id, fields: &[Decoration]) -> Declaration {
        let (words, module) = (self.words, self.module);
        let storage = module.view::<Variable>(id).map(|variable| variable.class);
        let ty = if storage.is_some() { module.data_type(id) } else { module.result_type(id) };
        let name = words.naming.given(id).or_else(|| words.name(id));
        let name = name.map_or_else(|| words.naming.proposal(id), str::to_owned);
        Declaration { storage, ..self.typed(name, ty, words.own_decorations(id), fields) }
    }

    fn typed(
        &mut self,
        name: String,
        ty: Option<Id>,
        decorations: Vec<Decorated>,
        fields: &[Decoration],
    ) -> Declaration {
        Declaration {
            name,
            type_name: ty.map_or_else(|| "void".to_owned(), |ty| self.words.type_name(ty)),
            storage: None,
            qualifiers: self.words.spell_decorations(decorations.into_iter().filter(|it| !fields.contains(&it.kind))),
            structure: ty.and_then(|ty| self.structure_in(ty)),
        }
    }

    fn structure_in(&mut self, ty: Id) -> Option<usize> {
        let element = self.module.innermost_element(ty);
        let ty = match self.module.decode_type(element) {
            Type::Pointer { pointee, .. } => self.module.innermost_element(pointee?),
            _ => element,
        };
        (self.module.op(ty) == Op::TypeStruct).then(|| {
            *self.positions.entry(ty).or_insert_with(|| {
                self.structs.push(ty);
                self.structs.len() - 1
            })
        })
    }

    fn structs(&mut self) -> Vec<Struct> {
        let (mut layouts, mut structs) = (Layouts::new(self.module, Rules::SCALAR), Vec::new());
        while let Some(&ty) = self.structs.get(structs.len()) {
            let members = self.members(ty, &mut layouts);
            let end = |member: &Member| Some(member.offset?.saturating_add(member.size.unwrap_or(0)));
            let size = members.iter().try_fold(0, |size, member| Some(end(member)?.max(size)));
            structs.push(Struct { name: self.words.type_name(ty), size, members });
        }
        structs
    }

    fn members(&mut self, ty: Id, layouts: &mut Layouts) -> Vec<Member> {
        const FIELDS: [Decoration; 4] =
            [Decoration::Offset, Decoration::MatrixStride, Decoration::RowMajor, Decoration::ColMajor];
        let (words, module) = (self.words, self.module);
        let member = |((index, laid), decorations): ((u32, layout::Member), _)| {
            let name = words.naming.member(ty, index).or_else(|| words.member_name(ty, index)).unwrap_or_default();
            Member {
                offset: laid.offset,
                size: laid.offset.and_then(|_| layouts.extent(laid)?.size),
                array_stride: layout::array_stride(module, laid.ty)
                    .filter(|_| module.innermost_element(laid.ty) != laid.ty),
                matrix_stride: laid.matrix_stride,
                is_row_major: laid.major == Some(Major::Row),
                declaration: self.typed(name.to_owned(), Some(laid.ty), decorations, &FIELDS),
            }
        };
        (0..).zip(layout::members(module, ty)).zip(words.member_decorations(ty)).map(member).collect()
    }
}

fn has_workgroups(stage: ExecutionModel) -> bool {
    use ExecutionModel::*;
    matches!(stage, GLCompute | Kernel | TaskEXT | MeshEXT | TaskNV | MeshNV)
}

fn descriptor_kind(module: &Module, variable: Id, class: StorageClass) -> Option<DescriptorKind> {
    use DescriptorKind::*;
    let ty = module.data_type(variable).map(|ty| module.innermost_element(ty));
    match class {
        StorageClass::StorageBuffer => return Some(StorageBuffer),
        StorageClass::Uniform if module.has_decoration(ty?, Decoration::BufferBlock) => return Some(StorageBuffer),
        StorageClass::Uniform => return Some(UniformBuffer),
        _ => {}
    }
    let (ty, is_combined) = (ty?, module.op(ty?) == Op::TypeSampledImage);
    let image = module.view::<ImageType>(if is_combined { module.arg(ty, 0) } else { ty });
    Some(match (module.op(ty), image.map(|image| (image.dim, image.sampled))) {
        (Op::TypeSampler, _) => Sampler,
        (Op::TypeAccelerationStructureKHR, _) => AccelerationStructure,
        (_, Some((Dim::SubpassData, _))) => InputAttachment,
        (_, Some((Dim::Buffer, 2))) => StorageTexelBuffer,
        (_, Some((Dim::Buffer, _))) => UniformTexelBuffer,
        (_, Some(_)) if is_combined => CombinedImageSampler,
        (_, Some((_, 2))) => StorageImage,
        (_, Some(_)) => SampledImage,
        (_, None) => return None,
    })
}

fn descriptor_count(module: &Module, mut ty: Id) -> Option<u32> {
    let mut count = 1u32;
    while let Type::Array { element, .. } | Type::RuntimeArray { element } = module.decode_type(ty) {
        (count, ty) = (count.checked_mul(module.part_count(ty)?)?, element);
    }
    Some(count)
}
