//! K* (Cleary and Trigg 1995): a row's weight falls exponentially with its distance in each
//! column, at a rate that gives that column a set number of effective neighbours.

use std::f64::consts::LOG2_E;

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::matrix::Rows;
use crate::runtime::{KernelResult, Runtime};
use crate::simd::{LANES, compute_dot_product, exp2, find_minimum, sum_terms};

pub struct KStar<'a> {
    /// Each of its rows is a column of the training table.
    pub columns: Rows<'a>,
    /// Each of its rows is an output: the target, or a class's indicator.
    pub outputs: Rows<'a>,
    /// The effective neighbours beyond the nearest, as a fraction of the rows beyond the nearest.
    pub blend: f64,
    /// The minimum rate of each column.
    pub min_rates: &'a [f64],
}

impl KStar<'_> {
    /// The weighted mean of each output, for each query.
    pub fn predict(&self, runtime: &Runtime, queries: Rows) -> KernelResult<Vec<f64>> {
        let rates = (0..self.columns.count()).into_par_iter().map(|column| {
            let sorted =
                SortedColumn::new(self.columns.row(column), self.blend, self.min_rates[column]);
            let value = |query: usize| queries.row(query)[column];
            let mut order: Vec<usize> = (0..queries.count()).collect();
            order.sort_unstable_by(|&a, &b| value(a).total_cmp(&value(b)));
            let mut rates = vec![0.0; order.len()];
            for equal_queries in order.chunk_by(|&a, &b| value(a) == value(b)) {
                runtime.check_cancelled()?;
                let rate = runtime.dispatch(RateSearch(&sorted, value(equal_queries[0])));
                equal_queries.iter().for_each(|&query| rates[query] = rate);
            }
            Ok(rates)
        });
        let rates = &rates.collect::<KernelResult<Vec<_>>>()?;
        let means = (0..queries.count()).into_par_iter().map(|query| {
            runtime.check_cancelled()?;
            Ok(runtime.dispatch(WeightedMeans {
                model: self,
                rates,
                query,
                values: queries.row(query),
            }))
        });
        Ok(means.collect::<KernelResult<Vec<_>>>()?.concat())
    }
}

struct SortedColumn {
    /// The distinct values in order, and their counts, padded with counts of 0.
    values: Vec<f64>,
    counts: Vec<f64>,
    distinct_count: usize,
    sorted: Vec<f64>,
    blend: f64,
    min_rate: f64,
}

impl SortedColumn {
    fn new(values: &[f64], blend: f64, min_rate: f64) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let runs = sorted.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f64));
        let (mut values, mut counts): (Vec<_>, Vec<_>) = runs.unzip();
        let distinct_count = values.len();
        values.resize(distinct_count.next_multiple_of(LANES), sorted[0]);
        counts.resize(values.len(), 0.0);
        Self { values, counts, distinct_count, sorted, blend, min_rate }
    }

    /// Returns the minimum distance, the row count at it, and the step to the next distance.
    fn find_nearest(&self, query: f64) -> (f64, f64, f64) {
        let index = self.values[..self.distinct_count].partition_point(|&value| value < query);
        let neighbourhood = index.saturating_sub(2)..(index + 2).min(self.distinct_count);
        let distances =
            neighbourhood.map(|index| ((self.values[index] - query).abs(), self.counts[index]));
        let nearest =
            distances.clone().fold(f64::INFINITY, |minimum, (distance, _)| distance.min(minimum));
        let is_tied = |distance: f64| distance <= nearest * (1.0 + 1e-6);
        let tied_count = distances
            .clone()
            .filter(|&(distance, _)| is_tied(distance))
            .map(|(_, count)| count)
            .sum();
        let next = distances
            .filter(|&(distance, _)| !is_tied(distance))
            .fold(f64::INFINITY, |minimum, (distance, _)| minimum.min(distance));
        (nearest, tied_count, next - nearest)
    }
}

/// Finds the rate λ at which the weights exp(-2λ × distance) have the target (Σw)² / Σw².
struct RateSearch<'a>(&'a SortedColumn, f64);

impl WithSimd for RateSearch<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let Self(column, query) = self;
        let row_count = column.sorted.len();
        // A query outside the column's range gives the same weights as the nearest endpoint.
        let query = query.clamp(column.sorted[0], column.sorted[row_count - 1]);
        let (nearest, tied_count, step) = column.find_nearest(query);
        if step.is_infinite() {
            // All rows are equidistant.
            return 0.0;
        }
        let target_count = tied_count + column.blend * (row_count as f64 - tied_count);
        let value_range = column.sorted[row_count - 1] - column.sorted[0];
        let mut low = column.min_rate.max(1e-6 / value_range);
        let mut high = 16.0 / step.max(1e-100);
        if low >= high {
            return low;
        }
        // For evenly spaced rows, the rate is the reciprocal of the radius that holds
        // `target_count`.
        let index = column.sorted.partition_point(|&value| value < query);
        let half_count = target_count as usize / 2 + 1;
        let window = column.sorted[(index + half_count).min(row_count - 1)]
            - column.sorted[index.saturating_sub(half_count)];
        let mut rate = (2.0 / window).clamp(low, high);
        let distances: Vec<f64> =
            column.values.iter().map(|value| (value - query).abs() - nearest).collect();
        let mut weights = distances.clone();
        for _ in 0..60 {
            for (weight, distance) in weights.iter_mut().zip(&distances) {
                *weight = exp2(-2.0 * LOG2_E * rate * distance);
            }
            let [weight_sum, square_sum, weighted_distance_sum, square_weighted_distance_sum] =
                sum_terms(
                    simd,
                    [&column.counts, &weights, &distances],
                    #[inline(always)]
                    |[count, weight, distance]| {
                        let weighted = count * weight;
                        let square_weighted = count * weight * weight;
                        [weighted, square_weighted, weighted * distance, square_weighted * distance]
                    },
                );
            let excess = (weight_sum * weight_sum / square_sum / target_count).ln();
            if excess > 0.0 {
                low = rate;
            } else {
                high = rate;
            }
            // A Newton step on logarithms, with bisection as the fallback.
            let slope = 4.0
                * rate
                * (square_weighted_distance_sum / square_sum - weighted_distance_sum / weight_sum);
            let next = rate * (-excess / slope).exp();
            if (next / rate - 1.0).abs() < 1e-4 || high / low < 1.0 + 1e-7 {
                return if next.is_nan() { rate } else { next.clamp(low, high) };
            }
            rate = if low < next && next < high { next } else { (low * high).sqrt() };
        }
        rate
    }
}

struct WeightedMeans<'a> {
    model: &'a KStar<'a>,
    rates: &'a [Vec<f64>],
    query: usize,
    values: &'a [f64],
}

impl WithSimd for WeightedMeans<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let KStar { columns, outputs, .. } = self.model;
        let mut weights = vec![0.0; columns.width()];
        for (column, (rates, &query_value)) in self.rates.iter().zip(self.values).enumerate() {
            let exponent_scale = 2.0 * LOG2_E * rates[self.query];
            let query_value = query_value.clamp(-2.0, 2.0);
            for (sum, value) in weights.iter_mut().zip(columns.row(column)) {
                *sum += exponent_scale * (value - query_value).abs();
            }
        }
        let nearest = find_minimum(simd, &weights);
        for weight in &mut weights {
            *weight = exp2(nearest - *weight);
        }
        let vectorised_count = weights.len() / LANES * LANES;
        let total = weights.iter().sum::<f64>();
        let mut means = Vec::new();
        for values in (0..outputs.count()).map(|output| outputs.row(output)) {
            let remainder = values[vectorised_count..]
                .iter()
                .zip(&weights[vectorised_count..])
                .map(|(a, b)| a * b);
            let weighted_sum = compute_dot_product(simd, values, &weights) + remainder.sum::<f64>();
            means.push(weighted_sum / total);
        }
        means
    }
}
