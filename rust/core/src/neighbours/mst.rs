//! The minimum spanning tree, by Borůvka's algorithm over short lists of nearest neighbours.
//!
//! One pass over the pairs builds the lists, which determine nearly every edge. A row is searched
//! again only when its entire list is inside its component and its next neighbour could still be
//! nearer than the component's best edge.

use rayon::prelude::*;

use crate::distance::search::{SearchIndex, SearchScope};
use crate::distance::{MetricSpace, Neighbour, select_distinct_rows};
use crate::runtime::{KernelResult, Runtime};

const LIST_LENGTH: usize = 4;
/// Smaller components would not fill their own leaves, so they share a pool.
const MIN_UNPOOLED_SIZE: u32 = 256;
/// The search radius as a multiple of the component's best edge. The excess serves later rounds.
const LOOKAHEAD_FACTOR: f64 = 2.0;

/// Edges are ordered by length, then by their rows, which makes the tree unique.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Edge {
    pub length: f64,
    /// The lower row first.
    pub rows: [u32; 2],
}

const NO_EDGE: Edge = Edge { length: f64::INFINITY, rows: [u32::MAX; 2] };

/// Returns the edges, shortest first. Duplicate rows are joined by edges of length 0.
pub fn build_spanning_tree(runtime: &Runtime, space: &MetricSpace) -> KernelResult<Vec<Edge>> {
    let row_count = space.rows.count();
    let single_group = vec![0; row_count];
    let originals = space.find_originals(&single_group);
    let rows = &select_distinct_rows(&originals);
    let index = SearchIndex::new(space, rows.clone());
    let mut lists = vec![Neighbour::NONE; row_count * LIST_LENGTH];
    index.with_groups(&single_group, &single_group).search(
        runtime,
        SearchScope::OwnGroup,
        None,
        &mut lists,
    )?;

    let duplicates = (0..).zip(&originals).filter(|&(row, &original)| row != original);
    let mut edges: Vec<Edge> =
        duplicates.map(|(row, &original)| Edge { length: 0.0, rows: [original, row] }).collect();
    let mut disjoint_sets =
        DisjointSets { parents: space.row_indices(), sizes: vec![1; row_count] };
    while edges.len() + 1 < row_count {
        runtime.check_cancelled()?;
        let components: Vec<u32> =
            (0..row_count as u32).map(|row| disjoint_sets.find_root(row)).collect();
        let roots = rows.iter().copied().filter(|&row| components[row as usize] == row);
        // The largest component needs no search: the edges of the others connect it.
        let largest_root = roots.clone().max_by_key(|&root| disjoint_sets.sizes[root as usize]);
        let roots: Vec<u32> = roots.filter(|&root| Some(root) != largest_root).collect();

        let mut best_edges = vec![NO_EDGE; row_count];
        let mut unresolved_rows = update_best_edges(rows, &lists, &components, &mut best_edges);
        unresolved_rows.retain(|&row| {
            let component = components[row as usize];
            let last = lists[row as usize * LIST_LENGTH + LIST_LENGTH - 1];
            Some(component) != largest_root
                && last.distance <= best_edges[component as usize].length
        });
        let mut is_resolved = vec![true; row_count];
        unresolved_rows
            .iter()
            .for_each(|&row| is_resolved[components[row as usize] as usize] = false);
        // Searches are deferred while most components can merge without one; many become needless.
        let resolved_count = roots.iter().filter(|&&root| is_resolved[root as usize]).count();
        if 2 * resolved_count <= roots.len() {
            let assign_pool = |&root: &u32| {
                if disjoint_sets.sizes[root as usize] < MIN_UNPOOLED_SIZE { u32::MAX } else { root }
            };
            let pools: Vec<u32> = components.iter().map(assign_pool).collect();
            let mut needs_search = vec![false; row_count];
            for &row in &unresolved_rows {
                needs_search[row as usize] = true;
                let search_radius =
                    LOOKAHEAD_FACTOR * best_edges[components[row as usize] as usize].length;
                lists[row as usize * LIST_LENGTH..][..LIST_LENGTH]
                    .fill(Neighbour::none_within(search_radius));
            }
            let grouped = index.with_groups(&components, &pools);
            let queries = Vec::from_iter(
                index.rows.iter().copied().filter(|&row| needs_search[row as usize]),
            );
            grouped.search(runtime, SearchScope::OtherGroups, Some(&queries), &mut lists)?;
            update_best_edges(&unresolved_rows, &lists, &components, &mut best_edges);
            is_resolved.fill(true);
        }
        let resolved_roots = roots.iter().filter(|&&root| is_resolved[root as usize]);
        edges.extend(
            resolved_roots
                .map(|&root| best_edges[root as usize])
                .filter(|edge| disjoint_sets.union(edge.rows)),
        );
    }
    edges.par_sort_unstable_by(|a, b| a.length.total_cmp(&b.length).then(a.rows.cmp(&b.rows)));
    edges.iter_mut().for_each(|edge| edge.length = space.metric.convert_to_distance(edge.length));
    Ok(edges)
}

/// Updates `best_edges` from each row's nearest listed neighbour in another component. Returns the
/// rows whose list has none.
fn update_best_edges(
    rows: &[u32],
    lists: &[Neighbour],
    components: &[u32],
    best_edges: &mut [Edge],
) -> Vec<u32> {
    let mut exhausted_rows = Vec::new();
    for &row in rows {
        let own_component = components[row as usize];
        let mut listed = lists[row as usize * LIST_LENGTH..][..LIST_LENGTH]
            .iter()
            .filter(|neighbour| neighbour.exists());
        let Some(external_neighbour) =
            listed.find(|neighbour| components[neighbour.row as usize] != own_component)
        else {
            exhausted_rows.push(row);
            continue;
        };
        let rows = [row.min(external_neighbour.row), row.max(external_neighbour.row)];
        let edge = Edge { length: external_neighbour.distance, rows };
        for component in [own_component, components[external_neighbour.row as usize]] {
            if edge < best_edges[component as usize] {
                best_edges[component as usize] = edge;
            }
        }
    }
    exhausted_rows
}

/// Disjoint sets of rows.
struct DisjointSets {
    parents: Vec<u32>,
    sizes: Vec<u32>,
}

impl DisjointSets {
    fn find_root(&mut self, mut row: u32) -> u32 {
        while self.parents[row as usize] != row {
            let grandparent = self.parents[self.parents[row as usize] as usize];
            self.parents[row as usize] = grandparent;
            row = grandparent;
        }
        row
    }

    /// Merges the sets of two rows, and returns whether they were distinct.
    fn union(&mut self, rows: [u32; 2]) -> bool {
        let [a, b] = rows.map(|row| self.find_root(row) as usize);
        if a != b {
            let (small, large) = if self.sizes[a] < self.sizes[b] { (a, b) } else { (b, a) };
            self.parents[small] = large as u32;
            self.sizes[large] += self.sizes[small];
        }
        a != b
    }
}
