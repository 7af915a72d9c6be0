//! What is known of an integer or a boolean, as arithmetic on ranges and bits.

/// Holds of a value read as unsigned, unless that is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub min: u64,
    pub max: u64,
    pub may_be_set: u64,
}

/// All bits up to the highest of `bits`.
fn smear(bits: u64) -> u64 {
    u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
}

impl Bounds {
    pub fn exactly(bits: u64) -> Self {
        Self { min: bits, max: bits, may_be_set: bits }
    }

    pub fn between(min: u64, max: u64) -> Self {
        Self::new(min, max, u64::MAX)
    }

    /// Any value of the type whose bits are `mask`, with at least `zeros` low bits clear.
    pub fn aligned(mask: u64, zeros: u32) -> Self {
        Self::new(0, mask, u64::MAX.checked_shl(zeros).unwrap_or(0))
    }

    fn new(min: u64, max: u64, may_be_set: u64) -> Self {
        let may_be_set = may_be_set & smear(max);
        let max = max.min(may_be_set);
        // Bounds that contradict each other are of code that never runs.
        if min >= max { Self::exactly(max) } else { Self { min, max, may_be_set } }
    }

    pub fn single(self) -> Option<u64> {
        (self.min == self.max).then_some(self.min)
    }

    /// How many low bits are clear.
    pub fn alignment(self) -> u32 {
        self.may_be_set.trailing_zeros()
    }

    #[must_use]
    pub fn either(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max), self.may_be_set | other.may_be_set)
    }

    #[must_use]
    pub fn both(self, other: Self) -> Self {
        Self::new(self.min.max(other.min), self.max.min(other.max), self.may_be_set & other.may_be_set)
    }

    #[must_use]
    pub fn add(self, other: Self, mask: u64) -> Self {
        let wrapped = Self::aligned(mask, self.alignment().min(other.alignment()));
        let carries =
            if self.may_be_set & other.may_be_set == 0 { self.may_be_set | other.may_be_set } else { u64::MAX };
        match self.max.checked_add(other.max).filter(|&max| max <= mask) {
            Some(max) => Self::new(self.min + other.min, max, wrapped.may_be_set & carries),
            None => wrapped,
        }
    }

    /// After any number of additions of `step`. Only the bits below its lowest are still known.
    #[must_use]
    pub fn stepped(self, step: Self, mask: u64) -> Self {
        Self::new(0, mask, self.may_be_set | Self::aligned(mask, step.alignment()).may_be_set)
    }

    #[must_use]
    pub fn subtract(self, other: Self, mask: u64) -> Self {
        let wrapped = Self::aligned(mask, self.alignment().min(other.alignment()));
        self.min.checked_sub(other.max).map_or(wrapped, |min| Self::new(min, self.max - other.min, wrapped.may_be_set))
    }

    #[must_use]
    pub fn multiply(self, other: Self, mask: u64) -> Self {
        let wrapped = Self::aligned(mask, self.alignment() + other.alignment());
        let max = self.max.checked_mul(other.max).filter(|&max| max <= mask);
        max.map_or(wrapped, |max| Self::new(self.min * other.min, max, wrapped.may_be_set))
    }

    /// A divisor of zero is undefined behaviour, so it need not be allowed for.
    #[must_use]
    pub fn divide(self, divisor: Self) -> Self {
        match divisor.single().filter(|divisor| divisor.is_power_of_two()) {
            Some(power) => self.shift_right(power.trailing_zeros()),
            None => Self::between(self.min / divisor.max.max(1), self.max / divisor.min.max(1)),
        }
    }

    #[must_use]
    pub fn remainder(self, divisor: Self) -> Self {
        if self.max < divisor.min {
            return self;
        }
        let zeros = self.alignment().min(divisor.alignment());
        Self::aligned(self.max.min(divisor.max.saturating_sub(1)), zeros)
    }

    #[must_use]
    pub fn shift_right(self, amount: u32) -> Self {
        Self::new(self.min >> amount, self.max >> amount, self.may_be_set >> amount)
    }

    #[must_use]
    pub fn and(self, other: Self) -> Self {
        let min = self.single().zip(other.single()).map_or(0, |(a, b)| a & b);
        Self::new(min, self.max.min(other.max), self.may_be_set & other.may_be_set)
    }

    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self::new(self.min.max(other.min), u64::MAX, self.may_be_set | other.may_be_set)
    }

    #[must_use]
    pub fn xor(self, other: Self) -> Self {
        Self::new(0, u64::MAX, self.may_be_set | other.may_be_set)
    }

    #[must_use]
    pub fn least(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.min(other.max), self.may_be_set | other.may_be_set)
    }

    #[must_use]
    pub fn greatest(self, other: Self) -> Self {
        Self::new(self.min.max(other.min), self.max.max(other.max), self.may_be_set | other.may_be_set)
    }

    pub fn is_less(self, other: Self) -> Option<bool> {
        if self.max < other.min { Some(true) } else { (self.min >= other.max).then_some(false) }
    }

    pub fn is_equal(self, other: Self) -> Option<bool> {
        if self.max < other.min || other.max < self.min {
            Some(false)
        } else {
            self.single().and(other.single()).map(|_| true)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Bounds;

    const MASK: u64 = 7;

    fn members(bounds: Bounds) -> impl Iterator<Item = u64> + Clone {
        (bounds.min..=bounds.max).filter(move |value| value & !bounds.may_be_set == 0)
    }

    #[test]
    fn each_operation_holds_of_all_values_of_three_bits() {
        let ranges = (0..=MASK).flat_map(|min| (min..=MASK).map(move |max| (min, max)));
        let mut all: Vec<_> =
            ranges.flat_map(|(min, max)| (0..=MASK).map(move |bits| Bounds::new(min, max, bits))).collect();
        all.sort_by_key(|bounds| (bounds.min, bounds.max, bounds.may_be_set));
        all.dedup();
        for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            for (x, y) in members(a).flat_map(|x| members(b).map(move |y| (x, y))) {
                let results = [
                    (a.add(b, MASK), Some((x + y) & MASK)),
                    (a.subtract(b, MASK), Some(x.wrapping_sub(y) & MASK)),
                    (a.multiply(b, MASK), Some((x * y) & MASK)),
                    (a.divide(b), x.checked_div(y)),
                    (a.remainder(b), x.checked_rem(y)),
                    (a.shift_right(1), Some(x >> 1)),
                    (a.and(b), Some(x & y)),
                    (a.or(b), Some(x | y)),
                    (a.xor(b), Some(x ^ y)),
                    (a.least(b), Some(x.min(y))),
                    (a.greatest(b), Some(x.max(y))),
                    (a.either(b), Some(x)),
                    (a.both(b), (x == y).then_some(x)),
                ];
                for (at, (bounds, value)) in results.into_iter().enumerate() {
                    assert!(
                        value.is_none_or(|value| members(bounds).any(|member| member == value)),
                        "{at}: {a:?} {b:?}"
                    );
                }
                let mut counted = (0..=MASK).map(|trips| (x + trips * y) & MASK);
                assert!(counted.all(|value| members(a.stepped(b, MASK)).any(|member| member == value)));
                assert!(a.is_less(b).is_none_or(|is_less| is_less == (x < y)));
                assert!(a.is_equal(b).is_none_or(|is_equal| is_equal == (x == y)));
            }
        }
    }
}
