use super::*;
use crate::tree::binned::{EnsembleParameters, Fold};

const SINGLE_TREE: EnsembleParameters = EnsembleParameters {
    tree_count: 1,
    max_depth: 30,
    min_samples_leaf: 1,
    max_features: 9,
    random_thresholds: false,
    bootstrap: false,
    learning_rate: None,
    seed: 0,
};

/// The predictions for the training rows themselves.
fn predict_training_rows(
    table: &TestTable,
    targets: Rows,
    parameters: &EnsembleParameters,
) -> Vec<f64> {
    let fold = Fold::new(table.rows(), targets, table.rows());
    for_each_simd_level(|runtime| fold.predict(runtime, parameters).unwrap()).remove(0)
}

fn compute_squared_error(predicted: &[f64], y_true: &[f64]) -> f64 {
    predicted.iter().zip(y_true).map(|(a, b)| (a - b) * (a - b)).sum()
}

#[test]
fn stump_finds_split_of_minimum_squared_error() {
    let table = TestTable::new(Distribution::Uniform, 50, 4, 0);
    let y = TestTable::new(Distribution::Uniform, 50, 1, 0).values;
    let rows = table.rows();
    let compute_split_error = |index: usize| {
        let side = |left: bool| {
            let goes_left = |row: usize| rows.row(row)[index % 4] <= table.values[index];
            let side_targets: Vec<f64> =
                (0..50).filter(|&row| goes_left(row) == left).map(|row| y[row]).collect();
            let mean = side_targets.iter().sum::<f64>() / side_targets.len() as f64;
            compute_squared_error(&side_targets, &vec![mean; side_targets.len()])
        };
        side(true) + side(false)
    };
    let min_error = (0..200).map(compute_split_error).fold(f64::INFINITY, f64::min);
    let predicted = predict_training_rows(
        &table,
        Rows::new(&y, 1),
        &EnsembleParameters { max_depth: 1, ..SINGLE_TREE },
    );
    assert_close(compute_squared_error(&predicted, &y), min_error, 1e-9);
}

#[test]
fn full_trees_fit_training_rows_for_any_output_count() {
    let table = TestTable::new(Distribution::Uniform, 60, 4, 0);
    for (output_count, random_thresholds) in [(1, false), (2, true), (12, false)] {
        let y = TestTable::new(Distribution::Uniform, 60, output_count, 0);
        let predicted = predict_training_rows(
            &table,
            y.rows(),
            &EnsembleParameters { tree_count: 3, random_thresholds, ..SINGLE_TREE },
        );
        assert_close(compute_squared_error(&predicted, &y.values), 0.0, 1e-12);
    }
}

#[test]
fn tree_fits_training_rows_with_binary_columns() {
    // 70 binary columns occupy three words.
    let mut table = TestTable::new(Distribution::Uniform, 90, 70, 0);
    table.values.iter_mut().for_each(|value| *value = value.round());
    let y: Vec<f64> = table.values.chunks(70).map(|row| row[3] + 2.0 * row[69]).collect();
    let parameters = EnsembleParameters { max_depth: 2, max_features: 70, ..SINGLE_TREE };
    let predicted = predict_training_rows(&table, Rows::new(&y, 1), &parameters);
    assert_close(compute_squared_error(&predicted, &y), 0.0, 1e-12);
}

#[test]
fn boosted_stumps_fit_additive_step_function() {
    let table = TestTable::new(Distribution::Grid, 200, 3, 0);
    let y: Vec<f64> = table.values.chunks(3).map(|row| row[0] * row[0] - row[2]).collect();
    let parameters = EnsembleParameters {
        tree_count: 300,
        max_depth: 1,
        learning_rate: Some(0.5),
        ..SINGLE_TREE
    };
    let predicted = predict_training_rows(&table, Rows::new(&y, 1), &parameters);
    assert_close(compute_squared_error(&predicted, &y), 0.0, 1e-6);
}
