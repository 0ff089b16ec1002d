//! Summaries of each row's distances to its own class and to the others.

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::distance::MetricSpace;
use crate::distance::dense::{DenseDistances, DistanceBuffer, QUERY_BLOCK_ROWS};
use crate::runtime::{KernelResult, Runtime};
use crate::simd::{LANES, find_minimum, sum_values};

/// Returns six summaries of each row's distances. Within its class: the sum and the maximum. To
/// other classes: the sum, the minimum, the minimum class mean and the sum of the class means.
pub fn summarise_class_distances(
    runtime: &Runtime,
    space: &MetricSpace,
    classes: &[u32],
) -> KernelResult<Vec<[f64; 6]>> {
    let mut rows = space.row_indices();
    rows.sort_by_key(|&row| classes[row as usize]);
    let class_runs = rows.chunk_by(|&a, &b| classes[a as usize] == classes[b as usize]);
    let sorted = &RowsByClass {
        dense: DenseDistances::new(space, &rows),
        class_sizes: class_runs.map(<[u32]>::len).collect(),
    };
    let mut summaries = vec![[0.0; 6]; rows.len()];
    summaries.par_chunks_mut(QUERY_BLOCK_ROWS).enumerate().with_min_len(8).try_for_each_init(
        || sorted.dense.allocate_buffer(),
        |distances, (block, summaries)| {
            runtime.check_cancelled()?;
            runtime.dispatch(BlockSummary {
                sorted,
                first: block * QUERY_BLOCK_ROWS,
                distances,
                summaries,
            });
            Ok(())
        },
    )?;
    let mut summaries_by_row = vec![[0.0; 6]; rows.len()];
    for (&row, summary) in rows.iter().zip(summaries) {
        summaries_by_row[row as usize] = summary;
    }
    Ok(summaries_by_row)
}

/// The rows, sorted by class.
struct RowsByClass<'a> {
    dense: DenseDistances<'a>,
    class_sizes: Vec<usize>,
}

impl RowsByClass<'_> {
    #[inline(always)]
    fn summarise_row<S: Simd>(&self, simd: S, slot: usize, distances: &[f64]) -> [f64; 6] {
        let mut within_sum = 0.0;
        let mut max_within_bits = 0;
        let mut between_sum = 0.0;
        let mut mean_sum = 0.0;
        let mut min_between = f64::INFINITY;
        let mut min_mean = f64::INFINITY;
        let mut start = 0;
        for &size in &self.class_sizes {
            let class_distances = &distances[start..start + size];
            let total = sum_values(simd, class_distances)
                + class_distances[size / LANES * LANES..].iter().sum::<f64>();
            if (start..start + size).contains(&slot) {
                within_sum = total;
                for distance in class_distances {
                    // Non-negative floats have the same order as their bit patterns.
                    max_within_bits = max_within_bits.max(distance.to_bits());
                }
            } else {
                between_sum += total;
                mean_sum += total / size as f64;
                min_between = min_between.min(find_minimum(simd, class_distances));
                min_mean = min_mean.min(total / size as f64);
            }
            start += size;
        }
        [within_sum, f64::from_bits(max_within_bits), between_sum, min_between, min_mean, mean_sum]
    }
}

/// Summarises the rows in a block of slots from `first`.
struct BlockSummary<'a> {
    sorted: &'a RowsByClass<'a>,
    first: usize,
    distances: &'a mut DistanceBuffer,
    summaries: &'a mut [[f64; 6]],
}

impl WithSimd for BlockSummary<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { sorted, first, distances, summaries } = self;
        sorted.dense.compute_distances(simd, first..first + summaries.len(), 0, distances);
        for (offset, summary) in summaries.iter_mut().enumerate() {
            *summary = sorted.summarise_row(simd, first + offset, &distances[offset]);
        }
    }
}
