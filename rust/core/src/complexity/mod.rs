//! Kernels of the complexity measures.

pub mod class_distances;
pub mod concept;
pub mod spheres;
