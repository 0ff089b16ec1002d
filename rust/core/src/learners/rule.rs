//! One conjunction of tests, with a mean for the rows that it covers and one for all the others.

use crate::matrix::Rows;
use crate::runtime::{KernelResult, Runtime};
use crate::tree::exact::{Criterion, RegressionCriterion, SortedColumns, SplitTest, TargetSums};

/// Adds the test that most reduces the squared error, until none does. Returns each test with
/// whether covered rows go right at it.
pub fn fit_conjunction(
    runtime: &Runtime,
    table: Rows,
    targets: &[f64],
    min_side_count: usize,
) -> KernelResult<Vec<(SplitTest, bool)>> {
    let rows: Vec<u32> = (0..table.count() as u32).collect();
    let mut sorted = SortedColumns::new(runtime, table, &rows)?;
    let mut tests = Vec::new();
    let mut covered = 0..rows.len();
    let mut criterion =
        RegressionCriterion::new(targets, build_cost_function(TargetSums::default()));
    criterion.start_node(sorted.rows(covered.clone()));
    let total = criterion.sum_targets(sorted.rows(covered.clone()));
    let mut error = total.squared_error();
    while let Some(split) =
        sorted.find_best_split(runtime, covered.clone(), min_side_count, &mut criterion)?
        && split.cost * (covered.len() as f64) < error - 1e-9 * total.count
    {
        error = split.cost * covered.len() as f64;
        let test = sorted.apply_split(covered.clone(), split);
        let middle = covered.start + split.left_count;
        let sides = [covered.start..middle, middle..covered.end];
        let side_sums = sides.clone().map(|side| criterion.sum_targets(sorted.rows(side)));
        let [left_error, right_error] = side_sums
            .map(|side| side.squared_error() + total.add_scaled(side, -1.0).squared_error());
        // The first test costs the same either way, and covers the purer side, as in Weka.
        let goes_right = match tests.is_empty() {
            true => {
                side_sums[1].squared_error() / side_sums[1].count
                    < side_sums[0].squared_error() / side_sums[0].count - 1e-9
            }
            false => right_error < left_error - 1e-9,
        };
        tests.push((test, goes_right));
        covered = sides[usize::from(goes_right)].clone();
        let outside = total.add_scaled(side_sums[usize::from(goes_right)], -1.0);
        criterion = criterion.with_cost(build_cost_function(outside));
        criterion.restrict_to(sorted.rows(covered.clone()));
    }
    Ok(tests)
}

/// The cost of the better choice: one side stays covered, and the other joins `outside`.
fn build_cost_function(outside: TargetSums) -> impl Fn(TargetSums, TargetSums) -> f64 {
    move |a, b| {
        let compute_cost = |covered: TargetSums, excluded: TargetSums| {
            covered.squared_error() + excluded.add_scaled(outside, 1.0).squared_error()
        };
        compute_cost(a, b).min(compute_cost(b, a))
    }
}
