//! Tree landmarks over cross-validation folds, and multiway trees.

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;
use sizeup_core::runtime::KernelResult;
use sizeup_core::tree::binned::{EnsembleParameters, Fold};
use sizeup_core::tree::exact::Impurity;
use sizeup_core::tree::exact::multiway::{self, MultiwayNode};

use crate::arrays::{
    NumpyMatrix, NumpyVector, convert_labels, require, require_finite, to_numpy_matrix, view_rows,
};
use crate::runtime::run_kernel;

/// Extracted from any Python object with these attributes.
#[derive(FromPyObject)]
struct EnsembleAttributes {
    tree_count: usize,
    max_depth: usize,
    min_samples_leaf: usize,
    max_features: usize,
    random_thresholds: bool,
    bootstrap: bool,
    learning_rate: Option<f64>,
}

#[pyclass(frozen, module = "sizeup._core")]
pub struct TreeFolds {
    folds: Vec<Fold>,
    thread_count: usize,
}

#[pymethods]
impl TreeFolds {
    #[new]
    fn new(
        py: Python<'_>,
        folds: Vec<[PyReadonlyArray2<f64>; 3]>,
        thread_count: usize,
    ) -> PyResult<Self> {
        let mut parts = Vec::new();
        for arrays in &folds {
            arrays.iter().try_for_each(|array| require_finite(array.as_slice()?))?;
            let train = view_rows(&arrays[0])?;
            let targets = view_rows(&arrays[1])?;
            let test = view_rows(&arrays[2])?;
            require(
                train.count() == targets.count() && train.width() == test.width(),
                "train must have the row count of targets and the column count of test",
            )?;
            parts.push((train, targets, test));
        }
        let bin_fold = |(train, targets, test)| Fold::new(train, targets, test);
        let folds =
            run_kernel(py, thread_count, |_| Ok(parts.into_par_iter().map(bin_fold).collect()))?;
        Ok(Self { folds, thread_count })
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        parameters: EnsembleAttributes,
        seed: u64,
    ) -> PyResult<Vec<NumpyMatrix<'py, f64>>> {
        let EnsembleAttributes {
            tree_count,
            max_depth,
            min_samples_leaf,
            max_features,
            random_thresholds,
            bootstrap,
            learning_rate,
        } = parameters;
        require(min_samples_leaf > 0, "min_samples_leaf must be positive")?;
        let parameters = EnsembleParameters {
            tree_count,
            max_depth,
            min_samples_leaf,
            max_features,
            random_thresholds,
            bootstrap,
            learning_rate,
            seed,
        };
        let predictions = run_kernel(py, self.thread_count, |runtime| {
            self.folds
                .par_iter()
                .map(|fold| fold.predict(runtime, &parameters))
                .collect::<KernelResult<Vec<_>>>()
        })?;
        predictions
            .into_iter()
            .zip(&self.folds)
            .map(|(values, fold)| to_numpy_matrix(py, values, fold.output_count()))
            .collect()
    }
}

type MultiwayArrays<'py> =
    (NumpyVector<'py, i64>, NumpyVector<'py, i64>, NumpyVector<'py, i64>, NumpyVector<'py, f64>);

#[pyfunction]
pub fn fit_multiway_tree<'py>(
    py: Python<'py>,
    table: PyReadonlyArray2<f64>,
    is_categorical: Vec<bool>,
    labels: PyReadonlyArray1<i64>,
    criterion: &str,
    min_samples_leaf_and_max_depth: (usize, usize),
    thread_count: usize,
) -> PyResult<(MultiwayArrays<'py>, NumpyMatrix<'py, u32>)> {
    let table = view_rows(&table)?;
    let labels = convert_labels(&labels, table.count())?;
    let (min_samples_leaf, max_depth) = min_samples_leaf_and_max_depth;
    require(
        is_categorical.len() == table.width() && min_samples_leaf > 0,
        "is_categorical must have one value per column, and min_samples_leaf must be positive",
    )?;
    let impurity = if criterion == "gini" { Impurity::Gini } else { Impurity::Entropy };
    let use_gain_ratio = criterion == "gain_ratio";
    let parameters = multiway::TreeParameters {
        is_categorical: &is_categorical,
        impurity,
        use_gain_ratio,
        min_samples_leaf,
        max_depth,
    };
    let nodes = run_kernel(py, thread_count, |runtime| {
        multiway::fit_tree(runtime, table, &labels, &parameters)
    })?;
    let collect_integers = |get_field: fn(&MultiwayNode) -> i64| {
        Vec::from_iter(nodes.iter().map(get_field)).into_pyarray(py)
    };
    let thresholds = nodes.iter().map(|node| node.test.map_or(0.0, |test| test.1));
    let branches = (
        collect_integers(|node| node.parent as i64),
        collect_integers(|node| node.value as i64),
        collect_integers(|node| node.test.map_or(-1, |test| test.0 as i64)),
        Vec::from_iter(thresholds).into_pyarray(py),
    );
    let counts = nodes.iter().flat_map(|node| node.counts.iter().copied()).collect();
    Ok((branches, to_numpy_matrix(py, counts, nodes[0].counts.len())?))
}
