//! The operands of the three sets that describe a source program.

use super::{Extended, imports, is_uint32_constant};
use crate::check::frame::*;
use crate::spec::{DebugOp, ExtSet, rows};

pub const RULES: &[Rule] = &[
    Rule::each("debug.operands", Op::is_ext_inst, check).when(|cx| cx.module.has_debug_info()),
    Rule::each("debug.definition", Op::is_ext_inst, definition)
        .when(|cx| imports(cx, ExtSet::NonsemanticShaderDebuginfo)),
];

/// What an operand must be. One that the older sets have as a literal is not looked at.
#[derive(Clone, Copy)]
enum Kind {
    Any,
    Text,
    /// An `OpConstant` of a 32-bit unsigned type.
    Number,
    /// As [`Self::Number`], but specialization may change it.
    OpenNumber,
    /// How many components or columns there are.
    Count,
    /// Any `OpConstant`.
    Constant,
    /// The length of one dimension of an array.
    Length,
    /// A value of an integer type, or a variable of the source.
    Index,
    Source,
    Scope,
    DebugType,
    /// A type, or a parameter of a template that stands for one.
    TypeOrParameter,
    ReturnType,
    /// What holds the value of a global variable.
    GlobalStorage,
    /// A variable or a parameter.
    Storage,
    Function,
    OneOf(&'static [DebugOp]),
    OrNone(&'static Kind),
    /// What `spirv-val` does not look at.
    Pedantic(&'static Kind),
}

/// The kinds of the first operands, and those that repeat after them.
type Row = (&'static [Kind], &'static [Kind]);

fn row(set: ExtSet, op: DebugOp) -> Row {
    use DebugOp::*;
    use Kind::*;
    const MEMBERS: &[Kind] = &[OneOf(&[DebugTypeMember, DebugFunction, DebugTypeInheritance])];
    const COMPOSITE: Kind = OneOf(&[DebugTypeComposite]);
    const SIGNATURE: Kind = OneOf(&[DebugTypeFunction]);
    const DECLARATION: Kind = OneOf(&[DebugFunctionDeclaration]);
    const LOCAL: Kind = OneOf(&[DebugLocalVariable]);
    const EXPRESSION: Kind = OneOf(&[DebugExpression]);
    const INLINED_AT: Kind = OneOf(&[DebugInlinedAt]);
    const BASIC: Kind = OneOf(&[DebugTypeBasic]);
    const SIZE: Kind = OrNone(&Constant);
    const TEXT: Kind = Pedantic(&Text);
    const SOURCE: Kind = Pedantic(&Source);
    const NUMBER: Kind = Pedantic(&Number);
    let (is_oldest, is_older) = (set == ExtSet::Debuginfo, set != ExtSet::NonsemanticShaderDebuginfo);
    let only = |kinds| -> Row { (kinds, &[]) };
    match op {
        DebugCompilationUnit if is_oldest => return only(&[Source]),
        DebugTypeFunction if is_oldest => return (&[ReturnType], &[TypeOrParameter]),
        DebugTypeComposite if is_oldest => return (&[Text, Any, Source, Any, Any, Scope, SIZE, Any], MEMBERS),
        DebugValue if is_oldest => return (&[Any, EXPRESSION], &[Index]),
        DebugLexicalBlockDiscriminator if is_oldest => return only(&[Scope, Any, Scope]),
        DebugTypeMember if is_older => {
            return only(&[Text, TypeOrParameter, Source, Any, Any, COMPOSITE, Constant, Constant, Any, Constant]);
        }
        DebugTypeInheritance if is_older => return only(&[COMPOSITE, COMPOSITE, Constant, Constant]),
        DebugFunction if is_older => {
            return only(&[Text, SIGNATURE, Source, Any, Any, Scope, Text, Any, Any, OrNone(&Function), DECLARATION]);
        }
        _ => {}
    }
    rows! { op, DebugOp;
        only(&[]) => { DebugInfoNone DebugNoScope DebugNoLine }
        only(&[Number, Number, Source, Number]) => { DebugCompilationUnit }
        only(&[Text, Text]) => { DebugSource }
        only(&[Text]) => { DebugSourceContinued DebugStoragePath }
        only(&[Text, Number]) => { DebugBuildIdentifier }
        only(&[OneOf(&[DebugFunction]), OneOf(&[DebugCompilationUnit]), Text, Text]) => { DebugEntryPoint }

        only(&[Text, Constant, Number, Number, Number]) => { DebugTypeBasic }
        only(&[DebugType, Number, Number]) => { DebugTypePointer DebugTypeQualifier }
        (&[DebugType], &[Length]) => { DebugTypeArray }
        only(&[BASIC, Count]) => { DebugTypeVector }
        only(&[OneOf(&[DebugTypeVector]), Count]) => { DebugTypeMatrix }
        (&[BASIC], &[OpenNumber]) => { DebugTypeVectorIdEXT DebugTypeCooperativeMatrixKHR }
        // The set lets a typedef name any type, and compilers do so.
        only(&[Text, DebugType, Source, Number, Number, Scope]) => { DebugTypedef }
        (&[Number, ReturnType], &[TypeOrParameter]) => { DebugTypeFunction }
        (&[Text, DebugType, Source, Number, Number, Scope, Constant, Number], &[Constant, Text]) => { DebugTypeEnum }
        (&[Text, NUMBER, Source, Number, Number, Scope, Text, SIZE, Number], MEMBERS) => { DebugTypeComposite }
        only(&[Text, TypeOrParameter, Source, Number, Number, Constant, Constant, Number, Constant])
            => { DebugTypeMember }
        only(&[COMPOSITE, Constant, Constant, Number]) => { DebugTypeInheritance }
        only(&[Pedantic(&DebugType), Pedantic(&COMPOSITE)]) => { DebugTypePtrToMember }

        (
            &[OneOf(&[DebugTypeComposite, DebugFunction])],
            &[OneOf(&[DebugTypeTemplateParameter, DebugTypeTemplateTemplateParameter])],
        ) => { DebugTypeTemplate }
        only(&[Text, DebugType, OrNone(&Constant), Source, Number, Number]) => { DebugTypeTemplateParameter }
        only(&[TEXT, TEXT, SOURCE, NUMBER, NUMBER]) => { DebugTypeTemplateTemplateParameter }
        (&[TEXT, SOURCE, NUMBER, NUMBER], &[Pedantic(&TypeOrParameter)]) => { DebugTypeTemplateParameterPack }

        only(&[Text, DebugType, Source, Number, Number, Scope, Text, GlobalStorage, NUMBER, OneOf(&[DebugTypeMember])])
            => { DebugGlobalVariable }
        only(&[Text, SIGNATURE, Source, Number, Number, Scope, Text, Number, Number, DECLARATION])
            => { DebugFunction DebugFunctionDeclaration }
        only(&[OneOf(&[DebugFunction]), Function]) => { DebugFunctionDefinition }
        only(&[Source, Number, Number, Scope, Text]) => { DebugLexicalBlock }
        only(&[SOURCE, NUMBER, Pedantic(&Scope)]) => { DebugLexicalBlockDiscriminator }
        only(&[Scope, INLINED_AT]) => { DebugScope }
        only(&[Number, Scope, INLINED_AT]) => { DebugInlinedAt }
        only(&[Source, Number, Number, Number, Number]) => { DebugLine }

        only(&[Text, TypeOrParameter, Source, Number, Number, Scope, Number, Number]) => { DebugLocalVariable }
        only(&[Pedantic(&LOCAL), Pedantic(&INLINED_AT)]) => { DebugInlinedVariable }
        (&[LOCAL, Storage, EXPRESSION], &[Index]) => { DebugDeclare }
        (&[LOCAL, Any, EXPRESSION], &[Index]) => { DebugValue }
        (&[], &[Number]) => { DebugOperation }
        (&[], &[OneOf(&[DebugOperation])]) => { DebugExpression }
        only(&[Any, NUMBER, TEXT, TEXT]) => { DebugMacroDef }
        only(&[Any, NUMBER, Pedantic(&OneOf(&[DebugMacroDef]))]) => { DebugMacroUndef }
        only(&[TEXT, NUMBER, SOURCE, Any, NUMBER, NUMBER, Pedantic(&Scope)]) => { DebugImportedEntity }
    }
}

fn is_type(op: DebugOp) -> bool {
    use DebugOp::*;
    matches!(op, DebugInfoNone | DebugTypeBasic | DebugTypePointer | DebugTypeQualifier | DebugTypeArray)
        || matches!(op, DebugTypeVector | DebugTypedef | DebugTypeFunction | DebugTypeEnum | DebugTypeComposite)
        || matches!(op, DebugTypeMember | DebugTypeInheritance | DebugTypePtrToMember | DebugTypeTemplate)
        || matches!(op, DebugTypeMatrix | DebugTypeVectorIdEXT | DebugTypeCooperativeMatrixKHR)
}

impl Kind {
    /// `id` may be a forward reference, so this asks the module and not what the walk has learnt.
    fn admits(self, cx: &Context, set: ExtSet, id: Id) -> bool {
        use DebugOp::*;
        let op = cx.op_of(id);
        let debug = || cx.module.debug_op(id);
        let is_integer = || matches!(cx.module.value_type(id), Type::Int { .. });
        match self {
            Self::Any => true,
            Self::Text => op == Op::String,
            Self::Number => is_uint32_constant(cx, id),
            Self::OpenNumber => op.is_constant() && cx.module.value_type(id) == Type::Int { width: 32, signed: false },
            Self::Count => is_uint32_constant(cx, id) && matches!(cx.module.index_value(id), Some(1..=4)),
            Self::Constant => op == Op::Constant,
            Self::Length if op.is_constant() => {
                let may_be_open = set == ExtSet::NonsemanticShaderDebuginfo;
                matches!(cx.module.value_type(id), Type::Int { width: 32 | 64, .. })
                    && (may_be_open || cx.module.scalar_bits(id).is_some_and(|length| length != 0))
            }
            Self::Length => is_unsigned_variable(cx, id),
            Self::Index => is_integer() || matches!(debug(), Some(DebugLocalVariable | DebugGlobalVariable)),
            Self::Source if set == ExtSet::Debuginfo => op == Op::String,
            Self::Source => debug() == Some(DebugSource),
            Self::Scope => {
                matches!(debug(), Some(DebugCompilationUnit | DebugFunction | DebugLexicalBlock | DebugTypeComposite))
            }
            // A later version may have types that we lack.
            Self::DebugType => debug().map_or(cx.module.is_debug(id), is_type),
            Self::TypeOrParameter => {
                Self::DebugType.admits(cx, set, id)
                    || matches!(debug(), Some(DebugTypeTemplateParameter | DebugTypeTemplateTemplateParameter))
            }
            Self::ReturnType => op == Op::TypeVoid || Self::TypeOrParameter.admits(cx, set, id),
            Self::GlobalStorage => {
                op.is_variable() || op.is_constant() || matches!(debug(), Some(DebugInfoNone | DebugExpression))
            }
            Self::Storage => op.is_variable() || op == Op::FunctionParameter,
            Self::Function => op == Op::Function,
            Self::OneOf(wanted) => debug().is_some_and(|found| wanted.contains(&found)),
            Self::OrNone(kind) => kind.admits(cx, set, id) || debug() == Some(DebugInfoNone),
            Self::Pedantic(kind) => !cx.options.pedantic || kind.admits(cx, set, id),
        }
    }

    fn describe(self) -> String {
        let text = match self {
            Self::Any => "anything",
            Self::Text => "an OpString",
            Self::Number => "an OpConstant of a 32-bit unsigned type",
            Self::OpenNumber => "a constant of a 32-bit unsigned type",
            Self::Count => "an unsigned OpConstant from 1 to 4",
            Self::Constant => "an OpConstant",
            Self::Length => "a length: a constant, or an unsigned variable of the source, of 32 or 64 bits",
            Self::Index => "an integer, or a variable of the source",
            Self::Source => "a DebugSource",
            Self::Scope => "a lexical scope",
            Self::DebugType | Self::TypeOrParameter => "a debug type",
            Self::ReturnType => "a debug type or OpTypeVoid",
            Self::GlobalStorage => "a variable, a constant or DebugInfoNone",
            Self::Storage => "a variable or a parameter",
            Self::Function => "an OpFunction",
            Self::OneOf(wanted) => return wanted.iter().map(|op| format!("a {op:?}")).collect::<Vec<_>>().join(" or "),
            Self::OrNone(kind) => return format!("{} or DebugInfoNone", kind.describe()),
            Self::Pedantic(kind) => return kind.describe(),
        };
        text.to_owned()
    }
}

/// The value of an operand that one set has as a literal and another as a constant.
pub fn number_at(cx: &Context, operands: &[Operand], index: usize) -> Option<u32> {
    match *operands.get(index)? {
        Operand::Word(word) => Some(word),
        Operand::Id(id) => cx.module.index_value(id),
    }
}

/// Whether `id` describes a variable of the source that can hold the length of an array.
fn is_unsigned_variable(cx: &Context, id: Id) -> bool {
    const UNSIGNED: u32 = 6;
    let own_operands = |id, wanted: &[DebugOp]| {
        cx.module.debug_op(id).filter(|op| wanted.contains(op)).and(cx.module.operands(id).get(2..))
    };
    let variable = own_operands(id, &[DebugOp::DebugLocalVariable, DebugOp::DebugGlobalVariable]);
    let basic = variable.and_then(|operands| own_operands(operands.get(1)?.id()?, &[DebugOp::DebugTypeBasic]));
    basic.is_some_and(|basic| {
        matches!((number_at(cx, basic, 1), number_at(cx, basic, 2)), (Some(32 | 64), Some(UNSIGNED)))
    })
}

fn check(inst: &Subject) -> Verdict {
    let Some(found) = Extended::of(inst) else { return Ok(()) };
    let is_checked = match found.set {
        ExtSet::NonsemanticShaderDebuginfo | ExtSet::OpenclDebuginfo100 => true,
        ExtSet::Debuginfo => inst.options.pedantic,
        _ => false,
    };
    if !is_checked {
        return Ok(());
    }
    found.want_void()?;
    let Some(op) = DebugOp::from_word(found.number) else { return Ok(()) };
    if matches!(op, DebugOp::DebugTypeVectorIdEXT | DebugOp::DebugTypeCooperativeMatrixKHR) {
        require!(found.version() >= Some(101), "it needs version 101 of its set");
    }
    if let (DebugOp::DebugTypeVector, Some(&Operand::Word(count))) = (op, found.inst.operands.get(1)) {
        require!(matches!(count, 1..=4) || inst.has(Capability::Kernel), "a vector has from 1 to 4 components");
    }
    let (first, repeated) = row(found.set, op);
    for (operand, kind) in found.inst.operands.iter().zip(first.iter().chain(repeated.iter().cycle())) {
        if let Operand::Id(id) = *operand {
            require!(kind.admits(inst, found.set, id), "{} must be {}", inst.name(id), kind.describe());
        }
    }
    Ok(())
}

fn definition(inst: &Subject) -> Verdict {
    if inst.module.debug_op(inst.id) != Some(DebugOp::DebugFunctionDefinition) {
        return Ok(());
    }
    let Some(function) = inst.function_of(inst.id) else { return Ok(()) };
    require!(inst.facts[inst.id].home == inst.facts[function.id].home, "it must be in the first block of its function");
    let defined = inst.skip(2).id_at(1)?;
    require!(
        defined == function.id || inst.op_of(defined) != Op::Function,
        "it must be in the function that it defines, {}",
        inst.name(defined)
    );
    Ok(())
}
