//! Each row's nearest centre, the lowest on ties.

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::CHUNK_ROWS;
use crate::distance::Metric;
use crate::distance::filter::{
    BLOCK_ROWS, DistanceFilter, PANEL_ROWS, Panels, load_vector_pair, mask_within_radius,
};
use crate::matrix::{Real, Rows, compute_squared_distance};
use crate::runtime::{KernelResult, Runtime, iterate_set_bits};

pub(super) const UNASSIGNED: u32 = u32::MAX;
/// The prefetch distance, in panels.
const PREFETCH_DISTANCE: usize = 2;
/// Prefetching a wider panel would evict the current one from the cache.
const MAX_PREFETCH_COLUMNS: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub row: u32,
    pub from: u32,
    pub to: u32,
}

pub(super) struct Assigner<'a, T> {
    runtime: &'a Runtime,
    rows: Rows<'a, T>,
    filter: DistanceFilter,
    panels: Panels,
}

impl<'a, T: Real> Assigner<'a, T> {
    pub fn new(runtime: &'a Runtime, rows: Rows<'a, T>) -> Self {
        let filter = DistanceFilter::new(rows, rows.width(), Metric::Euclidean);
        let panels = filter.pack(rows, rows.count(), |slot| slot as u32);
        Self { runtime, rows, filter, panels }
    }

    /// A central point of the rows.
    pub fn centre(&self) -> &[f64] {
        &self.filter.centre
    }

    /// Updates `labels`, and returns the changes in each chunk of rows.
    pub fn assign(&self, centres: &[f64], labels: &mut [u32]) -> KernelResult<Vec<Vec<Move>>> {
        let centres = Rows::new(centres, self.rows.width());
        let centre_panels = &self.filter.pack(centres, centres.count(), |slot| slot as u32);
        let chunks = labels.par_chunks_mut(CHUNK_ROWS).enumerate().map(|(chunk, labels)| {
            self.runtime.check_cancelled()?;
            let first = chunk * CHUNK_ROWS;
            Ok(self.runtime.dispatch(ChunkAssignment {
                assigner: self,
                centres,
                centre_panels,
                first,
                labels,
            }))
        });
        chunks.collect()
    }

    #[cold]
    fn find_nearest_exactly(&self, centres: Rows, row: usize) -> u32 {
        let cost =
            |centre| (compute_squared_distance(self.rows.row(row), centres.row(centre)), centre);
        let nearest = (0..centres.count()).map(cost).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.expect("centres is not empty").1 as u32
    }
}

struct ChunkAssignment<'a, T> {
    assigner: &'a Assigner<'a, T>,
    centres: Rows<'a>,
    centre_panels: &'a Panels,
    first: usize,
    labels: &'a mut [u32],
}

impl<T: Real> WithSimd for ChunkAssignment<'_, T> {
    type Output = Vec<Move>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Move> {
        let Assigner { filter, panels, .. } = self.assigner;
        let max_tolerance =
            self.centre_panels.rounding_tolerance.iter().copied().fold(0.0, f32::max);
        let centre_tolerance = simd.splat_f32s(max_tolerance);
        let width = self.centres.width();
        let block_count = self.centres.count().div_ceil(BLOCK_ROWS);
        let prefetch_line_count =
            if width <= MAX_PREFETCH_COLUMNS { width.div_ceil(block_count) } else { 0 };
        let mut moves = Vec::new();
        for (batch_index, labels) in self.labels.chunks_mut(2 * S::F32_LANES).enumerate() {
            let first = self.first + batch_index * 2 * S::F32_LANES;
            let mut best = [simd.splat_f32s(f32::NEG_INFINITY); 2];
            let mut second_best = best;
            let mut nearest = [simd.splat_u32s(0); 2];
            for centre in (0..self.centres.count()).step_by(BLOCK_ROWS) {
                // A later panel is prefetched incrementally while this one is multiplied.
                let prefetch_start = (first / PANEL_ROWS + PREFETCH_DISTANCE) * width
                    + centre / BLOCK_ROWS * prefetch_line_count;
                panels.prefetch(prefetch_start..prefetch_start + prefetch_line_count);
                let block = filter.compute_block(simd, self.centre_panels, centre, panels, first);
                for (offset, pair) in block.into_iter().enumerate() {
                    let centre_index = simd.splat_u32s((centre + offset) as u32);
                    for side in 0..2 {
                        let is_better = simd.greater_than_f32s(pair[side], best[side]);
                        nearest[side] = simd.select_u32s(is_better, centre_index, nearest[side]);
                        second_best[side] =
                            simd.max_f32s(second_best[side], simd.min_f32s(best[side], pair[side]));
                        best[side] = simd.max_f32s(best[side], pair[side]);
                    }
                }
            }
            let mut margins = load_vector_pair::<S>(&panels.rounding_tolerance, first);
            for side in 0..2 {
                let rounding_tolerance = simd.add_f32s(margins[side], centre_tolerance);
                margins[side] = simd
                    .sub_f32s(simd.add_f32s(rounding_tolerance, rounding_tolerance), best[side]);
            }
            let near_ties =
                mask_within_radius(simd, second_best, margins) & ((1 << labels.len()) - 1);
            let nearest: &mut [u32] = bytemuck::cast_slice_mut(&mut nearest);
            for lane in iterate_set_bits(near_ties) {
                nearest[lane] = self.assigner.find_nearest_exactly(self.centres, first + lane);
            }
            let pairs = labels.iter().zip(&*nearest).enumerate();
            let moved_mask =
                pairs.fold(0, |bits, (lane, (old, new))| bits | (u32::from(old != new) << lane));
            for lane in iterate_set_bits(moved_mask.into()) {
                moves.push(Move {
                    row: (first + lane) as u32,
                    from: labels[lane],
                    to: nearest[lane],
                });
                labels[lane] = nearest[lane];
            }
        }
        moves
    }
}
