//! Trees with a constant in each leaf: grown in full, or pruned on held-out rows (Quinlan 1987).

use crate::matrix::Rows;
use crate::runtime::{KernelResult, Runtime};
use crate::tree::exact::{
    ClassificationCriterion, FittedTree, Impurity, RegressionCriterion, SortedColumns, Split,
    TargetSums, Tree,
};

#[derive(Clone, Copy)]
pub enum Targets<'a> {
    Numbers(&'a [f64]),
    Classes(&'a [u32], Impurity),
}

impl Targets<'_> {
    /// Returns the mean, or the most frequent class and the lowest on ties.
    fn compute_prediction(&self, rows: &[u32]) -> f64 {
        match self {
            Self::Numbers(values) => {
                rows.iter().map(|&row| values[row as usize]).sum::<f64>() / rows.len() as f64
            }
            Self::Classes(labels, _) => {
                let mut sorted_labels: Vec<u32> =
                    rows.iter().map(|&row| labels[row as usize]).collect();
                sorted_labels.sort_unstable();
                let runs = sorted_labels.chunk_by(|a, b| a == b).rev();
                runs.max_by_key(|run| run.len()).map_or(0.0, |run| run[0].into())
            }
        }
    }

    fn compute_loss(&self, row: usize, prediction: f64) -> f64 {
        match self {
            Self::Numbers(values) => (values[row] - prediction).powi(2),
            Self::Classes(labels, _) => f64::from(f64::from(labels[row]) != prediction),
        }
    }

    fn fit_tree(
        self,
        runtime: &Runtime,
        sorted: SortedColumns,
        get_min_side_count: impl Fn(usize, f64) -> Option<usize>,
        is_acceptable: impl Fn(usize, Split) -> bool,
    ) -> KernelResult<FittedTree> {
        match self {
            Self::Numbers(values) => {
                let criterion = RegressionCriterion::new(values, |a: TargetSums, b: TargetSums| {
                    a.squared_error() + b.squared_error()
                });
                FittedTree::new(runtime, sorted, criterion, get_min_side_count, is_acceptable)
            }
            Self::Classes(labels, impurity) => FittedTree::new(
                runtime,
                sorted,
                ClassificationCriterion::new(labels, impurity),
                get_min_side_count,
                is_acceptable,
            ),
        }
    }
}

/// Splits until each leaf is pure, or its rows are identical in every column.
pub fn fit_full_tree(runtime: &Runtime, table: Rows, targets: Targets) -> KernelResult<Tree> {
    let rows: Vec<u32> = (0..table.count() as u32).collect();
    let sorted = SortedColumns::new(runtime, table, &rows)?;
    Ok(targets.fit_tree(runtime, sorted, |_, _| Some(1), |_, _| true)?.tree)
}

/// Fits `training_rows`, then prunes each subtree that does not lower the error on `holdout_rows`.
///
/// A node is a leaf if its best split leaves fewer than `min_samples_leaf` rows on a side: no other
/// split is tried.
pub fn fit_pruned_tree(
    runtime: &Runtime,
    table: Rows,
    targets: Targets,
    [training_rows, holdout_rows]: [&[u32]; 2],
    min_samples_leaf: usize,
) -> KernelResult<Tree> {
    let min_impurity = if let Targets::Numbers(_) = targets { 0.001 } else { 0.0 };
    let mut fitted_tree = targets.fit_tree(
        runtime,
        SortedColumns::new(runtime, table, training_rows)?,
        |row_count, impurity| {
            (row_count >= 2 * min_samples_leaf && impurity >= min_impurity).then_some(1)
        },
        |row_count, split| {
            split.left_count.min(row_count - split.left_count) >= min_samples_leaf
                && split.cost < 1.0 - 1e-9
        },
    )?;
    let node_count = fitted_tree.tree.0.len();
    let predictions: Vec<f64> = (0..node_count)
        .map(|node| targets.compute_prediction(fitted_tree.node_rows(node)))
        .collect();
    let mut losses = vec![0.0; node_count];
    for &row in holdout_rows {
        runtime.check_cancelled()?;
        for node in fitted_tree.tree.path(table.row(row as usize)) {
            losses[node] += targets.compute_loss(row as usize, predictions[node]);
        }
    }
    for (node, fitted) in
        fitted_tree.tree.0.iter_mut().enumerate().rev().filter(|_| !holdout_rows.is_empty())
    {
        if let Some((_, left)) = fitted.branch {
            match losses[left] + losses[left + 1] {
                split_loss if split_loss < losses[node] * (1.0 - 1e-9) => losses[node] = split_loss,
                _ => fitted.branch = None,
            }
        }
    }
    Ok(fitted_tree.tree.compact().0)
}
