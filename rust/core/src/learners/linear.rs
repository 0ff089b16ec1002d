//! Least squares that drops collinear columns, and then applies backward elimination.

use pulp::{Simd, WithSimd};

use crate::matrix::Rows;
use crate::runtime::{KernelResult, Runtime};
use crate::simd::{LANES, compute_dot_product, sum_values};

const BLOCK_ROWS: usize = 128;
const RIDGE: f64 = 1e-10;
/// A standardised slope above this is taken as a sign of collinearity.
const MAX_STANDARDISED_SLOPE: f64 = 1.5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinearModel {
    pub intercept: f64,
    /// Columns and their slopes.
    pub terms: Vec<(usize, f64)>,
    /// The sum of squared errors on the training rows.
    pub error: f64,
}

pub struct LeastSquaresProblem<'a> {
    pub table: Rows<'a>,
    pub targets: &'a [f64],
    pub rows: &'a [u32],
    pub columns: &'a [usize],
}

impl LeastSquaresProblem<'_> {
    /// With `eliminate`, removes the smallest slope for as long as Akaike's criterion decreases.
    pub fn fit(&self, runtime: &Runtime, eliminate: bool) -> KernelResult<LinearModel> {
        runtime.dispatch(LinearFit { runtime, problem: self, eliminate })
    }

    /// Returns the means and centred cross products of the columns, with the target last.
    #[inline(always)]
    fn compute_cross_products<S: Simd>(
        &self,
        simd: S,
        runtime: &Runtime,
    ) -> KernelResult<(Vec<f64>, Vec<f64>)> {
        let size = self.columns.len() + 1;
        let values = |row: u32| {
            let cells = self.table.row(row as usize);
            self.columns.iter().map(|&column| cells[column]).chain([self.targets[row as usize]])
        };
        // Relative to the first row, so that a constant column is exactly 0.
        let origin: Vec<f64> = values(self.rows[0]).collect();
        let mut totals = vec![0.0; size];
        let mut products = vec![0.0; size * size];
        let mut block = Vec::new();
        for rows in self.rows.chunks(BLOCK_ROWS) {
            runtime.check_cancelled()?;
            let padded_length = rows.len().next_multiple_of(LANES);
            block.clear();
            block.resize(padded_length * size, 0.0);
            for (index, &row) in rows.iter().enumerate() {
                for (column, value) in values(row).enumerate() {
                    block[column * padded_length + index] = value - origin[column];
                }
            }
            for (i, a) in block.chunks(padded_length).enumerate() {
                totals[i] += sum_values(simd, a);
                for (j, b) in block.chunks(padded_length).enumerate().take(i + 1) {
                    products[i * size + j] += compute_dot_product(simd, a, b);
                }
            }
        }
        let row_count = self.rows.len() as f64;
        for i in 0..size {
            for j in 0..=i {
                products[i * size + j] -= totals[i] * totals[j] / row_count;
                products[j * size + i] = products[i * size + j];
            }
        }
        let means =
            origin.iter().zip(totals).map(|(origin, sum)| origin + sum / row_count).collect();
        Ok((means, products))
    }
}

struct LinearFit<'a> {
    runtime: &'a Runtime,
    problem: &'a LeastSquaresProblem<'a>,
    eliminate: bool,
}

impl WithSimd for LinearFit<'_> {
    type Output = KernelResult<LinearModel>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> KernelResult<LinearModel> {
        let Self { runtime, problem, eliminate } = self;
        let (means, mut products) = problem.compute_cross_products(simd, runtime)?;
        let size = means.len();
        let target = means.len() - 1;
        let norms: Vec<f64> = (0..size).map(|i| products[i * size + i].max(0.0).sqrt()).collect();
        let has_variance = |column: usize| norms[column] > 1e-140;
        let retained_columns: Vec<usize> =
            (0..target).filter(|&column| has_variance(column) && has_variance(target)).collect();
        for (row, norm) in products.chunks_mut(size).zip(&norms) {
            for (product, other) in row.iter_mut().zip(&norms) {
                *product /= (norm * other).max(1e-280);
            }
        }
        let mut model = SweptMatrix::new(runtime, &products, size, retained_columns)?;
        while let Some(steepest) = model.find_extreme_slope(1.0)
            && model.slope(steepest).abs() > MAX_STANDARDISED_SLOPE
        {
            model.remove_column(runtime, steepest)?;
        }
        let mut slopes = model.slopes();
        let mut error = model.residual_fraction();
        let full_error = error;
        let degrees_of_freedom = problem.rows.len() as f64 - slopes.len() as f64 - 1.0;
        if eliminate && degrees_of_freedom <= 0.0 {
            // Without degrees of freedom every step lowers the criterion, at cubic cost each.
            return Ok(LinearModel {
                intercept: means[target],
                terms: Vec::new(),
                error: norms[target].powi(2),
            });
        }
        while eliminate && let Some(flattest) = model.find_extreme_slope(-1.0) {
            model.remove_column(runtime, flattest)?;
            let relative_increase = (model.residual_fraction() - error) / full_error;
            if relative_increase * degrees_of_freedom >= 2.0 - 1e-6 {
                break;
            }
            slopes = model.slopes();
            error = model.residual_fraction();
        }
        slopes.iter_mut().for_each(|(column, slope)| *slope *= norms[target] / norms[*column]);
        let mean_effect: f64 = slopes.iter().map(|&(column, slope)| slope * means[column]).sum();
        Ok(LinearModel {
            intercept: means[target] - mean_effect,
            terms: slopes.iter().map(|&(column, slope)| (problem.columns[column], slope)).collect(),
            error: error * norms[target].powi(2),
        })
    }
}

/// Correlations swept on the retained columns (Goodnight 1979), so that removing one is quadratic.
struct SweptMatrix<'a> {
    correlations: &'a [f64],
    values: Vec<f64>,
    size: usize,
    retained_columns: Vec<usize>,
}

impl<'a> SweptMatrix<'a> {
    #[inline(always)]
    fn new(
        runtime: &Runtime,
        correlations: &'a [f64],
        size: usize,
        retained_columns: Vec<usize>,
    ) -> KernelResult<Self> {
        let mut swept =
            Self { correlations, values: correlations.to_vec(), size, retained_columns };
        for index in 0..swept.retained_columns.len() {
            runtime.check_cancelled()?;
            let column = swept.retained_columns[index];
            let pivot = &mut swept.values[column * size + column];
            *pivot = pivot.max(0.0) + RIDGE;
            swept.sweep(column);
        }
        Ok(swept)
    }

    /// The sweep operator, which is its own inverse.
    #[inline(always)]
    fn sweep(&mut self, column: usize) {
        let (above, remainder) = self.values.split_at_mut(column * self.size);
        let (pivot, below) = remainder.split_at_mut(self.size);
        let reciprocal = pivot[column].recip();
        pivot[column] = 1.0;
        pivot.iter_mut().for_each(|value| *value *= reciprocal);
        for row in above.chunks_mut(self.size).chain(below.chunks_mut(self.size)) {
            let factor = std::mem::take(&mut row[column]);
            row.iter_mut().zip(&*pivot).for_each(|(value, pivot)| *value -= factor * pivot);
        }
    }

    #[inline(always)]
    fn remove_column(&mut self, runtime: &Runtime, column: usize) -> KernelResult<()> {
        self.retained_columns.retain(|&other| other != column);
        if self.values[column * self.size + column] > 1e5 {
            // Undoing a nearly singular step would leave only its rounding error.
            *self =
                Self::new(runtime, self.correlations, self.size, self.retained_columns.clone())?;
        } else {
            self.sweep(column);
        }
        runtime.check_cancelled()
    }

    fn slope(&self, column: usize) -> f64 {
        self.values[column * self.size + self.size - 1]
    }

    fn slopes(&self) -> Vec<(usize, f64)> {
        self.retained_columns.iter().map(|&column| (column, self.slope(column))).collect()
    }

    /// The unexplained fraction of the variance. Values below 1e-12 are rounding error.
    fn residual_fraction(&self) -> f64 {
        let penalty = self
            .retained_columns
            .iter()
            .map(|&other| RIDGE * self.slope(other).powi(2))
            .sum::<f64>();
        (self.values[self.values.len() - 1] - penalty).max(1e-12)
    }

    /// The column of the largest absolute slope, or the smallest if `sign` < 0; the first on ties.
    fn find_extreme_slope(&self, sign: f64) -> Option<usize> {
        let signed_magnitude = |column: usize| sign * self.slope(column).abs();
        let exceeds = |a: f64, b: f64| a > b + 1e-5 * b.abs() + 1e-9;
        self.retained_columns.iter().copied().reduce(|best, other| {
            match exceeds(signed_magnitude(other), signed_magnitude(best)) {
                true => other,
                false => best,
            }
        })
    }
}
