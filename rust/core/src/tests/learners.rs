//! Tests that learners are deterministic. The Python tests compare them with their definitions.

use super::*;
use crate::cluster::mixture::MixtureFit;
use crate::learners::kstar::KStar;
use crate::learners::m5::{M5Parameters, fit_rules};

#[test]
fn learners_are_identical_across_simd_levels_and_thread_counts() {
    let table = TestTable::new(Distribution::Uniform, 301, 5, 0);
    let rows = table.rows();
    let targets: Vec<f64> = (0..301).map(|row| (rows.row(row)[0] * 9.0).sin()).collect();
    let labels: Vec<u32> = targets.iter().map(|&target| u32::from(target > 0.0)).collect();
    let results = for_each_simd_level(|runtime| {
        let parameters = M5Parameters { min_samples_split: 4, smoothing: 15.0 };
        let columns = Rows::new(&table.values, 301);
        let outputs = Rows::new(&targets, 301);
        let labels = &labels[..];
        let fallback_variances = &[1.0; 5];
        (
            fit_rules(runtime, rows, &targets, parameters).unwrap(),
            KStar { columns, outputs, blend: 0.2, min_rates: &[0.0; 5] }
                .predict(runtime, rows)
                .unwrap(),
            MixtureFit {
                runtime,
                table: rows,
                labels,
                cluster_count: 2,
                fallback_variances,
                max_iterations: 9,
                tolerance: 0.0,
            }
            .run()
            .unwrap(),
        )
    });
    assert!(results[0].0.len() > 2);
    assert!(results.iter().all(|result| *result == results[0]));
}
