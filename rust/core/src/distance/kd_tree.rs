//! Nearest neighbours by a k-d tree (Friedman et al. 1977), faster than tiles on a few columns.

use std::ops::Range;

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::filter::NO_ROW;
use super::search::{Neighbour, SearchRequest, SearchScope};
use super::{Metric, MetricSpace};
use crate::runtime::{KernelResult, iterate_set_bits};
use crate::simd::find_minimum;

/// Unused columns are zero. Up to this count, `MetricSpace::compute_sum` adds in the same order.
const MAX_COLUMN_COUNT: usize = 4;
const LEAF_SIZE: usize = 32;
/// Rows per parallel task.
const BATCH_SIZE: usize = 512;

type Point = [f64; MAX_COLUMN_COUNT];

/// The minimum and maximum of each column.
#[derive(Clone, Copy)]
struct Bounds(Point, Point);

/// A node is a range of leaves, and is split at its midpoint.
pub(super) struct KdTree {
    /// The rows of each leaf, column-major. An empty slot is at infinite distance.
    values: Vec<[[f64; LEAF_SIZE]; MAX_COLUMN_COUNT]>,
    rows: Vec<[u32; LEAF_SIZE]>,
    /// Indexed by the first leaf of a node's upper half, which is unique to the node.
    splits: Vec<Split>,
}

#[derive(Clone, Copy)]
struct Split {
    column: usize,
    value: f64,
    halves: [Bounds; 2],
}

/// The group of each slot, and the minimum and maximum group in each half of each split.
pub(super) struct Groups {
    slots: Vec<[u32; LEAF_SIZE]>,
    halves: Vec<[(u32, u32); 2]>,
}

fn find_middle(leaves: &Range<usize>) -> usize {
    leaves.start + leaves.len() / 2
}

fn load_point(space: &MetricSpace, row: u32) -> Point {
    let values = space.rows.row(row as usize);
    std::array::from_fn(|column| values.get(column).copied().unwrap_or(0.0))
}

impl Bounds {
    const EMPTY: Self =
        Self([f64::INFINITY; MAX_COLUMN_COUNT], [f64::NEG_INFINITY; MAX_COLUMN_COUNT]);

    fn from_points<'a>(points: impl Iterator<Item = &'a (Point, u32)>) -> Self {
        points.fold(Self::EMPTY, |bounds, &(point, _)| bounds.union(Self(point, point)))
    }

    /// The minimum sum from `point` to any point within the bounds.
    #[inline(always)]
    fn compute_distance_lower_bound(&self, metric: Metric, point: &Point) -> f64 {
        let column_distance = |column: usize| {
            let below = self.0[column] - point[column];
            let above = point[column] - self.1[column];
            select_max(select_max(below, above), 0.0)
        };
        (0..MAX_COLUMN_COUNT).map(|column| metric.compute_term(column_distance(column))).sum()
    }

    fn union(self, other: Self) -> Self {
        Self(
            std::array::from_fn(|column| {
                if other.0[column] < self.0[column] { other.0[column] } else { self.0[column] }
            }),
            std::array::from_fn(|column| select_max(other.1[column], self.1[column])),
        )
    }
}

/// Compiles to one instruction, unlike `f64::max`.
#[inline(always)]
fn select_max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

impl KdTree {
    pub fn supports(space: &MetricSpace) -> bool {
        space.numeric_count == space.rows.width() && space.numeric_count <= MAX_COLUMN_COUNT
    }

    /// Builds the tree, and reorders `rows` into leaf order.
    pub fn new(space: &MetricSpace, rows: &mut [u32]) -> Self {
        let mut points: Vec<_> = rows
            .par_iter()
            .with_min_len(BATCH_SIZE)
            .map(|&row| (load_point(space, row), row))
            .collect();
        let placeholder = Split { column: 0, value: 0.0, halves: [Bounds::EMPTY; 2] };
        let mut splits = vec![placeholder; rows.len().div_ceil(LEAF_SIZE)];
        build_subtree(&mut points, &mut splits);
        rows.iter_mut().zip(&points).for_each(|(row, entry)| *row = entry.1);
        let pack_leaf = |points: &[(Point, u32)]| {
            let mut values = [[f64::INFINITY; LEAF_SIZE]; MAX_COLUMN_COUNT];
            let mut rows = [NO_ROW; LEAF_SIZE];
            for (slot, (point, row)) in points.iter().enumerate() {
                values.iter_mut().zip(point).for_each(|(line, &value)| line[slot] = value);
                rows[slot] = *row;
            }
            (values, rows)
        };
        let (values, rows) = points
            .par_chunks(LEAF_SIZE)
            .with_min_len(BATCH_SIZE / LEAF_SIZE)
            .map(pack_leaf)
            .unzip();
        Self { values, rows, splits }
    }

    pub fn summarise_groups(&self, groups: &[u32]) -> Groups {
        // An empty slot takes the group of the leaf's first row.
        let slots = |rows: &[u32; LEAF_SIZE]| {
            rows.map(|row| groups[if row == NO_ROW { rows[0] } else { row } as usize])
        };
        let slots: Vec<_> = self.rows.iter().map(slots).collect();
        let mut summary = Groups { halves: vec![[(0, 0); 2]; slots.len()], slots };
        summary.fill_group_ranges(0..self.rows.len());
        summary
    }

    pub fn search(
        &self,
        search: &SearchRequest,
        groups: &Groups,
        queries: &[u32],
        lists: &mut [Neighbour],
    ) -> KernelResult<()> {
        let search_batch = |rows: &[u32]| {
            search.runtime.check_cancelled()?;
            // In a separate loop, these cache misses overlap.
            let build_query = |&row: &u32| Query {
                row,
                point: load_point(search.space, row),
                group: search.groups[row as usize],
                search_radius: lists[search.list_range(row).start].distance,
            };
            let queries = rows.iter().map(build_query).collect();
            Ok(search.runtime.dispatch(BatchSearch { tree: self, groups, search, queries }))
        };
        let neighbours =
            queries.par_chunks(BATCH_SIZE).map(search_batch).collect::<KernelResult<Vec<_>>>()?;
        for (&row, list) in queries
            .iter()
            .zip(neighbours.iter().flat_map(|lists| lists.chunks(search.neighbour_count)))
        {
            lists[search.list_range(row)].copy_from_slice(list);
        }
        Ok(())
    }
}

/// Bisects `points` along a wide column until each part is a leaf, and returns their bounds.
fn build_subtree(points: &mut [(Point, u32)], splits: &mut [Split]) -> Bounds {
    if points.len() <= LEAF_SIZE {
        return Bounds::from_points(points.iter());
    }
    let Bounds(low, high) = Bounds::from_points(points.iter().step_by(points.len().div_ceil(32)));
    let column_range = |column: &usize| high[*column] - low[*column];
    let column = (0..MAX_COLUMN_COUNT)
        .rev()
        .max_by(|a, b| column_range(a).total_cmp(&column_range(b)))
        .unwrap_or(0);
    let middle = find_middle(&(0..splits.len()));
    let is_large = points.len() > 4 * BATCH_SIZE;
    points.select_nth_unstable_by(middle * LEAF_SIZE, |a, b| a.0[column].total_cmp(&b.0[column]));
    let value = points[middle * LEAF_SIZE].0[column];
    let (lower, upper) = points.split_at_mut(middle * LEAF_SIZE);
    let (lower_splits, upper_splits) = splits.split_at_mut(middle);
    let (lower, upper) = match is_large {
        true => rayon::join(
            || build_subtree(lower, lower_splits),
            || build_subtree(upper, upper_splits),
        ),
        false => (build_subtree(lower, lower_splits), build_subtree(upper, upper_splits)),
    };
    splits[middle] = Split { column, value, halves: [lower, upper] };
    lower.union(upper)
}

impl Groups {
    /// Fills `halves` for a subtree, and returns its minimum and maximum group.
    fn fill_group_ranges(&mut self, leaves: Range<usize>) -> (u32, u32) {
        if leaves.len() == 1 {
            let slots = self.slots[leaves.start].iter();
            return slots
                .fold((u32::MAX, 0), |(low, high), &group| (low.min(group), high.max(group)));
        }
        let middle = find_middle(&leaves);
        let lower = self.fill_group_ranges(leaves.start..middle);
        let upper = self.fill_group_ranges(middle..leaves.end);
        self.halves[middle] = [lower, upper];
        (lower.0.min(upper.0), lower.1.max(upper.1))
    }
}

struct Query {
    row: u32,
    point: Point,
    group: u32,
    /// The distance of the last entry of its neighbour list.
    search_radius: f64,
}

/// Searches a batch of queries. Rounding is monotone, so a bound never exceeds the sums it bounds.
struct BatchSearch<'a> {
    tree: &'a KdTree,
    groups: &'a Groups,
    search: &'a SearchRequest<'a>,
    queries: Vec<Query>,
}

/// A subtree deferred during the descent, with a lower bound on its sums.
#[derive(Clone, Copy, Default)]
struct DeferredNode {
    leaves: [u32; 2],
    split: u32,
    half: u32,
    bound: f64,
}

impl WithSimd for BatchSearch<'_> {
    type Output = Vec<Neighbour>;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Vec<Neighbour> {
        let mut queries = std::mem::take(&mut self.queries);
        let mut neighbours = vec![Neighbour::NONE; queries.len() * self.search.neighbour_count];
        let mut stack = [DeferredNode::default(); 32];
        for (query, list) in
            queries.iter_mut().zip(neighbours.chunks_mut(self.search.neighbour_count))
        {
            list.fill(Neighbour::none_within(query.search_radius));
            match self.search.space.metric {
                Metric::Manhattan => {
                    self.traverse(simd, Metric::Manhattan, query, list, &mut stack)
                }
                Metric::Euclidean => {
                    self.traverse(simd, Metric::Euclidean, query, list, &mut stack)
                }
            }
        }
        neighbours
    }
}

impl BatchSearch<'_> {
    #[inline(always)]
    fn traverse<S: Simd>(
        &self,
        simd: S,
        metric: Metric,
        query: &mut Query,
        list: &mut [Neighbour],
        stack: &mut [DeferredNode; 32],
    ) {
        let mut leaves = 0..self.tree.rows.len();
        let mut depth = 0;
        loop {
            while leaves.len() > 1 {
                let middle = find_middle(&leaves);
                let split = &self.tree.splits[middle];
                let split_offset = query.point[split.column % MAX_COLUMN_COUNT] - split.value;
                let lower = leaves.start..middle;
                let upper = middle..leaves.end;
                let (half, near, far) = if split_offset < 0.0 {
                    // Keeps this a branch. Consecutive queries take similar paths, so it is well
                    // predicted.
                    std::hint::black_box(());
                    (1, lower, upper)
                } else {
                    (0, upper, lower)
                };
                let ends = [far.start as u32, far.end as u32];
                let bound = metric.compute_term(split_offset);
                stack[depth % 32] =
                    DeferredNode { leaves: ends, split: middle as u32, half, bound };
                depth += usize::from(bound <= query.search_radius);
                leaves = if self.may_contain_match(query, middle, 1 - half as usize) {
                    near
                } else {
                    0..0
                };
            }
            if !leaves.is_empty() {
                self.search_leaf(simd, metric, leaves.start, query, list);
            }
            leaves = loop {
                let Some(top) = depth.checked_sub(1) else { return };
                depth = top;
                let DeferredNode { leaves: [start, end], split, half, bound } = stack[depth % 32];
                let split = split as usize;
                let half = half as usize % 2;
                if bound <= query.search_radius
                    && self.tree.splits[split].halves[half]
                        .compute_distance_lower_bound(metric, &query.point)
                        <= query.search_radius
                    && self.may_contain_match(query, split, half)
                {
                    break start as usize..end as usize;
                }
            };
        }
    }

    #[inline(always)]
    fn may_contain_match(&self, query: &Query, split: usize, half: usize) -> bool {
        let (minimum, maximum) = self.groups.halves[split][half];
        match self.search.scope {
            SearchScope::OwnGroup => (minimum <= query.group) & (query.group <= maximum),
            SearchScope::OtherGroups => (minimum != query.group) | (maximum != query.group),
        }
    }

    #[inline(always)]
    fn search_leaf<S: Simd>(
        &self,
        simd: S,
        metric: Metric,
        leaf: usize,
        query: &mut Query,
        list: &mut [Neighbour],
    ) {
        let mut sums = [0.0; LEAF_SIZE];
        for (line, value) in self.tree.values[leaf].iter().zip(query.point) {
            let sums = S::as_mut_simd_f64s(&mut sums).0;
            let line = S::as_simd_f64s(line).0;
            for (sum, &values) in sums.iter_mut().zip(line) {
                let difference = simd.sub_f64s(simd.splat_f64s(value), values);
                let term = match metric {
                    Metric::Manhattan => simd.abs_f64s(difference),
                    Metric::Euclidean => simd.mul_f64s(difference, difference),
                };
                *sum = simd.add_f64s(*sum, term);
            }
        }
        let rows = &self.tree.rows[leaf];
        let groups = &self.groups.slots[leaf];
        let is_own_group_search = self.search.scope == SearchScope::OwnGroup;
        for slot in 0..LEAF_SIZE {
            let is_eligible =
                ((groups[slot] == query.group) == is_own_group_search) & (rows[slot] != query.row);
            sums[slot] = if is_eligible { sums[slot] } else { f64::INFINITY };
        }
        // Nearest first, so that few rows are inserted and later evicted.
        loop {
            let distance = find_minimum(simd, &sums);
            if distance > query.search_radius || distance == f64::INFINITY {
                return;
            }
            let mut tie_mask = 0u32;
            for (slot, sum) in sums.iter_mut().enumerate() {
                tie_mask |= u32::from(*sum == distance) << slot;
                *sum = if *sum == distance { f64::INFINITY } else { *sum };
            }
            for slot in iterate_set_bits(tie_mask.into()) {
                let candidate = Neighbour { distance, row: rows[slot % LEAF_SIZE] };
                if candidate < list[list.len() - 1] {
                    candidate.insert_into(list);
                }
            }
            query.search_radius = list[list.len() - 1].distance;
            if distance >= query.search_radius {
                return;
            }
        }
    }
}
