//! Construction of one tree over binned columns.

use fastrand::Rng;

use super::EnsembleParameters;
use super::binary_columns::BinaryColumnCache;
use super::bins::{BinnedColumn, BinnedTable, MAX_BIN_COUNT};
use crate::runtime::iterate_set_bits;

/// A row count, and the sums of those rows' split targets.
#[derive(Clone, Copy)]
struct BinStatistics<const OUTPUTS: usize> {
    count: u32,
    sums: [i32; OUTPUTS],
}

impl<const OUTPUTS: usize> BinStatistics<OUTPUTS> {
    const ZERO: Self = Self { count: 0, sums: [0; OUTPUTS] };

    #[inline(always)]
    fn add(&mut self, count: u32, sums: &[i32; OUTPUTS]) {
        self.count += count;
        self.sums.iter_mut().zip(sums).for_each(|(sum, addend)| *sum += addend);
    }

    /// Increases with the reduction in squared error from splitting these rows off `node`.
    #[inline(always)]
    fn score_split(&self, node: &Self) -> f64 {
        let mut left_squares = 0.0;
        let mut right_squares = 0.0;
        for (&sum, total) in self.sums.iter().zip(node.sums) {
            left_squares += f64::from(sum) * f64::from(sum);
            right_squares += f64::from(total - sum) * f64::from(total - sum);
        }
        left_squares / f64::from(self.count) + right_squares / f64::from(node.count - self.count)
    }
}

/// Rows whose code is at most `code` go left.
struct Split<'a> {
    score: f64,
    column: &'a BinnedColumn,
    code: u8,
}

pub(super) struct TreeBuilder<'a, const OUTPUTS: usize> {
    parameters: &'a EnsembleParameters,
    columns: Vec<&'a BinnedColumn>,
    /// All zero between searches.
    histogram: [BinStatistics<OUTPUTS>; MAX_BIN_COUNT],
    binary_columns: BinaryColumnCache<'a, OUTPUTS>,
}

impl<'a, const OUTPUTS: usize> TreeBuilder<'a, OUTPUTS> {
    pub fn new(bins: &'a BinnedTable, parameters: &'a EnsembleParameters) -> Self {
        let columns = bins.columns.iter().collect();
        let binary_columns = BinaryColumnCache::new(bins);
        Self {
            parameters,
            columns,
            histogram: [BinStatistics::ZERO; MAX_BIN_COUNT],
            binary_columns,
        }
    }

    /// Builds a tree, and returns the training and test rows of each leaf.
    pub fn build_leaves<'r>(
        &mut self,
        split_targets: &[[i32; OUTPUTS]],
        train: &'r mut [u32],
        test: &'r mut [u32],
        rng: &mut Rng,
    ) -> Vec<(&'r [u32], &'r [u32])> {
        let mut leaves = Vec::new();
        let mut nodes = vec![(train, test, 0)];
        let mut gathered = Vec::new();
        while let Some((train, test, depth)) = nodes.pop() {
            // A branch without test rows is built only if boosting needs its residuals.
            let is_needed = !test.is_empty() || self.parameters.learning_rate.is_some();
            let mut split = None;
            if is_needed
                && depth < self.parameters.max_depth
                && train.len() >= 2 * self.parameters.min_samples_leaf
            {
                gathered.clear();
                gathered.extend(train.iter().map(|&row| split_targets[row as usize]));
                split = self.find_best_split(train, &gathered, rng);
            }
            match split {
                Some(split) => {
                    let (left_train, right_train) = partition_rows(train, &split);
                    let (left_test, right_test) = partition_rows(test, &split);
                    nodes.extend([
                        (left_train, left_test, depth + 1),
                        (right_train, right_test, depth + 1),
                    ]);
                }
                None => leaves.push((&*train, &*test)),
            }
        }
        leaves
    }

    fn find_best_split(
        &mut self,
        rows: &[u32],
        split_targets: &[[i32; OUTPUTS]],
        rng: &mut Rng,
    ) -> Option<Split<'a>> {
        if split_targets.iter().all(|split_target| *split_target == split_targets[0]) {
            return None;
        }
        let mut node = BinStatistics::ZERO;
        split_targets.iter().for_each(|split_target| node.add(1, split_target));
        let mut best = None;
        let mut evaluated_count = 0;
        self.binary_columns.clear();
        for index in 0..self.columns.len() {
            let sampled_index = rng.u32(index as u32..self.columns.len() as u32);
            self.columns.swap(index, sampled_index as usize);
            let column = self.columns[index];
            let occupied_mask = self.fill_histogram(column, rows, split_targets, &node);
            self.scan_thresholds(column, occupied_mask, &node, rng, &mut best);
            // A constant column does not count towards `max_features`.
            evaluated_count += usize::from(!occupied_mask.is_power_of_two());
            if evaluated_count == self.parameters.max_features {
                break;
            }
        }
        best
    }

    /// Fills the histogram, and returns a mask of the non-empty bins.
    fn fill_histogram(
        &mut self,
        column: &BinnedColumn,
        rows: &[u32],
        split_targets: &[[i32; OUTPUTS]],
        node: &BinStatistics<OUTPUTS>,
    ) -> u64 {
        if let Some(binary_position) = column.binary_position {
            let (count, sums) = self
                .binary_columns
                .sum_set_rows(binary_position, rows, split_targets)
                .unwrap_or((node.count, node.sums));
            let remainder = std::array::from_fn(|lane| node.sums[lane] - sums[lane]);
            self.histogram[0] = BinStatistics { count: node.count - count, sums: remainder };
            self.histogram[1] = BinStatistics { count, sums };
            return u64::from(count < node.count) | u64::from(count > 0) << 1;
        }
        let mut occupied_mask = 0;
        for (&row, split_target) in rows.iter().zip(split_targets) {
            let code = column.codes[row as usize] as usize % MAX_BIN_COUNT;
            occupied_mask |= 1 << code;
            self.histogram[code].add(1, split_target);
        }
        occupied_mask
    }

    /// Updates `best` from the thresholds of `column`, and clears the histogram.
    fn scan_thresholds(
        &mut self,
        column: &'a BinnedColumn,
        occupied_mask: u64,
        node: &BinStatistics<OUTPUTS>,
        rng: &mut Rng,
        best: &mut Option<Split<'a>>,
    ) {
        let random_threshold = self.parameters.random_thresholds.then(|| {
            let low = occupied_mask.trailing_zeros() as usize;
            let high = occupied_mask.ilog2() as usize;
            column.bin_minima[low] + rng.f64() * (column.bin_minima[high] - column.bin_minima[low])
        });
        let min_count = self.parameters.min_samples_leaf as u32;
        let mut left = BinStatistics::ZERO;
        let mut previous = 0;
        for code in iterate_set_bits(occupied_mask) {
            let is_candidate = random_threshold.is_none_or(|threshold| {
                column.bin_minima[previous] <= threshold && threshold < column.bin_minima[code]
            });
            if is_candidate && left.count >= min_count && node.count - left.count >= min_count {
                let score = left.score_split(node);
                if best.as_ref().is_none_or(|best| score > best.score) {
                    *best = Some(Split { score, column, code: ((previous + code - 1) / 2) as u8 });
                }
            }
            let statistics = std::mem::replace(&mut self.histogram[code], BinStatistics::ZERO);
            left.add(statistics.count, &statistics.sums);
            previous = code;
        }
    }
}

fn partition_rows<'r>(rows: &'r mut [u32], split: &Split) -> (&'r mut [u32], &'r mut [u32]) {
    let mut left_count = 0;
    for index in 0..rows.len() {
        let goes_left = split.column.codes[rows[index] as usize] <= split.code;
        // Swapping unconditionally avoids an unpredictable branch.
        rows.swap(left_count, index);
        left_count += usize::from(goes_left);
    }
    rows.split_at_mut(left_count)
}
