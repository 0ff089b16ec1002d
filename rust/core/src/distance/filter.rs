//! Bounds on blocks of distances, in single precision.
//!
//! Half of a pair's sum is `half_norm(a) + half_norm(b) - overlap(a, b)`. The overlap sums `a * b`
//! for the Euclidean metric, `min(a, b)` for Manhattan, and a constant for each matching level, so
//! one register-tiled loop serves all three. Each half norm is stored minus the row's
//! `rounding_tolerance`, a bound on its contribution to the rounding error. A block's negated value
//! is therefore never above the true half-sum, and never below it by more than twice the sum of the
//! two tolerances.

use std::ops::Range;

use pulp::Simd;
use rayon::prelude::*;

use super::Metric;
use crate::matrix::{Real, Rows, sum_difference_terms};
use crate::runtime::{mask_non_negative, prefetch};

/// Rows stored contiguously: two vectors at the widest SIMD level.
pub(crate) const PANEL_ROWS: usize = 32;
/// A block pairs this many rows with two vectors of rows.
pub(crate) const BLOCK_ROWS: usize = 4;
/// Represents an unbounded search radius. Infinity would give NaN with the infinite padding.
const MAX_RADIUS: f32 = 1e36;
/// Marks a slot that holds no row.
pub(crate) const NO_ROW: u32 = u32::MAX;

pub(crate) type Block<S> = [[<S as Simd>::f32s; 2]; BLOCK_ROWS];

#[derive(Clone, Copy)]
#[repr(align(64))]
struct AlignedLine([f32; PANEL_ROWS]);

/// The translation and scaling applied to rows before they are rounded to single precision.
pub(crate) struct DistanceFilter {
    metric: Metric,
    width: usize,
    /// One for each numeric column.
    pub centre: Vec<f64>,
    pub scale: f64,
    level_match_term: f32,
    /// 1.0, hidden from the compiler, which would otherwise remove the multiplication by it.
    opaque_one: f32,
}

/// Rows packed into slots, column-major within each panel of `PANEL_ROWS` slots.
pub(crate) struct Panels {
    lines: Vec<AlignedLine>,
    /// Infinite in an empty slot, which therefore never passes the filter.
    pub half_norms: Vec<f32>,
    pub rounding_tolerance: Vec<f32>,
}

impl Panels {
    /// Prefetches a range of lines. A panel has one line per column.
    #[inline(always)]
    pub fn prefetch(&self, lines: Range<usize>) {
        prefetch(self.lines.get(lines).unwrap_or_default());
    }
}

impl DistanceFilter {
    /// Centres on the medians of a sample of rows. The centre affects speed, never a result.
    pub fn new<T: Real>(rows: Rows<T>, numeric_count: usize, metric: Metric) -> Self {
        let mut max_range: f64 = if numeric_count < rows.width() { 1.0 } else { 0.0 };
        let compute_median = |column: usize| {
            let sampled_rows = (0..rows.count()).step_by(rows.count().div_ceil(63));
            let mut values: Vec<f64> =
                sampled_rows.map(|row| rows.row(row)[column].into()).collect();
            values.sort_unstable_by(f64::total_cmp);
            max_range = max_range.max(values[values.len() - 1] - values[0]);
            values[values.len() / 2]
        };
        let centre = (0..numeric_count).map(compute_median).collect();
        let scale = if max_range > 1e-150 { max_range.recip() } else { 1.0 };
        let level_match_term = (metric.compute_term(scale) / 2.0) as f32;
        Self {
            metric,
            width: rows.width(),
            centre,
            scale,
            level_match_term,
            opaque_one: std::hint::black_box(1.0),
        }
    }

    /// Converts an exact sum to the filter's units, rounding up.
    #[inline(always)]
    pub fn convert_radius(&self, sum: f64) -> f32 {
        ((sum * self.metric.compute_term(self.scale) * 0.500_001) as f32).min(MAX_RADIUS)
    }

    /// Packs the row `get_slot_row(slot)` into each of `slot_count` slots.
    pub fn pack<T: Real>(
        &self,
        rows: Rows<T>,
        slot_count: usize,
        get_slot_row: impl Fn(usize) -> u32 + Sync,
    ) -> Panels {
        let padded_count = slot_count.next_multiple_of(PANEL_ROWS);
        let mut lines = Vec::new();
        // Filled in parallel, since first-touch page faults are much of the cost.
        lines.par_extend(
            rayon::iter::repeat_n(
                AlignedLine([0.0; PANEL_ROWS]),
                padded_count / PANEL_ROWS * self.width,
            )
            .with_min_len(4096),
        );
        let mut half_norms = vec![f32::INFINITY; padded_count];
        let mut rounding_tolerance = vec![0.0; padded_count];
        (
            lines.par_chunks_mut(self.width),
            half_norms.par_chunks_mut(PANEL_ROWS),
            rounding_tolerance.par_chunks_mut(PANEL_ROWS),
        )
            .into_par_iter()
            .enumerate()
            .with_min_len(16)
            .for_each(|(panel, (lines, half_norms, rounding_tolerance))| {
                for lane in 0..PANEL_ROWS.min(slot_count - panel * PANEL_ROWS) {
                    let row = get_slot_row(panel * PANEL_ROWS + lane);
                    if row != NO_ROW {
                        (half_norms[lane], rounding_tolerance[lane]) =
                            self.pack_row(rows.row(row as usize), lines, lane);
                    }
                }
            });
        Panels { lines, half_norms, rounding_tolerance }
    }

    #[inline(always)]
    fn pack_row<T: Real>(&self, row: &[T], lines: &mut [AlignedLine], lane: usize) -> (f32, f32) {
        let numeric_count = self.centre.len();
        let numbers = &row[..numeric_count];
        let scale = self.scale;
        for ((line, &value), centre) in lines.iter_mut().zip(numbers).zip(&self.centre) {
            line.0[lane] = ((value.into() - centre) * scale) as f32;
        }
        let (magnitude, norm) = match self.metric {
            Metric::Euclidean => {
                let squares = sum_difference_terms(numbers, &self.centre, |difference| {
                    (difference * scale).powi(2)
                });
                (squares, squares)
            }
            Metric::Manhattan => (
                sum_difference_terms(numbers, &self.centre, f64::abs) * scale,
                sum_difference_terms(numbers, &self.centre, |difference| difference) * scale,
            ),
        };
        if magnitude > 1e30 {
            // Out of range for single precision: every pair with this row gets an exact distance.
            lines.iter_mut().for_each(|line| line.0[lane] = 0.0);
            return (-MAX_RADIUS, 2.0 * MAX_RADIUS);
        }
        for (line, &level) in lines.iter_mut().zip(row).skip(numeric_count) {
            line.0[lane] = level.into() as f32;
        }
        let level_terms = (self.width - numeric_count) as f64 * f64::from(self.level_match_term);
        // Each of about `width` additions errs by at most half an epsilon of a partial sum, and no
        // partial sum exceeds 1.5 times the two rows' magnitudes. The constant covers underflow.
        let rounding_tolerance =
            (self.width + 8) as f64 * f64::from(f32::EPSILON) * (magnitude + level_terms) + 1e-30;
        (((norm + level_terms) / 2.0 - rounding_tolerance) as f32, rounding_tolerance as f32)
    }

    /// Negated lower bounds for `BLOCK_ROWS` slots of `a` from `i` and two vectors of `b` from `j`.
    #[inline(always)]
    pub fn compute_block<S: Simd>(
        &self,
        simd: S,
        a: &Panels,
        i: usize,
        b: &Panels,
        j: usize,
    ) -> Block<S> {
        let a_lines = &a.lines[i / PANEL_ROWS * self.width..][..self.width];
        let b_lines = &b.lines[j / PANEL_ROWS * self.width..][..self.width];
        let lane = i % PANEL_ROWS / BLOCK_ROWS * BLOCK_ROWS;
        let vector = j % PANEL_ROWS / (2 * S::F32_LANES) * 2;
        let b_half_norms = load_vector_pair::<S>(&b.half_norms, j);
        let mut block = [b_half_norms; BLOCK_ROWS];
        for (pair, &half_norm) in block.iter_mut().zip(&a.half_norms[i..i + BLOCK_ROWS]) {
            let start = simd.splat_f32s(-half_norm);
            *pair = [simd.sub_f32s(start, b_half_norms[0]), simd.sub_f32s(start, b_half_norms[1])];
        }
        macro_rules! accumulate {
            ($columns:expr, |$a:ident, $b:ident, $sum:ident| $step:expr) => {
                for (a_line, b_line) in a_lines[$columns].iter().zip(&b_lines[$columns]) {
                    let b_pair = &S::as_simd_f32s(&b_line.0).0[vector..vector + 2];
                    for row in 0..BLOCK_ROWS {
                        let $a = simd.splat_f32s(a_line.0[lane + row]);
                        for side in 0..2 {
                            let $b = b_pair[side];
                            let $sum = block[row][side];
                            block[row][side] = $step;
                        }
                    }
                }
            };
        }
        let numeric_count = self.centre.len();
        match self.metric {
            Metric::Euclidean => {
                accumulate!(..numeric_count, |a, b, sum| simd.mul_add_e_f32s(a, b, sum))
            }
            Metric::Manhattan => {
                // Some processors add and compare on the same units, and multiply on others.
                let opaque_one = simd.splat_f32s(self.opaque_one);
                accumulate!(..numeric_count, |a, b, sum| simd.mul_add_e_f32s(
                    simd.min_f32s(a, b),
                    opaque_one,
                    sum
                ))
            }
        }
        let match_term = simd.splat_f32s(self.level_match_term);
        let zero = simd.splat_f32s(0.0);
        accumulate!(numeric_count.., |a, b, sum| {
            simd.add_f32s(sum, simd.select_f32s(simd.equal_f32s(a, b), match_term, zero))
        });
        block
    }
}

/// Loads two vectors of `values` from index `start`.
#[inline(always)]
pub(crate) fn load_vector_pair<S: Simd>(values: &[f32], start: usize) -> [S::f32s; 2] {
    let pair = S::as_simd_f32s(&values[start..start + 2 * S::F32_LANES]).0;
    [pair[0], pair[1]]
}

/// Returns one bit for each slot in a row of a block whose bound is within `search_radius`.
#[inline(always)]
pub(crate) fn mask_within_radius<S: Simd>(
    simd: S,
    row: [S::f32s; 2],
    search_radius: [S::f32s; 2],
) -> u64 {
    let first = mask_non_negative(simd, simd.add_f32s(row[0], search_radius[0]));
    let second = mask_non_negative(simd, simd.add_f32s(row[1], search_radius[1]));
    u64::from(first) | (u64::from(second) << S::F32_LANES)
}
