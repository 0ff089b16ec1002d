//! Column statistics.

pub mod correlation;
pub mod histogram;
pub mod moments;
pub mod ranks;
