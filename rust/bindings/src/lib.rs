//! `sizeup._core`. Each binding validates and converts its arguments and calls a kernel, releasing
//! the GIL if the kernel is long-running. `_core.pyi` documents them.

mod arrays;
mod cluster;
mod complexity;
mod distance;
mod itemsets;
mod learners;
mod neighbours;
mod runtime;
mod statistics;
mod tree;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use super::{
        cluster::{
            compute_ward_linkage, fit_gaussian_mixture, fit_kmeans, fit_kprototypes,
            select_initial_centres,
        },
        distance::Points,
        itemsets::Baskets,
        learners::{
            find_leaves, fit_conjunction, fit_full_tree, fit_linear_model, fit_model_rules,
            fit_model_tree, fit_pruned_tree, predict_kstar,
        },
        neighbours::NeighbourGraph,
        runtime::list_simd_levels,
        statistics::{
            compute_correlations, compute_histogram, compute_moments, count_min_removals,
            score_best_column_pair, summarise_correlations,
        },
        tree::{TreeFolds, fit_multiway_tree},
    };
}
