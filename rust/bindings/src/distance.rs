//! `Points`: a metric space whose methods call the distance, neighbour and complexity kernels.

use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sizeup_core::cluster::hierarchy;
use sizeup_core::complexity::{class_distances, concept, spheres};
use sizeup_core::distance::{Metric, MetricSpace};
use sizeup_core::matrix::Rows;
use sizeup_core::neighbours::{graph, mst, nearest};
use sizeup_core::runtime::{KernelResult, Runtime};

use crate::arrays::{
    NumpyMatrix, NumpyVector, convert_labels, require, require_finite, to_numpy_matrix, view_rows,
};
use crate::complexity::convert_labels_and_enemies;
use crate::neighbours::{NeighbourArrays, NeighbourGraph, convert_neighbours};
use crate::runtime::run_kernel;

#[pyclass(frozen, module = "sizeup._core")]
pub struct Points {
    values: Py<PyArray2<f64>>,
    row_count: usize,
    numeric_count: usize,
    metric: Metric,
    thread_count: usize,
}

#[pymethods]
impl Points {
    #[new]
    fn new(
        values: PyReadonlyArray2<f64>,
        numeric_count: usize,
        metric: &str,
        thread_count: usize,
    ) -> PyResult<Self> {
        let metric = match metric {
            "manhattan" => Metric::Manhattan,
            "euclidean" => Metric::Euclidean,
            _ => {
                return Err(PyValueError::new_err(format!(
                    "metric must be 'manhattan' or 'euclidean'; got '{metric}'"
                )));
            }
        };
        let table = view_rows(&values)?;
        require(numeric_count <= table.width(), "numeric_count must not exceed the column count")?;
        require_finite(values.as_slice()?)?;
        let row_count = table.count();
        Ok(Self {
            values: Bound::clone(&values).unbind(),
            row_count,
            numeric_count,
            metric,
            thread_count,
        })
    }

    fn find_nearest_by_class<'py>(
        &self,
        py: Python<'py>,
        labels: PyReadonlyArray1<i64>,
    ) -> PyResult<(NeighbourArrays<'py>, NeighbourArrays<'py>, NumpyVector<'py, bool>)> {
        let classes = convert_labels(&labels, self.row_count)?;
        let result = self.run_kernel(py, |runtime, space| {
            nearest::find_nearest_by_class(runtime, space, &classes)
        })?;
        Ok((
            convert_neighbours(py, &result.same_class_neighbours),
            convert_neighbours(py, &result.enemies),
            result.misclassified.into_pyarray(py),
        ))
    }

    fn find_nearest<'py>(
        &self,
        py: Python<'py>,
        queries: PyReadonlyArray2<f64>,
        neighbour_count: usize,
    ) -> PyResult<NeighbourArrays<'py>> {
        let queries = view_rows(&queries)?;
        let width = queries.width();
        let queries = queries.row_slice(0..queries.count());
        require(
            width == self.values.bind(py).dims()[1],
            "queries must have the column count of the points",
        )?;
        require(
            (1..=self.row_count).contains(&neighbour_count),
            "neighbour_count must be in [1, row count]",
        )?;
        require_finite(queries)?;
        let result = self.run_kernel(py, |runtime, space| {
            let combined_values = [space.rows.row_slice(0..self.row_count), queries].concat();
            let space = MetricSpace { rows: Rows::new(&combined_values, width), ..*space };
            nearest::find_nearest(runtime, &space, self.row_count, neighbour_count)
        })?;
        Ok(convert_neighbours(py, &result))
    }

    fn build_spanning_tree<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(NumpyMatrix<'py, i64>, NumpyVector<'py, f64>)> {
        let edges = self.run_kernel(py, mst::build_spanning_tree)?;
        let endpoints = edges.iter().flat_map(|edge| edge.rows.map(i64::from)).collect();
        let lengths: Vec<f64> = edges.iter().map(|edge| edge.length).collect();
        Ok((to_numpy_matrix(py, endpoints, 2)?, lengths.into_pyarray(py)))
    }

    fn compute_single_linkage<'py>(&self, py: Python<'py>) -> PyResult<NumpyMatrix<'py, f64>> {
        let linkage = self.run_kernel(py, hierarchy::compute_single_linkage)?;
        to_numpy_matrix(py, linkage.into_flattened(), 4)
    }

    fn find_covering_spheres(
        &self,
        py: Python<'_>,
        labels: PyReadonlyArray1<i64>,
        enemies: PyReadonlyArray1<i64>,
    ) -> PyResult<Vec<(u32, usize)>> {
        let (classes, enemies) = convert_labels_and_enemies(&labels, &enemies, self.row_count)?;
        let result = self.run_kernel(py, |runtime, space| {
            spheres::find_greedy_cover(runtime, space, &classes, &enemies)
        })?;
        Ok(result.iter().map(|sphere| (sphere.centre, sphere.covered_count)).collect())
    }

    fn count_local_sets<'py>(
        &self,
        py: Python<'py>,
        labels: PyReadonlyArray1<i64>,
        enemies: PyReadonlyArray1<i64>,
    ) -> PyResult<NumpyVector<'py, i64>> {
        let (classes, enemies) = convert_labels_and_enemies(&labels, &enemies, self.row_count)?;
        let sizes = self.run_kernel(py, |runtime, space| {
            spheres::count_local_sets(runtime, space, &classes, &enemies)
        })?;
        Ok(Vec::from_iter(sizes.into_iter().map(|size| size as i64)).into_pyarray(py))
    }

    fn build_neighbour_graph(
        &self,
        py: Python<'_>,
        is_member: PyReadonlyArray1<bool>,
        neighbour_count: usize,
    ) -> PyResult<NeighbourGraph> {
        let is_member = is_member.as_slice()?;
        require(is_member.len() == self.row_count, "is_member must have one value per row")?;
        require(
            (1..self.row_count).contains(&neighbour_count),
            "neighbour_count must be in [1, row count - 1]",
        )?;
        let adjacency = self.run_kernel(py, |runtime, space| {
            graph::NeighbourGraph::new(runtime, space, is_member, neighbour_count)
        })?;
        Ok(NeighbourGraph { adjacency, thread_count: self.thread_count })
    }

    fn summarise_class_distances<'py>(
        &self,
        py: Python<'py>,
        labels: PyReadonlyArray1<i64>,
    ) -> PyResult<NumpyMatrix<'py, f64>> {
        let classes = convert_labels(&labels, self.row_count)?;
        let result = self.run_kernel(py, |runtime, space| {
            class_distances::summarise_class_distances(runtime, space, &classes)
        })?;
        to_numpy_matrix(py, result.into_flattened(), 6)
    }

    fn compute_concept_sums<'py>(
        &self,
        py: Python<'py>,
        targets: PyReadonlyArray1<f64>,
    ) -> PyResult<NumpyMatrix<'py, f64>> {
        let targets = targets.as_slice()?;
        require(targets.len() == self.row_count, "targets must have one value per row")?;
        let result = self.run_kernel(py, |runtime, space| {
            concept::compute_weighted_sums(runtime, space, targets)
        })?;
        to_numpy_matrix(py, result.into_flattened(), 5)
    }

    fn count_outermost_spheres(
        &self,
        py: Python<'_>,
        labels: PyReadonlyArray1<i64>,
        enemies: PyReadonlyArray1<i64>,
        tolerance: f64,
    ) -> PyResult<usize> {
        let (classes, enemies) = convert_labels_and_enemies(&labels, &enemies, self.row_count)?;
        self.run_kernel(py, |runtime, space| {
            spheres::count_outermost_spheres(runtime, space, &classes, &enemies, tolerance)
        })
    }
}

impl Points {
    fn run_kernel<T: Send>(
        &self,
        py: Python<'_>,
        kernel: impl FnOnce(&Runtime, &MetricSpace) -> KernelResult<T> + Send,
    ) -> PyResult<T> {
        let values = self.values.bind(py).try_readonly()?;
        let space = MetricSpace {
            rows: view_rows(&values)?,
            numeric_count: self.numeric_count,
            metric: self.metric,
        };
        run_kernel(py, self.thread_count, |runtime| kernel(runtime, &space))
    }
}
