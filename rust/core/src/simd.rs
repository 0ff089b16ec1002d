//! Vectorised arithmetic that gives identical results at every SIMD level.

use std::ops::{Add, Mul, Sub};

use pulp::Simd;

/// The number of partial sums, which is independent of the register width.
pub(crate) const LANES: usize = 8;

/// `LANES` values in as many registers as they take. The compiler vectorises a loop that only
/// maps values, but not reliably one that sums them.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S>(pub S, pub [f64; LANES]);

macro_rules! lanewise {
    ($operator:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $operator for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                let vectors = S::as_mut_simd_f64s(&mut self.1).0;
                let others = S::as_simd_f64s(&other.1).0;
                for (vector, &other) in vectors.iter_mut().zip(others) {
                    *vector = self.0.$instruction(*vector, other);
                }
                self
            }
        }
    };
}
lanewise!(Add, add, add_f64s);
lanewise!(Sub, sub, sub_f64s);
lanewise!(Mul, mul, mul_f64s);

/// Lookup table from a byte to its bits as 0.0 and 1.0.
static BYTE_TO_LANES: [[f64; LANES]; 256] = {
    let mut table = [[0.0; LANES]; 256];
    let mut index = 0;
    while index < 256 * LANES {
        table[index / LANES][index % LANES] = (((index / LANES) >> (index % LANES)) & 1) as f64;
        index += 1;
    }
    table
};

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        let mut lanes = [0.0; LANES];
        S::as_mut_simd_f64s(&mut lanes).0.fill(simd.splat_f64s(value));
        Self(simd, lanes)
    }

    /// Adds `values`, which must be finite, in the lanes whose bit is set.
    #[inline(always)]
    pub fn add_where(self, bits: u8, values: Self) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = (&self.0 as &dyn std::any::Any).downcast_ref::<pulp::x86::V4>() {
            let sums = bytemuck::cast(self.1);
            let addend = bytemuck::cast(values.1);
            let sums = avx512.avx512f._mm512_mask_add_pd(sums, bits, sums, addend);
            return Self(self.0, bytemuck::cast(sums));
        }
        self + values * Self(self.0, BYTE_TO_LANES[bits as usize])
    }

    #[inline(always)]
    pub fn reduce_sum(self) -> f64 {
        let [a, b, c, d, e, f, g, h] = self.1;
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }
}

/// Computes `N` sums of `terms` over `M` slices, whose length is a multiple of `LANES`.
#[inline(always)]
pub(crate) fn sum_terms<S: Simd, const M: usize, const N: usize>(
    simd: S,
    slices: [&[f64]; M],
    terms: impl Fn([Lanes<S>; M]) -> [Lanes<S>; N],
) -> [f64; N] {
    let zero = Lanes::splat(simd, 0.0);
    let chunk_count = slices[0].len() / LANES;
    let mut chunks: [&[[f64; LANES]]; M] = [&[]; M];
    for slice in 0..M {
        chunks[slice] = &slices[slice].as_chunks().0[..chunk_count];
    }
    let mut accumulators = [zero; N];
    for chunk in 0..chunk_count {
        let mut values = [zero; M];
        for (value, chunks) in values.iter_mut().zip(chunks) {
            value.1 = chunks[chunk];
        }
        let terms = terms(values);
        for sum in 0..N {
            accumulators[sum] = accumulators[sum] + terms[sum];
        }
    }
    let mut totals = [0.0; N];
    for sum in 0..N {
        totals[sum] = accumulators[sum].reduce_sum();
    }
    totals
}

#[inline(always)]
pub(crate) fn sum_values<S: Simd>(simd: S, values: &[f64]) -> f64 {
    sum_terms(
        simd,
        [values],
        #[inline(always)]
        |values| values,
    )[0]
}

#[inline(always)]
pub(crate) fn compute_dot_product<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    sum_terms(
        simd,
        [a, b],
        #[inline(always)]
        |[a, b]| [a * b],
    )[0]
}

/// Returns the minimum of `values`, which must not contain NaN.
#[inline(always)]
pub(crate) fn find_minimum<S: Simd>(simd: S, values: &[f64]) -> f64 {
    let (vectors, remainder) = S::as_simd_f64s(values);
    let mut accumulators = simd.splat_f64s(f64::INFINITY);
    for &values in vectors {
        accumulators = simd.min_f64s(accumulators, values);
    }
    let mut minimum = simd.reduce_min_f64s(accumulators);
    for &value in remainder {
        minimum = if value < minimum { value } else { minimum };
    }
    minimum
}

/// Adding this constant leaves the nearest integer in the low bits of a float.
const ROUNDING_OFFSET: f64 = (3u64 << 51) as f64;

/// Computes 2^round(`exponent`) for `exponent` <= 0, with the same lower limit as `exp2`.
#[inline(always)]
pub(crate) fn exp2_rounded(exponent: f64) -> f64 {
    let exponent = if exponent > -500.0 { exponent } else { -500.0 };
    f64::from_bits((exponent + ROUNDING_OFFSET).to_bits().wrapping_add(1023) << 52)
}

/// Computes 2^`exponent` for `exponent` <= 0, to 14 digits. The result is at least 2^-500, whose
/// square is still a normal number.
#[inline(always)]
pub(crate) fn exp2(exponent: f64) -> f64 {
    const TAYLOR_COEFFICIENTS: [f64; 12] = {
        let mut terms = [1.0; 12];
        let mut index = 1;
        while index < terms.len() {
            terms[index] = terms[index - 1] * std::f64::consts::LN_2 / index as f64;
            index += 1;
        }
        terms
    };
    let exponent = if exponent > -500.0 { exponent } else { -500.0 };
    let remainder = exponent - ((exponent + ROUNDING_OFFSET) - ROUNDING_OFFSET);
    let square = remainder * remainder;
    let mut even = TAYLOR_COEFFICIENTS[10];
    let mut odd = TAYLOR_COEFFICIENTS[11];
    for pair in (0..5).rev() {
        even = even * square + TAYLOR_COEFFICIENTS[2 * pair];
        odd = odd * square + TAYLOR_COEFFICIENTS[2 * pair + 1];
    }
    (even + odd * remainder) * exp2_rounded(exponent)
}

/// Computes the fifth root of a value in [1e-20, 1e20], by Newton's method on its reciprocal.
#[inline(always)]
pub(crate) fn compute_fifth_root(value: f64) -> f64 {
    // The bits of a float approximate its logarithm, which gives an estimate within 4%.
    let value_f32 = value as f32;
    let mut estimate_f32 = f32::from_bits(0x4c2c_47e5_u32.wrapping_sub(value_f32.to_bits() / 5));
    for _ in 0..2 {
        estimate_f32 *= 1.2
            - 0.2
                * (value_f32 * estimate_f32)
                * (estimate_f32 * estimate_f32)
                * (estimate_f32 * estimate_f32);
    }
    let mut estimate = f64::from(estimate_f32);
    for _ in 0..2 {
        estimate *= 1.2 - 0.2 * (value * estimate) * (estimate * estimate) * (estimate * estimate);
    }
    value * (estimate * estimate) * (estimate * estimate)
}
