//! Tests each kernel against a naive oracle, on edge cases, at every SIMD level and two thread
//! counts.

mod cluster;
mod complexity;
mod distance;
mod itemsets;
mod learners;
mod neighbours;
mod simd;
mod statistics;
mod tree;

use fastrand::Rng;

use crate::matrix::Rows;
use crate::runtime::{Runtime, SimdLevel};

/// Runs `kernel` at every SIMD level, and asserts that one thread and three give equal results.
fn for_each_simd_level<T: PartialEq + std::fmt::Debug + Send>(
    kernel: impl Fn(&Runtime) -> T + Sync,
) -> Vec<T> {
    let levels =
        SimdLevel::available().into_iter().map(|(_, level)| level).chain([SimdLevel::Emulated]);
    let run_at_level = |level| {
        let [single_threaded, multi_threaded] = [1, 3].map(|thread_count| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
            pool.install(|| kernel(&Runtime::new(level)))
        });
        assert_eq!(
            single_threaded, multi_threaded,
            "the thread count changed the result at {level:?}"
        );
        single_threaded
    };
    levels.map(run_at_level).collect()
}

#[derive(Clone, Copy, Debug)]
enum Distribution {
    Uniform,
    /// Small integers, with many ties and duplicate rows.
    Grid,
    /// One column constant, and the others at offsets that single precision cannot resolve.
    Offset,
    /// Tight, distant clusters, within which the filter cannot resolve distances.
    Clusters,
    /// One row beyond the range of single precision.
    Outlier,
}

const DISTRIBUTIONS: [Distribution; 5] = [
    Distribution::Uniform,
    Distribution::Grid,
    Distribution::Offset,
    Distribution::Clusters,
    Distribution::Outlier,
];

struct TestTable {
    values: Vec<f64>,
    width: usize,
}

impl TestTable {
    /// Values are multiples of 2^-12, so that sums of their differences are exact in any order.
    fn new(
        distribution: Distribution,
        row_count: usize,
        numeric_count: usize,
        categorical_count: usize,
    ) -> Self {
        let mut rng = Rng::with_seed((row_count * 31 + numeric_count) as u64);
        let width = numeric_count + categorical_count;
        let value = |index: usize| {
            let row = index / width;
            let column = index % width;
            let uniform = f64::from(rng.u32(..4096)) / 4096.0;
            match distribution {
                _ if column >= numeric_count => f64::from(rng.u32(..3)),
                Distribution::Grid => f64::from(rng.u32(..4)),
                Distribution::Offset if column == 1 => 7.0,
                Distribution::Offset => 1.7e9 + uniform,
                Distribution::Clusters => (row % 7 * (column % 3 + 1)) as f64 * 512.0 + uniform,
                Distribution::Outlier if row == 1 && column == 0 => 2f64.powi(100),
                Distribution::Uniform | Distribution::Outlier => uniform,
            }
        };
        Self { values: (0..row_count * width).map(value).collect(), width }
    }

    fn rows(&self) -> Rows<'_> {
        Rows::new(&self.values, self.width)
    }
}

fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance * expected.abs().max(1.0),
        "expected {expected}, got {actual}"
    );
}
