//! The inner loops of the estimators in `sizeup.learners`. Absolute values are at most 2.

pub mod kstar;
pub mod linear;
pub mod m5;
pub mod rule;
pub mod tree;
