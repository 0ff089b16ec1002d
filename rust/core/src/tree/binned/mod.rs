//! Fast trees, forests and boosting for landmarks.
//!
//! They fit any number of outputs by squared error, which on class indicators is the Gini index.
//! Test rows are routed during construction, so no tree is stored.

mod binary_columns;
mod bins;
mod builder;

use fastrand::Rng;

use crate::matrix::Rows;
use crate::runtime::{KernelResult, Runtime};
use bins::BinnedTable;
use builder::TreeBuilder;

/// With more outputs, splits are searched on random projections (Iosipoi and Vakhrushev 2022).
const SKETCH_SIZE: usize = 8;

#[derive(Clone, Copy)]
pub struct EnsembleParameters {
    pub tree_count: usize,
    pub max_depth: usize,
    pub min_samples_leaf: usize,
    /// The number of columns evaluated at each node.
    pub max_features: usize,
    /// Whether each column gets one random threshold, as in extra trees, instead of its best.
    pub random_thresholds: bool,
    pub bootstrap: bool,
    /// If set, each tree fits the residuals of the earlier ones. Otherwise trees are averaged.
    pub learning_rate: Option<f64>,
    pub seed: u64,
}

/// Training and test rows, binned once for any number of ensembles.
pub struct Fold {
    bins: BinnedTable,
    targets: Vec<f64>,
    output_count: usize,
}

impl Fold {
    pub fn new(train: Rows, targets: Rows, test: Rows) -> Self {
        let values = targets.row_slice(0..targets.count()).to_vec();
        Self { bins: BinnedTable::new(train, test), targets: values, output_count: targets.width() }
    }

    pub fn output_count(&self) -> usize {
        self.output_count
    }

    /// Returns the predicted outputs of each test row.
    pub fn predict(
        &self,
        runtime: &Runtime,
        parameters: &EnsembleParameters,
    ) -> KernelResult<Vec<f64>> {
        match self.output_count {
            1 => self.predict_ensemble::<1>(runtime, parameters),
            2 => self.predict_ensemble::<2>(runtime, parameters),
            _ => self.predict_ensemble::<SKETCH_SIZE>(runtime, parameters),
        }
    }

    fn predict_ensemble<const OUTPUTS: usize>(
        &self,
        runtime: &Runtime,
        parameters: &EnsembleParameters,
    ) -> KernelResult<Vec<f64>> {
        let output_count = self.output_count;
        let train_count = self.targets.len() / self.output_count;
        let mut rng = Rng::with_seed(parameters.seed);
        let mut residuals = self.targets.clone();
        let mut predictions = vec![0.0; (self.bins.row_count - train_count) * output_count];
        let mut mean = vec![0.0; output_count];
        let row_indices: Vec<u32> = (0..self.bins.row_count as u32).collect();
        let (all_train, all_test) = row_indices.split_at(train_count);

        compute_mean(&residuals, all_train, &mut mean);
        residuals.chunks_mut(output_count).for_each(|row| add_scaled(row, &mean, -1.0));
        predictions.chunks_mut(output_count).for_each(|row| add_scaled(row, &mean, 1.0));
        let mut builder = TreeBuilder::<OUTPUTS>::new(&self.bins, parameters);
        for _ in 0..parameters.tree_count {
            runtime.check_cancelled()?;
            let split_targets =
                quantise_targets::<OUTPUTS>(Rows::new(&residuals, output_count), &mut rng);
            let mut train = all_train.to_vec();
            let mut test = all_test.to_vec();
            if parameters.bootstrap {
                train.fill_with(|| rng.u32(..train_count as u32));
            }
            for (train, test) in
                builder.build_leaves(&split_targets, &mut train, &mut test, &mut rng)
            {
                compute_mean(&residuals, train, &mut mean);
                let tree_weight =
                    parameters.learning_rate.unwrap_or(1.0 / parameters.tree_count as f64);
                for &row in test {
                    let start = (row as usize - train_count) * output_count;
                    add_scaled(&mut predictions[start..][..output_count], &mean, tree_weight);
                }
                for &row in train.iter().filter(|_| parameters.learning_rate.is_some()) {
                    let start = row as usize * output_count;
                    add_scaled(&mut residuals[start..][..output_count], &mean, -tree_weight);
                }
            }
        }
        Ok(predictions)
    }
}

fn add_scaled(values: &mut [f64], addend: &[f64], factor: f64) {
    values.iter_mut().zip(addend).for_each(|(value, addend)| *value += factor * addend);
}

fn compute_mean(values: &[f64], rows: &[u32], mean: &mut [f64]) {
    let width = mean.len();
    mean.fill(0.0);
    rows.iter().for_each(|&row| add_scaled(mean, &values[row as usize * width..][..width], 1.0));
    mean.iter_mut().for_each(|sum| *sum /= rows.len() as f64);
}

/// Returns the *split targets* as integers, whose sums are exact, so equal splits tie exactly.
fn quantise_targets<const OUTPUTS: usize>(targets: Rows, rng: &mut Rng) -> Vec<[i32; OUTPUTS]> {
    let projections: Vec<[f64; OUTPUTS]> = (0..targets.width())
        .map(|output| match targets.width() <= OUTPUTS {
            true => std::array::from_fn(|lane| f64::from(lane == output)),
            false => std::array::from_fn(|_| if rng.bool() { 1.0 } else { -1.0 }),
        })
        .collect();
    let project_row = |row| {
        let mut projected = [0.0; OUTPUTS];
        projections
            .iter()
            .zip(targets.row(row))
            .for_each(|(projection, &value)| add_scaled(&mut projected, projection, value));
        projected
    };
    let projected: Vec<[f64; OUTPUTS]> = (0..targets.count()).map(project_row).collect();
    let max_magnitude = projected
        .as_flattened()
        .iter()
        .fold(f64::MIN_POSITIVE, |maximum, value| value.abs().max(maximum));
    // No sum can overflow, even if a bootstrap draws the largest row every time.
    let quantisation_scale = f64::from(i32::MAX / 2) / projected.len() as f64 - 0.123;
    projected
        .iter()
        .map(|row| row.map(|value| (value / max_magnitude * quantisation_scale) as i32))
        .collect()
}
