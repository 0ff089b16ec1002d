//! Pairwise distances and exact search, without a distance matrix.
//!
//! - [`metric`] defines the exact distance, in double precision. It determines every result.
//! - [`filter`] bounds a block of distances at once, in single precision and SIMD registers.
//!   Only the pairs that its bounds cannot exclude get an exact distance.
//! - [`partition`] orders rows as a k-d tree would and splits them into cache-sized leaves, whose
//!   bounding boxes exclude entire tiles of pairs in low dimensions.
//! - [`search`] finds nearest neighbours: through [`tiles`], which visits each pair once using
//!   those three modules, or for a few columns through [`kd_tree`].
//! - [`dense`] computes every exact distance instead, a few rows at a time.

pub(crate) mod dense;
pub(crate) mod filter;
mod kd_tree;
mod metric;
pub(crate) mod partition;
pub(crate) mod search;
mod tiles;

pub(crate) use metric::select_distinct_rows;
pub use metric::{Metric, MetricSpace};
pub use search::Neighbour;
