//! Borrowed matrices.

/// An element type of input tables. Kernels compute in `f64` for both.
pub trait Real: Copy + Into<f64> + Send + Sync {}
impl Real for f32 {}
impl Real for f64 {}

/// A matrix stored row by row.
#[derive(Clone, Copy)]
pub struct Rows<'a, T = f64> {
    values: &'a [T],
    width: usize,
}

impl<'a, T> Rows<'a, T> {
    pub fn new(values: &'a [T], width: usize) -> Self {
        assert!(width > 0 && values.len().is_multiple_of(width));
        Self { values, width }
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &'a [T] {
        &self.values[index * self.width..][..self.width]
    }

    /// The values of a range of rows.
    pub fn row_slice(&self, rows: std::ops::Range<usize>) -> &'a [T] {
        &self.values[rows.start * self.width..rows.end * self.width]
    }
}

/// A table in either of NumPy's layouts.
#[derive(Clone, Copy)]
pub enum Matrix<'a, T = f64> {
    ByRow(Rows<'a, T>),
    /// The transpose: each of its rows is a column of the table.
    ByColumn(Rows<'a, T>),
}

impl<T> Matrix<'_, T> {
    /// The row count and the column count.
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Self::ByRow(rows) => (rows.count(), rows.width()),
            Self::ByColumn(columns) => (columns.width(), columns.count()),
        }
    }
}

/// Sums `term(a[i] - b[i])` in four interleaved partial sums, so that the additions pipeline.
#[inline(always)]
pub(crate) fn sum_difference_terms<T: Real>(a: &[T], b: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (a_chunks, a_remainder) = a.as_chunks::<4>();
    let (b_chunks, b_remainder) = b.as_chunks::<4>();
    let mut partial_sums = [0.0; 4];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..4 {
            partial_sums[lane] += term(a[lane].into() - b[lane]);
        }
    }
    let remainder = a_remainder.iter().zip(b_remainder).map(|(&a, b)| term(a.into() - b));
    partial_sums.into_iter().chain(remainder).sum()
}

#[inline(always)]
pub(crate) fn compute_squared_distance<T: Real>(a: &[T], b: &[f64]) -> f64 {
    sum_difference_terms(a, b, |difference| difference * difference)
}
