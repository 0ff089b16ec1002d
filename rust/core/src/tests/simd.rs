use super::*;
use crate::simd::{compute_fifth_root, exp2};

#[test]
fn exp2_and_fifth_root_match_standard_library() {
    for step in 0..4000 {
        let exponent = -0.1237 * f64::from(step);
        let value = 10f64.powf(f64::from(step) / 100.0 - 20.0);
        assert_close(exp2(exponent) / exponent.exp2(), 1.0, 2e-14);
        assert_close(compute_fifth_root(value) / value.powf(0.2), 1.0, 2e-14);
    }
}
