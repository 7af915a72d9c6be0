//! Each row of the tables in `spec`, put on a small module: the recipes keep what the row says, and no more.
//!
//! The modules need not be valid, since few names suit every place.

use super::facts::Settings;
use super::pass::{Context, Pass};
use super::recipes::Recipe;
use super::split::Split;
use crate::base::Diagnostic;
use crate::ir::Module;
use crate::source::Source;
use crate::spec::{
    BuiltIn, Changes, Decoration, Entry, EnumKind, ExecutionMode, FloatControl, OnSplit, OnValue, OperandKind,
    Presence, Sharing, StorageClass,
};
use crate::text;

const RECIPES: [Recipe; 3] = [Recipe::Speed, Recipe::Size, Recipe::Legalize];

#[derive(Default)]
struct Shader<'a> {
    interface: &'a str,
    header: &'a str,
    globals: &'a str,
    code: &'a str,
}

impl Shader<'_> {
    fn lower(&self) -> Module {
        let Self { interface, header, globals, code } = self;
        let text = format!(
            r#"; Version: 1.6
            OpCapability Shader
            OpMemoryModel Logical GLSL450
            OpEntryPoint ClosestHitKHR %main "main" %in %out %real {interface}
            {header}
            %void = OpTypeVoid
            %bool = OpTypeBool
            %uint = OpTypeInt 32 0
            %float = OpTypeFloat 32
            %zero = OpConstant %uint 0
            %two = OpConstant %uint 2
            %in_uint = OpTypePointer Input %uint
            %out_uint = OpTypePointer Output %uint
            %out_float = OpTypePointer Output %float
            %in = OpVariable %in_uint Input
            %out = OpVariable %out_uint Output
            %real = OpVariable %out_float Output
            {globals}
            %main_type = OpTypeFunction %void
            %main = OpFunction %void None %main_type
            %entry = OpLabel
            {code}
            OpReturn
            OpFunctionEnd"#
        );
        let listing = Source::new("row.spvasm", text.as_str()).read(None);
        Module::lower(listing.unwrap_or_else(|errors| panic!("{errors:?} in {text}"))).unwrap()
    }

    /// Requires `pattern` to be in the result of each recipe `count` times.
    #[track_caller]
    fn leaves(&self, count: usize, pattern: &str) {
        RECIPES.into_iter().for_each(|recipe| self.leaves_under(recipe, count, pattern));
    }

    #[track_caller]
    fn leaves_under(&self, recipe: Recipe, count: usize, pattern: &str) {
        let mut module = self.lower();
        let mut context = Context::new(&module, Settings::default());
        recipe.run::<Diagnostic>(&mut module, &mut |pass, module| pass.run(module, &mut context)).unwrap();
        assert_count(module, count, pattern);
    }
}

#[track_caller]
fn assert_count(module: Module, count: usize, pattern: &str) {
    let text = String::from_utf8(text::print(&module.raise())).unwrap();
    assert_eq!(text.matches(pattern).count(), count, "`{pattern}` in\n{text}");
}

/// Each enumerant of `kind`, with its spelling and some operands.
fn spelt<T>(kind: EnumKind, from_word: fn(u32) -> Option<T>) -> impl Iterator<Item = (T, String)> {
    kind.info().enumerants.rows.iter().map(move |entry| (from_word(entry.number).unwrap(), spelling(entry)))
}

fn spelling(entry: &Entry) -> String {
    let operands = entry.operands().iter().map(|operand| match operand.kind {
        OperandKind::IdRef | OperandKind::IdScope => "%two",
        OperandKind::LiteralString => r#""text""#,
        OperandKind::Enum(EnumKind::LinkageType) => "Import",
        OperandKind::Enum(kind) => kind.info().enumerants.rows[0].name(),
        _ => "32",
    });
    [entry.name()].into_iter().chain(operands).collect::<Vec<_>>().join(" ")
}

fn decorations() -> impl Iterator<Item = (Decoration, String)> {
    spelt(EnumKind::Decoration, Decoration::from_word)
}

/// Reads `%subject` twice with `between` in between, and needs both values.
fn two_loads(between: &str) -> String {
    format!(
        "%first = OpLoad %uint %subject\n{between}\n%second = OpLoad %uint %subject
        %both = OpIMul %uint %first %second\nOpStore %out %both"
    )
}

const BARRIER: &str = "OpMemoryBarrier %two %zero";
const INPUT: &str = "%subject = OpVariable %in_uint Input";

#[test]
fn a_decoration_keeps_an_unused_variable_unless_it_is_inert() {
    for (kind, spelling) in decorations() {
        let header = &format!("OpDecorate %subject {spelling}");
        let stays = kind.row().presence != Presence::Inert;
        Shader { interface: "%subject", header, globals: INPUT, code: "" }.leaves(stays.into(), "%subject = ");

        let header = &format!("OpMemberDecorate %Block 0 {spelling}");
        let globals = "%Block = OpTypeStruct %uint\n%to_block = OpTypePointer Input %Block
            %subject = OpVariable %to_block Input";
        Shader { interface: "%subject", header, globals, code: "" }.leaves(stays.into(), "%subject = ");
    }
}

#[test]
fn a_decoration_that_orders_accesses_keeps_both_loads() {
    for (kind, spelling) in decorations() {
        let header = &format!("OpDecorate %subject {spelling}");
        let shader = Shader { interface: "%subject", header, globals: INPUT, code: &two_loads("") };
        shader.leaves(if kind.row().orders_accesses { 2 } else { 1 }, "OpLoad");
    }
}

#[test]
fn a_decoration_of_a_value_stays_passes_or_goes() {
    let code = "%x = OpLoad %uint %in\n%sum = OpIAdd %uint %x %zero\nOpStore %out %sum";
    for (kind, spelling) in decorations() {
        let shader = Shader { header: &format!("OpDecorate %sum {spelling}"), code, ..Shader::default() };
        shader.leaves((kind.row().on_value == OnValue::Semantic).into(), "OpIAdd");
        shader.leaves((kind.row().on_value == OnValue::Restriction).into(), "OpDecorate %x");
    }
}

#[test]
fn a_permission_does_not_outlive_the_operands_that_it_was_given_for() {
    let code = "%x = OpLoad %uint %in\n%less = OpISub %uint %x %big\n%sum = OpIAdd %uint %less %two\nOpStore %out %sum";
    for (kind, spelling) in decorations() {
        let header = &format!("OpDecorate %sum {spelling}");
        let shader = Shader { header, globals: "%big = OpConstant %uint 100000", code, ..Shader::default() };
        let on_value = kind.row().on_value;
        shader.leaves(matches!(on_value, OnValue::Semantic | OnValue::FastMath).into(), "%less = ");
        shader.leaves((!matches!(on_value, OnValue::LowPrecision | OnValue::NoOverflow)).into(), "OpDecorate %sum");
    }
}

/// Stores `%value`, which `arm` computes on one side of a branch.
fn in_one_arm(arm: &str) -> String {
    format!(
        "%x = OpLoad %uint %in\n%test = OpIEqual %bool %x %two
        OpSelectionMerge %join None\nOpBranchConditional %test %arm %join
        %arm = OpLabel\n{arm}\nOpBranch %join
        %join = OpLabel\n%result = OpPhi %uint %zero %entry %value %arm\nOpStore %out %result"
    )
}

#[test]
fn a_promise_keeps_its_value_in_its_branch() {
    for (kind, spelling) in decorations() {
        let (header, code) = (&format!("OpDecorate %value {spelling}"), &in_one_arm("%value = OpIMul %uint %x %x"));
        let row = kind.row();
        let is_pinned = row.orders_accesses || matches!(row.on_value, OnValue::Uniformity | OnValue::NoOverflow);
        Shader { header, code, ..Shader::default() }.leaves(is_pinned.into(), "OpBranchConditional");
    }
}

#[test]
fn a_decoration_is_split_as_its_row_says() {
    let globals = "%pair = OpTypeArray %uint %two\n%to_pair = OpTypePointer Function %pair
        %to_part = OpTypePointer Function %uint";
    let code = "%whole = OpVariable %to_pair Function\n%part = OpAccessChain %to_part %whole %zero\nOpStore %part %two";
    for (kind, spelling) in decorations() {
        let shader = Shader { header: &format!("OpDecorate %whole {spelling}"), globals, code, ..Shader::default() };
        let mut module = shader.lower();
        let mut context = Context::new(&module, Settings::default());
        let is_split = Pass::Split(Split::Accessed).run(&mut module, &mut context).unwrap();
        let row = kind.row();
        assert_eq!(is_split, matches!(row.on_split, OnSplit::Copied | OnSplit::Dropped) && !row.orders_accesses);
        assert_count(module, (row.on_split != OnSplit::Dropped).into(), "OpDecorate");
    }
}

#[test]
fn a_decoration_that_fixes_members_keeps_an_unused_one() {
    let globals = "%Block = OpTypeStruct %uint %float\n%to_block = OpTypePointer PushConstant %Block
        %to_member = OpTypePointer PushConstant %uint\n%block = OpVariable %to_block PushConstant";
    let code = "%member = OpAccessChain %to_member %block %zero\n%x = OpLoad %uint %member\nOpStore %out %x";
    for (kind, spelling) in decorations() {
        let header = &format!("OpDecorate %Block Block\nOpMemberDecorate %Block 1 {spelling}");
        let shader = Shader { interface: "%block", header, globals, code };
        shader.leaves_under(Recipe::Size, kind.row().fixes_members.into(), "%uint %float");
    }
}

#[test]
fn decorations_exclude_each_other_both_ways() {
    let pairs: Vec<_> = decorations().filter_map(|(kind, _)| Some((kind, kind.row().excludes?))).collect();
    assert!(!pairs.is_empty() && pairs.iter().all(|&(a, b)| pairs.contains(&(b, a))));
}

#[test]
fn a_built_in_is_kept_read_again_and_left_in_its_branch_as_its_row_says() {
    for (built_in, spelling) in spelt(EnumKind::BuiltIn, BuiltIn::from_word) {
        let (header, row) = (&format!("OpDecorate %subject BuiltIn {spelling}"), built_in.row());
        let with = |code| Shader { interface: "%subject", header, globals: INPUT, code };
        let (changes, twice, in_arm) =
            (row.changes != Changes::Never, two_loads(BARRIER), in_one_arm("%value = OpLoad %uint %subject"));
        with("").leaves((row.presence != Presence::Inert).into(), "%subject = ");
        with("%unused = OpLoad %uint %subject").leaves(row.enables_sample_shading.into(), "OpLoad");
        with(&twice).leaves(if changes { 2 } else { 1 }, "OpLoad");
        with(&in_arm).leaves((row.is_conditional || changes).into(), "OpBranchConditional");
    }
}

#[test]
fn a_storage_class_keeps_its_variables_stores_and_loads_as_its_row_says() {
    let classes = spelt(EnumKind::StorageClass, StorageClass::from_word);
    for (class, spelling) in classes.filter(|&(class, _)| class != StorageClass::Function) {
        let globals = &format!("%pointer = OpTypePointer {spelling} %uint\n%subject = OpVariable %pointer {spelling}");
        let (row, with) = (class.row(), |code| Shader { interface: "%subject", header: "", globals, code });
        let twice = two_loads(BARRIER);
        with("").leaves((row.presence != Presence::Inert).into(), "%subject = ");
        with("OpStore %subject %two").leaves((!row.is_internal).into(), "OpStore");
        let loads = match row.sharing {
            Sharing::ReadOnly => 1,
            Sharing::Invocation if row.is_internal => 0,
            _ => 2,
        };
        with(&twice).leaves(loads, "OpLoad");
    }
}

#[test]
fn an_execution_mode_stays_and_binds_the_floats_as_its_row_says() {
    let globals = "%one = OpConstant %float 1\n%three = OpConstant %float 3";
    for (mode, spelling) in spelt(EnumKind::ExecutionMode, ExecutionMode::from_word) {
        let header = &format!("OpExecutionMode %main {spelling}");
        let with = |code| Shader { interface: "", header, globals, code };
        let is = |controls: &[FloatControl]| mode.float_control().is_some_and(|control| controls.contains(&control));
        with("").leaves(1, header);
        let rounds = is(&[FloatControl::RoundsToZero, FloatControl::RoundsOneWay, FloatControl::Opaque]);
        with("%third = OpFDiv %float %one %three\nOpStore %real %third").leaves(rounds.into(), "OpFDiv");
        let flushes = is(&[FloatControl::FlushesDenormals, FloatControl::Opaque]);
        with("%x = OpLoad %uint %in\n%y = OpBitcast %float %x\n%same = OpFMul %float %y %one\nOpStore %real %same")
            .leaves(flushes.into(), "OpFMul");
    }
}
