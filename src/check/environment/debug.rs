//! The operands of `NonSemantic.Shader.DebugInfo` and `NonSemantic.DebugPrintf` instructions.

use crate::check::frame::*;
use crate::spec::{DebugOp, ExtSet};

pub const RULES: &[Rule] =
    &[Rule::each("debug.import", ops!(ExtInstImport), import), Rule::each("debug.operands", Op::is_ext_inst, extended)];

#[derive(Clone, Copy)]
enum Kind {
    Any,
    Text,
    /// A 32-bit integer constant.
    Number,
    Source,
    Scope,
    Type,
    /// One such instruction.
    Debug(DebugOp),
    Storage,
    Function,
}

/// The kinds of the first operands.
fn kinds(op: DebugOp) -> &'static [Kind] {
    use DebugOp::*;
    use Kind::*;
    match op {
        DebugCompilationUnit => &[Number, Number, Source, Number],
        DebugSource => &[Text, Text],
        DebugSourceContinued => &[Text],
        DebugTypeBasic => &[Text, Any, Number],
        DebugTypePointer => &[Any, Number, Number],
        DebugTypeQualifier => &[Type, Number],
        DebugTypeArray => &[Type],
        DebugTypeVector => &[Debug(DebugTypeBasic), Number],
        DebugTypeMatrix => &[Debug(DebugTypeVector), Number],
        DebugTypedef => &[Text, Any, Source, Number, Number, Scope],
        DebugTypeFunction => &[Number],
        DebugTypeComposite => &[Text, Any, Source, Number, Number, Scope, Text, Any, Number],
        DebugTypeMember => &[Text, Type, Source, Number, Number, Any, Any, Number],
        DebugGlobalVariable => &[Text, Type, Source, Number, Number, Scope, Text],
        DebugFunctionDeclaration => &[Text, Type, Source, Number, Number, Scope, Text, Number],
        DebugFunction => &[Text, Debug(DebugTypeFunction), Source, Number, Number, Scope, Text, Number, Number],
        DebugLexicalBlock => &[Source, Number, Number, Scope, Text],
        DebugScope => &[Scope, Debug(DebugInlinedAt)],
        DebugInlinedAt => &[Number, Scope, Debug(DebugInlinedAt)],
        DebugLocalVariable => &[Text, Type, Source, Number, Number, Scope, Number, Number],
        DebugDeclare => &[Debug(DebugLocalVariable), Storage, Debug(DebugExpression)],
        DebugValue => &[Debug(DebugLocalVariable), Any, Debug(DebugExpression)],
        DebugFunctionDefinition => &[Debug(DebugFunction), Function],
        DebugLine => &[Source, Number, Number, Number, Number],
        _ => &[],
    }
}

impl Kind {
    /// What `id` must be, if it is not.
    fn lacks(self, cx: &Context, id: Id) -> Option<String> {
        use DebugOp::*;
        let (op, debug, shape) = (cx.module.op(id), cx.module.debug_op(id), cx.shape(id));
        let (holds, wanted) = match self {
            Self::Any => (true, ""),
            Self::Text => (op == Op::String, "an OpString"),
            Self::Number => {
                (op.is_constant() && shape.is_scalar(Kinds::INT) && shape.width == 32, "a 32-bit integer constant")
            }
            Self::Source => (debug == Some(DebugSource), "a DebugSource"),
            Self::Scope => (
                matches!(debug, Some(DebugCompilationUnit | DebugFunction | DebugLexicalBlock | DebugTypeComposite)),
                "a lexical scope",
            ),
            Self::Type => {
                let entry = debug.and_then(|debug| ExtSet::NonsemanticShaderDebuginfo.info().by_number(debug.word()));
                (
                    entry.map_or(cx.module.is_debug(id), |entry| entry.name().starts_with("DebugType"))
                        || debug == Some(DebugInfoNone),
                    "a debug type",
                )
            }
            Self::Debug(wanted) => return (debug != Some(wanted)).then(|| format!("a {wanted:?}")),
            Self::Storage => (op.is_variable() || op == Op::FunctionParameter, "a variable or a parameter"),
            Self::Function => (op == Op::Function, "an OpFunction"),
        };
        (!holds).then(|| wanted.to_owned())
    }
}

fn import(inst: &Subject) -> Verdict {
    let has_non_semantic = inst.version >= Version::V1_6 || inst.has_extension("SPV_KHR_non_semantic_info");
    require!(
        has_non_semantic || !inst.module.import(inst.id).is_some_and(|import| import.is_non_semantic),
        "a non-semantic set needs SPIR-V 1.6 or the extension SPV_KHR_non_semantic_info"
    );
    Ok(())
}

fn extended(inst: &Subject) -> Verdict {
    let (cx, id) = (inst.cx, inst.id);
    let Some((import, number)) = cx.module.ext_inst(id) else { return Ok(()) };
    require!(inst.op == Op::ExtInst || import.is_non_semantic, "only a non-semantic instruction can refer forward");
    let kinds = match import.set {
        Some(ExtSet::NonsemanticShaderDebuginfo) => DebugOp::from_word(number).map_or(&[][..], kinds),
        Some(ExtSet::NonsemanticDebugprintf) => &[Kind::Text],
        _ => &[],
    };
    if import.is_debug_info() || import.set == Some(ExtSet::NonsemanticDebugprintf) {
        require!(cx.module.op(inst.result()?) == Op::TypeVoid, "the result type must be void");
    }
    for (operand, kind) in inst.operands.ids().skip(1).zip(kinds) {
        kind.lacks(cx, operand).map_or(Ok(()), |wanted| fail!("{} must be {wanted}", cx.name(operand)))?;
    }
    Ok(())
}
