//! Trees, rules, linear models and K*, as plain arrays.

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use sizeup_core::learners::kstar::KStar;
use sizeup_core::learners::linear::LeastSquaresProblem;
use sizeup_core::learners::tree::{self, Targets};
use sizeup_core::learners::{m5, rule};
use sizeup_core::matrix::Rows;
use sizeup_core::tree::exact::{Impurity, Node, SplitTest, Tree};

use crate::arrays::{
    FloatMatrix, NumpyMatrix, NumpyVector, convert_labels, require, require_finite,
    to_numpy_matrix, view_finite_rows, view_rows,
};
use crate::runtime::run_kernel;

/// A column, a threshold, and whether a value must be above it.
type Condition = (usize, f64, bool);
/// A rule's conditions, its equation and the number of rows that it covers.
type Rule = (Vec<Condition>, Vec<f64>, usize);
/// Each node's column, threshold, left child (0 in a leaf), row count and impurity.
type NodeArrays<'py> = (
    NumpyVector<'py, i64>,
    NumpyVector<'py, f64>,
    NumpyVector<'py, i64>,
    NumpyVector<'py, i64>,
    NumpyVector<'py, f64>,
);

/// Integer targets are class labels.
#[derive(FromPyObject)]
pub enum TargetArray<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Classes(PyReadonlyArray1<'py, i64>),
}

impl TargetArray<'_> {
    fn call_with_targets<T>(
        &self,
        table: &FloatMatrix,
        impurity: Impurity,
        fit: impl FnOnce(Rows, Targets) -> PyResult<T>,
    ) -> PyResult<T> {
        match self {
            Self::Numbers(values) => {
                let (table, values) = view_table_and_targets(table, values)?;
                fit(table, Targets::Numbers(values))
            }
            Self::Classes(labels) => {
                let table = view_finite_rows(table)?;
                fit(table, Targets::Classes(&convert_labels(labels, table.count())?, impurity))
            }
        }
    }
}

fn view_table_and_targets<'a>(
    table: &'a FloatMatrix,
    targets: &'a PyReadonlyArray1<f64>,
) -> PyResult<(Rows<'a>, &'a [f64])> {
    let table = view_finite_rows(table)?;
    let targets = targets.as_slice()?;
    require(targets.len() == table.count(), "targets must have one value per row")?;
    require_finite(targets).map(|()| (table, targets))
}

fn convert_nodes<'py>(py: Python<'py>, tree: &Tree) -> NodeArrays<'py> {
    let leaf = (SplitTest { column: 0, threshold: 0.0 }, 0);
    let branches = || tree.0.iter().map(|node| node.branch.unwrap_or(leaf));
    (
        Vec::from_iter(branches().map(|branch| branch.0.column as i64)).into_pyarray(py),
        Vec::from_iter(branches().map(|branch| branch.0.threshold)).into_pyarray(py),
        Vec::from_iter(branches().map(|branch| branch.1 as i64)).into_pyarray(py),
        Vec::from_iter(tree.0.iter().map(|node| node.row_count as i64)).into_pyarray(py),
        Vec::from_iter(tree.0.iter().map(|node| node.impurity)).into_pyarray(py),
    )
}

fn convert_conditions(tests: &[(SplitTest, bool)]) -> Vec<Condition> {
    tests.iter().map(|&(test, is_above)| (test.column, test.threshold, is_above)).collect()
}

#[pyfunction]
pub fn fit_model_tree<'py>(
    py: Python<'py>,
    table: FloatMatrix,
    targets: PyReadonlyArray1<f64>,
    min_samples_split: usize,
    smoothing: f64,
) -> PyResult<(NodeArrays<'py>, NumpyMatrix<'py, f64>)> {
    let (table, targets) = view_table_and_targets(&table, &targets)?;
    let parameters = m5::M5Parameters { min_samples_split, smoothing };
    let result =
        run_kernel(py, 1, |runtime| m5::fit_model_tree(runtime, table, targets, parameters))?;
    let nodes = convert_nodes(py, &result.tree);
    let equations = to_numpy_matrix(py, result.equations, table.width() + 1)?;
    Ok((nodes, equations))
}

#[pyfunction]
pub fn fit_model_rules(
    py: Python<'_>,
    table: FloatMatrix,
    targets: PyReadonlyArray1<f64>,
    min_samples_split: usize,
    smoothing: f64,
) -> PyResult<Vec<Rule>> {
    let (table, targets) = view_table_and_targets(&table, &targets)?;
    let parameters = m5::M5Parameters { min_samples_split, smoothing };
    let result = run_kernel(py, 1, |runtime| m5::fit_rules(runtime, table, targets, parameters))?;
    Ok(result
        .into_iter()
        .map(|rule| (convert_conditions(&rule.tests), rule.equation, rule.row_count))
        .collect())
}

#[pyfunction]
pub fn fit_full_tree<'py>(
    py: Python<'py>,
    table: FloatMatrix,
    targets: TargetArray,
    thread_count: usize,
) -> PyResult<NodeArrays<'py>> {
    let result = targets.call_with_targets(&table, Impurity::Gini, |table, targets| {
        run_kernel(py, thread_count, |runtime| tree::fit_full_tree(runtime, table, targets))
    })?;
    Ok(convert_nodes(py, &result))
}

#[pyfunction]
pub fn fit_pruned_tree<'py>(
    py: Python<'py>,
    table: FloatMatrix,
    targets: TargetArray,
    holdout_mask: PyReadonlyArray1<bool>,
    min_samples_leaf: usize,
) -> PyResult<NodeArrays<'py>> {
    let holdout_mask = holdout_mask.as_slice()?;
    let (holdout_rows, training_rows): (Vec<u32>, Vec<u32>) =
        (0..holdout_mask.len() as u32).partition(|&row| holdout_mask[row as usize]);
    let result = targets.call_with_targets(&table, Impurity::Entropy, |table, targets| {
        require(
            holdout_mask.len() == table.count() && !training_rows.is_empty(),
            "holdout_mask must have one value per row and leave a training row",
        )?;
        let parts = [&training_rows[..], &holdout_rows];
        run_kernel(py, 1, |runtime| {
            tree::fit_pruned_tree(runtime, table, targets, parts, min_samples_leaf)
        })
    })?;
    Ok(convert_nodes(py, &result))
}

#[pyfunction]
pub fn find_leaves<'py>(
    py: Python<'py>,
    table: FloatMatrix,
    columns: Vec<usize>,
    thresholds: Vec<f64>,
    left_children: Vec<usize>,
) -> PyResult<NumpyVector<'py, i64>> {
    let table = view_rows(&table)?;
    let node_count = left_children.len();
    let is_valid_node =
        |(node, &left): (usize, &usize)| left == 0 || (node < left && left < node_count - 1);
    require(
        node_count > 0
            && [columns.len(), thresholds.len()] == [node_count; 2]
            && left_children.iter().enumerate().all(is_valid_node)
            && columns.iter().all(|&column| column < table.width()),
        "columns, thresholds and left_children must describe a tree for table",
    )?;
    let build_node = |((column, threshold), left)| Node {
        branch: (left > 0).then_some((SplitTest { column, threshold }, left)),
        ..Node::default()
    };
    let tree =
        Tree(columns.into_iter().zip(thresholds).zip(left_children).map(build_node).collect());
    let find_leaf = |row| tree.path(table.row(row)).last().unwrap_or_default() as i64;
    let leaves: Vec<i64> = py.detach(|| (0..table.count()).map(find_leaf).collect());
    Ok(leaves.into_pyarray(py))
}

#[pyfunction]
pub fn fit_conjunction(
    py: Python<'_>,
    table: FloatMatrix,
    targets: PyReadonlyArray1<f64>,
    min_side_count: usize,
) -> PyResult<Vec<Condition>> {
    let (table, targets) = view_table_and_targets(&table, &targets)?;
    let min_side_count = min_side_count.max(1);
    let tests = run_kernel(py, 1, |runtime| {
        rule::fit_conjunction(runtime, table, targets, min_side_count)
    })?;
    Ok(convert_conditions(&tests))
}

#[pyfunction]
pub fn fit_linear_model(
    py: Python<'_>,
    table: FloatMatrix,
    targets: PyReadonlyArray1<f64>,
    eliminate: bool,
) -> PyResult<Vec<f64>> {
    let (table, targets) = view_table_and_targets(&table, &targets)?;
    let rows = &Vec::from_iter(0..table.count() as u32);
    let problem =
        LeastSquaresProblem { table, targets, rows, columns: &Vec::from_iter(0..table.width()) };
    let model = run_kernel(py, 1, |runtime| problem.fit(runtime, eliminate))?;
    let mut equation = vec![0.0; table.width()];
    model.terms.iter().for_each(|&(column, slope)| equation[column] = slope);
    equation.push(model.intercept);
    Ok(equation)
}

#[pyfunction]
pub fn predict_kstar<'py>(
    py: Python<'py>,
    columns: FloatMatrix,
    outputs: FloatMatrix,
    queries: FloatMatrix,
    blend: f64,
    min_rates: Vec<f64>,
    thread_count: usize,
) -> PyResult<NumpyMatrix<'py, f64>> {
    let columns = view_finite_rows(&columns)?;
    let outputs = view_finite_rows(&outputs)?;
    let queries = view_finite_rows(&queries)?;
    require(
        columns.width() == outputs.width()
            && [queries.width(), min_rates.len()] == [columns.count(); 2],
        "columns, outputs, queries and min_rates must have matching shapes",
    )?;
    let model = KStar { columns, outputs, blend, min_rates: &min_rates };
    let predictions = run_kernel(py, thread_count, |runtime| model.predict(runtime, queries))?;
    to_numpy_matrix(py, predictions, outputs.count())
}
