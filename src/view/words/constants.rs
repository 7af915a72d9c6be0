//! Constants as literals. Each says its type and all its bits.

use super::Vocabulary;
use super::expr::Expr;
use super::identifiers::quoted;
use crate::base::Id;
use crate::ir::Type;
use crate::listing::Operands;
use crate::spec::{FPEncoding, Op};
use crate::syntax::{FloatFormat, NumberType};

/// Whether the instruction is spelt out where it is used.
pub fn is_literal(op: Op) -> bool {
    matches!(
        op,
        Op::Constant | Op::ConstantTrue | Op::ConstantFalse | Op::ConstantComposite | Op::ConstantNull | Op::Undef
    )
}

impl Vocabulary {
    /// The value of a constant or a string, or the default of a specialization constant.
    pub fn constant(&self, id: Id) -> Option<Expr> {
        let (module, operands) = (&self.module, self.module.operands(id));
        if module.op(id) == Op::String {
            return Some(Expr::atom(quoted(&operands.split_string().0)));
        }
        let ty = module.result_type(id)?;
        Some(match (module.op(id), module.decode_type(ty)) {
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => Expr::atom("true"),
            (Op::ConstantFalse | Op::SpecConstantFalse, _) => Expr::atom("false"),
            (Op::Constant | Op::SpecConstant, _) if operands.len() <= 2 => self.number(ty, operands.number()),
            (Op::ConstantNull, Type::Bool | Type::Int { .. } | Type::Float { .. }) => self.number(ty, 0),
            (Op::ConstantNull, Type::Vector { element, .. }) => self.number(element, 0).inside(self.type_name(ty)),
            (Op::ConstantNull, _) => Expr::atom(self.type_name(ty) + "{}"),
            (Op::Undef, _) => Expr::atom(format!("undefined<{}>", self.type_name(ty))),
            (Op::ConstantComposite | Op::SpecConstantComposite, composite) => {
                let is_splat =
                    matches!(composite, Type::Vector { .. }) && operands.windows(2).all(|two| two[0] == two[1]);
                let parts = operands.ids().take(if is_splat { 1 } else { operands.len() });
                Expr::call(self.type_name(ty), parts.map(|part| self.global(part)))
            }
            _ => return None,
        })
    }

    /// A scalar of type `ty`.
    pub fn number(&self, ty: Id, bits: u64) -> Expr {
        let cast = |digits: String| Expr::atom(digits).inside(self.type_name(ty));
        match self.module.decode_type(ty) {
            Type::Bool => Expr::atom((bits != 0).to_string()),
            Type::Int { width: width @ 1..=64, signed } => {
                let digits = integer(bits, width, signed);
                let sign = if signed { "" } else { "u" };
                match width {
                    16 => Expr::atom(format!("{digits}{sign}s")),
                    32 => Expr::atom(format!("{digits}{sign}")),
                    64 => Expr::atom(format!("{digits}{sign}l")),
                    _ => cast(digits),
                }
            }
            Type::Float { width, encoding } => match (float(bits, width, encoding), width) {
                (Some(digits), _) if encoding.is_some() || digits.ends_with("inf") && width != 32 => cast(digits),
                (Some(digits), 16) => Expr::atom(digits + "hf"),
                (Some(digits), 64) => Expr::atom(digits + "lf"),
                (Some(digits), _) => Expr::atom(digits),
                (None, _) => self.bit_pattern(ty, bits),
            },
            _ => self.bit_pattern(ty, bits),
        }
    }

    /// An index, a length or the like, whose type says nothing.
    pub fn count(&self, id: Id) -> Option<u32> {
        self.module.index_value(id).filter(|_| self.name(id).is_none())
    }

    fn bit_pattern(&self, ty: Id, bits: u64) -> Expr {
        Expr::call(format!("bitcast<{}>", self.type_name(ty)), [format!("{bits:#x}")])
    }
}

/// A large number is in hexadecimal where that looks like a mask.
fn integer(bits: u64, width: u32, signed: bool) -> String {
    let unused = 64 - width;
    let (value, extended) = (bits << unused >> unused, ((bits << unused) as i64) >> unused);
    if signed && extended < 0 {
        return extended.to_string();
    }
    let hex = format!("{value:x}");
    let plain_digits = hex.bytes().filter(|digit| matches!(digit, b'0' | b'f')).count();
    let is_periodic = hex.len() >= 8 && hex.as_bytes()[2..] == hex.as_bytes()[..hex.len() - 2];
    let is_mask = value >= 0xff00 && !value.is_multiple_of(100) && (2 * plain_digits >= hex.len() || is_periodic);
    if is_mask { format!("0x{hex:0>0$}", hex.len().next_multiple_of(2)) } else { value.to_string() }
}

/// The fewest digits that give these bits. A NaN has none, nor has an unusual format.
fn float(bits: u64, width: u32, encoding: Option<FPEncoding>) -> Option<String> {
    let narrow = |format: FloatFormat, value: f32| {
        let rounded = (0..6).filter_map(|digits| format!("{value:.digits$e}").parse::<f32>().ok());
        let mut texts = rounded.map(|rounded| format!("{rounded:?}"));
        let is_short =
            |text: &String| value.fract() != 0.0 && NumberType::Float(format).parse(text.as_bytes()) == Ok(bits);
        texts.find(is_short).unwrap_or_else(|| format!("{value:?}"))
    };
    let digits = match (width, encoding) {
        (16, None) => narrow(FloatFormat::HALF, half::f16::from_bits(bits.try_into().ok()?).to_f32()),
        (16, Some(FPEncoding::BFloat16KHR)) => {
            narrow(FloatFormat::BFLOAT16, half::bf16::from_bits(bits.try_into().ok()?).to_f32())
        }
        (32, None) => format!("{:?}", f32::from_bits(bits as u32)),
        (64, None) => format!("{:?}", f64::from_bits(bits)),
        _ => return None,
    };
    (digits != "NaN").then_some(digits)
}
