//! The numeric kernels of sizeup, in plain Rust.
//!
//! Kernels run on the rayon pool of their caller. Results do not depend on the thread count: sums
//! are split into fixed chunks and added in order, and searches use a total order. Values must be
//! finite, and small enough to square without overflow.
//!
//! A module imports only from earlier ones in this order: `runtime`, `simd`, `matrix`,
//! `statistics`, `distance`, `neighbours`, `complexity`, `cluster`, `tree`, `learners`, `itemsets`.

pub mod cluster;
pub mod complexity;
pub mod distance;
pub mod itemsets;
pub mod learners;
pub mod matrix;
pub mod neighbours;
pub mod runtime;
mod simd;
pub mod statistics;
pub mod tree;

#[cfg(test)]
mod tests;
