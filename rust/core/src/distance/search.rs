//! The exact nearest neighbours of rows, within their group or outside it.

use super::MetricSpace;
use super::filter::{DistanceFilter, NO_ROW};
use super::kd_tree::{Groups, KdTree};
use super::partition::Partition;
use super::tiles;
use crate::runtime::{KernelResult, Runtime};

/// Ordered by distance; the lower row index breaks ties.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Neighbour {
    /// Inside this crate a pair's sum (see `Metric`); in what kernels return, its distance.
    pub distance: f64,
    pub row: u32,
}

impl Neighbour {
    pub const NONE: Self = Self::none_within(f64::INFINITY);

    /// An empty list entry, which only a row within `distance` can replace.
    pub(crate) const fn none_within(distance: f64) -> Self {
        Self { distance, row: NO_ROW }
    }

    pub fn exists(&self) -> bool {
        self.row != NO_ROW
    }

    /// Inserts `self` into a sorted list and drops the last entry, which must be greater.
    #[inline(always)]
    pub(super) fn insert_into(self, list: &mut [Self]) {
        let mut index = list.len() - 1;
        while index > 0 && self < list[index - 1] {
            list[index] = list[index - 1];
            index -= 1;
        }
        list[index] = self;
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SearchScope {
    OwnGroup,
    OtherGroups,
}

/// The parameters that all queries of one search share.
pub(super) struct SearchRequest<'a> {
    pub runtime: &'a Runtime,
    pub space: &'a MetricSpace<'a>,
    pub groups: &'a [u32],
    pub scope: SearchScope,
    pub neighbour_count: usize,
}

/// The candidate neighbours, indexed for the search method that suits their columns.
pub(crate) struct SearchIndex<'a> {
    space: &'a MetricSpace<'a>,
    /// Ordered so that querying them in sequence is fast.
    pub rows: Vec<u32>,
    method: SearchMethod,
}

enum SearchMethod {
    Tree(KdTree),
    Tiles(DistanceFilter),
}

/// An index with the group of each row.
pub(crate) struct GroupedIndex<'a> {
    index: &'a SearchIndex<'a>,
    groups: &'a [u32],
    pools: &'a [u32],
    layout: GroupLayout<'a>,
}

enum GroupLayout<'a> {
    Tree(&'a KdTree, Groups),
    Tiles(&'a DistanceFilter, Partition),
}

impl<'a> SearchIndex<'a> {
    pub fn new(space: &'a MetricSpace<'a>, mut rows: Vec<u32>) -> Self {
        let method = match KdTree::supports(space) {
            true => SearchMethod::Tree(KdTree::new(space, &mut rows)),
            false => SearchMethod::Tiles(DistanceFilter::new(
                space.rows,
                space.numeric_count,
                space.metric,
            )),
        };
        Self { space, rows, method }
    }

    /// `pools` only affects speed: see `Partition::with_pools`.
    pub fn with_groups(&'a self, groups: &'a [u32], pools: &'a [u32]) -> GroupedIndex<'a> {
        let layout = match &self.method {
            SearchMethod::Tree(tree) => GroupLayout::Tree(tree, tree.summarise_groups(groups)),
            SearchMethod::Tiles(filter) => GroupLayout::Tiles(
                filter,
                Partition::with_pools(self.space, filter, &self.rows, groups, pools),
            ),
        };
        GroupedIndex { index: self, groups, pools, layout }
    }
}

impl GroupedIndex<'_> {
    /// Fills the neighbour lists of `queries`, by default the indexed rows, nearest first.
    ///
    /// `lists` holds one list of equal length per row of the space. Those to fill must be empty.
    pub fn search(
        &self,
        runtime: &Runtime,
        scope: SearchScope,
        queries: Option<&[u32]>,
        lists: &mut [Neighbour],
    ) -> KernelResult<()> {
        let Self { index: SearchIndex { space, rows, .. }, groups, pools, .. } = self;
        let search = SearchRequest {
            runtime,
            space,
            groups,
            scope,
            neighbour_count: lists.len() / groups.len(),
        };
        match &self.layout {
            GroupLayout::Tree(tree, tree_groups) => {
                tree.search(&search, tree_groups, queries.unwrap_or(rows), lists)
            }
            GroupLayout::Tiles(filter, points) => {
                let queries =
                    queries.map(|rows| Partition::with_pools(space, filter, rows, groups, pools));
                tiles::search(&search, filter, queries.as_ref().unwrap_or(points), points, lists)
            }
        }
    }
}

impl SearchRequest<'_> {
    /// The index range of the neighbour list of `row`.
    pub fn list_range(&self, row: u32) -> std::ops::Range<usize> {
        row as usize * self.neighbour_count..(row as usize + 1) * self.neighbour_count
    }
}
