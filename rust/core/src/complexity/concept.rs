//! Distance-weighted sums over all other rows, for each row. Each pair is visited once.

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::distance::MetricSpace;
use crate::distance::dense::{DenseDistances, QUERY_BLOCK_ROWS};
use crate::runtime::{KernelResult, Runtime};
use crate::simd::{LANES, exp2, exp2_rounded, sum_terms};

/// Rows whose pairs with later rows form one task. Fixed, so no sum depends on the thread count.
const STRIP_ROWS: usize = 64;
/// Rows whose weights and sums fit in the L1 cache.
const CHUNK_ROWS: usize = 128;

/// The five sums for each row of one chunk.
type ChunkSums = [[f64; CHUNK_ROWS]; 5];

/// The columns must have unit range. Target differences are absolute and capped at 1.
///
/// The first three sums use the weights of Vilalta (1999), which fall to 0 at the maximum possible
/// distance: weights, weighted target differences and weighted distances. The last two use weights
/// that halve at each integer distance (Vilalta and Drissi 2002): weights and weighted target
/// differences.
pub fn compute_weighted_sums(
    runtime: &Runtime,
    space: &MetricSpace,
    targets: &[f64],
) -> KernelResult<Vec<[f64; 5]>> {
    let rows = space.row_indices();
    let max_distance = space.metric.convert_to_distance(space.rows.width() as f64);
    let dense = &DenseDistances::new(space, &rows);
    let mut totals = vec![[[0.0; CHUNK_ROWS]; 5]; rows.len().div_ceil(CHUNK_ROWS)];
    let strip_starts = Vec::from_iter((0..rows.len()).step_by(STRIP_ROWS));
    // A strip's result is as long as the table, so only a few are held at once.
    for strip_starts in strip_starts.chunks(4 * rayon::current_num_threads()) {
        let sum_strip = |&first: &usize| {
            runtime.dispatch(StripSums { runtime, dense, max_distance, targets, first })
        };
        for strip_sums in
            strip_starts.par_iter().map(sum_strip).collect::<KernelResult<Vec<_>>>()?
        {
            let first_chunk = totals.len() - strip_sums.len();
            let totals = totals[first_chunk..].as_flattened_mut().as_flattened_mut();
            for (total, addend) in totals.iter_mut().zip(strip_sums.as_flattened().as_flattened()) {
                *total += addend;
            }
        }
    }
    let gather_row = |row: usize| {
        std::array::from_fn(|sum_index| totals[row / CHUNK_ROWS][sum_index][row % CHUNK_ROWS])
    };
    Ok((0..rows.len()).map(gather_row).collect())
}

struct StripSums<'a> {
    runtime: &'a Runtime,
    dense: &'a DenseDistances<'a>,
    max_distance: f64,
    targets: &'a [f64],
    first: usize,
}

impl WithSimd for StripSums<'_> {
    /// The sums from the chunk that contains the strip to the last chunk.
    type Output = KernelResult<Vec<ChunkSums>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let row_count = self.targets.len();
        let first_chunk = self.first / CHUNK_ROWS;
        let mut totals = vec![[[0.0; CHUNK_ROWS]; 5]; row_count.div_ceil(CHUNK_ROWS) - first_chunk];
        let mut distances = self.dense.allocate_buffer();
        let mut terms = [[0.0; CHUNK_ROWS]; 5];
        for first in (self.first..row_count.min(self.first + STRIP_ROWS)).step_by(QUERY_BLOCK_ROWS)
        {
            self.runtime.check_cancelled()?;
            let block = first..row_count.min(first + QUERY_BLOCK_ROWS);
            self.dense.compute_distances(
                simd,
                block.clone(),
                first_chunk * CHUNK_ROWS,
                &mut distances,
            );
            for chunk in 0..totals.len() {
                for (row, distances) in block.clone().zip(&distances) {
                    self.compute_terms(
                        row,
                        (first_chunk + chunk) * CHUNK_ROWS,
                        distances,
                        &mut terms,
                    );
                    let row_sums = accumulate_terms(simd, &terms, &mut totals[chunk]);
                    for sum_index in 0..5 {
                        totals[0][sum_index][row % CHUNK_ROWS] += row_sums[sum_index];
                    }
                }
            }
        }
        Ok(totals)
    }
}

impl StripSums<'_> {
    /// Computes the terms of the pairs of `row` with the chunk at `start`; 0 except for later rows.
    #[inline(always)]
    fn compute_terms(&self, row: usize, start: usize, distances: &[f64], terms: &mut ChunkSums) {
        let clamp_below = |value: f64, floor: f64| if value > floor { value } else { floor };
        let target = self.targets[row];
        let row_count = CHUNK_ROWS.min(self.targets.len() - start);
        let distances = &distances[start..][..row_count];
        let targets = &self.targets[start..][..row_count];
        // A separate loop, because the latency of each division would stall the following pairs.
        for (exponent, &distance) in terms[0].iter_mut().zip(distances) {
            *exponent = -2.0 * distance / clamp_below(self.max_distance - distance, 1e-9);
        }
        for index in 0..row_count {
            let distance = distances[index];
            let smooth_weight = exp2(terms[0][index]);
            let stepped_weight = exp2_rounded(-clamp_below(distance.ceil(), 1.0));
            let target_difference = -clamp_below(-(targets[index] - target).abs(), -1.0);
            let pair_terms = [
                smooth_weight,
                smooth_weight * target_difference,
                smooth_weight * distance,
                stepped_weight,
                stepped_weight * target_difference,
            ];
            for sum_index in 0..5 {
                terms[sum_index][index] = pair_terms[sum_index];
            }
        }
        for terms in terms {
            terms[..(row + 1).saturating_sub(start)].fill(0.0);
            terms[row_count..].fill(0.0);
        }
    }
}

/// Adds each pair's terms to its later row, and returns their sums for the earlier.
#[inline(always)]
fn accumulate_terms<S: Simd>(simd: S, terms: &ChunkSums, totals: &mut ChunkSums) -> [f64; 5] {
    const { assert!(CHUNK_ROWS.is_multiple_of(LANES) && CHUNK_ROWS.is_multiple_of(STRIP_ROWS)) };
    for (total, term) in totals.as_flattened_mut().iter_mut().zip(terms.as_flattened()) {
        *total += term;
    }
    sum_terms(
        simd,
        terms.each_ref().map(|terms| &terms[..]),
        #[inline(always)]
        |terms| terms,
    )
}
