//! Each column's mean and central moments, in one pass over memory.
//!
//! A block's power sums are taken about its first row, which keeps large offsets out of them.
//! Blocks are then merged by the formulas of Pébay (2008).

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::matrix::{Matrix, Real, Rows};
use crate::runtime::{KernelResult, Runtime};
use crate::simd::{LANES, Lanes};

const BLOCK_ROWS: usize = 256;
const TILE_ROWS: usize = 4;
const STRIPE_ROWS: usize = 64 * BLOCK_ROWS;

/// `sums` holds the sums of the second, third and fourth powers of deviations from the mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moments {
    count: f64,
    /// The mean is `origin + offset`, stored separately so that merges lose no precision to a large
    /// origin.
    origin: f64,
    offset: f64,
    sums: [f64; 3],
}

impl Moments {
    pub fn mean(&self) -> f64 {
        self.origin + self.offset
    }

    /// The central moments of order 2, 3 and 4, dividing by the count.
    pub fn central_moments(&self) -> [f64; 3] {
        self.sums.map(|sum| sum / self.count)
    }

    #[inline(always)]
    fn from_power_sums(count: usize, origin: f64, [s1, s2, s3, s4]: [f64; 4]) -> Self {
        let count = count as f64;
        let m = s1 / count;
        let sums = [
            (s2 - m * s1).max(0.0),
            s3 - m * (3.0 * s2 - 2.0 * m * s1),
            (s4 - m * (4.0 * s3 - m * (6.0 * s2 - 3.0 * m * s1))).max(0.0),
        ];
        Self { count, origin, offset: m, sums }
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        if self.count == 0.0 {
            return other;
        }
        let count = self.count + other.count;
        let p = self.count / count;
        let q = other.count / count;
        let d = (other.origin - self.origin) + (other.offset - self.offset);
        let [a2, a3, a4] = self.sums;
        let [b2, b3, b4] = other.sums;
        let between = count * p * q * d * d;
        let sums = [
            a2 + b2 + between,
            a3 + b3 + between * d * (p - q) + 3.0 * d * (p * b2 - q * a2),
            a4 + b4
                + between * d * d * (p * p - p * q + q * q)
                + 6.0 * d * d * (p * p * b2 + q * q * a2)
                + 4.0 * d * (p * b3 - q * a3),
        ];
        Self { count, origin: self.origin, offset: self.offset + q * d, sums }
    }
}

pub fn compute_column_moments<T: Real>(
    runtime: &Runtime,
    table: Matrix<T>,
) -> KernelResult<Vec<Moments>> {
    match table {
        Matrix::ByRow(rows) => {
            let stripes = rows.row_slice(0..rows.count()).par_chunks(STRIPE_ROWS * rows.width());
            let stripes = stripes.map(|stripe| {
                runtime.check_cancelled()?;
                Ok(runtime.dispatch(RowMajorMoments(Rows::new(stripe, rows.width()))))
            });
            let mut total = vec![Moments::default(); rows.width()];
            for stripe in stripes.collect::<KernelResult<Vec<_>>>()? {
                total.iter_mut().zip(stripe).for_each(|(total, part)| *total = total.merge(part));
            }
            Ok(total)
        }
        Matrix::ByColumn(columns) => (0..columns.count())
            .into_par_iter()
            .map(|column| {
                runtime.check_cancelled()?;
                Ok(runtime.dispatch(ColumnMoments(columns.row(column))))
            })
            .collect(),
    }
}

/// Adds the first four powers of `deviation` to `sums`.
#[inline(always)]
fn add_powers<S: Simd>(sums: &mut [Lanes<S>; 4], deviation: Lanes<S>) {
    let square = deviation * deviation;
    *sums = [
        sums[0] + deviation,
        sums[1] + square,
        sums[2] + square * deviation,
        sums[3] + square * square,
    ];
}

#[inline(always)]
fn convert_to_lanes<S: Simd, T: Real>(simd: S, values: &[T; LANES]) -> Lanes<S> {
    let mut lanes = [0.0; LANES];
    for lane in 0..LANES {
        lanes[lane] = values[lane].into();
    }
    Lanes(simd, lanes)
}

/// Loads `LANES` values from `start`, repeating the last value past the end of the slice.
#[cold]
fn load_padded<T: Real>(values: &[T], start: usize) -> [T; LANES] {
    std::array::from_fn(|lane| values[(start + lane).min(values.len() - 1)])
}

struct RowMajorMoments<'a, T>(Rows<'a, T>);

impl<T: Real> WithSimd for RowMajorMoments<'_, T> {
    type Output = Vec<Moments>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Moments> {
        let width = self.0.width();
        let mut total = vec![Moments::default(); width];
        let zeros = [Lanes::splat(simd, 0.0); 4];
        let mut sums = vec![zeros; width.div_ceil(LANES)];
        let values = self.0.row_slice(0..self.0.count());
        for (block_index, block) in values.chunks(BLOCK_ROWS * width).enumerate() {
            sums.fill(zeros);
            // The last lanes extend into the next row, and their sums are never read.
            let remaining_values = &values[block_index * BLOCK_ROWS * width..];
            // A few rows at a time, so that memory is read in order and the sums stay in registers.
            for first in (0..block.len()).step_by(TILE_ROWS * width) {
                let end = block.len().min(first + TILE_ROWS * width);
                for (group, stored) in sums.iter_mut().enumerate() {
                    let origins = match remaining_values[group * LANES..].first_chunk() {
                        Some(values) => convert_to_lanes(simd, values),
                        None => {
                            convert_to_lanes(simd, &load_padded(remaining_values, group * LANES))
                        }
                    };
                    let mut accumulators = *stored;
                    let mut start = first + group * LANES;
                    while start < end
                        && let Some(values) = remaining_values[start..].first_chunk()
                    {
                        add_powers(&mut accumulators, convert_to_lanes(simd, values) - origins);
                        start += width;
                    }
                    *stored = accumulators;
                    for start in (start..end).step_by(width) {
                        let padded_values = load_padded(remaining_values, start);
                        add_powers(stored, convert_to_lanes(simd, &padded_values) - origins);
                    }
                }
            }
            for (column, total) in total.iter_mut().enumerate() {
                let power_sums = sums[column / LANES].map(|sum| sum.1[column % LANES]);
                let part =
                    Moments::from_power_sums(block.len() / width, block[column].into(), power_sums);
                *total = total.merge(part);
            }
        }
        total
    }
}

struct ColumnMoments<'a, T>(&'a [T]);

impl<T: Real> WithSimd for ColumnMoments<'_, T> {
    type Output = Moments;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Moments {
        let mut total = Moments::default();
        for block in self.0.chunks(2 * BLOCK_ROWS) {
            let origins = Lanes::splat(simd, block[0].into());
            let (chunks, remainder) = block.as_chunks::<LANES>();
            let mut padded_remainder = [block[0]; LANES]; // The origin adds nothing to any sum.
            padded_remainder[..remainder.len()].copy_from_slice(remainder);
            let mut sums = [Lanes::splat(simd, 0.0); 4];
            add_powers(&mut sums, convert_to_lanes(simd, &padded_remainder) - origins);
            for values in chunks {
                add_powers(&mut sums, convert_to_lanes(simd, values) - origins);
            }
            let power_sums = sums.map(Lanes::reduce_sum);
            total = total.merge(Moments::from_power_sums(block.len(), block[0].into(), power_sums));
        }
        total
    }
}
