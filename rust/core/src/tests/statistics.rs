use super::*;
use crate::matrix::Matrix;
use crate::statistics::correlation::{compute_correlations, summarise_with_cache_limit};
use crate::statistics::histogram::Histogram;
use crate::statistics::moments::compute_column_moments;

/// Subtracts each column's first value and then its mean, in two passes.
fn centre_columns(table: &TestTable) -> Vec<(f64, Vec<f64>)> {
    let centre = |column: usize| {
        let values = table.values[column..].iter().step_by(table.width);
        let shifted: Vec<f64> = values.map(|value| value - table.values[column]).collect();
        let mean = shifted.iter().sum::<f64>() / shifted.len() as f64;
        (table.values[column] + mean, shifted.iter().map(|value| value - mean).collect())
    };
    (0..table.width).map(centre).collect()
}

fn for_each_layout(table: &TestTable, check: impl Fn(Matrix)) {
    let column = |column: usize| table.values[column..].iter().step_by(table.width).copied();
    let transposed: Vec<f64> = (0..table.width).flat_map(column).collect();
    check(Matrix::ByRow(table.rows()));
    check(Matrix::ByColumn(Rows::new(&transposed, table.rows().count())));
}

#[test]
fn moments_match_two_pass_oracle_in_both_layouts() {
    for (distribution, (row_count, width)) in DISTRIBUTIONS
        .into_iter()
        .flat_map(|variant| [(1, 1), (77, 19), (40_001, 3)].map(|shape| (variant, shape)))
    {
        let table = TestTable::new(distribution, row_count, width, 0);
        for_each_layout(&table, |matrix| {
            for actual in
                for_each_simd_level(|runtime| compute_column_moments(runtime, matrix).unwrap())
            {
                for (actual, (mean, deviations)) in actual.iter().zip(centre_columns(&table)) {
                    let moment = |power| {
                        deviations.iter().map(|deviation| deviation.powi(power)).sum::<f64>()
                            / row_count as f64
                    };
                    assert_close(actual.mean(), mean, 1e-12);
                    for (power, value) in (2..).zip(actual.central_moments()) {
                        let scale_factor = moment(2).sqrt().powi(power).max(1e-300);
                        assert_close(value / scale_factor, moment(power) / scale_factor, 1e-9);
                    }
                }
            }
        });
    }
}

#[test]
fn correlations_and_summary_match_definition_in_both_layouts() {
    for (distribution, (row_count, width)) in DISTRIBUTIONS
        .into_iter()
        .flat_map(|variant| [(1300, 5), (23, 270)].map(|shape| (variant, shape)))
    {
        let table = TestTable::new(distribution, row_count, width, 0);
        let columns = centre_columns(&table);
        let dot = |a: usize, b: usize| {
            columns[a].1.iter().zip(&columns[b].1).map(|(x, y)| x * y).sum::<f64>()
        };
        let pearson = |a, b| dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(1e-300);
        let pairs: Vec<_> =
            (0..width).flat_map(|a| (0..a).map(move |b| (a, b, pearson(a, b)))).collect();
        let values: Vec<f64> = pairs.iter().map(|pair| pair.2).collect();
        for_each_layout(&table, |matrix| {
            for actual in
                for_each_simd_level(|runtime| compute_correlations(runtime, matrix).unwrap())
            {
                for &(a, b, expected) in &pairs {
                    assert_close(actual[a * width + b], expected, 1e-10);
                    assert_eq!(actual[a * width + b], actual[b * width + a]);
                }
            }
            // Caching one tile makes the second pass recompute the others.
            for actual in for_each_simd_level(|runtime| {
                summarise_with_cache_limit(runtime, matrix, 0.312_345, 1).unwrap()
            }) {
                assert_eq!(actual.histogram.counts, Histogram::from_values(&values, 1.0).counts);
                assert_eq!(
                    actual.strong_count,
                    values.iter().filter(|r| r.abs() > 0.312_345).count() as u64
                );
            }
        });
    }
}

#[test]
fn histogram_assigns_edge_values_to_lower_bin() {
    // By the definition of MATLAB's hist: 0 and 1 share the first bin, and 1.5 starts the second.
    let actual = Histogram::from_values(&[0.0, 1.0, 1.5, 3.0, 10.0], 0.0);
    assert_eq!(actual.counts, [2, 1, 1, 0, 0, 0, 0, 0, 0, 1]);
    assert_eq!(actual.centres()[0], 0.5);
}

#[test]
fn histogram_uses_sixth_unit_bin_for_constant_values() {
    let actual = Histogram::from_values(&[2.0, 2.0 + 1e-15], 0.0);
    assert_eq!(actual.counts[5], 2);
    assert_close(actual.centres()[0], -3.0, 1e-12);
    assert_close(actual.centres()[9], 6.0, 1e-12);
}
