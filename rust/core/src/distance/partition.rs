//! Rows sorted by pool, then spatially, and partitioned into leaves with bounding boxes.

use std::ops::Range;

use rayon::prelude::*;

use super::MetricSpace;
use super::filter::{DistanceFilter, NO_ROW, PANEL_ROWS, Panels};

/// The maximum row count of a leaf. Two leaves of 30 columns fit in the L1 cache.
pub(crate) const LEAF_SIZE: usize = 128;

pub(crate) struct Leaf {
    /// Starts at a panel boundary, and covers only occupied slots.
    pub slots: Range<usize>,
    /// The minimum and maximum group in this leaf. A pool occupies entire leaves, or part of one.
    pub groups: (u32, u32),
    /// The minimum and maximum of each column.
    bounds: Vec<(f64, f64)>,
}

pub(crate) struct Partition {
    pub leaves: Vec<Leaf>,
    /// The row in each slot.
    pub rows: Vec<u32>,
    pub panels: Panels,
}

impl Partition {
    pub fn new(space: &MetricSpace, filter: &DistanceFilter, rows: &[u32], groups: &[u32]) -> Self {
        Self::with_pools(space, filter, rows, groups, groups)
    }

    /// The groups of a pool are sorted spatially together, which keeps small groups' boxes tight.
    pub fn with_pools(
        space: &MetricSpace,
        filter: &DistanceFilter,
        rows: &[u32],
        groups: &[u32],
        pools: &[u32],
    ) -> Self {
        let mut order = rows.to_vec();
        order.sort_by_key(|&row| pools[row as usize]);
        let is_same_pool = |&a: &u32, &b: &u32| pools[a as usize] == pools[b as usize];
        order.par_chunk_by_mut(is_same_pool).for_each(|pool| sort_spatially(space, pool));

        let mut rows = Vec::new();
        let mut spans = Vec::<Range<usize>>::new();
        let mut last_leaf_is_open = false;
        for pool in order.chunk_by(is_same_pool) {
            let is_small = pool.len() < PANEL_ROWS;
            for part in pool.chunks(LEAF_SIZE) {
                match spans.last_mut() {
                    Some(last)
                        if last_leaf_is_open
                            && is_small
                            && last.len() + part.len() <= LEAF_SIZE =>
                    {
                        last.end += part.len();
                    }
                    _ => {
                        rows.resize(rows.len().next_multiple_of(PANEL_ROWS), NO_ROW);
                        spans.push(rows.len()..rows.len() + part.len());
                    }
                }
                rows.extend_from_slice(part);
            }
            last_leaf_is_open = is_small;
        }
        let build_leaf = |slots: Range<usize>| {
            let members = &rows[slots.clone()];
            let member_groups = members.iter().map(|&row| groups[row as usize]);
            let group_range = member_groups
                .fold((u32::MAX, 0), |(low, high), group| (low.min(group), high.max(group)));
            Leaf { bounds: compute_bounds(space, members.iter()), groups: group_range, slots }
        };
        let leaves = spans.into_par_iter().map(build_leaf).collect();
        let panels = filter.pack(space.rows, rows.len(), |slot| rows[slot]);
        Self { leaves, rows, panels }
    }
}

impl Leaf {
    pub fn may_share_group(&self, other: &Leaf) -> bool {
        self.groups.0 <= other.groups.1 && other.groups.0 <= self.groups.1
    }

    pub fn may_differ_in_group(&self, other: &Leaf) -> bool {
        self.groups != other.groups || self.groups.0 != self.groups.1
    }

    /// A lower bound on the sum of any pair from the two leaves.
    pub fn compute_distance_lower_bound(&self, other: &Leaf, space: &MetricSpace) -> f64 {
        let differences =
            self.bounds.iter().zip(&other.bounds).map(|(a, b)| (a.0 - b.1).max(b.0 - a.1));
        let term = |(column, difference): (usize, f64)| match difference > 0.0 {
            false => 0.0,
            true if column < space.numeric_count => space.metric.compute_term(difference),
            true => 1.0,
        };
        let lower_bound = differences.enumerate().map(term).sum::<f64>();
        // The margin is needed because exact sums add their terms in another order.
        lower_bound * (1.0 - 1e-9)
    }

    /// Measures the distance between the centres of the boxes, which orders the visits to leaves.
    pub fn compute_centre_distance(&self, other: &Leaf) -> f64 {
        self.bounds.iter().zip(&other.bounds).map(|(a, b)| (a.0 + a.1 - b.0 - b.1).abs()).sum()
    }
}

fn compute_bounds<'a>(space: &MetricSpace, rows: impl Iterator<Item = &'a u32>) -> Vec<(f64, f64)> {
    let mut bounds = vec![(f64::INFINITY, f64::NEG_INFINITY); space.rows.width()];
    for &row in rows {
        for ((low, high), &value) in bounds.iter_mut().zip(space.rows.row(row as usize)) {
            *low = if value < *low { value } else { *low };
            *high = if value > *high { value } else { *high };
        }
    }
    bounds
}

/// Bisects `rows` along a wide column, at a multiple of `LEAF_SIZE`, until each part is one leaf.
fn sort_spatially(space: &MetricSpace, rows: &mut [u32]) {
    if rows.len() <= LEAF_SIZE {
        return;
    }
    let column_ranges =
        compute_bounds(space, rows.iter().step_by(rows.len() / 32)).into_iter().enumerate();
    let column_ranges = column_ranges.map(|(column, (low, high))| {
        (column, if column < space.numeric_count { high - low } else { (high - low).min(1.0) })
    });
    let (widest_column, _) =
        column_ranges.max_by(|a, b| a.1.total_cmp(&b.1)).expect("rows have columns");
    let middle = rows.len().div_ceil(LEAF_SIZE) / 2 * LEAF_SIZE;
    let mut keyed: Vec<(f32, u32)> = {
        let origin = space.rows.row(rows[0] as usize)[widest_column];
        rows.iter()
            .map(|&row| ((space.rows.row(row as usize)[widest_column] - origin) as f32, row))
            .collect()
    };
    keyed.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
    rows.iter_mut().zip(keyed).for_each(|(row, (_, sorted))| *row = sorted);
    let (left, right) = rows.split_at_mut(middle);
    rayon::join(|| sort_spatially(space, left), || sort_spatially(space, right));
}
