//! Instructions as calls, which is the spelling that every one has: `name<type>(operands)`.

use super::Speller;
use crate::base::Id;
use crate::ir::Type;
use crate::ir::views::{Call, ExtInst, ImageType};
use crate::listing::{Operand, Operands};
use crate::spec::{
    EnumKind, ExtSet, Glsl, ImageOperands, MemorySemantics, Op, OpClass, OperandKind, OperandSpec, Quantity, Scope,
};
use crate::view::words::{Expr, Spelling, lower_camel, quoted};

struct Parts {
    name: String,
    arguments: Vec<String>,
}

impl Speller<'_> {
    pub(super) fn call(self, id: Id) -> Expr {
        let module = self.module;
        if let Some(Call { callee }) = module.view(id) {
            return Expr::call(self.name(callee), module.rest::<Call>(id).ids().map(|argument| self.value(argument)));
        }
        if let Some(image) = self.image_handle(id) {
            return image;
        }
        let Parts { name, arguments } =
            self.extended(id).or_else(|| self.sampling(id)).unwrap_or_else(|| self.core(id));
        if self.has_name(id) || self.assigned == Some(id) || self.is_type_implied(id) {
            Expr::call(name, arguments)
        } else {
            Expr::call(format_args!("{name}<{}>", self.type_of(id)), arguments)
        }
    }

    fn arguments(self, specs: &[OperandSpec], operands: &[Operand]) -> Vec<String> {
        self.words.arguments(specs, operands, &|id| self.value(id))
    }

    fn function_name(self, id: Id, own_name: &str) -> String {
        match self.spelling(id) {
            Some(Spelling::Function(name)) => name.to_owned(),
            _ => lower_camel(own_name),
        }
    }

    /// What GLSL leaves unsaid is left out: an empty mask at the end, and the usual scopes.
    fn core(self, id: Id) -> Parts {
        let (op, operands) = (self.module.op(id), self.module.operands(id));
        let mut name = self.function_name(id, op.name().trim_start_matches("Op"));
        let mut arguments = self.arguments(op.argument_specs(), operands);
        let is =
            |at: usize, word: u32| operands.get(at).and_then(|operand| self.words.count(operand.id()?)) == Some(word);
        let workgroup = Scope::Workgroup.word();
        let shared = (MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY).0;
        match op.class() {
            OpClass::Atomic => {
                let end = 2 + op.argument_specs().iter().filter(|it| it.kind == OperandKind::IdMemorySemantics).count();
                if is(1, Scope::Device.word()) && (2..end).all(|at| is(at, 0)) {
                    arguments.drain(1..end);
                }
            }
            OpClass::NonUniform
                if is(0, Scope::Subgroup.word()) && op.argument_specs()[0].kind == OperandKind::IdScope =>
            {
                if let Some(operation) = name.strip_prefix("groupNonUniform") {
                    name = format!("subgroup{operation}");
                    arguments.remove(0);
                }
            }
            _ if matches!(op, Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR) => {
                arguments[2] += &self.stride(self.module.arg(id, 1));
            }
            OpClass::Barrier if op == Op::ControlBarrier && is(0, workgroup) && is(1, workgroup) && is(2, shared) => {
                return Parts { name: "barrier".to_owned(), arguments: Vec::new() };
            }
            _ => {}
        }
        let optional = op.argument_specs().iter().filter(|spec| spec.quantity == Quantity::Optional);
        if optional.count() == 1 && operands.last() == Some(&Operand::Word(0)) {
            let is_optional =
                op.argument_specs().get(arguments.len() - 1).is_some_and(|it| it.quantity == Quantity::Optional);
            arguments.pop_if(|last| is_optional && last == "None");
        }
        Parts { name, arguments }
    }

    fn extended(self, id: Id) -> Option<Parts> {
        let (module, ExtInst { set, number }) = (self.module, self.module.view(id)?);
        let known = module.import(set).and_then(|import| import.set);
        let entry = known.and_then(|known| known.info().by_number(number));
        let name = match (known, entry) {
            (Some(ExtSet::GlslStd450), Some(entry)) => self.function_name(id, entry.name()),
            (Some(ExtSet::NonsemanticDebugprintf), Some(_)) => "debugPrintfEXT".to_owned(),
            (Some(ExtSet::OpenclStd100), Some(entry)) => format!("cl::{}", entry.name()),
            _ => {
                let set = quoted(&module.operands(set).split_string().0);
                format!("{set}::{}", entry.map_or_else(|| number.to_string(), |entry| entry.name().to_owned()))
            }
        };
        let specs = entry.map(|entry| entry.operands()).unwrap_or_default();
        Some(Parts { name, arguments: self.arguments(specs, module.rest::<ExtInst>(id)) })
    }

    /// `textureLod(s, uv, lod)` and the like, where GLSL has a level or gradients as plain arguments.
    fn sampling(self, id: Id) -> Option<Parts> {
        let (op, operands) = (self.module.op(id), self.module.operands(id));
        let Some(Spelling::Function(stem)) = self.spelling(id).filter(|_| op.class() == OpClass::Image) else {
            return None;
        };
        let (leading, [Operand::Word(mask), rest @ ..]) =
            operands.split_at(operands.iter().position(|it| it.id().is_none())?)
        else {
            return None;
        };
        let first = ImageOperands(mask & mask.wrapping_neg());
        let (suffix, count) = match first {
            ImageOperands::LOD if op == Op::ImageFetch => ("", 1),
            ImageOperands::LOD => ("Lod", 1),
            ImageOperands::GRAD => ("Grad", 2),
            _ => return None,
        };
        let (plain, others) = rest.split_at_checked(count)?;
        let mut arguments = self.arguments(&[], &[leading, plain].concat());
        if *mask != first.0 {
            let spec = OperandSpec { kind: OperandKind::Enum(EnumKind::ImageOperands), quantity: Quantity::One };
            arguments.extend(self.arguments(&[spec], &[&[Operand::Word(mask ^ first.0)], others].concat()));
        }
        Some(Parts { name: format!("{stem}{suffix}"), arguments })
    }

    /// GLSL combines an image and a sampler with a constructor, and takes the image back out without a word.
    fn image_handle(self, id: Id) -> Option<Expr> {
        let module = self.module;
        let holds = |combined: Id, image: Id| {
            let combined = module.result_type(combined).filter(|&ty| module.op(ty) == Op::TypeSampledImage);
            combined.is_some_and(|ty| module.args(ty).map(|[image]| image) == module.result_type(image))
        };
        match (module.op(id), module.args(id)?) {
            (Op::Image, [combined]) if holds(combined, id) => Some(self.value(combined)),
            (Op::SampledImage, [image]) => {
                let ty = self.type_of(id);
                let name = ty.split_once('<').filter(|_| holds(id, image)).map_or(&ty[..], |(stem, _)| stem);
                Some(Expr::call(name, self.values(id)))
            }
            _ => None,
        }
    }

    /// Whether the type of the result is the one that a reader expects, of those that would be valid.
    fn is_type_implied(self, id: Id) -> bool {
        const INT: Type = Type::Int { width: 32, signed: true };
        const UINT: Type = Type::Int { width: 32, signed: false };
        const FLOAT: Type = Type::Float { width: 32, encoding: None };
        let (module, op) = (self.module, self.module.op(id));
        let Some(ty) = module.result_type(id) else { return true };
        let (subject, lanes) = (self.subject_type(id), module.lanes(ty));
        let component = lanes.map_or(module.decode_type(ty), |lanes| module.decode_type(lanes.component));
        match (op, module.glsl_op(id)) {
            _ if matches!(component, Type::Void | Type::Bool) && op.class() != OpClass::Memory => true,
            (Op::Dot | Op::Transpose | Op::OuterProduct, _) => true,
            (Op::ImageQuerySize | Op::ImageQuerySizeLod | Op::ImageQueryLevels | Op::ImageQuerySamples, _) => {
                component == INT
            }
            (Op::ImageQueryLod, _) => component == FLOAT,
            (Op::BitCount, _) | (_, Some(Glsl::FindILsb)) => component == INT,
            (_, Some(Glsl::PackHalf2x16 | Glsl::PackSnorm2x16 | Glsl::PackUnorm2x16)) => component == UINT,
            (_, Some(Glsl::PackSnorm4x8 | Glsl::PackUnorm4x8)) => component == UINT,
            (_, Some(_)) if matches!(component, Type::Float { .. }) => true,
            _ => match subject.and_then(|subject| self.texel_type(subject)).zip(lanes) {
                Some((texel, lanes)) => {
                    let is_comparison = op.name().contains("SampleDref") || op.name().contains("ProjDref");
                    lanes.component == texel && lanes.count == if is_comparison { 1 } else { 4 }
                }
                None => subject == Some(ty),
            },
        }
    }

    /// The type of what `id` works on: of its first operand that is no scope, or of what that points to.
    fn subject_type(self, id: Id) -> Option<Id> {
        let (module, op) = (self.module, self.module.op(id));
        let scopes = op.argument_specs().iter().take_while(|spec| spec.kind == OperandKind::IdScope).count();
        let subject = module.operands(id).ids().nth(if op.is_ext_inst() { 1 } else { scopes })?;
        module.pointee(subject).or_else(|| module.result_type(subject))
    }

    fn texel_type(self, ty: Id) -> Option<Id> {
        let image = if self.module.op(ty) == Op::TypeSampledImage { self.module.arg(ty, 0) } else { ty };
        self.module.view::<ImageType>(image).map(|image| image.texel)
    }
}
