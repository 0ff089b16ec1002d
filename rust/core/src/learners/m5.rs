//! Model trees (Quinlan 1992; Wang and Witten 1997) and their rules (Holmes et al. 1999).

use super::linear::{LeastSquaresProblem, LinearModel};
use crate::matrix::Rows;
use crate::runtime::{KernelResult, Runtime};
use crate::simd::compute_fifth_root;
use crate::tree::exact::{
    FittedTree, RegressionCriterion, SortedColumns, SplitTest, TargetSums, Tree,
};

#[derive(Clone, Copy)]
pub struct M5Parameters {
    /// A node of fewer rows is a leaf.
    pub min_samples_split: usize,
    /// The weight of a parent's model, in rows, when it is blended with its child's.
    pub smoothing: f64,
}

#[derive(Debug, PartialEq)]
pub struct ModelTree {
    pub tree: Tree,
    /// For each leaf in turn, a slope for each column and then the intercept.
    pub equations: Vec<f64>,
}

#[derive(Debug, PartialEq)]
pub struct Rule {
    /// Each test, and whether a row must go right at it.
    pub tests: Vec<(SplitTest, bool)>,
    pub equation: Vec<f64>,
    pub row_count: usize,
}

pub fn fit_model_tree(
    runtime: &Runtime,
    table: Rows,
    targets: &[f64],
    parameters: M5Parameters,
) -> KernelResult<ModelTree> {
    let rows: Vec<u32> = (0..table.count() as u32).collect();
    let pruned =
        PrunedTree::new(runtime, SortedColumns::new(runtime, table, &rows)?, targets, parameters)?;
    let (tree, source_indices) = pruned.fitted_tree.tree.compact();
    let leaves = source_indices.iter().zip(&tree.0).filter(|(_, node)| node.branch.is_none());
    let equations = leaves.flat_map(|(&leaf, _)| pruned.build_rule(table, leaf).equation).collect();
    Ok(ModelTree { tree, equations })
}

/// The largest leaf of a tree becomes a rule, and the next tree is grown on the other rows.
pub fn fit_rules(
    runtime: &Runtime,
    table: Rows,
    targets: &[f64],
    parameters: M5Parameters,
) -> KernelResult<Vec<Rule>> {
    let rows: Vec<u32> = (0..table.count() as u32).collect();
    let mut uncovered = SortedColumns::new(runtime, table, &rows)?;
    let mut rules = Vec::new();
    let mut is_covered = vec![false; rows.len()];
    while uncovered.len() > 0 {
        let pruned = PrunedTree::new(runtime, uncovered.clone(), targets, parameters)?;
        let FittedTree { tree, spans, .. } = &pruned.fitted_tree;
        let leaves = tree.compact().1.into_iter().filter(|&node| tree.0[node].branch.is_none());
        let largest_leaf = leaves.max_by_key(|&leaf| (spans[leaf].len(), !spans[leaf].start));
        let largest_leaf = largest_leaf.expect("a tree has a leaf");
        pruned
            .fitted_tree
            .node_rows(largest_leaf)
            .iter()
            .for_each(|&row| is_covered[row as usize] = true);
        uncovered.retain(|row| !is_covered[row]);
        rules.push(pruned.build_rule(table, largest_leaf));
    }
    Ok(rules)
}

/// Weka's impurity is the fifth root of the variance, where the papers have the square root.
#[inline(always)]
fn compute_impurity(side: TargetSums) -> f64 {
    let variance = side.squared_error() / side.count;
    // The root would magnify the rounding error of a pure side.
    if variance > 1e-12 { side.count * compute_fifth_root(variance) } else { 0.0 }
}

struct PrunedTree {
    fitted_tree: FittedTree,
    models: Vec<LinearModel>,
    smoothing: f64,
}

impl PrunedTree {
    fn new(
        runtime: &Runtime,
        sorted: SortedColumns,
        targets: &[f64],
        parameters: M5Parameters,
    ) -> KernelResult<Self> {
        let table = sorted.table;
        let criterion = RegressionCriterion::new(
            targets,
            #[inline(always)]
            |a, b| compute_impurity(a) + compute_impurity(b),
        );
        let get_min_side_count = |row_count: usize, variance: f64| {
            let is_splittable =
                row_count >= parameters.min_samples_split && variance >= 0.05 * 0.05;
            is_splittable.then(|| (row_count / 5).max(1) + 1)
        };
        let mut fitted_tree =
            FittedTree::new(runtime, sorted, criterion, get_min_side_count, |_, _| true)?;

        let node_count = fitted_tree.tree.0.len();
        let negligible_error = 1e-5 * fitted_tree.tree.0[0].impurity.sqrt();
        let mut models = vec![LinearModel::default(); node_count];
        // For each subtree: its tested columns, and its error and parameter count after pruning.
        let mut tested_columns = vec![Vec::new(); node_count];
        let mut subtrees = vec![(0.0, 0); node_count];
        for node in (0..node_count).rev() {
            let branch = fitted_tree.tree.0[node].branch;
            if let Some((test, left)) = branch {
                let mut columns = std::mem::take(&mut tested_columns[left]);
                columns.extend(
                    std::mem::take(&mut tested_columns[left + 1]).iter().chain([&test.column]),
                );
                columns.sort_unstable();
                columns.dedup();
                tested_columns[node] = columns;
            }
            let rows = fitted_tree.node_rows(node);
            let columns = &tested_columns[node];
            models[node] =
                LeastSquaresProblem { table, targets, rows, columns }.fit(runtime, true)?;
            subtrees[node] = (models[node].error, models[node].terms.len() + 1);
            if let Some((_, left)) = branch {
                let (left_error, left_parameter_count) = subtrees[left];
                let (right_error, right_parameter_count) = subtrees[left + 1];
                let split_subtree =
                    (left_error + right_error, left_parameter_count + right_parameter_count + 1);
                let leaf_error = compute_adjusted_error(subtrees[node], rows.len());
                if leaf_error <= compute_adjusted_error(split_subtree, rows.len()) * (1.0 + 1e-9)
                    || leaf_error < negligible_error
                {
                    fitted_tree.tree.0[node].branch = None;
                } else {
                    subtrees[node] = split_subtree;
                }
            }
        }
        Ok(Self { fitted_tree, models, smoothing: parameters.smoothing })
    }

    /// Returns the tests on the path to `leaf`, and its model smoothed with those on the path.
    fn build_rule(&self, table: Rows, leaf: usize) -> Rule {
        let nodes = &self.fitted_tree.tree.0;
        let member = table.row(self.fitted_tree.node_rows(leaf)[0] as usize);
        let path: Vec<usize> = self.fitted_tree.tree.path(member).collect();
        let mut tests = Vec::new();
        let mut equation = vec![0.0; table.width() + 1];
        let mut remaining_weight = 1.0;
        for (step, &node) in path.iter().enumerate() {
            let mut weight = remaining_weight;
            if let Some((test, left)) = nodes[node].branch {
                let child = path[step + 1];
                tests.push((test, child != left));
                weight *= self.smoothing / (self.smoothing + nodes[child].row_count as f64);
            }
            remaining_weight -= weight;
            let model = &self.models[node];
            model.terms.iter().for_each(|&(column, slope)| equation[column] += weight * slope);
            equation[table.width()] += weight * model.intercept;
        }
        Rule { tests, equation, row_count: nodes[leaf].row_count }
    }
}

/// The training RMSE, with a penalty for each parameter.
fn compute_adjusted_error((error, parameter_count): (f64, usize), row_count: usize) -> f64 {
    let factor = match row_count > parameter_count {
        true => (row_count + 2 * parameter_count) as f64 / (row_count - parameter_count) as f64,
        false => 10.0,
    };
    (error / row_count as f64).sqrt() * factor
}
