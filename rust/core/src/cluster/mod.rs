//! Clustering algorithms.

pub mod hierarchy;
pub mod kmeans;
pub mod mixture;
pub mod prototypes;
