//! Support counting and frequent itemsets.

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyInt, PyList, PyString, PyTuple};
use sizeup_core::itemsets::{self, RaggedArray, SearchLimits};

use crate::arrays::{NumpyMatrix, NumpyVector, require, to_numpy_matrix, view_rows};
use crate::runtime::run_kernel;

/// Itemsets as tuples of names, and their counts.
type ItemsetArrays<'py> = (NumpyVector<'py, Py<PyAny>>, NumpyVector<'py, i64>);

#[pyclass(frozen, module = "sizeup._core")]
pub struct Baskets(itemsets::Baskets);

#[pymethods]
impl Baskets {
    #[new]
    fn new(table: PyReadonlyArray2<i32>, item_count: usize) -> PyResult<Self> {
        let table = view_rows(&table)?;
        let starts = (0..=table.count()).map(|row| row * table.width()).collect();
        let values = table.row_slice(0..table.count()).iter().map(|&code| code as u32).collect();
        let baskets = RaggedArray { starts, values };
        Ok(Self(itemsets::Baskets::new(&baskets, item_count)))
    }

    #[staticmethod]
    fn from_iterables<'py>(
        baskets: &Bound<'py, PyAny>,
        select_items: &Bound<'py, PyAny>,
    ) -> PyResult<(Self, Bound<'py, PyList>)> {
        let item_ids = PyDict::new(baskets.py());
        let mut lists = RaggedArray::default();
        let mut integer_cache = SmallIntegerCache::default();
        for basket in baskets.try_iter()? {
            let basket = basket?;
            if basket.is_instance_of::<PyString>() || basket.is_instance_of::<PyBytes>() {
                return Err(PyTypeError::new_err(
                    "a basket must be a list or a set, not str or bytes",
                ));
            }
            for item in basket.try_iter()? {
                lists.values.push(integer_cache.get_or_assign_id(item?, &item_ids)?);
            }
            lists.push([]);
        }
        let items: Bound<PyList> = select_items.call1((item_ids.keys(),))?.cast_into()?;
        let mut item_indices = vec![u32::MAX; item_ids.len()];
        for (index, item) in (0..).zip(&items) {
            let item_id: usize = item_ids.as_any().get_item(item)?.extract()?;
            item_indices[item_id] = index;
        }
        lists.values.iter_mut().for_each(|item| *item = item_indices[*item as usize]);
        Ok((Self(itemsets::Baskets::new(&lists, items.len())), items))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(NumpyMatrix<'py, i32>, usize)> {
        let lists = self.0.to_item_lists();
        let width = (0..lists.count()).map(|row| lists.get(row).len()).fold(1, usize::max);
        let mut table = vec![-1; lists.count() * width];
        for (row, cells) in table.chunks_mut(width).enumerate() {
            cells.iter_mut().zip(lists.get(row)).for_each(|(cell, &item)| *cell = item as i32);
        }
        Ok((to_numpy_matrix(py, table, width)?, self.0.shape().1))
    }

    fn __len__(&self) -> usize {
        self.0.shape().0
    }

    fn compute_support_mask<'py>(
        &self,
        py: Python<'py>,
        itemset: Vec<u32>,
    ) -> PyResult<NumpyVector<'py, bool>> {
        self.validate_items(&itemset)?;
        Ok(self.0.compute_support_mask(&itemset).into_pyarray(py))
    }

    fn count_support<'py>(
        &self,
        py: Python<'py>,
        itemsets: Vec<Vec<u32>>,
        extra_items: Vec<u32>,
        row_mask: Option<PyReadonlyArray1<bool>>,
        thread_count: usize,
    ) -> PyResult<NumpyMatrix<'py, i64>> {
        let mut lists = RaggedArray::default();
        itemsets.into_iter().for_each(|itemset| lists.push(itemset));
        self.validate_items(&lists.values)?;
        self.validate_items(&extra_items)?;
        let row_mask = row_mask.as_ref().map(|mask| mask.as_slice()).transpose()?;
        require(
            row_mask.is_none_or(|mask| mask.len() == self.0.shape().0),
            "row_mask must have one value per row",
        )?;
        let counts = run_kernel(py, thread_count, |runtime| {
            self.0.count_support(runtime, &lists, &extra_items, row_mask)
        })?;
        to_numpy_matrix(py, counts.into_iter().map(i64::from).collect(), 1 + extra_items.len())
    }

    fn find_frequent_itemsets<'py>(
        &self,
        names: Vec<Bound<'py, PyAny>>,
        bounds: (u32, usize, usize),
        exclusive_pairs: Vec<[u32; 2]>,
        thread_count: usize,
        py: Python<'py>,
    ) -> PyResult<Option<ItemsetArrays<'py>>> {
        require(names.len() == self.0.shape().1, "names must have one value per item")?;
        let (min_support, max_length, max_itemset_count) = bounds;
        let exclusive_pairs =
            exclusive_pairs.into_iter().map(|[a, b]| [a.min(b), a.max(b)]).collect();
        let limits = SearchLimits {
            min_support: min_support.max(1),
            max_length,
            max_itemset_count,
            exclusive_pairs,
        };
        let Some(result) = run_kernel(py, thread_count, |runtime| {
            self.0.find_frequent_itemsets(runtime, &limits)
        })?
        else {
            return Ok(None);
        };
        let mut itemsets = Vec::with_capacity(result.counts.len());
        for index in 0..result.counts.len() {
            let item_names = result.items.get(index).iter().map(|&item| &names[item as usize]);
            itemsets.push(PyTuple::new(py, item_names)?.into_any().unbind());
        }
        let counts = Vec::from_iter(result.counts.into_iter().map(i64::from));
        Ok(Some((itemsets.into_pyarray(py), counts.into_pyarray(py))))
    }
}

impl Baskets {
    fn validate_items(&self, items: &[u32]) -> PyResult<()> {
        require(
            items.iter().all(|&item| (item as usize) < self.0.shape().1),
            "item indices must be below the item count",
        )
    }
}

/// Caches the ids of items that are small integers, which avoids most dictionary lookups.
#[derive(Default)]
struct SmallIntegerCache(Vec<u32>);

impl SmallIntegerCache {
    const MAX_SIZE: usize = 1 << 20;

    fn get_or_assign_id(
        &mut self,
        item: Bound<'_, PyAny>,
        item_ids: &Bound<'_, PyDict>,
    ) -> PyResult<u32> {
        let integer = item.is_exact_instance_of::<PyInt>().then(|| item.extract::<i64>().ok());
        let slot =
            integer.flatten().map(|code| code as usize).filter(|&code| code < Self::MAX_SIZE);
        if let Some(&item_id) =
            slot.and_then(|code| self.0.get(code)).filter(|&&code| code != u32::MAX)
        {
            return Ok(item_id);
        }
        let item_id = match item_ids.get_item(&item)? {
            Some(item_id) => item_id.extract()?,
            None => item_ids.set_item(item, item_ids.len()).map(|()| item_ids.len() as u32 - 1)?,
        };
        if let Some(slot) = slot {
            self.0.resize(self.0.len().max(slot + 1), u32::MAX);
            self.0[slot] = item_id;
        }
        Ok(item_id)
    }
}
