//! Exact distances to all rows, a few query rows at a time, for kernels that need every pair.

use std::ops::Range;

use pulp::Simd;

use super::{Metric, MetricSpace};

const LINE_SLOTS: usize = 16;
pub(crate) const QUERY_BLOCK_ROWS: usize = 4;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct AlignedLine([f64; LINE_SLOTS]);

/// For each query row, its distance to each slot, followed by unspecified padding.
pub(crate) type DistanceBuffer = [Vec<f64>; QUERY_BLOCK_ROWS];

/// Rows packed into slots, column-major within each group of `LINE_SLOTS` slots.
pub(crate) struct DenseDistances<'a> {
    space: &'a MetricSpace<'a>,
    /// The row in each slot.
    rows: &'a [u32],
    lines: Vec<AlignedLine>,
}

impl<'a> DenseDistances<'a> {
    pub fn new(space: &'a MetricSpace<'a>, rows: &'a [u32]) -> Self {
        let width = space.rows.width();
        let slot_count = rows.len().next_multiple_of(LINE_SLOTS);
        let mut lines = vec![AlignedLine([0.0; LINE_SLOTS]); slot_count / LINE_SLOTS * width];
        for (slot, &row) in rows.iter().enumerate() {
            let group = &mut lines[slot / LINE_SLOTS * width..];
            for (line, &value) in group.iter_mut().zip(space.rows.row(row as usize)) {
                line.0[slot % LINE_SLOTS] = value;
            }
        }
        Self { space, rows, lines }
    }

    pub fn allocate_buffer(&self) -> DistanceBuffer {
        std::array::from_fn(|_| vec![0.0; self.rows.len().next_multiple_of(LINE_SLOTS)])
    }

    /// Computes distances from at most `QUERY_BLOCK_ROWS` `slots` to `first_slot` and later slots.
    #[inline(always)]
    pub fn compute_distances<S: Simd>(
        &self,
        simd: S,
        slots: Range<usize>,
        first_slot: usize,
        distances: &mut DistanceBuffer,
    ) {
        let Self { space, rows, lines } = self;
        let row = |offset: usize| rows[(slots.start + offset).min(slots.end - 1)] as usize;
        let query_values: Vec<[f64; QUERY_BLOCK_ROWS]> = (0..space.rows.width())
            .map(|column| std::array::from_fn(|offset| space.rows.row(row(offset))[column]))
            .collect();
        let zero = simd.splat_f64s(0.0);
        let one = simd.splat_f64s(1.0);
        for (group_index, lines) in
            lines.chunks(query_values.len()).enumerate().skip(first_slot / LINE_SLOTS)
        {
            for vector in (0..LINE_SLOTS / S::F64_LANES).step_by(2) {
                let mut block = [[zero; 2]; QUERY_BLOCK_ROWS];
                macro_rules! accumulate {
                    ($columns:expr, |$difference:ident| $term:expr) => {
                        for (line, query_values) in
                            lines[$columns].iter().zip(&query_values[$columns])
                        {
                            let others = &S::as_simd_f64s(&line.0).0[vector..vector + 2];
                            for offset in 0..QUERY_BLOCK_ROWS {
                                for side in 0..2 {
                                    let $difference = simd.sub_f64s(
                                        others[side],
                                        simd.splat_f64s(query_values[offset]),
                                    );
                                    block[offset][side] = simd.add_f64s(block[offset][side], $term);
                                }
                            }
                        }
                    };
                }
                match space.metric {
                    Metric::Manhattan => {
                        accumulate!(..space.numeric_count, |difference| simd.abs_f64s(difference))
                    }
                    Metric::Euclidean => {
                        accumulate!(..space.numeric_count, |difference| simd
                            .mul_f64s(difference, difference))
                    }
                }
                accumulate!(space.numeric_count.., |difference| simd
                    .min_f64s(simd.abs_f64s(difference), one));
                for offset in 0..QUERY_BLOCK_ROWS {
                    let start = group_index * LINE_SLOTS + vector * S::F64_LANES;
                    let output = &mut distances[offset][start..start + 2 * S::F64_LANES];
                    for (output, sum) in S::as_mut_simd_f64s(output).0.iter_mut().zip(block[offset])
                    {
                        *output = if space.metric == Metric::Euclidean {
                            simd.sqrt_f64s(sum)
                        } else {
                            sum
                        };
                    }
                }
            }
        }
    }
}
