//! Classification trees with a branch for each level of a category (Quinlan 1986, 1993).

use std::ops::Range;

use super::{
    ClassificationCriterion, Criterion, Impurity, RankedRow, SortedColumns, Split, SplitSearch,
    TIE_TOLERANCE,
};
use crate::matrix::Rows;
use crate::runtime::{KernelResult, Runtime};

pub struct TreeParameters<'a> {
    /// Whether each column holds level codes.
    pub is_categorical: &'a [bool],
    pub impurity: Impurity,
    /// Whether gains are divided by the entropy of the branches' sizes.
    pub use_gain_ratio: bool,
    /// A split needs two branches of this many rows.
    pub min_samples_leaf: usize,
    pub max_depth: usize,
}

/// A node's children are adjacent, in order of their values, and come after it.
#[derive(Clone, Debug, PartialEq)]
pub struct MultiwayNode {
    pub parent: usize,
    /// The level that leads here, or 0 and 1 for the two sides of a threshold.
    pub value: usize,
    /// The tested column and, if it is numeric, the threshold.
    pub test: Option<(usize, f64)>,
    pub counts: Vec<u32>,
}

/// A column's best split of a node: its branch sizes, and the fraction of impurity removed.
struct ColumnSplit {
    column: usize,
    sizes: Vec<usize>,
    gain: f64,
}

pub fn fit_tree(
    runtime: &Runtime,
    table: Rows,
    labels: &[u32],
    parameters: &TreeParameters,
) -> KernelResult<Vec<MultiwayNode>> {
    let rows: Vec<u32> = (0..labels.len() as u32).collect();
    let mut sorted = SortedColumns::new(runtime, table, &rows)?;
    let mut criterion = ClassificationCriterion::new(labels, parameters.impurity);
    let mut row_branches = vec![0; labels.len()];
    let mut nodes = vec![MultiwayNode { parent: 0, value: 0, test: None, counts: Vec::new() }];
    let mut pending = vec![(0, 0..labels.len(), 0)];
    while let Some((node, span, depth)) = pending.pop() {
        let is_impure = criterion.start_node(sorted.rows(span.clone())) > 1e-12;
        nodes[node].counts = criterion.counts().to_vec();
        if !is_impure
            || depth == parameters.max_depth
            || span.len() < 2 * parameters.min_samples_leaf
        {
            continue;
        }
        let splits = (0..table.width()).filter_map(|column| {
            evaluate_column(runtime, &mut sorted, &mut criterion, column, &span, parameters)
                .transpose()
        });
        let splits = splits.collect::<KernelResult<_>>()?;
        let Some(ColumnSplit { column, sizes, .. }) = select_best_split(splits, parameters) else {
            continue;
        };
        let mut start = span.start;
        for (side, &size) in sizes.iter().enumerate() {
            let entries = &sorted.columns[column][start..start + size];
            entries.iter().for_each(|entry| row_branches[entry.row as usize] = side);
            let level = table.row(entries[0].row as usize)[column] as usize;
            let value = if parameters.is_categorical[column] { level } else { side };
            pending.push((nodes.len(), start..start + size, depth + 1));
            nodes.push(MultiwayNode { parent: node, value, test: None, counts: Vec::new() });
            start += size;
        }
        let threshold = if parameters.is_categorical[column] {
            partition_by_branch(&mut sorted, span, &sizes, &row_branches);
            0.0
        } else {
            sorted.apply_split(span, Split { column, left_count: sizes[0], cost: 0.0 }).threshold
        };
        nodes[node].test = Some((column, threshold));
    }
    Ok(nodes)
}

fn evaluate_column(
    runtime: &Runtime,
    sorted: &mut SortedColumns,
    criterion: &mut ClassificationCriterion,
    column: usize,
    span: &Range<usize>,
    parameters: &TreeParameters,
) -> KernelResult<Option<ColumnSplit>> {
    if !parameters.is_categorical[column] {
        let columns = column..column + 1;
        let min_side_count = parameters.min_samples_leaf;
        let search =
            SplitSearch { runtime, sorted, columns, span: span.clone(), min_side_count, criterion };
        let to_column_split = |binary_split: Split| ColumnSplit {
            column,
            sizes: vec![binary_split.left_count, span.len() - binary_split.left_count],
            gain: 1.0 - binary_split.cost,
        };
        return Ok(runtime.dispatch(search)?.map(to_column_split));
    }
    let levels = || sorted.columns[column][span.clone()].chunk_by(|a, b| a.rank == b.rank);
    let sizes: Vec<usize> = levels().map(<[RankedRow]>::len).collect();
    let is_valid = sizes.iter().filter(|&&size| size >= parameters.min_samples_leaf).count() > 1;
    let gain = || 1.0 - levels().map(|level| criterion.compute_branch_cost(level)).sum::<f64>();
    Ok(is_valid.then(gain).map(|gain| ColumnSplit { column, sizes, gain }))
}

/// Returns the first on ties. As in C4.5, a gain ratio counts only with at least the mean gain.
fn select_best_split(splits: Vec<ColumnSplit>, parameters: &TreeParameters) -> Option<ColumnSplit> {
    let mean_gain = splits.iter().map(|split| split.gain).sum::<f64>() / splits.len() as f64;
    let score = |split: &ColumnSplit| match parameters.use_gain_ratio {
        false => split.gain,
        true if split.gain < mean_gain - TIE_TOLERANCE => -1.0,
        true => {
            let total = split.sizes.iter().sum::<usize>() as f64;
            let proportions = split.sizes.iter().map(|&size| size as f64 / total);
            split.gain / proportions.map(|proportion| -proportion * proportion.ln()).sum::<f64>()
        }
    };
    splits.into_iter().reduce(|a, b| if score(&b) > score(&a) + TIE_TOLERANCE { b } else { a })
}

/// Groups the rows of `span` by branch in every column, keeping their order.
fn partition_by_branch(
    sorted: &mut SortedColumns,
    span: Range<usize>,
    sizes: &[usize],
    row_branches: &[usize],
) {
    let start = |total: &mut usize, size: &usize| Some(std::mem::replace(total, *total + size));
    let starts: Vec<usize> = sizes.iter().scan(0, start).collect();
    for column in &mut sorted.columns {
        let mut next = starts.clone();
        for &entry in &column[span.clone()] {
            let index = &mut next[row_branches[entry.row as usize]];
            sorted.buffer[*index] = entry;
            *index += 1;
        }
        column[span.clone()].copy_from_slice(&sorted.buffer[..span.len()]);
    }
}
