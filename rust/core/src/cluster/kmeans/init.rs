//! Initial centres by greedy k-means++ (Arthur and Vassilvitskii 2007).

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::CHUNK_ROWS;
use crate::matrix::{Real, Rows, compute_squared_distance};
use crate::runtime::{KernelResult, Runtime};

/// Returns the indices of the rows selected as initial centres.
///
/// `draws` has a row of uniform numbers in [0, 1) for each cluster. Each samples a candidate with a
/// probability that grows with its squared distance from the selected centres; the best is kept.
pub fn select_initial_centres<T: Real>(
    runtime: &Runtime,
    rows: Rows<T>,
    weights: &[f64],
    draws: Rows,
) -> KernelResult<Vec<usize>> {
    let mut selected_rows = Vec::new();
    // Weighted squared distances to the nearest centre; the weights alone before the first.
    let mut costs = weights.to_vec();
    let mut chunk_costs: Vec<f64> =
        costs.chunks(CHUNK_ROWS).map(|chunk| chunk.iter().sum()).collect();
    let mut trial_costs = vec![0.0; rows.count() * draws.width()];
    for cluster in 0..draws.count() {
        let draws = if cluster == 0 { &draws.row(0)[..1] } else { draws.row(cluster) };
        let total: f64 = chunk_costs.iter().sum();
        let sample_row = |draw: &f64| {
            let (chunk, remainder) = locate_cumulative(&chunk_costs, draw * total);
            let row_costs =
                costs.chunks(CHUNK_ROWS).nth(chunk).expect("each chunk cost has a chunk");
            let (offset, _) = locate_cumulative(row_costs, remainder);
            chunk * CHUNK_ROWS + offset
        };
        let candidate_rows: Vec<usize> = draws.iter().map(sample_row).collect();
        let candidates: Vec<f64> = candidate_rows
            .iter()
            .flat_map(|&row| rows.row(row))
            .map(|&value| value.into())
            .collect();
        let candidates = Rows::new(&candidates, rows.width());

        let trial_costs = &mut trial_costs[..rows.count() * candidate_rows.len()];
        let sums = trial_costs.par_chunks_mut(CHUNK_ROWS * candidate_rows.len()).enumerate().map(
            |(chunk, trial_costs)| {
                runtime.check_cancelled()?;
                let costs = (cluster > 0).then_some(&costs[..]);
                Ok(runtime.dispatch(CandidateCosts {
                    rows,
                    weights,
                    costs,
                    candidates,
                    first: chunk * CHUNK_ROWS,
                    trial_costs,
                }))
            },
        );
        let sums = sums.collect::<KernelResult<Vec<_>>>()?;
        let totals = (0..candidate_rows.len())
            .map(|trial| (sums.iter().map(|sum| sum[trial]).sum::<f64>(), trial));
        let (_, best) = totals.min_by(|a, b| a.0.total_cmp(&b.0)).expect("draws is not empty");
        costs
            .iter_mut()
            .zip(trial_costs.chunks(candidate_rows.len()))
            .for_each(|(cost, trial)| *cost = trial[best]);
        chunk_costs = sums.iter().map(|sum| sum[best]).collect();
        selected_rows.push(candidate_rows[best]);
    }
    Ok(selected_rows)
}

/// Returns the index at which the cumulative sum exceeds `target`, and the offset into that item.
fn locate_cumulative(items: &[f64], mut target: f64) -> (usize, f64) {
    for (index, &item) in items.iter().enumerate() {
        if target < item {
            return (index, target);
        }
        target -= item;
    }
    (items.iter().rposition(|&item| item > 0.0).unwrap_or(0), 0.0)
}

/// Writes the cost that each row would have with each candidate, and returns each one's total.
struct CandidateCosts<'a, T> {
    rows: Rows<'a, T>,
    weights: &'a [f64],
    costs: Option<&'a [f64]>,
    candidates: Rows<'a>,
    first: usize,
    trial_costs: &'a mut [f64],
}

impl<T: Real> WithSimd for CandidateCosts<'_, T> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Vec<f64> {
        let mut sums = vec![0.0; self.candidates.count()];
        for (row, trial_costs) in (self.first..).zip(self.trial_costs.chunks_mut(sums.len())) {
            let current_cost = self.costs.map_or(f64::INFINITY, |costs| costs[row]);
            for (candidate, (trial, sum)) in trial_costs.iter_mut().zip(&mut sums).enumerate() {
                let cost =
                    compute_squared_distance(self.rows.row(row), self.candidates.row(candidate));
                *trial = current_cost.min(self.weights[row] * cost);
                *sum += *trial;
            }
        }
        sums
    }
}
