//! Rows and the exact distance between them.

use crate::matrix::{Rows, compute_squared_distance, sum_difference_terms};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Metric {
    /// On columns scaled to [0, 1], this is Gower's distance times the column count.
    Manhattan,
    Euclidean,
}

impl Metric {
    /// The contribution of one column to a pair's *sum*, which is monotone in the distance.
    #[inline(always)]
    pub(crate) fn compute_term(self, difference: f64) -> f64 {
        match self {
            Self::Manhattan => difference.abs(),
            Self::Euclidean => difference * difference,
        }
    }

    pub(crate) fn convert_to_distance(self, sum: f64) -> f64 {
        match self {
            Self::Manhattan => sum,
            Self::Euclidean => sum.sqrt(),
        }
    }
}

/// The first `numeric_count` columns are numeric. The others are level codes, at distance 0 or 1.
#[derive(Clone, Copy)]
pub struct MetricSpace<'a> {
    pub rows: Rows<'a>,
    pub numeric_count: usize,
    pub metric: Metric,
}

impl MetricSpace<'_> {
    #[inline(always)]
    pub(crate) fn compute_sum(&self, a: u32, b: u32) -> f64 {
        let (a_numbers, a_levels) = self.rows.row(a as usize).split_at(self.numeric_count);
        let (b_numbers, b_levels) = self.rows.row(b as usize).split_at(self.numeric_count);
        let numeric_sum = match self.metric {
            Metric::Manhattan => sum_difference_terms(a_numbers, b_numbers, f64::abs),
            Metric::Euclidean => compute_squared_distance(a_numbers, b_numbers),
        };
        let mismatch_count = a_levels.iter().zip(b_levels).filter(|(a, b)| a != b).count();
        numeric_sum + mismatch_count as f64
    }

    #[inline(always)]
    pub(crate) fn compute_distance(&self, a: u32, b: u32) -> f64 {
        self.metric.convert_to_distance(self.compute_sum(a, b))
    }

    pub(crate) fn row_indices(&self) -> Vec<u32> {
        (0..self.rows.count() as u32).collect()
    }

    /// Returns the *original* of each row: the first row with the same values and group.
    ///
    /// Duplicates tie, and the filter cannot exclude ties, so kernels search without them.
    pub(crate) fn find_originals(&self, groups: &[u32]) -> Vec<u32> {
        // Open addressing: a `HashMap` would take about a tenth of the search time on few columns.
        let hash_bits = (2 * groups.len()).max(2).next_power_of_two().ilog2();
        let mut hash_table = vec![u32::MAX; 1 << hash_bits];
        let find_original = |(row, &group): (usize, &u32)| {
            let values = self.rows.row(row);
            let hash = values.iter().fold(u64::from(group), |hash, value| {
                let word = (value + 0.0).to_bits();
                (hash.rotate_left(23) ^ word ^ (word >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            });
            let mut bucket = (hash >> (64 - hash_bits)) as usize;
            while hash_table[bucket] != u32::MAX {
                let first = hash_table[bucket] as usize;
                if self.rows.row(first) == values && groups[first] == group {
                    return first as u32;
                }
                bucket = (bucket + 1) & (hash_table.len() - 1);
            }
            hash_table[bucket] = row as u32;
            row as u32
        };
        groups.iter().enumerate().map(find_original).collect()
    }
}

/// Returns the rows that are their own original.
pub(crate) fn select_distinct_rows(originals: &[u32]) -> Vec<u32> {
    (0..).zip(originals).filter(|&(row, &first)| row == first).map(|(row, _)| row).collect()
}
