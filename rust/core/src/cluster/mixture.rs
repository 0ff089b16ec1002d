//! A mixture of Gaussians with diagonal covariances, by expectation-maximisation.

use std::f64::consts::{LN_2, LOG2_E};

use pulp::{Simd, WithSimd};

use crate::matrix::Rows;
use crate::runtime::{KernelResult, Runtime};
use crate::simd::{Lanes, exp2, sum_terms, sum_values};

const BLOCK_ROWS: usize = 64;
type Block = [f64; BLOCK_ROWS];
/// A smaller variance in a column of unit range would make the likelihood unbounded.
const MIN_VARIANCE: f64 = 1e-12;

/// Means and variances are stored cluster by cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture {
    pub weights: Vec<f64>,
    pub means: Vec<f64>,
    pub variances: Vec<f64>,
    pub iteration_count: usize,
}

pub struct MixtureFit<'a> {
    pub runtime: &'a Runtime,
    /// Columns of about unit range.
    pub table: Rows<'a>,
    /// The initial cluster of each row.
    pub labels: &'a [u32],
    pub cluster_count: usize,
    /// The variance of each column for a cluster in which it is constant.
    pub fallback_variances: &'a [f64],
    pub max_iterations: usize,
    /// Iteration stops when the mean log-likelihood increases by less than this.
    pub tolerance: f64,
}

impl MixtureFit<'_> {
    pub fn run(self) -> KernelResult<Mixture> {
        self.runtime.dispatch(self)
    }

    /// Packs the table into blocks of rows, column-major within each block.
    fn pack_blocks(&self) -> Vec<Block> {
        let width = self.table.width();
        let mut blocks = vec![[0.0; BLOCK_ROWS]; self.table.count().div_ceil(BLOCK_ROWS) * width];
        for row in 0..self.table.count() {
            for (block, &value) in
                blocks[row / BLOCK_ROWS * width..].iter_mut().zip(self.table.row(row))
            {
                block[row % BLOCK_ROWS] = value;
            }
        }
        blocks
    }

    /// The M step: updates `mixture` from weighted sums of deviations from its current means.
    fn maximise(&self, mixture: &mut Mixture, masses: &[f64], moments: &[[f64; 2]]) {
        let width = self.table.width();
        for (index, [first, second]) in moments.iter().enumerate() {
            let mass = masses[index / width].max(1e-100);
            let variance = second / mass - (first / mass).powi(2);
            mixture.means[index] += first / mass;
            mixture.variances[index] = if variance > MIN_VARIANCE {
                variance
            } else {
                self.fallback_variances[index % width]
            };
        }
        let row_count = self.table.count() as f64;
        mixture.weights = masses.iter().map(|mass| mass.max(1e-100) / row_count).collect();
    }
}

impl WithSimd for MixtureFit<'_> {
    type Output = KernelResult<Mixture>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> KernelResult<Mixture> {
        let width = self.table.width();
        let blocks = self.pack_blocks();
        let mut mixture = Mixture {
            weights: vec![1.0; self.cluster_count],
            means: vec![0.5; self.cluster_count * width],
            variances: vec![1.0; self.cluster_count * width],
            iteration_count: 0,
        };
        let mut responsibilities = vec![[0.0; BLOCK_ROWS]; self.cluster_count];
        let mut previous_log_likelihood = f64::NEG_INFINITY;
        for iteration in 0..=self.max_iterations {
            let densities = LogDensities::new(&mixture, width);
            let mut masses = vec![0.0; self.cluster_count];
            let mut log_likelihood = 0.0;
            let mut moments = vec![[0.0; 2]; self.cluster_count * width];
            for (columns, labels) in blocks.chunks(width).zip(self.labels.chunks(BLOCK_ROWS)) {
                self.runtime.check_cancelled()?;
                if iteration == 0 {
                    responsibilities.fill([0.0; BLOCK_ROWS]);
                    (0..)
                        .zip(labels)
                        .for_each(|(row, &label)| responsibilities[label as usize][row] = 1.0);
                } else {
                    log_likelihood += densities.compute_responsibilities(
                        columns,
                        labels.len(),
                        &mut responsibilities,
                    );
                }
                for (cluster, responsibilities) in responsibilities.iter().enumerate() {
                    masses[cluster] += sum_values(simd, responsibilities);
                    for (index, values) in (cluster * width..).zip(columns) {
                        let mean = Lanes::splat(simd, mixture.means[index]);
                        let [first, second] = sum_terms(
                            simd,
                            [values, responsibilities],
                            #[inline(always)]
                            |[value, responsibility]| {
                                let weighted = responsibility * (value - mean);
                                [weighted, weighted * (value - mean)]
                            },
                        );
                        moments[index] = [moments[index][0] + first, moments[index][1] + second];
                    }
                }
            }
            if iteration > 0 {
                let improvement = log_likelihood - previous_log_likelihood;
                if improvement < self.tolerance * self.table.count() as f64 {
                    break;
                }
                previous_log_likelihood = log_likelihood;
            }
            self.maximise(&mut mixture, &masses, &moments);
            mixture.iteration_count = iteration;
        }
        Ok(mixture)
    }
}

/// The base-2 logarithms of the weighted densities, up to an additive constant.
struct LogDensities<'a> {
    means: &'a [f64],
    precision_factors: Vec<f64>,
    log_peaks: Vec<f64>,
}

impl<'a> LogDensities<'a> {
    fn new(mixture: &'a Mixture, width: usize) -> Self {
        let compute_log_peak = |(weight, variances): (&f64, &[f64])| {
            // Twenty variances multiply without underflow, and then need only one logarithm.
            let logs = variances.chunks(20).map(|chunk| chunk.iter().product::<f64>().log2());
            weight.log2() - logs.sum::<f64>() / 2.0
        };
        Self {
            means: &mixture.means,
            precision_factors: mixture
                .variances
                .iter()
                .map(|variance| LOG2_E / 2.0 / variance)
                .collect(),
            log_peaks: mixture
                .weights
                .iter()
                .zip(mixture.variances.chunks(width))
                .map(compute_log_peak)
                .collect(),
        }
    }

    /// The E step for the first `row_count` rows of a block. Returns their log-likelihood.
    #[inline(always)]
    fn compute_responsibilities(
        &self,
        columns: &[Block],
        row_count: usize,
        responsibilities: &mut [Block],
    ) -> f64 {
        let mut max_exponents = [f64::NEG_INFINITY; BLOCK_ROWS];
        for (cluster, responsibilities) in responsibilities.iter_mut().enumerate() {
            let mut exponents = [self.log_peaks[cluster]; BLOCK_ROWS];
            for (index, values) in (cluster * columns.len()..).zip(columns) {
                let mean = self.means[index];
                let precision_factor = self.precision_factors[index];
                for row in 0..BLOCK_ROWS {
                    exponents[row] -=
                        precision_factor * (values[row] - mean) * (values[row] - mean);
                }
            }
            for row in 0..BLOCK_ROWS {
                max_exponents[row] = if exponents[row] > max_exponents[row] {
                    exponents[row]
                } else {
                    max_exponents[row]
                };
            }
            *responsibilities = exponents;
        }
        let mut totals = [0.0; BLOCK_ROWS];
        for responsibilities in responsibilities.iter_mut() {
            for row in 0..BLOCK_ROWS {
                responsibilities[row] = exp2(responsibilities[row] - max_exponents[row]);
                totals[row] += responsibilities[row];
            }
        }
        let mut scales = totals.map(f64::recip);
        scales[row_count..].fill(0.0);
        for responsibilities in responsibilities.iter_mut() {
            responsibilities
                .iter_mut()
                .zip(&scales)
                .for_each(|(responsibility, scale)| *responsibility *= scale);
        }
        max_exponents[..row_count].iter().sum::<f64>() * LN_2
            + totals[..row_count].iter().product::<f64>().ln()
    }
}
