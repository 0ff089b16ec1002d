//! Ten equal-width, right-closed bins from the minimum to the maximum, as in MATLAB's `hist`.

pub const BIN_COUNT: usize = 10;

/// A relative range, or a distance to a bin edge, below this is treated as rounding error.
const ROUNDING_TOLERANCE: f64 = 1e-9;

#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    low: f64,
    bin_width: f64,
    pub counts: [u64; BIN_COUNT],
}

impl Histogram {
    /// Creates empty bins over [`low`, `high`]. A constant gets unit bins and falls in the sixth.
    ///
    /// Rounding error is relative to the values, or to `scale` if they are differences between
    /// numbers of that magnitude.
    pub fn from_range(low: f64, high: f64, scale: f64) -> Self {
        let counts = [0; BIN_COUNT];
        if high - low <= ROUNDING_TOLERANCE * scale.max(low.abs()).max(high.abs()) {
            Self { low: high - 5.5, bin_width: 0.0, counts }
        } else {
            Self { low, bin_width: high / BIN_COUNT as f64 - low / BIN_COUNT as f64, counts }
        }
    }

    pub fn from_values(values: &[f64], scale: f64) -> Self {
        let (low, high) = find_min_max(values);
        let mut histogram = Self::from_range(low, high, scale);
        histogram.add(values);
        histogram
    }

    pub fn add(&mut self, values: &[f64]) {
        if self.is_constant() {
            self.counts[5] += values.len() as u64;
            return;
        }
        let inverse_width = self.bin_width.recip();
        for value in values {
            let position = (value - self.low) * inverse_width - ROUNDING_TOLERANCE;
            self.counts[(position as u32 as usize).min(BIN_COUNT - 1)] += 1;
        }
    }

    pub fn is_constant(&self) -> bool {
        self.bin_width == 0.0
    }

    pub fn centres(&self) -> [f64; BIN_COUNT] {
        let bin_width = if self.is_constant() { 1.0 } else { self.bin_width };
        std::array::from_fn(|bin| self.low + (bin as f64 + 0.5) * bin_width)
    }
}

pub(crate) fn find_min_max(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &value| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    })
}
