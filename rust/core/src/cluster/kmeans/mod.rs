//! k-means by Lloyd's algorithm, with scikit-learn's rules for stopping and for empty clusters.
//!
//! Rows are assigned through the single-precision filter, and near ties by exact distance. The
//! cluster sums are updated only for the rows that moved.

mod assign;
mod init;
mod totals;

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::matrix::{Real, Rows, compute_squared_distance, sum_difference_terms};
use crate::runtime::{KernelResult, Runtime, prefetch};
use assign::{Assigner, Move, UNASSIGNED};
pub use init::select_initial_centres;
use totals::{ClusterStatistics, ClusterTotals};

/// Rows per parallel task. Fixed, so that sums do not depend on the thread count.
const CHUNK_ROWS: usize = 2048;

#[derive(Debug, PartialEq)]
pub struct Clustering {
    pub centres: Vec<f64>,
    pub labels: Vec<u32>,
    pub inertia: f64,
    pub iteration_count: usize,
}

pub struct KMeans<'a, T> {
    runtime: &'a Runtime,
    rows: Rows<'a, T>,
    weights: &'a [f64],
    assigner: Assigner<'a, T>,
    /// Sums are relative to this point, so that a large offset costs no precision.
    origin: Vec<f64>,
}

impl<'a, T: Real> KMeans<'a, T> {
    /// Prepares the rows once, for any number of starts.
    pub fn new(runtime: &'a Runtime, rows: Rows<'a, T>, weights: &'a [f64]) -> Self {
        let assigner = Assigner::new(runtime, rows);
        Self { runtime, rows, weights, origin: assigner.centre().to_vec(), assigner }
    }

    /// Returns the clustering of minimum inertia over one or more `starts`, the earliest on ties.
    pub fn fit_best<'s>(
        &self,
        mut starts: impl Iterator<Item = &'s [f64]>,
        max_iterations: usize,
        tolerance: f64,
    ) -> KernelResult<Clustering> {
        let first =
            self.fit(starts.next().expect("starts is not empty"), max_iterations, tolerance)?;
        starts.try_fold(first, |best, initial_centres| {
            let other = self.fit(initial_centres, max_iterations, tolerance)?;
            Ok(if other.inertia < best.inertia * (1.0 - 1e-12) { other } else { best })
        })
    }

    /// Iterates until no row moves, or the squared shifts of the centres sum to at most
    /// `tolerance`. If `max_iterations` is 0, only assigns the rows to `initial_centres`.
    pub fn fit(
        &self,
        initial_centres: &[f64],
        max_iterations: usize,
        tolerance: f64,
    ) -> KernelResult<Clustering> {
        let width = self.rows.width();
        let mut centres = initial_centres.to_vec();
        let mut labels = vec![UNASSIGNED; self.rows.count()];
        let mut totals = ClusterTotals::zero(centres.len() / width, width);
        let mut iteration_count = 0;
        loop {
            let moves = self.assigner.assign(&centres, &mut labels)?;
            if iteration_count == max_iterations {
                break;
            }
            iteration_count += 1;
            self.apply_moves(&moves, &mut totals);
            let was_refilled = self.refill_empty_clusters(&centres, &mut labels, &mut totals);
            self.recompute_if_imprecise(&labels, &mut totals);
            let previous = centres.clone();
            totals.write_means(&self.origin, &mut centres);
            if !was_refilled && moves.iter().all(Vec::is_empty) {
                break;
            }
            if compute_squared_distance(&previous, &centres) <= tolerance {
                self.assigner.assign(&centres, &mut labels)?;
                break;
            }
        }
        self.runtime.check_cancelled()?;
        let squared_distances = self.compute_squared_distances(&centres, &labels);
        let inertia =
            squared_distances.iter().zip(self.weights).map(|(cost, weight)| cost * weight).sum();
        Ok(Clustering { centres, labels, inertia, iteration_count })
    }

    fn apply_moves(&self, moves: &[Vec<Move>], totals: &mut ClusterTotals) {
        let cluster_count = totals.cluster_statistics.len();
        let width = self.rows.width();
        let changes = moves.par_chunks(moves.len().div_ceil(8)).map(|stripe| {
            let change = ClusterTotals::zero(cluster_count, width);
            self.runtime.dispatch(MoveAccumulation { kmeans: self, stripe, change })
        });
        changes.collect::<Vec<_>>().into_iter().for_each(|change| totals.add(&change));
    }

    /// Recomputes all sums if removing an outlier has destroyed the precision of a cluster's sums.
    fn recompute_if_imprecise(&self, labels: &[u32], totals: &mut ClusterTotals) {
        let is_imprecise = |statistics: &ClusterStatistics| {
            statistics.member_count > 0 && statistics.removed_magnitude > 1e4 * statistics.magnitude
        };
        if totals.cluster_statistics.iter().any(is_imprecise) {
            let initial_moves =
                (0..).zip(labels).map(|(row, &to)| Move { row, from: UNASSIGNED, to });
            *totals = ClusterTotals::zero(totals.cluster_statistics.len(), self.rows.width());
            self.apply_moves(&[initial_moves.collect()], totals);
        }
    }

    #[inline(always)]
    fn apply_move(&self, Move { row, from, to }: Move, totals: &mut ClusterTotals) {
        let values = self.rows.row(row as usize);
        let weight = self.weights[row as usize];
        let magnitude = weight * sum_difference_terms(values, &self.origin, f64::abs);
        for (cluster, member_count) in [(from, -1), (to, 1)] {
            if cluster != UNASSIGNED && weight > 0.0 {
                let cluster = cluster as usize;
                let sign = f64::from(member_count);
                let removed_magnitude = if member_count < 0 { magnitude } else { 0.0 };
                let change = ClusterStatistics {
                    member_count,
                    weight: sign * weight,
                    magnitude: sign * magnitude,
                    removed_magnitude,
                };
                totals.cluster_statistics[cluster].add(&change);
                let sums = &mut totals.sums[cluster * values.len()..][..values.len()];
                for ((sum, &value), origin) in sums.iter_mut().zip(values).zip(&self.origin) {
                    *sum += change.weight * (value.into() - origin);
                }
            }
        }
    }

    /// Gives each empty cluster one of the rows farthest from their centres.
    fn refill_empty_clusters(
        &self,
        centres: &[f64],
        labels: &mut [u32],
        totals: &mut ClusterTotals,
    ) -> bool {
        let mut empty_clusters: Vec<u32> = (0..)
            .zip(&totals.cluster_statistics)
            .filter(|(_, statistics)| statistics.member_count == 0)
            .map(|(cluster, _)| cluster)
            .collect();
        if empty_clusters.is_empty() {
            return false;
        }
        let squared_distances = self.compute_squared_distances(centres, labels);
        let mut farthest_rows: Vec<usize> = (0..squared_distances.len())
            .filter(|&row| squared_distances[row] > 0.0 && self.weights[row] > 0.0)
            .collect();
        farthest_rows.sort_by(|&a, &b| squared_distances[b].total_cmp(&squared_distances[a]));
        let empty_count = empty_clusters.len();
        let mut farthest_rows = farthest_rows.into_iter();
        empty_clusters.retain(|&to| {
            let donor_row = farthest_rows
                .find(|&row| totals.cluster_statistics[labels[row] as usize].member_count > 1);
            if let Some(row) = donor_row {
                self.apply_move(Move { row: row as u32, from: labels[row], to }, totals);
                labels[row] = to;
            }
            donor_row.is_none()
        });
        empty_clusters.len() < empty_count
    }

    /// Each row's squared distance from its centre.
    fn compute_squared_distances(&self, centres: &[f64], labels: &[u32]) -> Vec<f64> {
        let centres = Rows::new(centres, self.rows.width());
        let cost = |(row, &label)| {
            compute_squared_distance(self.rows.row(row), centres.row(label as usize))
        };
        labels.par_iter().enumerate().with_min_len(CHUNK_ROWS).map(cost).collect()
    }
}

/// Accumulates the change in the cluster totals from the moves of several chunks.
struct MoveAccumulation<'a, T> {
    kmeans: &'a KMeans<'a, T>,
    stripe: &'a [Vec<Move>],
    change: ClusterTotals,
}

impl<T: Real> WithSimd for MoveAccumulation<'_, T> {
    type Output = ClusterTotals;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, _: S) -> ClusterTotals {
        let KMeans { rows, weights, .. } = self.kmeans;
        // The moved rows are too far apart for the hardware prefetcher.
        let mut upcoming_moves = self.stripe.iter().flatten().skip(12);
        for &row_move in self.stripe.iter().flatten() {
            if let Some(upcoming) = upcoming_moves.next() {
                prefetch(rows.row(upcoming.row as usize));
                prefetch(&weights[upcoming.row as usize..][..1]);
            }
            self.kmeans.apply_move(row_move, &mut self.change);
        }
        self.change
    }
}
