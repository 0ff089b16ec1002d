//! Runs a kernel on its own thread pool, without the GIL, and cancels it on Ctrl-C.

use std::cell::RefCell;
use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sizeup_core::runtime::{KernelResult, Runtime, SimdLevel};

#[pyfunction]
pub fn list_simd_levels() -> Vec<&'static str> {
    SimdLevel::available().into_iter().map(|(name, _)| name).collect()
}

/// Returns the level that `SIZEUP_SIMD` names, or else the fastest.
fn select_simd_level() -> PyResult<SimdLevel> {
    let requested_name = std::env::var("SIZEUP_SIMD").ok().filter(|name| !name.is_empty());
    let mut levels = SimdLevel::available().into_iter();
    let selected = levels.rfind(|(name, _)| {
        requested_name.as_deref().is_none_or(|requested_name| requested_name == *name)
    });
    selected.map(|(_, level)| level).ok_or_else(|| {
        PyValueError::new_err(format!("SIZEUP_SIMD must be one of {:?}", list_simd_levels()))
    })
}

/// Thread pools by size, and the process that started their threads.
#[derive(Default)]
struct PoolCache {
    process_id: u32,
    by_thread_count: HashMap<usize, Arc<ThreadPool>>,
}

impl Drop for PoolCache {
    fn drop(&mut self) {
        // A forked child has none of the threads, and waking them could hang it.
        if self.process_id != std::process::id() {
            std::mem::forget(std::mem::take(&mut self.by_thread_count));
        }
    }
}

/// Pools are cached per calling thread, since starting one takes longer than a small kernel.
fn get_thread_pool(thread_count: usize) -> PyResult<Arc<ThreadPool>> {
    thread_local!(static POOLS: RefCell<PoolCache> = RefCell::default());
    POOLS.with_borrow_mut(|pools| {
        if pools.process_id != std::process::id() {
            *pools = PoolCache { process_id: std::process::id(), by_thread_count: HashMap::new() };
        }
        if let Entry::Vacant(entry) = pools.by_thread_count.entry(thread_count) {
            let pool = ThreadPoolBuilder::new().num_threads(thread_count).build();
            entry.insert(Arc::new(
                pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?,
            ));
        }
        Ok(pools.by_thread_count[&thread_count].clone())
    })
}

pub fn run_kernel<T: Send>(
    py: Python<'_>,
    thread_count: usize,
    kernel: impl FnOnce(&Runtime) -> KernelResult<T> + Send,
) -> PyResult<T> {
    let runtime = &Runtime::new(select_simd_level()?);
    let pool = get_thread_pool(thread_count.max(1))?;
    py.detach(|| {
        let (sender, receiver) = channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(kernel(runtime))));
            loop {
                match receiver.recv_timeout(Duration::from_millis(50)) {
                    Ok(Ok(result)) => return Ok(result),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals())
                            .inspect_err(|_| runtime.cancel())?;
                    }
                    // The kernel panicked, and leaving the scope propagates the panic.
                    _ => {
                        return Err(PyRuntimeError::new_err(
                            "the kernel terminated without a result",
                        ));
                    }
                }
            }
        })
    })
}
