//! k-means and its initialisation, k-prototypes, Ward's method and Gaussian mixtures.

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use sizeup_core::cluster::kmeans::{self, Clustering, KMeans};
use sizeup_core::cluster::{hierarchy, mixture, prototypes::MixedTable};

use crate::arrays::{
    FloatMatrix, NumpyMatrix, NumpyVector, RealMatrix, convert_labels, require, require_finite,
    to_numpy_matrix, view_finite_rows, view_rows, with_native_precision,
};
use crate::runtime::run_kernel;

#[pyfunction]
pub fn select_initial_centres(
    py: Python<'_>,
    table: RealMatrix<'_>,
    weights: PyReadonlyArray1<f64>,
    draws: PyReadonlyArray2<f64>,
    thread_count: usize,
) -> PyResult<Vec<usize>> {
    let weights = weights.as_slice()?;
    let draws = view_rows(&draws)?;
    with_native_precision!(table, |array| {
        let table = view_rows(array)?;
        require(weights.len() == table.count(), "weights must have one value per row")?;
        run_kernel(py, thread_count, |runtime| {
            kmeans::select_initial_centres(runtime, table, weights, draws)
        })
    })
}

#[pyfunction]
pub fn fit_kmeans<'py>(
    py: Python<'py>,
    table: RealMatrix<'py>,
    weights: PyReadonlyArray1<f64>,
    starts: Vec<PyReadonlyArray2<f64>>,
    max_iterations: usize,
    tolerance: f64,
    thread_count: usize,
) -> PyResult<(NumpyMatrix<'py, f64>, NumpyVector<'py, i32>, f64, usize)> {
    let weights = weights.as_slice()?;
    let starts = starts.iter().map(view_rows).collect::<PyResult<Vec<_>>>()?;
    let (best, width) = with_native_precision!(table, |array| {
        let table = view_rows(array)?;
        require(weights.len() == table.count(), "weights must have one value per row")?;
        let are_starts_valid =
            !starts.is_empty() && starts.iter().all(|start| start.width() == table.width());
        require(are_starts_valid, "starts must be non-empty and have the column count of table")?;
        let best = run_kernel(py, thread_count, |runtime| {
            let starts = starts.iter().map(|start| start.row_slice(0..start.count()));
            KMeans::new(runtime, table, weights).fit_best(starts, max_iterations, tolerance)
        })?;
        (best, array.shape()[1])
    });
    let Clustering { centres, labels, inertia, iteration_count } = best;
    let labels: Vec<i32> = labels.into_iter().map(|label| label as i32).collect();
    Ok((to_numpy_matrix(py, centres, width)?, labels.into_pyarray(py), inertia, iteration_count))
}

#[pyfunction]
pub fn compute_ward_linkage<'py>(
    py: Python<'py>,
    table: PyReadonlyArray2<f64>,
) -> PyResult<NumpyMatrix<'py, f64>> {
    require_finite(table.as_slice()?)?;
    let table = view_rows(&table)?;
    let linkage = run_kernel(py, 1, |runtime| hierarchy::compute_ward_linkage(runtime, table))?;
    to_numpy_matrix(py, linkage.into_flattened(), 4)
}

/// The initialisation of k-prototypes: explicit centres, or a cluster count and one seed per run.
#[derive(FromPyObject)]
pub enum Initialisation<'py> {
    Centres(PyReadonlyArray2<'py, f64>),
    Seeds(usize, Vec<u64>),
}

#[pyfunction]
pub fn fit_kprototypes<'py>(
    py: Python<'py>,
    table: PyReadonlyArray2<f64>,
    numeric_count: usize,
    gamma: f64,
    start: Initialisation<'py>,
    max_iterations: usize,
    thread_count: usize,
) -> PyResult<(NumpyMatrix<'py, f64>, NumpyVector<'py, i32>, f64, usize)> {
    require_finite(table.as_slice()?)?;
    let table = view_rows(&table)?;
    require(numeric_count <= table.width(), "numeric_count must not exceed the column count")?;
    let build_table = || MixedTable::new(table, numeric_count, gamma);
    let result = match &start {
        Initialisation::Centres(centres) => {
            let centres = view_rows(centres)?;
            require(centres.width() == table.width(), "start must have the column count of table")?;
            let centres = (0..centres.count()).map(|centre| centres.row(centre).to_vec()).collect();
            run_kernel(py, thread_count, |runtime| {
                build_table().fit(runtime, centres, max_iterations)
            })?
        }
        Initialisation::Seeds(cluster_count, seeds) => {
            require(
                *cluster_count > 0 && !seeds.is_empty(),
                "start must have a positive cluster count and at least one seed",
            )?;
            run_kernel(py, thread_count, |runtime| {
                build_table().fit_best(runtime, *cluster_count, seeds, max_iterations)
            })?
        }
    };
    let labels = Vec::from_iter(result.labels.iter().map(|&label| label as i32)).into_pyarray(py);
    Ok((
        to_numpy_matrix(py, result.centres.concat(), table.width())?,
        labels,
        result.cost,
        result.iteration_count,
    ))
}

/// Weights, means, variances and iterations.
type MixtureArrays<'py> =
    (NumpyVector<'py, f64>, NumpyMatrix<'py, f64>, NumpyMatrix<'py, f64>, usize);

#[pyfunction]
pub fn fit_gaussian_mixture<'py>(
    py: Python<'py>,
    table: FloatMatrix,
    labels: PyReadonlyArray1<i64>,
    fallback_variances: Vec<f64>,
    max_iterations: usize,
    tolerance: f64,
) -> PyResult<MixtureArrays<'py>> {
    let table = view_finite_rows(&table)?;
    let fallback_variances = &fallback_variances[..];
    let labels = &convert_labels(&labels, table.count())?;
    require(
        fallback_variances.len() == table.width(),
        "fallback_variances must have one value per column",
    )?;
    let cluster_count = labels.iter().max().map_or(0, |&maximum| maximum as usize + 1);
    let result = run_kernel(py, 1, |runtime| {
        mixture::MixtureFit {
            runtime,
            table,
            labels,
            cluster_count,
            fallback_variances,
            max_iterations,
            tolerance,
        }
        .run()
    })?;
    let [means, variances] =
        [result.means, result.variances].map(|values| to_numpy_matrix(py, values, table.width()));
    Ok((result.weights.into_pyarray(py), means?, variances?, result.iteration_count))
}
