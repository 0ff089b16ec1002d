//! Moments, correlations, histograms and ranks.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use sizeup_core::statistics::histogram::{BIN_COUNT, Histogram};
use sizeup_core::statistics::moments::compute_column_moments;
use sizeup_core::statistics::{correlation, ranks};

use crate::arrays::{
    NumpyMatrix, RealMatrix, require, to_numpy_matrix, view_matrix, view_rows,
    with_native_precision,
};
use crate::runtime::run_kernel;

type HistogramBins = ([f64; BIN_COUNT], [u64; BIN_COUNT]);

#[pyfunction]
pub fn compute_moments<'py>(
    py: Python<'py>,
    table: RealMatrix<'py>,
    thread_count: usize,
) -> PyResult<NumpyMatrix<'py, f64>> {
    let result = with_native_precision!(table, |array| {
        let table = view_matrix(array)?;
        run_kernel(py, thread_count, |runtime| compute_column_moments(runtime, table))?
    });
    let values = result
        .iter()
        .flat_map(|column| [column.mean()].into_iter().chain(column.central_moments()));
    to_numpy_matrix(py, values.collect(), 4)
}

#[pyfunction]
pub fn compute_correlations<'py>(
    py: Python<'py>,
    table: PyReadonlyArray2<f64>,
    thread_count: usize,
) -> PyResult<NumpyMatrix<'py, f64>> {
    let table = view_matrix(&table)?;
    let values =
        run_kernel(py, thread_count, |runtime| correlation::compute_correlations(runtime, table))?;
    to_numpy_matrix(py, values, table.shape().1)
}

#[pyfunction]
pub fn summarise_correlations(
    py: Python<'_>,
    table: PyReadonlyArray2<f64>,
    threshold: f64,
    thread_count: usize,
) -> PyResult<(HistogramBins, u64)> {
    let table = view_matrix(&table)?;
    require(table.shape().1 > 1, "table must have at least two columns")?;
    let result = run_kernel(py, thread_count, |runtime| {
        correlation::summarise_correlations(runtime, table, threshold)
    })?;
    Ok(((result.histogram.centres(), result.histogram.counts), result.strong_count))
}

#[pyfunction]
pub fn compute_histogram(values: PyReadonlyArray1<f64>, scale: f64) -> PyResult<HistogramBins> {
    let values = values.as_array().to_vec();
    require(
        !values.is_empty() && values.iter().all(|value| value.is_finite()),
        "values must be non-empty and finite",
    )?;
    let result = Histogram::from_values(&values, scale);
    Ok((result.centres(), result.counts))
}

#[pyfunction]
pub fn count_min_removals(
    py: Python<'_>,
    columns: PyReadonlyArray2<i32>,
    target: PyReadonlyArray1<i32>,
    thread_count: usize,
) -> PyResult<usize> {
    let columns = view_rows(&columns)?;
    let target = target.as_slice()?;
    require(target.len() == columns.width(), "target must have one value per row")?;
    run_kernel(py, thread_count, |runtime| ranks::count_min_removals(runtime, columns, target))
}

#[pyfunction]
pub fn score_best_column_pair(
    py: Python<'_>,
    columns: PyReadonlyArray2<i32>,
    signs: PyReadonlyArray1<i32>,
    thread_count: usize,
) -> PyResult<usize> {
    let values = columns.as_slice()?;
    let columns = view_rows(&columns)?;
    let signs = signs.as_slice()?;
    require(signs.len() == columns.width(), "signs must have one value per row")?;
    require(
        values.iter().all(|&rank| (rank as usize) < signs.len()),
        "columns must hold ranks in [0, row count)",
    )?;
    run_kernel(py, thread_count, |runtime| ranks::score_best_column_pair(runtime, columns, signs))
}
