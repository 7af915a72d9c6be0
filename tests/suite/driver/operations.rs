//! Each operation over boundary values: integers exactly, and floats within Vulkan's precision table.
//!
//! One shader holds all rows of a type. Every scalar travels in a 64-bit slot of the buffer, and each invocation has a
//! run of slots with the operands and the result of each row.

use std::collections::BTreeSet;
use std::fmt::Write;

use half::f16;

use super::{Dispatch, table};
use crate::support::Folder;

/// How many sets of operands each row is tried on.
const CASES: usize = 512;
const WORKGROUP: usize = 32;

/// The error that is allowed, in ULP and absolute. Doubles need only be as precise as singles.
#[derive(Clone, Copy)]
pub struct Bound {
    pub single: (f64, f64),
    pub half: (f64, f64),
}

#[derive(Clone)]
pub struct Row {
    /// An opcode, or an instruction of GLSL.std.450.
    pub name: String,
    /// The result's type and then the operands'. `T` is the type under test, `n32` a small count, `Tx2x3` a matrix of
    /// three columns, and `T+T` a struct.
    pub signature: &'static str,
    pub bound: Bound,
    pub domain: fn(&Operands) -> bool,
}

/// The scalars of all operands, in order. `width` is that of the type under test.
pub struct Operands {
    pub bits: Vec<u64>,
    pub width: u32,
}

impl Operands {
    pub fn signed(&self, index: usize) -> i64 {
        (self.bits[index] << (64 - self.width)).cast_signed() >> (64 - self.width)
    }

    pub fn float(&self, index: usize) -> f64 {
        decode(self.width, self.bits[index])
    }

    pub fn floats(&self) -> impl Iterator<Item = f64> {
        (0..self.bits.len()).map(|index| self.float(index))
    }
}

fn decode(width: u32, bits: u64) -> f64 {
    match width {
        16 => f16::from_bits(bits as u16).into(),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

fn encode(width: u32, x: f64) -> u64 {
    match width {
        16 => f16::from_f64(x).to_bits().into(),
        32 => (x as f32).to_bits().into(),
        _ => x.to_bits(),
    }
}

/// The least normal number, the greatest number, and the distance from 1 to the next.
fn limits(width: u32) -> [f64; 3] {
    match width {
        16 => [f16::MIN_POSITIVE, f16::MAX, f16::EPSILON].map(f64::from),
        32 => [f32::MIN_POSITIVE, f32::MAX, f32::EPSILON].map(f64::from),
        _ => [f64::MIN_POSITIVE, f64::MAX, f64::EPSILON],
    }
}

fn width_of(scalar: &str) -> u32 {
    scalar[1..].parse().unwrap_or(1)
}

fn boundary_values(scalar: &str) -> Vec<u64> {
    let width = width_of(scalar);
    let (mask, sign) = (u64::MAX >> (64 - width), 1 << (width - 1));
    match &scalar[..1] {
        "b" => vec![0, 1],
        "n" => vec![0, 1, 3, 7, 8, 15, 16, 31, 32, 63],
        "i" => [0, 1, 2, 3, 7, 100, sign - 1, sign, sign + 1, !0, !1, !6, 0x5a3c_96e1_7d24_b80f, 0x100_0001]
            .map(|n| n & mask)
            .into(),
        _ => {
            let [least, greatest, epsilon] = limits(width);
            let positive =
                [0.0, 0.1, 0.5, 0.75, 1.0, 1.0 + epsilon, 1.5, 2.5, 3.0, 7.25, 1000.5, least, greatest, f64::INFINITY];
            positive.into_iter().flat_map(|x| [x, -x]).chain([f64::NAN]).map(|x| encode(width, x)).collect()
        }
    }
}

/// The members, columns or components of a type.
fn parts(ty: &str) -> Vec<&str> {
    match ty.rsplit_once('x') {
        _ if ty.contains('+') => ty.split('+').collect(),
        Some((part, count)) => vec![part; count.parse().unwrap()],
        None => Vec::new(),
    }
}

fn scalars(ty: &str) -> Vec<&str> {
    if parts(ty).is_empty() { vec![ty] } else { parts(ty).into_iter().flat_map(scalars).collect() }
}

#[derive(Default)]
struct Shader {
    declared: BTreeSet<String>,
    declarations: String,
    body: String,
    values: usize,
    slots: usize,
}

impl Shader {
    fn declare(&mut self, name: String, definition: String) -> String {
        if self.declared.insert(name.clone()) {
            writeln!(self.declarations, "{name} = {definition}").unwrap();
        }
        name
    }

    fn type_id(&mut self, ty: &str) -> String {
        let (ty, ids) =
            (ty.replace('n', "i"), parts(ty).into_iter().map(|part| self.type_id(part)).collect::<Vec<_>>());
        let definition = match (&ty[..1], ty.matches('x').count()) {
            _ if ty.contains('+') => format!("OpTypeStruct {}", ids.join(" ")),
            ("b", 0) => "OpTypeBool".to_owned(),
            ("i", 0) => format!("OpTypeInt {} 0", width_of(&ty)),
            (_, 0) => format!("OpTypeFloat {}", width_of(&ty)),
            (_, 1) => format!("OpTypeVector {} {}", ids[0], ids.len()),
            _ => format!("OpTypeMatrix {} {}", ids[0], ids.len()),
        };
        self.declare(format!("%{}", ty.replace('+', "_")), definition)
    }

    fn constant(&mut self, ty: &str, value: usize) -> String {
        let ty = self.type_id(ty);
        self.declare(format!("{ty}_{value}"), format!("OpConstant {ty} {value}"))
    }

    fn value(&mut self, op: &str, ty: &str, operands: &str) -> String {
        let ty = self.type_id(ty);
        self.values += 1;
        writeln!(self.body, "%v{} = {op} {ty} {operands}", self.values).unwrap();
        format!("%v{}", self.values)
    }

    fn next_slot(&mut self) -> String {
        let (zero, offset) = (self.constant("i32", 0), self.constant("i32", self.slots * CASES));
        let index = self.value("OpIAdd", "i32", &format!("%case {offset}"));
        self.slots += 1;
        writeln!(self.body, "%slot{} = OpAccessChain %slot %buffer {zero} {index}", self.slots).unwrap();
        format!("%slot{}", self.slots)
    }

    fn load(&mut self, ty: &str) -> String {
        if !parts(ty).is_empty() {
            let parts: Vec<_> = parts(ty).into_iter().map(|part| self.load(part)).collect();
            return self.value("OpCompositeConstruct", ty, &parts.join(" "));
        }
        let (slot, zero) = (self.next_slot(), self.constant("i64", 0));
        let wide = self.value("OpLoad", "i64", &slot);
        let bits = match width_of(ty) {
            1 => return self.value("OpINotEqual", ty, &format!("{wide} {zero}")),
            64 => wide,
            width => self.value("OpUConvert", &format!("i{width}"), &wide),
        };
        if ty.starts_with('f') { self.value("OpBitcast", ty, &bits) } else { bits }
    }

    fn store(&mut self, ty: &str, value: String) {
        for (index, part) in parts(ty).into_iter().enumerate() {
            let value = self.value("OpCompositeExtract", part, &format!("{value} {index}"));
            self.store(part, value);
        }
        if parts(ty).is_empty() {
            let [zero, one] = [0, 1].map(|value| self.constant("i64", value));
            let bits = if ty.starts_with('f') { self.value("OpBitcast", &ty.replace('f', "i"), &value) } else { value };
            let wide = match width_of(ty) {
                1 => self.value("OpSelect", "i64", &format!("{bits} {one} {zero}")),
                64 => bits,
                _ => self.value("OpUConvert", "i64", &bits),
            };
            let slot = self.next_slot();
            writeln!(self.body, "OpStore {slot} {wide}").unwrap();
        }
    }

    fn add(&mut self, name: &str, types: &[String]) {
        let operands = types[1..].iter().map(|ty| self.load(ty)).collect::<Vec<_>>().join(" ");
        let result = match name.starts_with("Op") {
            true => self.value(name, &types[0], &operands),
            false => self.value("OpExtInst", &types[0], &format!("%glsl {name} {operands}")),
        };
        self.store(&types[0], result);
    }

    fn text(mut self) -> String {
        self.type_id("i32x3");
        let capabilities =
            "Shader Int8 Int16 Int64 Float16 Float64 SignedZeroInfNanPreserve DotProduct DotProductInputAll";
        let capabilities: String = capabilities.split(' ').map(|name| format!("OpCapability {name}\n")).collect();
        let modes =
            [16, 32, 64].map(|width| format!("OpExecutionMode %main SignedZeroInfNanPreserve {width}\n")).concat();
        let Self { declarations, body, .. } = self;
        format!(
            "; Version: 1.5\n{capabilities}OpExtension \"SPV_KHR_integer_dot_product\"
            %glsl = OpExtInstImport \"GLSL.std.450\"
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main \"main\" %buffer %invocation
            OpExecutionMode %main LocalSize {WORKGROUP} 1 1
            {modes}OpDecorate %invocation BuiltIn GlobalInvocationId
            OpDecorate %slots ArrayStride 8
            OpDecorate %Block Block
            OpMemberDecorate %Block 0 Offset 0
            OpDecorate %buffer DescriptorSet 0
            OpDecorate %buffer Binding 0
            {declarations}%void = OpTypeVoid
            %fn = OpTypeFunction %void
            %slots = OpTypeRuntimeArray %i64
            %Block = OpTypeStruct %slots
            %block = OpTypePointer StorageBuffer %Block
            %slot = OpTypePointer StorageBuffer %i64
            %input = OpTypePointer Input %i32x3
            %buffer = OpVariable %block StorageBuffer
            %invocation = OpVariable %input Input
            %main = OpFunction %void None %fn
            %entry = OpLabel
            %id = OpLoad %i32x3 %invocation
            %case = OpCompositeExtract %i32 %id 0
            {body}OpReturn
            OpFunctionEnd"
        )
    }
}

/// Operands in the row's domain: every combination if there are few, and else a seeded sample.
fn cases(row: &Row, operands: &[&str], width: u32) -> Vec<Vec<u64>> {
    let mut choices: Vec<_> = operands.iter().map(|scalar| boundary_values(scalar)).collect();
    if operands.len() > 3
        && operands[0].starts_with('f')
        && !(row.domain)(&Operands { bits: vec![encode(width, 1000.5); operands.len()], width })
    {
        choices.iter_mut().for_each(|values| values.retain(|&bits| decode(width, bits).abs() < 8.0));
    }
    let total =
        choices.iter().try_fold(1u64, |total, values| total.checked_mul(values.len() as u64)).unwrap_or(u64::MAX);
    let combination = |trial: u64| {
        // A large prime is a stride that visits each combination once.
        let mut number = (u128::from(trial) * 0x1fff_ffff_ffff_ffff % u128::from(total)) as usize;
        let mut digit = |values: &Vec<u64>| (values[number % values.len()], number /= values.len()).0;
        Operands { bits: choices.iter().map(&mut digit).collect(), width }
    };
    let found: Vec<_> =
        (0..total.min(1 << 18)).map(combination).filter(row.domain).take(CASES).map(|case| case.bits).collect();
    assert!(!found.is_empty(), "{} has no operands", row.name);
    found.into_iter().cycle().take(CASES).collect()
}

fn is_close(scalar: &str, bound: Bound, ours: u64, theirs: u64) -> bool {
    if ours == theirs || !scalar.starts_with('f') {
        return ours == theirs;
    }
    let width = width_of(scalar);
    let (ours, theirs, (ulps, absolute)) =
        (decode(width, ours), decode(width, theirs), if width == 16 { bound.half } else { bound.single });
    let is_flushed = theirs == 0.0 && ours != 0.0 && ours.abs() < limits(width)[0];
    let ulp = ours.abs().log2().floor().exp2() * limits(width.min(32))[2];
    ours.is_nan() && theirs.is_nan()
        || is_flushed
        || ulps + absolute > 0.0 && (ours - theirs).abs() <= ulps * ulp + absolute
}

fn compare(tested: &str, rows: &[Row]) {
    let (mut shader, mut slots, mut layout) = (Shader::default(), Vec::new(), Vec::new());
    for row in rows {
        let types: Vec<_> = row.signature.split(' ').map(|ty| ty.replace('T', tested)).collect();
        shader.add(&row.name, &types);
        let operands: Vec<_> = types[1..].iter().flat_map(|ty| scalars(ty)).collect();
        let cases = cases(row, &operands, width_of(tested));
        slots.extend((0..operands.len()).flat_map(|operand| cases.iter().map(move |case| case[operand])));
        for scalar in scalars(&types[0]) {
            layout.push((row, scalar.to_owned(), slots.len(), cases.clone()));
            slots.extend([0; CASES]);
        }
    }
    let folder = Folder::new();
    folder.write("in.spvasm", shader.text()).run(["as", "in.spvasm", "-o", "in.spv"]).success();
    let buffers = [slots.iter().flat_map(|&slot: &u64| [slot as u32, (slot >> 32) as u32]).collect()];
    let dispatch = Dispatch { folder: &folder, groups: (CASES / WORKGROUP) as u32, buffers: &buffers };
    let results = [dispatch.interpreted("in.spv", &[]), dispatch.on_driver("in.spv")];
    assert!(results[1] != buffers, "the driver wrote no result");

    let mut faults = String::new();
    for (row, scalar, start, cases) in layout {
        let result = |case| {
            results.each_ref().map(|words| {
                u64::from(words[0][2 * (start + case) + 1]) << 32 | u64::from(words[0][2 * (start + case)])
            })
        };
        if let Some((case, [ours, theirs])) =
            (0..CASES).map(result).enumerate().find(|&(_, [ours, theirs])| !is_close(&scalar, row.bound, ours, theirs))
        {
            writeln!(
                faults,
                "{} ({}) of {:x?} is {ours:x}, and {theirs:x} on the driver",
                row.name, row.signature, cases[case]
            )
            .unwrap();
        }
    }
    assert!(faults.is_empty(), "with T = {tested}:\n{faults}");
}

macro_rules! tests {
    ($($name:ident: $scalar:literal, $rows:ident;)*) => {
        $(#[test]
        #[ignore = "needs a Vulkan driver"]
        fn $name() {
            compare($scalar, &table::$rows(width_of($scalar)));
        })*
    };
}

tests! {
    integers_of_8_bits: "i8", integer_rows;
    integers_of_16_bits: "i16", integer_rows;
    integers_of_32_bits: "i32", integer_rows;
    integers_of_64_bits: "i64", integer_rows;
    halves: "f16", float_rows;
    singles: "f32", float_rows;
    doubles: "f64", float_rows;
}
