//! The cost of a split, as a fraction of the cost of the unsplit node.

use super::RankedRow;
use crate::simd::LANES;

pub(crate) trait Criterion {
    /// Makes `rows` the current node, and returns its impurity per row: 0 if it is pure.
    fn start_node(&mut self, rows: &[RankedRow]) -> f64;

    /// Computes the cost of splitting after each row of `order` except the first `skipped_count`.
    /// `costs` is padded to full vectors with unspecified values.
    fn compute_costs(&mut self, order: &[RankedRow], skipped_count: usize, costs: &mut [f64]);
}

/// Sums of targets, standardised to a mean of 0 and a variance of 1 in their node.
#[derive(Clone, Copy, Default)]
pub(crate) struct TargetSums {
    pub count: f64,
    pub sum: f64,
    pub squares: f64,
}

impl TargetSums {
    #[inline(always)]
    pub fn add_scaled(self, other: Self, sign: f64) -> Self {
        Self {
            count: self.count + sign * other.count,
            sum: self.sum + sign * other.sum,
            squares: self.squares + sign * other.squares,
        }
    }

    /// The sum of squared errors about the mean.
    #[inline(always)]
    pub fn squared_error(self) -> f64 {
        self.squares - self.sum * self.sum / self.count
    }

    #[inline(always)]
    fn from_value(value: f64) -> Self {
        Self { count: 1.0, sum: value, squares: value * value }
    }
}

/// For a numeric target. `cost` takes both sides, and equals the row count for an unsplit node.
pub(crate) struct RegressionCriterion<'a, F> {
    targets: &'a [f64],
    cost: F,
    standardised_targets: Vec<f64>,
    node: TargetSums,
    running_sums: [Vec<f64>; 2],
}

impl<'a, F> RegressionCriterion<'a, F> {
    pub fn new(targets: &'a [f64], cost: F) -> Self {
        let zeros = || vec![0.0; targets.len() + LANES];
        Self {
            targets,
            cost,
            standardised_targets: zeros(),
            node: TargetSums::default(),
            running_sums: [zeros(), zeros()],
        }
    }

    /// Replaces the cost function, and keeps the standardisation.
    pub fn with_cost<G>(self, cost: G) -> RegressionCriterion<'a, G> {
        let Self { targets, standardised_targets, node, running_sums, .. } = self;
        RegressionCriterion { targets, cost, standardised_targets, node, running_sums }
    }

    pub fn sum_targets(&self, rows: &[RankedRow]) -> TargetSums {
        let row_sums = rows
            .iter()
            .map(|entry| TargetSums::from_value(self.standardised_targets[entry.row as usize]));
        row_sums.fold(TargetSums::default(), |sums, row| sums.add_scaled(row, 1.0))
    }

    /// Restricts the current node to a subset of its rows, and keeps the standardisation.
    pub fn restrict_to(&mut self, rows: &[RankedRow]) {
        self.node = self.sum_targets(rows);
    }
}

impl<F: Fn(TargetSums, TargetSums) -> f64> Criterion for RegressionCriterion<'_, F> {
    fn start_node(&mut self, rows: &[RankedRow]) -> f64 {
        let origin = self.targets[rows[0].row as usize];
        let count = rows.len() as f64;
        let values = rows.iter().map(|entry| self.targets[entry.row as usize] - origin);
        let mean = values.clone().sum::<f64>() / count;
        let variance = values.clone().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        let scale = if variance > 0.0 { variance.sqrt().recip() } else { 0.0 };
        for (entry, value) in rows.iter().zip(values) {
            self.standardised_targets[entry.row as usize] = (value - mean) * scale;
        }
        self.restrict_to(rows);
        variance
    }

    #[inline(always)]
    fn compute_costs(&mut self, order: &[RankedRow], skipped_count: usize, costs: &mut [f64]) {
        let [sums, squares] = &mut self.running_sums;
        let mut left = TargetSums::default();
        for ((entry, sum), square) in order.iter().zip(sums.iter_mut()).zip(squares.iter_mut()) {
            let target = self.standardised_targets[entry.row as usize];
            left = left.add_scaled(TargetSums::from_value(target), 1.0);
            *sum = left.sum;
            *square = left.squares;
        }
        let node = self.node;
        let end = skipped_count + costs.len();
        let sums = &sums[skipped_count..end];
        let squares = &squares[skipped_count..end];
        let inverse_node_cost = node.count.recip();
        for index in 0..costs.len() {
            let count = f64::from((skipped_count + index + 1) as i32);
            let left = TargetSums { count, sum: sums[index], squares: squares[index] };
            costs[index] = (self.cost)(left, node.add_scaled(left, -1.0)) * inverse_node_cost;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Impurity {
    Gini,
    Entropy,
}

/// For class labels. Both impurities derive from a sum over classes, and moving one row changes one
/// term of it.
pub(crate) struct ClassificationCriterion<'a> {
    labels: &'a [u32],
    impurity: Impurity,
    /// For each count, its square or `count * ln(count)`.
    terms: Vec<f64>,
    node_counts: Vec<u32>,
    left_counts: Vec<u32>,
    count: usize,
    node_terms: f64,
    running_sums: [Vec<f64>; 2],
}

impl<'a> ClassificationCriterion<'a> {
    pub fn new(labels: &'a [u32], impurity: Impurity) -> Self {
        let term = |count: usize| match impurity {
            Impurity::Gini => (count as f64).powi(2),
            Impurity::Entropy => count as f64 * (count.max(1) as f64).ln(),
        };
        let zero_counts = vec![0; labels.iter().max().map_or(0, |&maximum| maximum as usize + 1)];
        let terms = (0..=labels.len()).map(term).collect();
        let zeros = vec![0.0; labels.len()];
        let running_sums = [zeros.clone(), zeros];
        let node_counts = zero_counts.clone();
        let left_counts = zero_counts;
        Self {
            labels,
            impurity,
            terms,
            node_counts,
            left_counts,
            count: 0,
            node_terms: 0.0,
            running_sums,
        }
    }

    /// The row count of each class in the current node.
    pub fn counts(&self) -> &[u32] {
        &self.node_counts
    }

    /// Computes the cost of one branch of the current node.
    pub fn compute_branch_cost(&mut self, rows: &[RankedRow]) -> f64 {
        self.left_counts.fill(0);
        rows.iter()
            .for_each(|entry| self.left_counts[self.labels[entry.row as usize] as usize] += 1);
        let terms = self.left_counts.iter().map(|&count| self.terms[count as usize]).sum();
        self.compute_cost(rows.len(), terms) / self.compute_cost(self.count, self.node_terms)
    }

    #[inline(always)]
    fn compute_cost(&self, count: usize, terms: f64) -> f64 {
        let row_count = f64::from(count as i32);
        match self.impurity {
            Impurity::Gini => row_count - terms / row_count,
            Impurity::Entropy => self.terms[count] - terms,
        }
    }
}

impl Criterion for ClassificationCriterion<'_> {
    fn start_node(&mut self, rows: &[RankedRow]) -> f64 {
        self.node_counts.fill(0);
        rows.iter()
            .for_each(|entry| self.node_counts[self.labels[entry.row as usize] as usize] += 1);
        self.count = rows.len();
        self.node_terms = self.node_counts.iter().map(|&count| self.terms[count as usize]).sum();
        self.compute_cost(self.count, self.node_terms) / self.count as f64
    }

    #[inline(always)]
    fn compute_costs(&mut self, order: &[RankedRow], skipped_count: usize, costs: &mut [f64]) {
        self.left_counts.fill(0);
        let [lefts, rights] = &mut self.running_sums;
        let mut left = 0.0;
        let mut right = self.node_terms;
        for ((entry, left_output), right_output) in order.iter().zip(lefts).zip(rights) {
            let class = self.labels[entry.row as usize] as usize;
            let left_count = self.left_counts[class];
            let right_count = self.node_counts[class] - self.left_counts[class];
            left += self.terms[left_count as usize + 1] - self.terms[left_count as usize];
            right += self.terms[right_count as usize - 1] - self.terms[right_count as usize];
            self.left_counts[class] = left_count + 1;
            *left_output = left;
            *right_output = right;
        }
        let inverse_node_cost = self.compute_cost(self.count, self.node_terms).recip();
        let [lefts, rights] =
            self.running_sums.each_ref().map(|costs| &costs[skipped_count..order.len()]);
        for index in 0..lefts.len() {
            let count = skipped_count + index + 1;
            let total_cost = self.compute_cost(count, lefts[index])
                + self.compute_cost(self.count - count, rights[index]);
            costs[index] = total_cost * inverse_node_cost;
        }
    }
}
