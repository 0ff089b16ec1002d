//! Conversions between NumPy arrays and the core's matrices.

use numpy::{
    Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sizeup_core::matrix::{Matrix, Rows};

pub type NumpyVector<'py, T> = Bound<'py, PyArray1<T>>;
pub type NumpyMatrix<'py, T> = Bound<'py, PyArray2<T>>;

/// A table in either precision.
#[derive(FromPyObject)]
pub enum RealMatrix<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

/// Evaluates `$body` with `$array` bound to the table, in whichever precision it has.
macro_rules! with_native_precision {
    ($table:expr, |$array:ident| $body:expr) => {
        match &$table {
            $crate::arrays::RealMatrix::Double($array) => $body,
            $crate::arrays::RealMatrix::Single($array) => $body,
        }
    };
}
pub(crate) use with_native_precision;

pub fn require(condition: bool, message: &'static str) -> PyResult<()> {
    if condition { Ok(()) } else { Err(PyValueError::new_err(message)) }
}

pub fn view_matrix<'a, T: Element>(array: &'a PyReadonlyArray2<T>) -> PyResult<Matrix<'a, T>> {
    let row_count = array.shape()[0];
    let width = array.shape()[1];
    require(row_count > 0 && width > 0, "the array must not be empty")?;
    require(row_count < i32::MAX as usize, "the array must have fewer than 2^31 - 1 rows")?;
    // `as_slice` also accepts Fortran order.
    let values = array.as_slice()?;
    Ok(match array.is_c_contiguous() {
        true => Matrix::ByRow(Rows::new(values, width)),
        false => Matrix::ByColumn(Rows::new(values, row_count)),
    })
}

pub fn view_rows<'a, T: Element>(array: &'a PyReadonlyArray2<T>) -> PyResult<Rows<'a, T>> {
    match view_matrix(array)? {
        Matrix::ByRow(rows) => Ok(rows),
        Matrix::ByColumn(_) => Err(PyValueError::new_err("the array must be in C order")),
    }
}

pub fn require_finite(values: &[f64]) -> PyResult<()> {
    let is_finite =
        values.iter().fold(true, |all_finite, value| all_finite & (value.abs() < 1e150));
    require(is_finite, "the values must be finite, with absolute value below 1e150")
}

/// Validates `labels` and returns one class for each of `row_count` rows.
pub fn convert_labels(labels: &PyReadonlyArray1<i64>, row_count: usize) -> PyResult<Vec<u32>> {
    let classes: Vec<u32> =
        labels.as_array().iter().filter_map(|&label| label.try_into().ok()).collect();
    require(
        labels.len() == row_count && classes.len() == row_count,
        "labels must have one non-negative value per row",
    )?;
    Ok(classes)
}

pub fn to_numpy_matrix<T: Element>(
    py: Python<'_>,
    values: Vec<T>,
    width: usize,
) -> PyResult<NumpyMatrix<'_, T>> {
    let row_count = values.len() / width;
    values.into_pyarray(py).reshape([row_count, width])
}

pub type FloatMatrix<'py> = PyReadonlyArray2<'py, f64>;

pub fn view_finite_rows<'a>(table: &'a FloatMatrix) -> PyResult<Rows<'a>> {
    require_finite(table.as_slice()?)?;
    view_rows(table)
}
