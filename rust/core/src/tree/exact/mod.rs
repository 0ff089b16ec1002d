//! The exact search for the best split of one column, shared by all tree and rule learners.
//!
//! Columns are sorted once. A node is the same index range in every column, and splitting it keeps
//! both parts sorted, so a tree level costs one pass over the table. Each learner supplies a
//! [`Criterion`].

mod criteria;
pub mod multiway;
mod tree;

use std::ops::Range;

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::matrix::Rows;
use crate::runtime::{KernelResult, Runtime};
use crate::simd::{LANES, find_minimum};
pub use criteria::Impurity;
pub(crate) use criteria::{ClassificationCriterion, Criterion, RegressionCriterion, TargetSums};
pub(crate) use tree::FittedTree;
pub use tree::{Node, Tree};

/// Costs within this fraction of the node's cost are tied: the first column and split win.
const TIE_TOLERANCE: f64 = 1e-9;

/// Rows whose value is at most the threshold go left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SplitTest {
    pub column: usize,
    pub threshold: f64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct RankedRow {
    /// Equal values have one rank.
    rank: u32,
    pub row: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Split {
    column: usize,
    /// The number of rows that go left.
    pub left_count: usize,
    pub cost: f64,
}

/// A subset of the rows of a table, sorted by each column.
#[derive(Clone)]
pub(crate) struct SortedColumns<'a> {
    pub table: Rows<'a>,
    columns: Vec<Vec<RankedRow>>,
    costs: Vec<f64>,
    buffer: Vec<RankedRow>,
    goes_left: Vec<bool>,
}

impl<'a> SortedColumns<'a> {
    pub fn new(runtime: &Runtime, table: Rows<'a>, rows: &[u32]) -> KernelResult<Self> {
        let sort_column = |column: usize| {
            runtime.check_cancelled()?;
            let build_key = |&row: &u32| {
                let bits = (table.row(row as usize)[column] + 0.0).to_bits() as i64;
                // Integers with the same order as the floats.
                (bits ^ ((bits >> 63) & i64::MAX), row)
            };
            let mut keys: Vec<(i64, u32)> = rows.iter().map(build_key).collect();
            keys.sort_unstable_by_key(|key| key.0);
            let mut rank = 0;
            let mut last = i64::MIN;
            let assign_rank = |&(key, row): &(i64, u32)| {
                rank += u32::from(key != last);
                last = key;
                RankedRow { rank, row }
            };
            Ok(keys.iter().map(assign_rank).collect())
        };
        Ok(Self {
            table,
            columns: (0..table.width())
                .into_par_iter()
                .map(sort_column)
                .collect::<KernelResult<_>>()?,
            costs: vec![0.0; rows.len() + LANES],
            buffer: vec![RankedRow::default(); rows.len()],
            goes_left: vec![false; table.count()],
        })
    }

    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    pub fn rows(&self, span: Range<usize>) -> &[RankedRow] {
        &self.columns[0][span]
    }

    pub fn retain(&mut self, is_retained: impl Fn(usize) -> bool) {
        self.columns
            .iter_mut()
            .for_each(|column| column.retain(|entry| is_retained(entry.row as usize)));
    }

    /// Finds the split of minimum cost with at least `min_side_count` rows on each side.
    /// `criterion.start_node` must have been called on `span`.
    pub fn find_best_split(
        &mut self,
        runtime: &Runtime,
        span: Range<usize>,
        min_side_count: usize,
        criterion: &mut impl Criterion,
    ) -> KernelResult<Option<Split>> {
        if span.len() < 2 * min_side_count {
            return Ok(None);
        }
        let columns = 0..self.columns.len();
        runtime.dispatch(SplitSearch {
            runtime,
            sorted: self,
            columns,
            span,
            min_side_count,
            criterion,
        })
    }

    /// Moves the rows left of `split` to the start of `span`, and returns the test.
    pub fn apply_split(&mut self, span: Range<usize>, split: Split) -> SplitTest {
        let order = &self.columns[split.column][span.clone()];
        let value = |index: usize| self.table.row(order[index].row as usize)[split.column];
        let below = value(split.left_count - 1);
        let above = value(split.left_count);
        // A value on a grid may lie at the midpoint, where rounding would otherwise decide its
        // side.
        let midpoint = below + (above - below) * 0.500_001;
        for (index, entry) in order.iter().enumerate() {
            self.goes_left[entry.row as usize] = index < split.left_count;
        }
        for column in &mut self.columns {
            let entries = &mut column[span.clone()];
            let mut left_count = 0;
            for index in 0..entries.len() {
                let entry = entries[index];
                // Writing to both destinations avoids an unpredictable branch.
                entries[left_count] = entry;
                self.buffer[index - left_count] = entry;
                left_count += usize::from(self.goes_left[entry.row as usize]);
            }
            entries[left_count..].copy_from_slice(&self.buffer[..span.len() - left_count]);
        }
        SplitTest {
            column: split.column,
            threshold: if midpoint < above { midpoint } else { below },
        }
    }
}

struct SplitSearch<'s, 'a, C> {
    runtime: &'s Runtime,
    sorted: &'s mut SortedColumns<'a>,
    columns: Range<usize>,
    span: Range<usize>,
    min_side_count: usize,
    criterion: &'s mut C,
}

impl<C: Criterion> WithSimd for SplitSearch<'_, '_, C> {
    type Output = KernelResult<Option<Split>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { runtime, sorted, columns, span, min_side_count, criterion } = self;
        let first = min_side_count;
        let last = span.len() - min_side_count;
        let costs = &mut sorted.costs[..(last - first + 1).next_multiple_of(LANES)];
        let mut best: Option<Split> = None;
        for column in columns {
            let entries = &sorted.columns[column][span.clone()];
            if entries[first - 1].rank == entries[last].rank {
                continue;
            }
            runtime.check_cancelled()?;
            criterion.compute_costs(&entries[..last], first - 1, costs);
            let costs = &mut costs[..=last - first];
            for ((cost, below), above) in
                costs.iter_mut().zip(&entries[first - 1..]).zip(&entries[first..])
            {
                *cost = if below.rank == above.rank { f64::INFINITY } else { *cost };
            }
            let cost = find_minimum(simd, costs);
            if best.is_none_or(|best| cost < best.cost - TIE_TOLERANCE) {
                let index = costs
                    .iter()
                    .position(|&other| other <= cost + TIE_TOLERANCE)
                    .unwrap_or_default();
                best = Some(Split { column, left_count: first + index, cost });
            }
        }
        Ok(best)
    }
}
