//! Each rule keeps the value, for all values of its operands at a small width.
//!
//! An expression is built twice: by the constructors, and as a table of what `eval` gives for each assignment of the
//! variables. The normal form, read literally, must give that table. The solver's circuits are held to it too.

use rustc_hash::FxHashMap;

use super::*;
use crate::equiv::proof::sat;
use crate::eval::{self, FloatFormat, Lane, Modifiers, Operation, Scalar, Shape};
use crate::meaning::FloatEnv;
use crate::spec::{Glsl, Op};

const WIDTH: u32 = 3;
const INT: Scalar = Scalar::Int { width: WIDTH };
const HALF: Scalar = Scalar::Float(FloatFormat::Half);

#[derive(Clone)]
struct Expression {
    term: Term,
    scalar: Scalar,
    /// For each assignment, its value if it has one.
    table: Vec<Option<u64>>,
}

struct Bench {
    graph: Graph,
    variables: Vec<Term>,
    assignments: Vec<Vec<u64>>,
    seed: u64,
}

impl Bench {
    /// With `count` variables that each take all of `values`.
    fn new(scalar: Scalar, count: u32, values: &[u64]) -> Self {
        let mut graph = Graph::new(FloatEnv::default(), u64::MAX);
        let variables = (0..count).map(|_| graph.variable(Sort::of(scalar))).collect();
        let assignment = |n: usize| (0..count).map(|at| values[n / values.len().pow(at) % values.len()]).collect();
        Self { graph, variables, assignments: (0..values.len().pow(count)).map(assignment).collect(), seed: 1 }
    }

    fn of_integers(count: u32) -> Self {
        Self::new(INT, count, &(0..=INT.mask()).collect::<Vec<_>>())
    }

    fn below(&mut self, bound: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.seed >> 33) as usize % bound
    }

    fn leaves(&mut self, scalar: Scalar, constants: impl IntoIterator<Item = u64>) -> Vec<Expression> {
        let column = |at: usize| self.assignments.iter().map(|values| Some(values[at])).collect();
        let variables = self.variables.iter().enumerate();
        let mut leaves: Vec<_> = variables.map(|(at, &term)| Expression { term, scalar, table: column(at) }).collect();
        for bits in constants {
            let term = self.graph.constant(Sort::of(scalar), bits);
            leaves.push(Expression { term, scalar, table: vec![Some(bits); self.assignments.len()] });
        }
        leaves
    }

    fn apply(&mut self, operation: Operation, scalar: Scalar, args: &[&Expression]) -> Expression {
        let terms: Vec<Term> = args.iter().map(|arg| arg.term).collect();
        let term = match (operation, &terms[..]) {
            (Operation::Core(Op::Select), &[condition, yes, no]) => self.graph.choice(condition, yes, no),
            _ => {
                let how = Computation { operation, result: scalar, operand: args[0].scalar, is_precise: false };
                self.graph.compute(how, &terms)
            }
        };
        let row = |at: usize| {
            let lanes = args.iter().map(|arg| Some(Lane { scalar: arg.scalar, bits: arg.table[at]? }));
            Modifiers::default().evaluate_lane(operation, scalar, &lanes.collect::<Option<Vec<_>>>()?).ok()
        };
        let expression = Expression { term, scalar, table: (0..self.assignments.len()).map(row).collect() };
        self.check(&expression, &format!("{operation:?} of {terms:?}"));
        expression
    }

    fn check(&self, Expression { term, scalar, table }: &Expression, what: &str) {
        let bounds = self.graph.bounds(*term);
        let is_nan = |bits| Lane { scalar: *scalar, bits }.float().is_some_and(f64::is_nan);
        for (values, expected) in self.assignments.iter().zip(table) {
            let Some(expected) = *expected else { continue };
            let got = self.read(*term, &mut self.variables.iter().copied().zip(values.iter().copied()).collect());
            assert!(
                got == expected || is_nan(got) && is_nan(expected),
                "{what} is {got}, not {expected}, for {values:?}"
            );
            assert!(got <= bounds.max && got & !bounds.may_be_set == 0, "{what} is {got}, outside {bounds:?}");
        }
    }

    /// The value of `term`, with no rule applied. An operation without a value gives 0.
    fn read(&self, term: Term, known: &mut FxHashMap<Term, u64>) -> u64 {
        if let Some(&bits) = known.get(&term) {
            return bits;
        }
        let graph = &self.graph;
        let args: Vec<u64> = graph.args(term).iter().map(|&arg| self.read(arg, known)).collect();
        let lane = |at: usize| Lane {
            scalar: Scalar::Int { width: graph.sort(graph.args(term)[at]).width() },
            bits: args[at],
        };
        let bits = match graph.operator(term) {
            Operator::Constant(bits) => bits,
            Operator::Choice => args[if args[0] != 0 { 1 } else { 2 }],
            Operator::Sum => {
                args[1..].chunks(2).fold(args[0], |sum, pair| sum.wrapping_add(pair[0].wrapping_mul(pair[1])))
            }
            Operator::Product => args.iter().fold(1, |product, &factor| factor.wrapping_mul(product)),
            Operator::Bitwise(Bitwise::And) => args.iter().fold(u64::MAX, |all, next| all & next),
            Operator::Bitwise(Bitwise::Or) => args.iter().fold(0, |all, next| all | next),
            Operator::Bitwise(Bitwise::Xor) => args.iter().fold(0, |all, next| all ^ next),
            Operator::Equal => (args[0] == args[1]).into(),
            Operator::Less { is_signed: false } => (args[0] < args[1]).into(),
            Operator::Less { is_signed: true } => (lane(0).signed() < lane(1).signed()).into(),
            Operator::Compute(how) => {
                let typed = |at| if how.operand == HALF { Lane { scalar: HALF, ..lane(at) } } else { lane(at) };
                let lanes: Vec<Lane> = (0..args.len()).map(typed).collect();
                Modifiers::default().evaluate_lane(how.operation, how.result, &lanes).unwrap_or(0)
            }
            other => panic!("{other:?} is not arithmetic"),
        };
        known.insert(term, bits & graph.sort(term).mask());
        known[&term]
    }

    fn pick(&mut self, pool: &[Expression], is_wanted: impl Fn(Scalar) -> bool) -> Expression {
        let fitting: Vec<_> = pool.iter().filter(|it| is_wanted(it.scalar)).collect();
        // The latest ones are the deepest.
        let back = if self.below(2) == 0 { self.below(fitting.len().min(3)) } else { self.below(fitting.len()) };
        fitting[fitting.len() - 1 - back].clone()
    }

    /// Leaves, and then `size` random operations on them and on each other.
    fn random_pool(&mut self, size: usize) -> Vec<Expression> {
        let constants = [0, 0, 0].map(|_| self.below(1 << WIDTH) as u64);
        let mut pool = self.leaves(INT, constants);
        pool.push(self.apply(Operation::Core(Op::ULessThan), Scalar::Bool, &[&pool[0], &pool[1]]));
        let (binary, unary, comparisons) = (binary(), unary(), comparisons());
        for _ in 0..size {
            let [a, b] = [0, 0].map(|_| self.pick(&pool, |scalar| scalar == INT));
            let [p, q] = [0, 0].map(|_| self.pick(&pool, |scalar| scalar == Scalar::Bool));
            let any = self.below(usize::MAX);
            pool.push(match self.below(8) {
                0..=2 => self.apply(binary[any % binary.len()], INT, &[&a, &b]),
                3 => self.apply(unary[any % unary.len()], INT, &[&a]),
                4 => self.apply(comparisons[any % comparisons.len()], Scalar::Bool, &[&a, &b]),
                5 => {
                    let op = [Op::LogicalAnd, Op::LogicalOr, Op::LogicalEqual, Op::LogicalNotEqual][any % 4];
                    self.apply(Operation::Core(op), Scalar::Bool, &[&p, &q])
                }
                _ => self.apply(Operation::Core(Op::Select), INT, &[&p, &a, &b]),
            });
        }
        pool
    }
}

fn operations(core: &[Op], glsl: &[Glsl]) -> Vec<Operation> {
    core.iter().copied().map(Operation::Core).chain(glsl.iter().copied().map(Operation::Glsl)).collect()
}

fn unary() -> Vec<Operation> {
    operations(&[Op::SNegate, Op::Not, Op::BitCount], &[Glsl::SAbs, Glsl::SSign])
}

fn binary() -> Vec<Operation> {
    use Op::*;
    let arithmetic = [IAdd, ISub, IMul, UDiv, UMod, SDiv, SRem, SMod];
    let bits = [BitwiseAnd, BitwiseOr, BitwiseXor, ShiftLeftLogical, ShiftRightLogical, ShiftRightArithmetic];
    operations(&[&arithmetic[..], &bits].concat(), &[Glsl::UMin, Glsl::UMax, Glsl::SMin, Glsl::SMax])
}

fn comparisons() -> Vec<Operation> {
    use Op::*;
    let unsigned = [IEqual, INotEqual, ULessThan, ULessThanEqual, UGreaterThan, UGreaterThanEqual];
    operations(&[&unsigned[..], &[SLessThan, SLessThanEqual, SGreaterThan, SGreaterThanEqual]].concat(), &[])
}

#[test]
fn every_integer_operation_of_every_other_keeps_its_value() {
    let mut bench = Bench::of_integers(1);
    let leaves = bench.leaves(INT, 0..=INT.mask());
    let mut inner = leaves.clone();
    inner.extend(unary().into_iter().map(|operation| bench.apply(operation, INT, &[&leaves[0]])));
    for (operation, other) in binary().into_iter().flat_map(|it| leaves.iter().map(move |other| (it, other))) {
        inner.extend([[&leaves[0], other], [other, &leaves[0]]].map(|args| bench.apply(operation, INT, &args)));
    }
    for a in &inner {
        unary().into_iter().for_each(|operation| _ = bench.apply(operation, INT, &[a]));
        for (operations, result) in [(binary(), INT), (comparisons(), Scalar::Bool)] {
            for (operation, b) in operations.into_iter().flat_map(|it| leaves.iter().map(move |b| (it, b))) {
                bench.apply(operation, result, &[a, b]);
                bench.apply(operation, result, &[b, a]);
            }
        }
    }
}

#[test]
fn what_a_quotient_leaves_is_the_remainder() {
    let mut bench = Bench::of_integers(2);
    let leaves = bench.leaves(INT, 0..=INT.mask());
    let mut apply = |op, a: &Expression, b: &Expression| bench.apply(Operation::Core(op), INT, &[a, b]);
    let half = apply(Op::ShiftRightLogical, &leaves[0], &leaves[3]);
    for a in [&leaves[0], &leaves[1], &half] {
        for (m, n) in leaves.iter().flat_map(|m| leaves.iter().map(move |n| (m, n))) {
            let quotient = apply(Op::UDiv, &leaves[0], m);
            let multiple = apply(Op::IMul, &quotient, n);
            apply(Op::ISub, a, &multiple);
        }
    }
    for n in &leaves[4..] {
        let quotient = apply(Op::UDiv, &leaves[0], n);
        let multiple = apply(Op::IMul, &quotient, n);
        assert_eq!(apply(Op::ISub, &leaves[0], &multiple).term, apply(Op::UMod, &leaves[0], n).term);
    }
}

#[test]
fn fields_and_clamps_keep_their_values() {
    let mut bench = Bench::of_integers(2);
    let leaves = bench.leaves(INT, 0..=INT.mask());
    for operation in operations(&[Op::BitFieldUExtract], &[Glsl::UClamp, Glsl::SClamp]) {
        for (a, b) in leaves.iter().flat_map(|a| leaves.iter().map(move |b| (a, b))) {
            let once = bench.apply(operation, INT, &[&leaves[0], a, b]);
            bench.apply(operation, INT, &[&once, a, b]);
            bench.apply(operation, INT, &[&once, b, a]);
        }
    }
}

#[test]
fn every_chain_of_conversions_keeps_its_value() {
    let mut bench = Bench::of_integers(1);
    let mut values = bench.leaves(INT, [3, 5]);
    values.push(bench.apply(Operation::Core(Op::BitwiseAnd), INT, &[&values[0], &values[1]]));
    for _ in 0..3 {
        let steps = [Op::UConvert, Op::SConvert].into_iter().flat_map(|op| (2..=5).map(move |width| (op, width)));
        let pairs = steps.flat_map(|step| values.iter().map(move |value| (step, value)));
        let convert = |((op, width), value)| bench.apply(Operation::Core(op), Scalar::Int { width }, &[value]);
        values = pairs.map(convert).collect();
    }
}

#[test]
fn a_cast_regroups_the_bits_from_the_lowest() {
    let mut bench = Bench::of_integers(2);
    let (pair, wide) = (Shape::vector(INT, 2), Shape::scalar(Scalar::Int { width: 2 * WIDTH }));
    let cast = |from, result| Whole {
        operation: Operation::Core(Op::Bitcast),
        result,
        operands: [from][..].into(),
        is_precise: false,
    };
    let joined = bench.graph.compute_whole(cast(pair, wide), &bench.variables);
    let table = bench.assignments.iter().map(|values| Some(values[0] | values[1] << WIDTH)).collect();
    bench.check(&Expression { term: joined[0], scalar: wide.scalar, table }, "the cast");
    let parts = bench.graph.compute_whole(cast(wide, pair), &joined);
    for (term, leaf) in parts.into_iter().zip(bench.leaves(INT, [])) {
        bench.check(&Expression { term, ..leaf }, "the cast back");
    }
}

#[test]
fn random_expressions_keep_their_values_when_built_settled_and_substituted() {
    let mut bench = Bench::of_integers(2);
    for _ in 0..300 {
        let pool = bench.random_pool(24);
        for expression in &pool {
            let context = bench.pick(&pool, |scalar| scalar == Scalar::Bool);
            let within =
                expression.table.iter().zip(&context.table).map(|(value, holds)| value.filter(|_| *holds == Some(1)));
            let term = bench.graph.settle(expression.term, context.term);
            bench.check(&Expression { term, table: within.collect(), ..*expression }, "the settled term");

            let (image, mut substitution) = (bench.pick(&pool, |scalar| scalar == INT), Substitution::default());
            substitution.bind(bench.variables[0], image.term);
            let row = |at: usize| expression.table[at & !(INT.mask() as usize) | image.table[at]? as usize];
            let (term, table) =
                (substitution.apply(&mut bench.graph, expression.term), (0..image.table.len()).map(row).collect());
            bench.check(&Expression { term, table, ..*expression }, "the translated term");
        }
    }
}

#[test]
fn the_solver_refutes_only_what_no_values_meet() {
    let (mut bench, mut refuted) = (Bench::of_integers(2), 0);
    for _ in 0..1500 {
        let pool = bench.random_pool(10);
        let [goal, context] = [0, 0].map(|_| bench.pick(&pool, |scalar| scalar == Scalar::Bool));
        let value = bench.pick(&pool, |scalar| scalar == INT);
        let constant = bench.below(1 << WIDTH) as u64;
        let constant = bench.leaves(INT, [constant]).pop().unwrap();
        let is_equal = bench.apply(Operation::Core(Op::IEqual), Scalar::Bool, &[&value, &constant]);
        for goal in [goal, is_equal] {
            if let Some(enough) = sat::refute(&mut bench.graph, goal.term, context.term, &[]) {
                refuted += usize::from(bench.graph.and(goal.term, context.term) != Term::never());
                assert!(bench.graph.implies(context.term, enough));
                assert!(goal.table.iter().zip(&context.table).all(|both| both != (&Some(1), &Some(1))));
            }
        }
    }
    assert!(refuted > 100, "{refuted}");
}

#[test]
fn every_float_operation_of_every_other_keeps_its_value() {
    use Op::*;
    let numbers = [0.0, 1.0, 0.5, 3.3, 6e-8, 65504.0, f64::INFINITY].into_iter().flat_map(|x: f64| [x, -x]);
    let values: Vec<u64> = numbers.chain([f64::NAN]).map(|x| FloatFormat::Half.encode(x)).collect();
    let unary =
        operations(&[FNegate], &[Glsl::FAbs, Glsl::FSign, Glsl::Floor, Glsl::Ceil, Glsl::Trunc, Glsl::RoundEven]);
    let binary = operations(&[FAdd, FSub, FMul, FDiv], &[Glsl::FMin, Glsl::FMax, Glsl::NMin, Glsl::NMax]);
    let ordered = [FOrdEqual, FOrdNotEqual, FOrdLessThan, FOrdLessThanEqual, FOrdGreaterThan, FOrdGreaterThanEqual];
    let unordered =
        [FUnordEqual, FUnordNotEqual, FUnordLessThan, FUnordLessThanEqual, FUnordGreaterThan, FUnordGreaterThanEqual];

    // One variable takes every half, and two take each kind of half.
    let mut bench = Bench::new(HALF, 1, &(0..=HALF.mask()).collect::<Vec<_>>());
    let leaves = bench.leaves(HALF, values[..4].iter().copied());
    for (&operation, constant) in binary[..4].iter().flat_map(|it| leaves[1..].iter().map(move |leaf| (it, leaf))) {
        bench.apply(operation, HALF, &[&leaves[0], constant]);
    }
    let mut bench = Bench::new(HALF, 2, &values);
    let mut operands = bench.leaves(HALF, values[..6].iter().copied());
    for at in 0..2 {
        operands.push(bench.apply(unary[0], HALF, &[&operands[at]]));
    }
    for a in &operands {
        for (&first, &second) in unary.iter().flat_map(|first| unary.iter().map(move |second| (first, second))) {
            let inner = bench.apply(first, HALF, &[a]);
            bench.apply(second, HALF, &[&inner]);
        }
        for b in &operands {
            for &operation in &binary {
                let result = bench.apply(operation, HALF, &[a, b]);
                bench.apply(unary[0], HALF, &[&result]);
            }
            for op in [ordered, unordered].concat() {
                bench.apply(Operation::Core(op), Scalar::Bool, &[a, b]);
            }
            for clamp in operations(&[], &[Glsl::FClamp, Glsl::NClamp]) {
                let once = bench.apply(clamp, HALF, &[&operands[0], a, b]);
                bench.apply(clamp, HALF, &[&once, a, b]);
            }
        }
    }
}

#[test]
fn a_product_of_matrices_is_the_dot_products_that_eval_computes() {
    let (mut graph, shape) =
        (Graph::new(FloatEnv::default(), u64::MAX), |rows, columns| Shape { scalar: HALF, rows, columns });
    for (op, result, operands) in [
        (Op::MatrixTimesMatrix, shape(2, 4), [shape(2, 3), shape(3, 4)]),
        (Op::MatrixTimesVector, shape(2, 1), [shape(2, 3), shape(3, 1)]),
        (Op::VectorTimesMatrix, shape(2, 1), [shape(3, 1), shape(3, 2)]),
        (Op::OuterProduct, shape(2, 3), [shape(2, 1), shape(3, 1)]),
    ] {
        let mut numbers = (1..).map(|n| FloatFormat::Half.encode(f64::from(n * n % 23 - 9)));
        let values = operands.map(|shape| eval::Value::new(shape, numbers.by_ref().take(shape.lane_count())));
        let args: Vec<Term> =
            values.iter().flat_map(|it| &it.lanes).map(|&bits| graph.constant(Sort::Bits(16), bits)).collect();
        let whole = Whole { operation: Operation::Core(op), result, operands: operands[..].into(), is_precise: false };
        let lanes = graph.compute_whole(whole, &args).into_iter().filter_map(|term| graph.bits(term));
        assert_eq!(Ok(eval::Value::new(result, lanes)), eval::evaluate(Operation::Core(op), result, &values), "{op:?}");
    }
}
