//! Columns binned at quantiles of the training rows.

use rayon::prelude::*;

use crate::matrix::Rows;

/// The bit count of a word, which serves as a mask of the bins that a node's rows occupy.
pub(super) const MAX_BIN_COUNT: usize = 64;

pub(super) struct BinnedTable {
    /// The number of training and test rows. Training rows come first.
    pub row_count: usize,
    pub columns: Vec<BinnedColumn>,
    /// The codes of two-bin columns, such as level indicators: one word per row and 32 columns.
    pub binary_words: Vec<Vec<u32>>,
}

pub(super) struct BinnedColumn {
    pub codes: Vec<u8>,
    /// The minimum training value in each bin.
    pub bin_minima: Vec<f64>,
    /// Its word index and bit mask in `BinnedTable::binary_words`.
    pub binary_position: Option<(usize, u32)>,
}

impl BinnedTable {
    pub fn new(train: Rows, test: Rows) -> Self {
        let column = |column| {
            let extract_column =
                |rows: Rows| (0..rows.count()).map(|row| rows.row(row)[column]).collect::<Vec<_>>();
            BinnedColumn::new(extract_column(train), &extract_column(test))
        };
        let row_count = train.count() + test.count();
        let mut columns: Vec<BinnedColumn> =
            (0..train.width()).into_par_iter().map(column).collect();
        let mut binary_words = Vec::<Vec<u32>>::new();
        for (index, column) in
            columns.iter_mut().filter(|column| column.bin_minima.len() <= 2).enumerate()
        {
            let word = index / 32;
            let bit = index as u32 % 32;
            binary_words.resize_with(word + 1, || vec![0; row_count]);
            let codes = binary_words[word].iter_mut().zip(&column.codes);
            codes.for_each(|(bits, &code)| *bits |= u32::from(code) << bit);
            column.binary_position = Some((word, 1 << bit));
        }
        Self { row_count, columns, binary_words }
    }
}

impl BinnedColumn {
    fn new(train: Vec<f64>, test: &[f64]) -> Self {
        let mut sorted = train.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let has_few_values = sorted.chunk_by(|a, b| a == b).count() <= MAX_BIN_COUNT;
        let mut bin_minima = vec![sorted[0]];
        let mut edges = Vec::new();
        let mut bin_start = 0;
        for (index, pair) in (1..).zip(sorted.windows(2)) {
            let is_bin_full = (index - bin_start) * MAX_BIN_COUNT >= sorted.len();
            if pair[0] < pair[1] && (has_few_values || is_bin_full) {
                // Just below the midpoint, where a test value on a grid could lie.
                edges.push(pair[0] + 0.499 * (pair[1] - pair[0]));
                bin_minima.push(pair[1]);
                bin_start = index;
            }
        }
        let code = |value: &f64| edges.partition_point(|edge| edge < value) as u8;
        Self {
            codes: train.iter().chain(test).map(code).collect(),
            bin_minima,
            binary_position: None,
        }
    }
}
