//! k-prototypes (Huang 1998), which reduces to k-modes without numeric columns.
//!
//! A row's cost is its squared distance from its prototype's means, plus `gamma` for each
//! categorical column in which it differs from the mode.

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::matrix::Rows;
use crate::runtime::{KernelResult, Runtime};

const BLOCK_ROWS: usize = 256;

/// A column-major table. Level codes start at 0.
pub struct MixedTable {
    numeric_columns: Vec<Vec<f64>>,
    code_columns: Vec<Vec<u32>>,
    level_counts: Vec<usize>,
    gamma: f64,
    row_count: usize,
}

/// A prototype has the layout of a table row: means, then modes.
#[derive(Debug, PartialEq)]
pub struct Prototypes {
    pub centres: Vec<Vec<f64>>,
    pub labels: Vec<u32>,
    pub cost: f64,
    pub iteration_count: usize,
}

impl MixedTable {
    /// The first `numeric_count` columns are numeric, and the others are level codes.
    pub fn new(rows: Rows, numeric_count: usize, gamma: f64) -> Self {
        let column =
            |column_index: usize| (0..rows.count()).map(move |row| rows.row(row)[column_index]);
        let code_columns: Vec<Vec<u32>> = (numeric_count..rows.width())
            .map(|column_index| column(column_index).map(|value| value as u32).collect())
            .collect();
        let level_counts = code_columns
            .iter()
            .map(|column| column.iter().max().map_or(0, |&value| value as usize + 1));
        let numeric_columns =
            (0..numeric_count).map(|column_index| column(column_index).collect()).collect();
        Self {
            numeric_columns,
            level_counts: level_counts.collect(),
            code_columns,
            gamma,
            row_count: rows.count(),
        }
    }

    /// Fits once per seed and returns the result of minimum cost, the earliest on ties.
    pub fn fit_best(
        &self,
        runtime: &Runtime,
        cluster_count: usize,
        seeds: &[u64],
        max_iterations: usize,
    ) -> KernelResult<Prototypes> {
        let fit = |&seed| {
            self.fit(runtime, self.initialise_centres(runtime, cluster_count, seed), max_iterations)
        };
        let select_better = |a: Prototypes, b: Prototypes| Ok(if b.cost < a.cost { b } else { a });
        seeds.par_iter().map(fit).try_reduce_with(select_better).expect("seeds is not empty")
    }

    /// If `max_iterations` is 0, only assigns the rows to `centres`.
    pub fn fit(
        &self,
        runtime: &Runtime,
        mut centres: Vec<Vec<f64>>,
        max_iterations: usize,
    ) -> KernelResult<Prototypes> {
        let (mut labels, mut costs) = self.assign(runtime, &centres);
        let mut iteration_count = 0;
        while iteration_count < max_iterations {
            runtime.check_cancelled()?;
            iteration_count += 1;
            let next_centres = self.compute_centres(&labels, &mut costs, centres.len());
            if next_centres == centres {
                break;
            }
            centres = next_centres;
            (labels, costs) = self.assign(runtime, &centres);
        }
        let cost = self.assign(runtime, &centres).1.iter().sum();
        Ok(Prototypes { centres, labels, cost, iteration_count })
    }

    fn row(&self, row: usize) -> Vec<f64> {
        let codes = self.code_columns.iter().map(|column| f64::from(column[row]));
        self.numeric_columns.iter().map(|column| column[row]).chain(codes).collect()
    }

    /// Greedy k-means++: samples a few rows by cost, and keeps the one that minimises the total.
    fn initialise_centres(
        &self,
        runtime: &Runtime,
        cluster_count: usize,
        seed: u64,
    ) -> Vec<Vec<f64>> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut centres = vec![self.row(rng.usize(..self.row_count))];
        let mut costs = self.assign(runtime, &centres).1;
        while centres.len() < cluster_count && runtime.check_cancelled().is_ok() {
            let total: f64 = costs.iter().sum();
            let evaluate_candidate = |_| {
                let mut remaining_cost = rng.f64() * total;
                let is_sampled = |cost: &f64| {
                    remaining_cost -= cost;
                    remaining_cost < 0.0
                };
                let centre = self.row(costs.iter().position(is_sampled).unwrap_or_default());
                let mut trial_costs = self.assign(runtime, std::slice::from_ref(&centre)).1;
                trial_costs
                    .iter_mut()
                    .zip(&costs)
                    .for_each(|(cost, &previous)| *cost = cost.min(previous));
                (trial_costs.iter().sum::<f64>(), centre, trial_costs)
            };
            let best = (0..2 + cluster_count.ilog2())
                .map(evaluate_candidate)
                .min_by(|a, b| a.0.total_cmp(&b.0));
            let (_, centre, best_costs) = best.expect("there are at least two candidates");
            centres.push(centre);
            costs = best_costs;
        }
        centres
    }

    fn assign(&self, runtime: &Runtime, centres: &[Vec<f64>]) -> (Vec<u32>, Vec<f64>) {
        runtime.dispatch(Assignment { table: self, centres })
    }

    /// Returns each cluster's means and modes. An empty cluster takes the row of highest cost.
    fn compute_centres(
        &self,
        labels: &[u32],
        costs: &mut [f64],
        cluster_count: usize,
    ) -> Vec<Vec<f64>> {
        let mut sizes = vec![0.0; cluster_count];
        labels.iter().for_each(|&label| sizes[label as usize] += 1.0);
        let mut centres = vec![Vec::new(); cluster_count];
        for column in &self.numeric_columns {
            let mut sums = vec![0.0; cluster_count];
            labels
                .iter()
                .zip(column)
                .for_each(|(&label, value)| sums[label as usize] += value - column[0]);
            for (cluster, centre) in centres.iter_mut().enumerate() {
                centre.push(column[0] + sums[cluster] / sizes[cluster]);
            }
        }
        for (column, &level_count) in self.code_columns.iter().zip(&self.level_counts) {
            let mut counts = vec![0u32; cluster_count * level_count];
            for (&label, &code) in labels.iter().zip(column) {
                counts[label as usize * level_count + code as usize] += 1;
            }
            for (centre, counts) in centres.iter_mut().zip(counts.chunks(level_count)) {
                let mode = (0..level_count).rev().max_by_key(|&level| counts[level]);
                centre.push(mode.unwrap_or(0) as f64);
            }
        }
        for (centre, _) in centres.iter_mut().zip(sizes).filter(|&(_, size)| size == 0.0) {
            let costliest_row = (0..self.row_count).max_by(|&a, &b| costs[a].total_cmp(&costs[b]));
            *centre = self.row(costliest_row.unwrap_or_default());
            costs[costliest_row.unwrap_or_default()] = -1.0;
        }
        centres
    }
}

/// Finds each row's prototype of minimum cost, the first on ties, and that cost.
struct Assignment<'a> {
    table: &'a MixedTable,
    centres: &'a [Vec<f64>],
}

impl WithSimd for Assignment<'_> {
    type Output = (Vec<u32>, Vec<f64>);

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Self::Output {
        let MixedTable { numeric_columns, code_columns, gamma, row_count, .. } = self.table;
        let mut labels = vec![0; *row_count];
        let mut costs = vec![f64::INFINITY; *row_count];
        let blocks = labels.chunks_mut(BLOCK_ROWS).zip(costs.chunks_mut(BLOCK_ROWS));
        for (first, (labels, costs)) in (0..).step_by(BLOCK_ROWS).zip(blocks) {
            for (label, centre) in (0..).zip(self.centres) {
                let mut squares = [0.0; BLOCK_ROWS];
                let mut mismatches = [0u32; BLOCK_ROWS];
                for (column, mean) in numeric_columns.iter().zip(centre) {
                    for (sum, value) in squares.iter_mut().zip(&column[first..]) {
                        *sum += (value - mean) * (value - mean);
                    }
                }
                for (column, &mode) in code_columns.iter().zip(&centre[numeric_columns.len()..]) {
                    for (sum, &code) in mismatches.iter_mut().zip(&column[first..]) {
                        *sum += u32::from(code != mode as u32);
                    }
                }
                let parts = squares.iter().zip(mismatches);
                for ((best_label, min_cost), (squares, mismatches)) in
                    labels.iter_mut().zip(&mut *costs).zip(parts)
                {
                    let cost = squares + gamma * f64::from(mismatches);
                    (*best_label, *min_cost) =
                        if cost < *min_cost { (label, cost) } else { (*best_label, *min_cost) };
                }
            }
        }
        (labels, costs)
    }
}
