//! Pearson correlations between columns, a tile of the matrix at a time.
//!
//! A constant column has correlation 0 with every other.

use std::ops::Range;

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::matrix::Matrix;
use crate::runtime::{KernelResult, Runtime};
use crate::statistics::histogram::{Histogram, find_min_max};
use crate::statistics::moments::compute_column_moments;

/// Columns on each side of a tile; `BLOCK_ROWS` rows are standardised at a time.
const TILE_COLUMNS: usize = 256;
const BLOCK_ROWS: usize = 128;
/// Columns stored contiguously: two vectors at the widest SIMD level.
const STRIP_COLUMNS: usize = 16;
/// Correlations cached between the two passes of `summarise_correlations` (64 MB).
const MAX_CACHED_CORRELATIONS: usize = 8 << 20;

/// Aligned, because every load would otherwise straddle two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct AlignedLine([f64; STRIP_COLUMNS]);

/// A summary of the correlations between distinct columns.
#[derive(Debug, PartialEq)]
pub struct CorrelationSummary {
    pub histogram: Histogram,
    /// The number of correlations whose absolute value exceeds the threshold.
    pub strong_count: u64,
}

/// Returns the full correlation matrix in row-major order.
pub fn compute_correlations(runtime: &Runtime, table: Matrix) -> KernelResult<Vec<f64>> {
    let columns = StandardisedTable::new(runtime, table)?;
    let width = table.shape().1;
    let mut matrix = vec![1.0; width * width];
    let tiles = build_tiles(width);
    let tile_results = tiles.par_iter().map(|tile| columns.correlate_tile(runtime, tile));
    for (tile, values) in tiles.iter().zip(tile_results.collect::<KernelResult<Vec<_>>>()?) {
        let column_pairs =
            tile.first.clone().flat_map(|a| tile.paired_columns(a).map(move |b| (a, b)));
        for ((a, b), value) in column_pairs.zip(values) {
            matrix[a * width + b] = value;
            matrix[b * width + a] = value;
        }
    }
    Ok(matrix)
}

/// Bins the correlations in bounded memory. The bins depend on the range, so a wide table takes two
/// passes.
pub fn summarise_correlations(
    runtime: &Runtime,
    table: Matrix,
    threshold: f64,
) -> KernelResult<CorrelationSummary> {
    summarise_with_cache_limit(runtime, table, threshold, MAX_CACHED_CORRELATIONS)
}

pub(crate) fn summarise_with_cache_limit(
    runtime: &Runtime,
    table: Matrix,
    threshold: f64,
    max_cached_count: usize,
) -> KernelResult<CorrelationSummary> {
    let columns = StandardisedTable::new(runtime, table)?;
    let tiles = build_tiles(table.shape().1);
    let first_pass = tiles.par_iter().enumerate().map(|(index, tile)| {
        let values = columns.correlate_tile(runtime, tile)?;
        let (low, high) = find_min_max(&values);
        let fits_in_cache = index * TILE_COLUMNS * TILE_COLUMNS < max_cached_count;
        Ok(([low, high], fits_in_cache.then_some(values)))
    });
    let (ranges, cached): (Vec<_>, Vec<_>) = first_pass.collect::<KernelResult<_>>()?;
    let ranges: Vec<f64> = ranges.into_iter().flatten().filter(|end| end.is_finite()).collect();
    let (low, high) = find_min_max(&ranges);
    let empty_histogram = Histogram::from_range(low, high, 1.0);

    let second_pass = tiles.par_iter().zip(cached).map(|(tile, cached)| {
        let values = cached.map_or_else(|| columns.correlate_tile(runtime, tile), Ok)?;
        let mut histogram = empty_histogram.clone();
        histogram.add(&values);
        let strong_count = values.iter().filter(|value| value.abs() > threshold).count() as u64;
        Ok(CorrelationSummary { histogram, strong_count })
    });
    let parts = second_pass.collect::<KernelResult<Vec<_>>>()?;
    let mut total = CorrelationSummary { histogram: empty_histogram, strong_count: 0 };
    for part in parts {
        let counts = total.histogram.counts.iter_mut().zip(part.histogram.counts);
        counts.for_each(|(count, addend)| *count += addend);
        total.strong_count += part.strong_count;
    }
    Ok(total)
}

struct Tile {
    first: Range<usize>,
    second: Range<usize>,
}

impl Tile {
    /// The columns after `a` that this tile pairs with it.
    fn paired_columns(&self, a: usize) -> Range<usize> {
        self.second.start.max(a + 1)..self.second.end
    }
}

fn build_tiles(width: usize) -> Vec<Tile> {
    let column_range = |start: usize| start..width.min(start + TILE_COLUMNS);
    let tile_row = |a| {
        (a..width)
            .step_by(TILE_COLUMNS)
            .map(move |b| Tile { first: column_range(a), second: column_range(b) })
    };
    (0..width).step_by(TILE_COLUMNS).flat_map(tile_row).collect()
}

/// A table whose columns are centred and scaled to unit norm when read.
struct StandardisedTable<'a> {
    table: Matrix<'a>,
    means: Vec<f64>,
    scale_factors: Vec<f64>,
}

impl<'a> StandardisedTable<'a> {
    fn new(runtime: &Runtime, table: Matrix<'a>) -> KernelResult<Self> {
        let moments = compute_column_moments(runtime, table)?;
        let norms = moments
            .iter()
            .map(|column| (column.central_moments()[0] * table.shape().0 as f64).sqrt());
        let scale_factors = norms.map(|norm| if norm > 0.0 { norm.recip() } else { 0.0 });
        Ok(Self {
            table,
            scale_factors: scale_factors.collect(),
            means: moments.iter().map(|column| column.mean()).collect(),
        })
    }

    /// Returns the correlations of `tile`, ordered by the columns of `tile.first`.
    fn correlate_tile(&self, runtime: &Runtime, tile: &Tile) -> KernelResult<Vec<f64>> {
        let (row_count, width) = self.table.shape();
        // A narrow table has too few tiles to occupy all threads, so its rows are partitioned too.
        let stripe_count = if width <= 2 * TILE_COLUMNS { 16 } else { 1 };
        let stripe_rows =
            row_count.div_ceil(stripe_count).max(4 * BLOCK_ROWS).next_multiple_of(BLOCK_ROWS);
        let parts = (0..row_count.div_ceil(stripe_rows)).into_par_iter().map(|index| {
            let rows = index * stripe_rows..row_count.min((index + 1) * stripe_rows);
            runtime.dispatch(TileProducts { runtime, columns: self, tile, rows })
        });
        let mut parts = parts.collect::<KernelResult<Vec<_>>>()?.into_iter();
        let mut sums = parts.next().expect("a table has rows");
        parts.for_each(|part| sums.iter_mut().zip(part).for_each(|(sum, addend)| *sum += addend));

        let stride = tile.second.len().next_multiple_of(STRIP_COLUMNS);
        let mut values = Vec::with_capacity(tile.first.len() * tile.second.len());
        for (a, sums) in tile.first.clone().zip(sums.chunks(stride)) {
            let paired = &sums[tile.paired_columns(a).start - tile.second.start..tile.second.len()];
            values.extend(paired.iter().map(|sum| sum.clamp(-1.0, 1.0)));
        }
        Ok(values)
    }

    /// Fills `strips` with `BLOCK_ROWS` lines per `STRIP_COLUMNS` columns. Unused lanes stay zero.
    #[inline(always)]
    fn pack_strips<S: Simd>(
        &self,
        simd: S,
        columns: &Range<usize>,
        rows: Range<usize>,
        strips: &mut [[AlignedLine; BLOCK_ROWS]],
    ) {
        let means = &self.means[columns.clone()];
        let scale_factors = &self.scale_factors[columns.clone()];
        match self.table {
            Matrix::ByRow(table) => {
                let strip_means = means.as_chunks::<STRIP_COLUMNS>().0;
                let strip_factors = scale_factors.as_chunks::<STRIP_COLUMNS>().0;
                for (row_offset, row) in rows.enumerate() {
                    let (full_strips, remainder) =
                        table.row(row)[columns.clone()].as_chunks::<STRIP_COLUMNS>();
                    for (strip, values) in full_strips.iter().enumerate() {
                        let line = S::as_mut_simd_f64s(&mut strips[strip][row_offset].0).0;
                        let [values, means, scale_factors] =
                            [values, &strip_means[strip], &strip_factors[strip]]
                                .map(|part| S::as_simd_f64s(part).0);
                        for (index, vector) in line.iter_mut().enumerate() {
                            *vector = simd.mul_f64s(
                                simd.sub_f64s(values[index], means[index]),
                                scale_factors[index],
                            );
                        }
                    }
                    for (column, value) in (full_strips.len() * STRIP_COLUMNS..).zip(remainder) {
                        strips[full_strips.len()][row_offset].0[column % STRIP_COLUMNS] =
                            (value - means[column]) * scale_factors[column];
                    }
                }
            }
            Matrix::ByColumn(table) => {
                for (index, column) in columns.clone().enumerate() {
                    let values = &table.row(column)[rows.clone()];
                    for (line, value) in strips[index / STRIP_COLUMNS].iter_mut().zip(values) {
                        line.0[index % STRIP_COLUMNS] =
                            (value - means[index]) * scale_factors[index];
                    }
                }
            }
        }
    }
}

/// Computes the sums of products of a tile over a range of rows.
struct TileProducts<'a> {
    runtime: &'a Runtime,
    columns: &'a StandardisedTable<'a>,
    tile: &'a Tile,
    rows: Range<usize>,
}

impl WithSimd for TileProducts<'_> {
    type Output = KernelResult<Vec<f64>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Tile { first, second } = self.tile;
        let is_diagonal = first == second;
        let allocate_strips = |side: &Range<usize>| {
            vec![
                [AlignedLine([0.0; STRIP_COLUMNS]); BLOCK_ROWS];
                side.len().div_ceil(STRIP_COLUMNS)
            ]
        };
        let mut left = allocate_strips(first);
        let mut right = if is_diagonal { Vec::new() } else { allocate_strips(second) };
        let stride = second.len().next_multiple_of(STRIP_COLUMNS);
        let mut sums = vec![0.0; first.len().next_multiple_of(4) * stride];
        for start in self.rows.clone().step_by(BLOCK_ROWS) {
            self.runtime.check_cancelled()?;
            let rows = start..self.rows.end.min(start + BLOCK_ROWS);
            self.columns.pack_strips(simd, first, rows.clone(), &mut left);
            if !is_diagonal {
                self.columns.pack_strips(simd, second, rows.clone(), &mut right);
            }
            let right = if is_diagonal { &left } else { &right };
            for b in (0..second.len()).step_by(2 * S::F64_LANES) {
                let end =
                    if is_diagonal { first.len().min(b + 2 * S::F64_LANES) } else { first.len() };
                for a in (0..end).step_by(4) {
                    let lines = (
                        &left[a / STRIP_COLUMNS][..rows.len()],
                        &right[b / STRIP_COLUMNS][..rows.len()],
                    );
                    let block = multiply_block(
                        simd,
                        lines,
                        a % STRIP_COLUMNS,
                        b % STRIP_COLUMNS / S::F64_LANES,
                    );
                    for (offset, pair) in block.into_iter().enumerate() {
                        let stored = S::as_mut_simd_f64s(&mut sums[(a + offset) * stride + b..]).0;
                        stored[0] = simd.add_f64s(stored[0], pair[0]);
                        stored[1] = simd.add_f64s(stored[1], pair[1]);
                    }
                }
            }
        }
        Ok(sums)
    }
}

/// Multiplies four columns from `lane` by two vectors of columns from `vector`, in registers.
#[inline(always)]
fn multiply_block<S: Simd>(
    simd: S,
    (left, right): (&[AlignedLine], &[AlignedLine]),
    lane: usize,
    vector: usize,
) -> [[S::f64s; 2]; 4] {
    let mut sums = [[simd.splat_f64s(0.0); 2]; 4];
    for (left, right) in left.iter().zip(right) {
        let right = &S::as_simd_f64s(&right.0).0[vector..vector + 2];
        for (sums, &value) in sums.iter_mut().zip(&left.0[lane..lane + 4]) {
            let value = simd.splat_f64s(value);
            sums[0] = simd.mul_add_e_f64s(value, right[0], sums[0]);
            sums[1] = simd.mul_add_e_f64s(value, right[1], sums[1]);
        }
    }
    sums
}
