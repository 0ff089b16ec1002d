//! Test cases with a full distance matrix, which is the oracle for the pairwise kernels.

use super::*;
use crate::distance::{Metric, MetricSpace, Neighbour};

/// A table with its classes and its full matrix of pair sums.
pub struct DistanceCase<'a> {
    pub space: MetricSpace<'a>,
    pub classes: Vec<u32>,
    pub sums: Vec<Vec<f64>>,
}

impl DistanceCase<'_> {
    pub fn distance(&self, a: usize, b: usize) -> f64 {
        let sum = self.sums[a][b];
        if self.space.metric == Metric::Euclidean { sum.sqrt() } else { sum }
    }

    /// Returns the eligible rows, nearest to `row` first.
    pub fn sort_neighbours(
        &self,
        row: usize,
        is_eligible: impl Fn(usize) -> bool,
    ) -> Vec<Neighbour> {
        let mut others: Vec<usize> =
            (0..self.classes.len()).filter(|&other| is_eligible(other)).collect();
        others.sort_by(|&a, &b| self.sums[row][a].total_cmp(&self.sums[row][b]));
        let neighbour =
            |other| Neighbour { distance: self.distance(row, other), row: other as u32 };
        others.into_iter().map(neighbour).chain([Neighbour::NONE]).collect()
    }

    pub fn find_nearest(&self, same_class: bool) -> Vec<Neighbour> {
        let is_eligible =
            |a: usize, b: usize| a != b && (self.classes[a] == self.classes[b]) == same_class;
        (0..self.classes.len())
            .map(|row| self.sort_neighbours(row, |other| is_eligible(row, other))[0])
            .collect()
    }
}

pub fn for_each_case(check: impl Fn(&DistanceCase)) {
    // Counts of rows, numeric columns, categorical columns and classes: less than one panel,
    // several leaves, and many tiny classes. Up to four purely numeric columns use the k-d tree.
    for (row_count, numeric_count, categorical_count, class_count) in [
        (2, 1, 0, 2),
        (37, 0, 4, 3),
        (420, 2, 0, 2),
        (300, 2, 1, 2),
        (150, 4, 0, 40),
        (290, 9, 2, 40),
    ] {
        for (distribution, metric) in DISTRIBUTIONS
            .into_iter()
            .flat_map(|variant| [(variant, Metric::Manhattan), (variant, Metric::Euclidean)])
        {
            println!(
                "{row_count} x ({numeric_count} + {categorical_count}), {distribution:?}, {metric:?}"
            );
            let table = TestTable::new(distribution, row_count, numeric_count, categorical_count);
            let rows = table.rows();
            let sum = |a: usize, b: usize| -> f64 {
                let differences = rows.row(a).iter().zip(rows.row(b)).map(|(a, b)| (a - b).abs());
                let differences = differences.enumerate().map(|(column, difference)| {
                    if column < numeric_count { difference } else { difference.min(1.0) }
                });
                differences
                    .map(|difference| {
                        if metric == Metric::Euclidean {
                            difference * difference
                        } else {
                            difference
                        }
                    })
                    .sum()
            };
            // Classes that follow the first column give spheres too large to list.
            let mut order: Vec<usize> = (0..row_count).collect();
            order.sort_by(|&a, &b| rows.row(a)[0].total_cmp(&rows.row(b)[0]));
            let mut labels = vec![0; row_count];
            for (rank, &row) in order.iter().enumerate() {
                let position = if class_count == 2 { rank } else { row * 7 % row_count };
                labels[row] = (position * class_count / row_count) as u32;
            }
            let sums =
                (0..row_count).map(|a| (0..row_count).map(|b| sum(a, b)).collect()).collect();
            check(&DistanceCase {
                space: MetricSpace { rows, numeric_count, metric },
                classes: labels,
                sums,
            });
        }
    }
}
