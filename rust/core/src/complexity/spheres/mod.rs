//! Spheres that are centred on rows and each contain a single class.

mod cover;
mod nested;

pub use cover::{Sphere, count_local_sets, find_greedy_cover};
pub use nested::count_outermost_spheres;
