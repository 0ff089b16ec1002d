//! Agglomerative clustering in linear memory, as SciPy's linkage matrices.

use pulp::{Simd, WithSimd};

use crate::distance::MetricSpace;
use crate::matrix::Rows;
use crate::neighbours::mst::{Edge, build_spanning_tree};
use crate::runtime::{KernelResult, Runtime};
use crate::simd::{LANES, Lanes};

/// One row per merge: the two clusters, their distance and their total row count.
pub type Linkage = Vec<[f64; 4]>;

pub fn compute_single_linkage(runtime: &Runtime, space: &MetricSpace) -> KernelResult<Linkage> {
    Ok(build_linkage(build_spanning_tree(runtime, space)?))
}

/// Ward's method by the nearest-neighbour chain (Murtagh 1983), on the clusters' centres.
pub fn compute_ward_linkage(runtime: &Runtime, rows: Rows) -> KernelResult<Linkage> {
    let mut clusters = ActiveClusters::new(rows);
    let mut chain = Vec::new();
    let mut merges = Vec::new();
    while clusters.representatives.len() > 1 {
        runtime.check_cancelled()?;
        if chain.is_empty() {
            chain.push(0);
        }
        let top = chain[chain.len() - 1];
        let previous = chain.len().checked_sub(2).map(|index| chain[index]);
        let (nearest, cost) =
            runtime.dispatch(NearestCluster { clusters: &mut clusters, top, previous });
        if Some(nearest) == previous {
            chain.truncate(chain.len() - 2);
            let rows = [clusters.representatives[top], clusters.representatives[nearest]];
            merges.push(Edge { length: (2.0 * cost).sqrt(), rows });
            let (from, to) = clusters.merge(top, nearest);
            chain.iter_mut().filter(|entry| **entry == from).for_each(|entry| *entry = to);
        } else {
            chain.push(nearest);
        }
    }
    merges.sort_by(|a, b| a.length.total_cmp(&b.length));
    Ok(build_linkage(merges))
}

/// Converts merges that name a row on each side into merges that name those rows' clusters.
fn build_linkage(merges: Vec<Edge>) -> Linkage {
    let row_count = merges.len() + 1;
    let mut parents: Vec<usize> = (0..2 * row_count).collect();
    let mut sizes = vec![1.0; 2 * row_count];
    let build_linkage_row = |(merged, merge): (usize, Edge)| {
        let [a, b] = merge.rows.map(|row| {
            let mut node = row as usize;
            while parents[node] != node {
                parents[node] = parents[parents[node]];
                node = parents[node];
            }
            node
        });
        parents[a] = merged;
        parents[b] = merged;
        sizes[merged] = sizes[a] + sizes[b];
        [a.min(b) as f64, a.max(b) as f64, merge.length, sizes[merged]]
    };
    (row_count..).zip(merges).map(build_linkage_row).collect()
}

/// The number of clusters stored contiguously and searched together.
const GROUP_SIZE: usize = 4 * LANES;

/// The active clusters, packed at the front of each vector.
struct ActiveClusters {
    width: usize,
    /// For each group, a line of `GROUP_SIZE` values per column.
    centres: Vec<[f64; GROUP_SIZE]>,
    /// The reciprocal of each cluster's size.
    inverse_sizes: Vec<f64>,
    /// One row of each cluster.
    representatives: Vec<u32>,
    costs: Vec<f64>,
}

impl ActiveClusters {
    fn new(rows: Rows) -> Self {
        let row_count = rows.count();
        let width = rows.width();
        let padded_count = row_count.next_multiple_of(GROUP_SIZE);
        let mut clusters = Self {
            width,
            centres: vec![[0.0; GROUP_SIZE]; padded_count / GROUP_SIZE * width],
            inverse_sizes: vec![1.0; padded_count],
            representatives: (0..row_count as u32).collect(),
            costs: vec![0.0; padded_count],
        };
        let cells = (0..row_count).flat_map(|row| (0..width).map(move |column| (row, column)));
        for (row, column) in cells {
            *clusters.centre_value_mut(row, column) = rows.row(row)[column] - rows.row(0)[column];
        }
        clusters
    }

    fn centre_value_mut(&mut self, cluster: usize, column: usize) -> &mut f64 {
        &mut self.centres[cluster / GROUP_SIZE * self.width + column][cluster % GROUP_SIZE]
    }

    /// Merges two clusters. The last cluster fills the freed index: returns its old and new index.
    fn merge(&mut self, a: usize, b: usize) -> (usize, usize) {
        let retained = a.min(b);
        let removed = a.max(b);
        let last = self.representatives.len() - 1;
        let [size, other_size] =
            [retained, removed].map(|index| self.inverse_sizes[index].recip().round());
        for column in 0..self.width {
            let displacement =
                *self.centre_value_mut(removed, column) - *self.centre_value_mut(retained, column);
            *self.centre_value_mut(retained, column) +=
                displacement * (other_size / (size + other_size));
            *self.centre_value_mut(removed, column) = *self.centre_value_mut(last, column);
        }
        self.inverse_sizes[retained] = (size + other_size).recip();
        self.inverse_sizes[removed] = self.inverse_sizes[last];
        self.representatives.swap_remove(removed);
        (last, removed)
    }
}

/// Finds the cluster whose merge with `top` adds least to the sum of squares. `previous` wins ties.
struct NearestCluster<'a> {
    clusters: &'a mut ActiveClusters,
    top: usize,
    previous: Option<usize>,
}

impl WithSimd for NearestCluster<'_> {
    type Output = (usize, f64);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> (usize, f64) {
        let Self { clusters, top, previous } = self;
        let query: Vec<f64> =
            (0..clusters.width).map(|column| *clusters.centre_value_mut(top, column)).collect();
        let cluster_count = clusters.representatives.len();
        let top_inverse_size = clusters.inverse_sizes[top];
        let costs = clusters.costs[..cluster_count.next_multiple_of(GROUP_SIZE)]
            .as_chunks_mut::<GROUP_SIZE>()
            .0;
        for (costs, group) in costs.iter_mut().zip(clusters.centres.chunks_exact(query.len())) {
            let mut sums = [Lanes::splat(simd, 0.0); GROUP_SIZE / LANES];
            for (line, &value) in group.iter().zip(&query) {
                for (sum, &part) in sums.iter_mut().zip(line.as_chunks().0) {
                    let difference = Lanes(simd, part) - Lanes::splat(simd, value);
                    *sum = *sum + difference * difference;
                }
            }
            for (costs, sum) in costs.as_chunks_mut().0.iter_mut().zip(sums) {
                *costs = sum.1;
            }
        }
        let costs = &mut clusters.costs[..cluster_count];
        for (cost, other) in costs.iter_mut().zip(&clusters.inverse_sizes) {
            *cost /= top_inverse_size + other;
        }
        costs[top] = f64::INFINITY;
        let cost = crate::simd::find_minimum(simd, costs);
        let find_first_minimum =
            || costs.iter().position(|&other| other == cost).unwrap_or_default();
        (previous.filter(|&slot| costs[slot] <= cost).unwrap_or_else(find_first_minimum), cost)
    }
}
