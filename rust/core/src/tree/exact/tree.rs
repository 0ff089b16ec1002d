//! Construction and traversal of a binary tree.

use std::ops::Range;

use super::{Criterion, SortedColumns, Split, SplitTest};
use crate::runtime::{KernelResult, Runtime};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Node {
    /// The test and the index of the left child; the right child is next. `None` in a leaf.
    pub branch: Option<(SplitTest, usize)>,
    /// The target variance or the class impurity of its rows.
    pub impurity: f64,
    pub row_count: usize,
}

/// The root is first, and a parent comes before its children.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree(pub Vec<Node>);

impl Tree {
    /// The nodes from the root to the row's leaf.
    pub fn path<'a>(&'a self, row: &'a [f64]) -> impl Iterator<Item = usize> + 'a {
        std::iter::successors(Some(0), |&node| {
            let (test, left) = self.0[node].branch?;
            Some(left + usize::from(row[test.column] > test.threshold))
        })
    }

    /// Returns the tree without pruned nodes, and the former index of each remaining node.
    pub(crate) fn compact(&self) -> (Self, Vec<usize>) {
        let mut nodes = Vec::new();
        let mut source_indices = vec![0];
        while let Some(&source_index) = source_indices.get(nodes.len()) {
            let mut node = self.0[source_index];
            if let Some((_, left)) = &mut node.branch {
                source_indices.extend([*left, *left + 1]);
                *left = source_indices.len() - 2;
            }
            nodes.push(node);
        }
        (Self(nodes), source_indices)
    }
}

/// A tree with its training rows.
pub(crate) struct FittedTree {
    pub tree: Tree,
    /// Each node's range of `rows`. A left child precedes its sibling.
    pub spans: Vec<Range<usize>>,
    pub rows: Vec<u32>,
}

impl FittedTree {
    /// `get_min_side_count` maps a node's row count and its impurity relative to the root to the
    /// minimum row count on each side of a split, or to `None` for a leaf. `is_acceptable` may
    /// reject the best split.
    pub fn new(
        runtime: &Runtime,
        mut sorted: SortedColumns,
        mut criterion: impl Criterion,
        get_min_side_count: impl Fn(usize, f64) -> Option<usize>,
        is_acceptable: impl Fn(usize, Split) -> bool,
    ) -> KernelResult<Self> {
        let root_span = 0..sorted.len();
        let mut nodes = vec![Node::default()];
        let mut spans = vec![root_span.clone()];
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            let span = spans[node].clone();
            let row_count = span.len();
            let impurity = criterion.start_node(sorted.rows(span.clone()));
            nodes[node] = Node { branch: None, impurity, row_count };
            if impurity > 0.0
                && let Some(min_count) = get_min_side_count(row_count, impurity / nodes[0].impurity)
                && let Some(split) =
                    sorted.find_best_split(runtime, span.clone(), min_count, &mut criterion)?
                && is_acceptable(row_count, split)
            {
                let left = nodes.len();
                let middle = span.start + split.left_count;
                nodes[node].branch = Some((sorted.apply_split(span.clone(), split), left));
                nodes.extend([Node::default(); 2]);
                spans.extend([span.start..middle, middle..span.end]);
                pending.extend([left + 1, left]);
            }
        }
        let rows = sorted.rows(root_span).iter().map(|entry| entry.row).collect();
        Ok(Self { tree: Tree(nodes), spans, rows })
    }

    pub fn node_rows(&self, node: usize) -> &[u32] {
        &self.rows[self.spans[node].clone()]
    }
}
