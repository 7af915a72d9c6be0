//! Cooperative matrices. A size, scope or use that is a specialization constant agrees with any other.

use crate::check::frame::want::{INT32, Want};
use crate::check::frame::*;
use crate::ir::views::FunctionHeader;
use crate::spec::{
    CooperativeMatrixLayout, CooperativeMatrixOperands, CooperativeMatrixReduce, CooperativeMatrixUse as Usage,
    ExecutionMode, Scope, TensorAddressingOperands,
};

pub const RULES: &[Rule] = &[
    Rule::each("matrix.type", ops!(TypeCooperativeMatrixKHR | TypeCooperativeMatrixNV), declaration),
    Rule::module("matrix.workgroup-size", workgroup_size).when(is_declared),
    Rule::each("matrix.elementwise", is_elementwise, elementwise).when(is_declared),
    Rule::each("matrix.use", ops!(CooperativeMatrixConvertNV | CooperativeMatrixTransposeNV), change_of_use),
    Rule::each("matrix.product", ops!(CooperativeMatrixMulAddKHR | CooperativeMatrixMulAddNV), product),
    Rule::each("matrix.product-roles", ops!(CooperativeMatrixMulAddKHR), roles).pedantic(),
    Rule::each(
        "matrix.memory",
        ops!(CooperativeMatrixLoadKHR | CooperativeMatrixStoreKHR | CooperativeMatrixLoadNV | CooperativeMatrixStoreNV),
        memory,
    ),
    Rule::each("matrix.tensor", ops!(CooperativeMatrixLoadTensorNV | CooperativeMatrixStoreTensorNV), tensor),
    Rule::each("matrix.reduce", ops!(CooperativeMatrixReduceNV), reduce),
    Rule::each("matrix.per-element", ops!(CooperativeMatrixPerElementOpNV), per_element),
    Rule::each("matrix.array", ops!(CompositeConstructCoopMatQCOM | CompositeExtractCoopMatQCOM), as_array),
    Rule::each("matrix.array-cast", ops!(BitCastArrayQCOM | ExtractSubArrayQCOM), array_cast),
];

fn is_declared(cx: &Context) -> bool {
    cx.has_any(&[Capability::CooperativeMatrixKHR, Capability::CooperativeMatrixNV])
}

/// A cooperative matrix type, with what is known of its parameters.
#[derive(Clone, Copy)]
struct Matrix {
    op: Op,
    component: Id,
    scope: Option<u32>,
    rows: Option<u32>,
    columns: Option<u32>,
    usage: Option<Usage>,
}

impl Matrix {
    fn of(cx: &Context, ty: Id) -> Verdict<Self> {
        let declaration = cx.subject(ty);
        require!(cx.shape(ty).form == Form::Cooperative, "{} is not a cooperative matrix type", cx.name(ty));
        let [scope, rows, columns, usage] = [1, 2, 3, 4].map(|index| cx.known(declaration.id_at(index).ok()?));
        let component = declaration.id_at(0)?;
        Ok(Self { op: declaration.op, component, scope, rows, columns, usage: usage.and_then(Usage::from_word) })
    }

    fn at(inst: &Subject, index: usize) -> Verdict<Self> {
        Self::of(inst, inst.type_at(index)?)
    }

    fn result(inst: &Subject) -> Verdict<Self> {
        Self::of(inst, inst.result()?)
    }

    fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, ..self }
    }

    fn may_be(self, usage: Usage) -> bool {
        agree(self.usage, Some(usage))
    }

    fn expect_size_of(self, other: Self) -> Verdict {
        require!(self.op == other.op, "the matrices must be of one kind");
        require!(agree(self.scope, other.scope), "the matrices must have the same scope");
        require!(
            agree(self.rows, other.rows) && agree(self.columns, other.columns),
            "the rows and columns of the matrices do not fit"
        );
        Ok(())
    }
}

fn agree<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_none_or(|(one, other)| one == other)
}

fn declaration(inst: &Subject) -> Verdict {
    let Matrix { component, scope, .. } = Matrix::of(inst, inst.id)?;
    let is_narrow = [Scope::Workgroup, Scope::Subgroup].into_iter().any(|narrow| agree(scope, Some(narrow.word())));
    require!(is_narrow, "the scope must be Workgroup or Subgroup");
    let needs = [
        (Contents::BFLOAT16, Capability::BFloat16CooperativeMatrixKHR),
        (Contents::FLOAT8, Capability::Float8CooperativeMatrixEXT),
    ];
    for (floats, capability) in needs {
        require!(
            !inst.contains(component, floats) || inst.has(capability),
            "such components need the capability {capability:?}"
        );
    }
    Ok(())
}

/// The size of the workgroup is declared before a matrix that is spread over it.
fn workgroup_size(cx: &Context, report: &mut Report) {
    let is_spread = |&id: &Id| {
        cx.op_of(id) == Op::TypeCooperativeMatrixKHR && cx.known(cx.module.arg(id, 1)) == Some(Scope::Workgroup.word())
    };
    let globals = cx.module.globals();
    let Some(first) = globals.iter().position(|id| cx.is_sound(*id) && is_spread(id)) else { return };
    let later: rustc_hash::FxHashSet<Id> = globals[first..].iter().copied().collect();
    report.each([globals[first]], |_| {
        for entry in &cx.entry_points {
            let size =
                entry.modes.iter().find(|set| matches!(set.0, ExecutionMode::LocalSize | ExecutionMode::LocalSizeId));
            let is_declared = size.is_some_and(|set| cx.module.operands(set.1).ids().all(|id| !later.contains(&id)));
            require!(
                is_declared,
                "with the scope Workgroup, it must follow the LocalSize or LocalSizeId of {}",
                cx.name(entry.function)
            );
        }
        Ok(())
    });
}

fn is_elementwise(op: Op) -> bool {
    use Op::*;
    matches!(op, SNegate | IAdd | ISub | IMul | SDiv | Bitcast) || is_conversion(op)
}

fn is_conversion(op: Op) -> bool {
    use Op::*;
    matches!(op, ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert)
}

fn elementwise(inst: &Subject) -> Verdict {
    if inst.result_shape().form != Form::Cooperative {
        return Ok(());
    }
    let result = Matrix::result(inst)?;
    for index in 0..inst.operands.len() {
        let operand = Matrix::at(inst, index)?;
        if is_conversion(inst.op) {
            conversion(inst, operand, result)?;
        } else {
            operand.expect_size_of(result)?;
            require!(agree(operand.usage, result.usage), "the matrices must have the same use");
        }
    }
    Ok(())
}

fn conversion(inst: &Subject, from: Matrix, to: Matrix) -> Verdict {
    let transposes = inst.op == Op::CooperativeMatrixTransposeNV
        || inst.module.has_decoration(inst.id, Decoration::CooperativeMatrixTransposeEXT);
    from.expect_size_of(if transposes { to.transposed() } else { to })?;
    let leaves_accumulator = from.may_be(Usage::MatrixAccumulatorKHR);
    let may_change = inst.has(Capability::CooperativeMatrixConversionsNV) && leaves_accumulator
        || inst.has(Capability::CooperativeMatrixConversionsEXT)
            && (leaves_accumulator || to.may_be(Usage::MatrixAccumulatorKHR));
    require!(agree(from.usage, to.usage) || may_change, "the matrices must have the same use");
    require!(
        !transposes || leaves_accumulator && to.may_be(Usage::MatrixBKHR),
        "only an accumulator is transposed, and into a matrix B"
    );
    Ok(())
}

fn change_of_use(inst: &Subject) -> Verdict {
    let (from, to) = (Matrix::at(inst, 0)?, Matrix::result(inst)?);
    if inst.op == Op::CooperativeMatrixConvertNV {
        let [one, other] = [from, to].map(|matrix| inst.shape(matrix.component));
        let differ_in_sign = one.width == other.width && [one, other].iter().all(|shape| shape.kind.any_of(Kinds::INT));
        require!(from.component == to.component || differ_in_sign, "the matrices must have the same component type");
        require!(from.usage.is_none() || from.usage != to.usage, "it converts to or from an accumulator");
    }
    conversion(inst, from, to)
}

fn product(inst: &Subject) -> Verdict {
    let (a, b, c, result) = (Matrix::at(inst, 0)?, Matrix::at(inst, 1)?, Matrix::at(inst, 2)?, Matrix::result(inst)?);
    let all_agree = |values: &[Option<u32>]| values.iter().all(|&one| values.iter().all(|&other| agree(one, other)));
    require!(all_agree(&[a.scope, b.scope, c.scope, result.scope]), "the matrices must have the same scope");
    require!(all_agree(&[a.rows, c.rows, result.rows]), "A, C and the result must have as many rows");
    require!(all_agree(&[b.columns, c.columns, result.columns]), "B, C and the result must have as many columns");
    require!(agree(a.columns, b.rows), "A must have as many columns as B has rows");
    let uses = [(a, Usage::MatrixAKHR), (b, Usage::MatrixBKHR), (c, Usage::MatrixAccumulatorKHR)];
    require!(
        uses.iter().all(|&(matrix, usage)| matrix.may_be(usage)),
        "the operands must be a matrix A, a matrix B and an accumulator"
    );
    Ok(())
}

fn roles(inst: &Subject) -> Verdict {
    use CooperativeMatrixOperands as O;
    require!(Matrix::result(inst)?.may_be(Usage::MatrixAccumulatorKHR), "the result must be an accumulator");
    let mask = O(inst.word_at(3).unwrap_or(0));
    let signs = [
        O::MATRIX_A_SIGNED_COMPONENTS_KHR,
        O::MATRIX_B_SIGNED_COMPONENTS_KHR,
        O::MATRIX_C_SIGNED_COMPONENTS_KHR,
        O::MATRIX_RESULT_SIGNED_COMPONENTS_KHR,
    ];
    for (matrix, signed) in inst.operands.ids().chain([inst.id]).zip(signs) {
        require!(
            !mask.intersects(signed) || inst.shape(matrix).kind.any_of(Kinds::INT),
            "{} has no integers to be signed",
            inst.name(matrix)
        );
    }
    Ok(())
}

fn memory(inst: &Subject) -> Verdict {
    let is_portable = matches!(inst.op, Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR);
    require!(is_portable || inst.pointer_at(0)?.pointee.is_some(), "the pointer must have a type");
    let is_element = |ty| inst.shape(ty).is_scalar_or_vector(Kinds::NUMERIC);
    require!(
        inst.pointer_at(0)?.pointee.is_none_or(is_element),
        "the pointer must point to a scalar or a vector of numbers"
    );
    if is_portable {
        let rest = inst.skip(if inst.ty.is_some() { 1 } else { 2 });
        let layout = inst.known(rest.id_at(0)?).and_then(CooperativeMatrixLayout::from_word);
        let is_strided =
            matches!(layout, Some(CooperativeMatrixLayout::RowMajorKHR | CooperativeMatrixLayout::ColumnMajorKHR));
        require!(!is_strided || rest.operands.len() > 1, "this layout needs a stride");
    }
    Ok(())
}

/// The result type and the parameter types of the function `id`.
fn signature(inst: &Subject, id: Id) -> Verdict<(Id, Vec<Id>)> {
    inst.want(id, Want::Defined(Op::Function))?;
    match inst.module.decode_type(inst.subject(id).view::<FunctionHeader>()?.signature) {
        Type::Function { result, params } => Ok((result, params.ids().collect())),
        _ => fail!("{} has no function type", inst.name(id)),
    }
}

fn tensor(inst: &Subject) -> Verdict {
    use TensorAddressingOperands as O;
    require!(inst.pointer_at(0)?.pointee.is_some(), "the pointer must have a type");
    let (matrix, layout) = (Matrix::at(inst, 1)?, inst.type_at(2)?);
    let dimensions = inst.subject(layout).id_at(0).ok().and_then(|id| inst.known(id));
    // Its mask is the last literal, and only ids follow that.
    let start = inst.operands.iter().rposition(|operand| operand.word().is_some()).unwrap_or(0);
    let (mask, mut ids) = (O(inst.word_at(start)?), inst.operands[start..].ids());
    if let Some(view) = mask.intersects(O::TENSOR_VIEW).then(|| ids.next()).flatten() {
        inst.want(view, Want::Declared(Op::TypeTensorViewNV))?;
    }
    let decodes = mask.intersects(O::DECODE_FUNC);
    require!(!decodes || inst.op == Op::CooperativeMatrixLoadTensorNV, "only a load has a DecodeFunc");
    require!(decodes || !mask.intersects(O::DECODE_VECTOR_FUNC), "DecodeVectorFunc needs DecodeFunc too");
    for (index, function) in ids.enumerate() {
        let (result, params) = signature(inst, function)?;
        let lanes = inst.shape(result).lanes;
        let fits = inst.component(result) == matrix.component
            && if index == 0 { result == matrix.component } else { matches!(lanes, 2 | 4 | 8) };
        require!(
            fits,
            "{} must return the component type, and DecodeVectorFunc 2, 4 or 8 of them",
            inst.name(function)
        );
        let is_coordinate = |ty| {
            matches!(inst.module.decode_type(ty), Type::Array { element, .. } if inst.satisfies(element, INT32))
                && agree(inst.module.part_count(ty), dimensions)
        };
        let is_block = |ty| inst.shape(ty).form == Form::Pointer && inst.contains(ty, Contents::PHYSICAL_POINTER);
        let are_coordinates = |types: &[Id]| types.len() == 2 && types.iter().all(|&ty| is_coordinate(ty));
        require!(
            params.split_first().is_some_and(|(&block, rest)| is_block(block) && are_coordinates(rest)),
            "{} must take a PhysicalStorageBuffer pointer, and two arrays of a 32-bit integer for each dimension",
            inst.name(function)
        );
    }
    Ok(())
}

fn reduce(inst: &Subject) -> Verdict {
    use CooperativeMatrixReduce as R;
    let (from, to, mode) = (Matrix::at(inst, 0)?, Matrix::result(inst)?, R(inst.word_at(1)?));
    require!(from.component == to.component, "the matrices must have the same component type");
    require!(
        [from, to].iter().all(|matrix| matrix.may_be(Usage::MatrixAccumulatorKHR)),
        "both matrices must be accumulators"
    );
    let is_halved = mode.0 & !(R::ROW | R::COLUMN).0 != 0;
    require!(!is_halved || !mode.intersects(R::ROW | R::COLUMN), "2x2 excludes Row and Column");
    let (rows, columns) = match mode {
        _ if is_halved => (from.rows.map(|rows| rows / 2), from.columns.map(|columns| columns / 2)),
        R::ROW => (from.rows, None),
        R::COLUMN => (None, from.columns),
        _ => (None, None),
    };
    Matrix { rows, columns, ..from }.expect_size_of(to)?;
    let (result, params) = signature(inst, inst.id_at(2)?)?;
    require!(result == from.component && params == [result; 2], "the function must combine two components into one");
    Ok(())
}

fn per_element(inst: &Subject) -> Verdict {
    let (matrix, (result, params)) = (Matrix::result(inst)?, signature(inst, inst.id_at(1)?)?);
    require!(result == matrix.component, "the function must return the component type");
    let [row, column, element, others @ ..] = &params[..] else {
        fail!("the function must take a row, a column and a component")
    };
    let fits = inst.satisfies(*row, INT32) && inst.satisfies(*column, INT32) && *element == matrix.component;
    require!(fits, "the function must take a row, a column and a component");
    let arguments = inst.skip(2).operands;
    require!(
        others.len() == arguments.len(),
        "the function takes {} more arguments, not {}",
        others.len(),
        arguments.len()
    );
    for (argument, &param) in arguments.ids().zip(others) {
        let is_per_element =
            inst.shape(argument).form == Form::Cooperative && inst.component(inst.type_of(argument)?) == param;
        if !is_per_element {
            inst.expect_type(argument, param, "the parameter")?;
        }
    }
    Ok(())
}

/// The element type of an array, and its length if that is known.
fn array(cx: &Context, ty: Id) -> Verdict<(Id, Option<u32>)> {
    let Type::Array { element, .. } = cx.module.decode_type(ty) else { fail!("{} is not an array type", cx.name(ty)) };
    Ok((element, cx.module.part_count(ty)))
}

/// Each invocation holds one row of a matrix, or one column of a matrix B, as it is or packed into words.
fn as_array(inst: &Subject) -> Verdict {
    const ROW_BITS: u32 = 256;
    let (matrix, (element, len)) = match inst.op {
        Op::CompositeConstructCoopMatQCOM => (Matrix::result(inst)?, array(inst, inst.type_at(0)?)?),
        _ => (Matrix::at(inst, 0)?, array(inst, inst.result()?)?),
    };
    require!(agree(matrix.scope, Some(Scope::Subgroup.word())), "the matrix must have the scope Subgroup");
    let is_packed = element != matrix.component;
    require!(
        !is_packed || inst.satisfies(element, want::UINT32),
        "the array must hold the component type, or unsigned 32-bit integers"
    );
    let Some(usage) = matrix.usage else { return Ok(()) };
    let Shape { kind, width, .. } = inst.shape(matrix.component);
    let integers = if usage == Usage::MatrixAccumulatorKHR { 32 } else { 8 };
    let is_supported = kind == Kinds::IEEE && matches!(width, 16 | 32) || kind.any_of(Kinds::INT) && width == integers;
    require!(is_supported, "the components must be {integers}-bit integers, or 16- or 32-bit floats");
    let count = if usage == Usage::MatrixBKHR { matrix.rows } else { matrix.columns };
    let bits = count.map(|count| count.saturating_mul(width.into()));
    require!(
        usage == Usage::MatrixAccumulatorKHR || agree(bits, Some(ROW_BITS)),
        "an invocation must hold {ROW_BITS} bits of the matrix"
    );
    let wanted = if is_packed { bits.map(|bits| bits / 32) } else { count };
    require!(agree(len, wanted), "the array must have {} elements", wanted.unwrap_or(0));
    Ok(())
}

fn array_cast(inst: &Subject) -> Verdict {
    let (from, to) = (array(inst, inst.type_at(0)?)?, array(inst, inst.result()?)?);
    for (element, _) in [from, to] {
        let Shape { form, kind, width, .. } = inst.shape(element);
        let is_supported = form == Form::Scalar
            && (kind.any_of(Kinds::INT) && width == 32 || kind == Kinds::IEEE && matches!(width, 16 | 32));
        require!(is_supported, "the elements must be 32-bit integers, or 16- or 32-bit floats");
    }
    if inst.op == Op::ExtractSubArrayQCOM {
        require!(from.0 == to.0, "the arrays must have the same element type");
    } else {
        let bits = |(element, len): (Id, Option<u32>)| Some(u64::from(len?) * u64::from(inst.shape(element).width));
        require!(agree(bits(from), bits(to)), "the arrays must have the same size");
    }
    Ok(())
}
