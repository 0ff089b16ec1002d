//! Neighbour lists and the neighbour graph, as returned by the methods of `Points`.

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use sizeup_core::distance::Neighbour;
use sizeup_core::neighbours::graph;

use crate::arrays::{NumpyVector, require};
use crate::runtime::run_kernel;

pub type NeighbourArrays<'py> = (NumpyVector<'py, i64>, NumpyVector<'py, f64>);

#[pyclass(frozen, module = "sizeup._core")]
pub struct NeighbourGraph {
    pub adjacency: graph::NeighbourGraph,
    pub thread_count: usize,
}

#[pymethods]
impl NeighbourGraph {
    fn compute_degrees<'py>(&self, py: Python<'py>) -> NumpyVector<'py, f64> {
        Vec::from_iter(self.adjacency.degrees().into_iter().map(f64::from)).into_pyarray(py)
    }

    fn count_triangles(&self, py: Python<'_>) -> PyResult<u64> {
        run_kernel(py, self.thread_count, |runtime| self.adjacency.count_triangles(runtime))
    }

    fn multiply<'py>(
        &self,
        py: Python<'py>,
        values: PyReadonlyArray1<f64>,
    ) -> PyResult<NumpyVector<'py, f64>> {
        let values = values.as_slice()?;
        require(
            values.len() == self.adjacency.member_count(),
            "values must have one value per member",
        )?;
        let products = run_kernel(py, self.thread_count, |runtime| {
            Ok(self.adjacency.multiply(runtime, values))
        })?;
        Ok(products.into_pyarray(py))
    }
}

/// Returns row indices and distances. A missing neighbour is row -1, at infinite distance.
pub fn convert_neighbours<'py>(py: Python<'py>, neighbours: &[Neighbour]) -> NeighbourArrays<'py> {
    let row =
        |neighbour: &Neighbour| if neighbour.exists() { i64::from(neighbour.row) } else { -1 };
    let (rows, distances): (Vec<_>, Vec<_>) =
        neighbours.iter().map(|neighbour| (row(neighbour), neighbour.distance)).unzip();
    (rows.into_pyarray(py), distances.into_pyarray(py))
}
