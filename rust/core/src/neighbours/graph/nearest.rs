//! Finds the members among each member's k nearest rows, when k is a large fraction of all rows.
//!
//! The filter's bounds classify all but the few rows near rank k, which get exact distances.

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::{SPAN_WORDS, WORD_BITS};
use crate::distance::MetricSpace;
use crate::distance::filter::{BLOCK_ROWS, DistanceFilter, NO_ROW, Panels};
use crate::runtime::{KernelResult, Runtime, iterate_set_bits, mask_non_negative, prefetch};

const PROBE_COUNT: usize = 16;
/// Exact distances to this many rows cost about as much as one more bracketing step.
const MAX_EXACT_CANDIDATES: usize = 12;

/// For each of the first `member_count` of `rows`, returns a bit for each member among its
/// `neighbour_count` nearest rows.
pub(super) fn find_nearest_members(
    runtime: &Runtime,
    space: &MetricSpace,
    rows: &[u32],
    member_count: usize,
    neighbour_count: usize,
) -> KernelResult<Vec<Vec<u64>>> {
    let filter = DistanceFilter::new(space.rows, space.numeric_count, space.metric);
    let slot_count = rows.len().next_multiple_of(WORD_BITS);
    let panels =
        filter.pack(space.rows, slot_count, |slot| rows.get(slot).copied().unwrap_or(NO_ROW));
    let member_search =
        &MemberSearch { space, filter, panels, rows, member_count, neighbour_count };
    let blocks = (0..member_count).into_par_iter().step_by(BLOCK_ROWS).with_min_len(8).map_init(
        || vec![BoundWord([0.0; WORD_BITS]); BLOCK_ROWS * slot_count / WORD_BITS],
        |bounds, first| {
            runtime.check_cancelled()?;
            Ok(runtime.dispatch(BlockSearch { member_search, first, bounds }))
        },
    );
    Ok(blocks.collect::<KernelResult<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Lower bounds on a row's half-sums, for a word of slots.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct BoundWord([f32; WORD_BITS]);

impl BoundWord {
    /// Returns a bit for each slot whose bound plus its offset is at most `limit`.
    #[inline(always)]
    fn mask_at_most<S: Simd>(
        &self,
        simd: S,
        limit: f32,
        get_offset: impl Fn(usize) -> S::f32s,
    ) -> u64 {
        let limit = simd.splat_f32s(limit);
        let mut bits = 0;
        for (index, &bounds) in S::as_simd_f32s(&self.0).0.iter().enumerate() {
            let remaining_distance = simd.sub_f32s(limit, simd.add_f32s(bounds, get_offset(index)));
            bits |=
                u64::from(mask_non_negative(simd, remaining_distance)) << (index * S::F32_LANES);
        }
        bits
    }
}

/// A sum, a row and its slot packed into one integer, which compares without a branch.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(u128);

impl Candidate {
    fn new(row: u32, slot: usize) -> Self {
        Self(u128::from(row) << 32 | slot as u128)
    }

    fn set_sum(&mut self, sum: f64) {
        self.0 |= u128::from(sum.to_bits()) << 64;
    }

    fn sum(&self) -> f64 {
        f64::from_bits((self.0 >> 64) as u64)
    }

    fn row(&self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn slot(&self) -> usize {
        self.0 as u32 as usize
    }
}

struct MemberSearch<'a> {
    space: &'a MetricSpace<'a>,
    filter: DistanceFilter,
    panels: Panels,
    rows: &'a [u32],
    member_count: usize,
    neighbour_count: usize,
}

impl MemberSearch<'_> {
    /// Returns two limits: fewer than `neighbour_count` bounds are at most the first, and at least
    /// that many are at most the second.
    ///
    /// Counting is so much faster than selection that it pays to narrow the range by counting.
    #[inline(always)]
    fn bracket_radius<S: Simd>(&self, simd: S, bounds: &[BoundWord]) -> [f32; 2] {
        let row_count = self.rows.len();
        let probe =
            |index: usize| bounds[index / WORD_BITS].0[index % WORD_BITS].clamp(0.0, f32::MAX);
        let mut probes: [u32; PROBE_COUNT] =
            std::array::from_fn(|i| probe(i * row_count / PROBE_COUNT).to_bits());
        probes.sort_unstable();
        let middle = self.neighbour_count * PROBE_COUNT / row_count;
        let mut bracket = [(f32::MIN, 0), (f32::MAX, row_count - 1)];
        for step in 0..12 {
            let [(low, low_count), (high, high_count)] = bracket;
            let trial_limit = if high_count - low_count <= MAX_EXACT_CANDIDATES {
                break;
            } else if high == f32::MAX {
                f32::from_bits(probes[(middle + 1 + 2 * step).min(PROBE_COUNT - 1)])
            } else {
                // Aim just past the target count, so that the farther end of the bracket moves.
                let deficit = (self.neighbour_count - low_count) as f32;
                let excess = (high_count - self.neighbour_count) as f32;
                let margin = (1.0 + deficit.min(excess).sqrt()).copysign(excess - deficit);
                let minimum = f32::from_bits(probes[0]).min(high) * 0.8;
                let low = if low == f32::MIN { minimum } else { low };
                low + (high - low) * ((deficit + margin) / (deficit + excess)).clamp(0.01, 0.99)
            };
            let trial_count = count_at_most(simd, bounds, trial_limit);
            bracket[usize::from(trial_count >= self.neighbour_count)] = (trial_limit, trial_count);
        }
        bracket.map(|(limit, _)| limit)
    }

    #[inline(always)]
    fn select_neighbours<S: Simd>(
        &self,
        simd: S,
        slot: usize,
        bounds: &mut [BoundWord],
    ) -> Vec<u64> {
        bounds[slot / WORD_BITS].0[slot % WORD_BITS] = f32::INFINITY;
        let [low, mut search_radius] = self.bracket_radius(simd, bounds);
        let rounding_tolerance = &self.panels.rounding_tolerance;
        let zero = simd.splat_f32s(0.0);
        // A half-sum exceeds its bound by at most twice the two tolerances. The third multiple
        // covers rounding.
        let certain_limit = low - 3.0 * rounding_tolerance[slot];
        let three = simd.splat_f32s(3.0);
        let mut bits = Vec::with_capacity(bounds.len());
        for (word, rounding_tolerance) in
            bounds.iter().zip(rounding_tolerance.as_chunks::<WORD_BITS>().0)
        {
            let rounding_tolerance = S::as_simd_f32s(rounding_tolerance).0;
            bits.push(word.mask_at_most(simd, certain_limit, |index| {
                simd.mul_f32s(rounding_tolerance[index], three)
            }));
        }
        let certain_count: usize = bits.iter().map(|word| word.count_ones() as usize).sum();
        let missing_count = self.neighbour_count - certain_count;
        let mut seen = bits.clone();
        let mut candidates = Vec::with_capacity(2 * MAX_EXACT_CANDIDATES);
        loop {
            let checked_count = candidates.len();
            for (index, (word, seen)) in bounds.iter().zip(&mut seen).enumerate() {
                let needs_exact_check = word.mask_at_most(simd, search_radius, |_| zero) & !*seen;
                *seen |= needs_exact_check;
                for other in iterate_set_bits(needs_exact_check).map(|bit| index * WORD_BITS + bit)
                {
                    prefetch(self.space.rows.row(self.rows[other] as usize));
                    candidates.push(Candidate::new(self.rows[other], other));
                }
            }
            for other in &mut candidates[checked_count..] {
                other.set_sum(self.space.compute_sum(self.rows[slot], other.row()));
            }
            let last = candidates.select_nth_unstable(missing_count - 1).1;
            let required_radius = self.filter.convert_radius(last.sum());
            if required_radius <= search_radius {
                break;
            }
            search_radius = required_radius;
        }
        for other in &candidates[..missing_count] {
            bits[other.slot() / WORD_BITS] |= 1 << (other.slot() % WORD_BITS);
        }
        let word_count = self.member_count.div_ceil(WORD_BITS);
        bits[word_count - 1] &= u64::MAX >> (word_count * WORD_BITS - self.member_count);
        let mut padded = vec![0; word_count.next_multiple_of(SPAN_WORDS)];
        padded[..word_count].copy_from_slice(&bits[..word_count]);
        padded
    }
}

#[inline(always)]
fn count_at_most<S: Simd>(simd: S, bounds: &[BoundWord], limit: f32) -> usize {
    let limit = simd.splat_f32s(limit);
    let mut counts = [simd.splat_u32s(0); 2];
    let one = simd.splat_u32s(1);
    for word in bounds {
        for pair in S::as_simd_f32s(&word.0).0.as_chunks::<2>().0 {
            for side in 0..2 {
                let is_within = simd.less_than_or_equal_f32s(pair[side], limit);
                let incremented = simd.add_u32s(counts[side], one);
                counts[side] = simd.select_u32s(is_within, incremented, counts[side]);
            }
        }
    }
    bytemuck::cast_slice::<_, u32>(&counts).iter().sum::<u32>() as usize
}

/// Searches the members in `BLOCK_ROWS` slots from `first`.
struct BlockSearch<'a> {
    member_search: &'a MemberSearch<'a>,
    first: usize,
    bounds: &'a mut [BoundWord],
}

impl WithSimd for BlockSearch<'_> {
    type Output = Vec<Vec<u64>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { member_search, first, bounds } = self;
        let MemberSearch { filter, panels, member_count, .. } = member_search;
        let word_count = bounds.len() / BLOCK_ROWS;
        for j in (0..word_count * WORD_BITS).step_by(2 * S::F32_LANES) {
            let block = filter.compute_block(simd, panels, first, panels, j);
            for row in 0..BLOCK_ROWS {
                let output = &mut bounds[row * word_count + j / WORD_BITS].0[j % WORD_BITS..]
                    [..2 * S::F32_LANES];
                let output = S::as_mut_simd_f32s(output).0;
                for side in 0..2 {
                    output[side] = simd.sub_f32s(simd.splat_f32s(0.0), block[row][side]);
                }
            }
        }
        let mut bit_rows = Vec::with_capacity(BLOCK_ROWS);
        for (slot, bounds) in (first..*member_count).zip(bounds.chunks_mut(word_count)) {
            bit_rows.push(member_search.select_neighbours(simd, slot, bounds));
        }
        bit_rows
    }
}
