//! Nearest neighbours by tiles of pairs, for any number of columns.
//!
//! Threads share each row's neighbour list and its *search radius*, the distance of the last entry.
//! The final lists are minimal under a total order, so the visit order affects only speed.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::filter::{BLOCK_ROWS, DistanceFilter, load_vector_pair, mask_within_radius};
use super::partition::{LEAF_SIZE, Leaf, Partition};
use super::search::{Neighbour, SearchRequest, SearchScope};
use crate::runtime::{KernelResult, iterate_set_bits, mask_non_negative};

/// If `queries` is `points`, each pair is visited once and updates both of its rows.
pub(super) fn search(
    search: &SearchRequest,
    filter: &DistanceFilter,
    queries: &Partition,
    points: &Partition,
    lists: &mut [Neighbour],
) -> KernelResult<()> {
    let create_state = |leaf: &Leaf| {
        let rows = &queries.rows[leaf.slots.clone()];
        let leaf_lists: Vec<_> =
            rows.iter().flat_map(|&row| &lists[search.list_range(row)]).copied().collect();
        let search_radii: [f32; LEAF_SIZE] = std::array::from_fn(|slot| {
            filter.convert_radius(
                leaf_lists.get(slot * search.neighbour_count).map_or(0.0, |empty| empty.distance),
            )
        });
        SharedLeafState {
            lists: Mutex::new(leaf_lists),
            search_radii: search_radii.map(|search_radius| AtomicU32::new(search_radius.to_bits())),
            max_radius: AtomicU32::new(search_radii.into_iter().fold(0.0, f32::max).to_bits()),
        }
    };
    let shared = queries.leaves.iter().map(create_state).collect();
    let sweep = TileSweep { search, filter, queries, points, shared };
    // Every leaf visits its closest leaf first, so that radii are small before they prune tiles.
    let seeds = (0..queries.leaves.len()).into_par_iter().map(|a| sweep.visit_closest_leaf(a));
    let seeds = seeds.collect::<KernelResult<Vec<_>>>()?;
    // In order, since the early leaves of a symmetric sweep have the most pairs.
    seeds
        .into_iter()
        .enumerate()
        .par_bridge()
        .try_for_each(|(a, seed)| sweep.visit_remaining_leaves(a, seed))?;

    for (leaf, shared) in queries.leaves.iter().zip(sweep.shared) {
        let neighbours = shared.lists.into_inner().expect("the mutex is not poisoned");
        for (&row, list) in
            queries.rows[leaf.slots.clone()].iter().zip(neighbours.chunks(search.neighbour_count))
        {
            lists[search.list_range(row)].copy_from_slice(list);
        }
    }
    Ok(())
}

impl SearchRequest<'_> {
    fn may_contain_match(&self, a: &Leaf, b: &Leaf) -> bool {
        match self.scope {
            SearchScope::OwnGroup => a.may_share_group(b),
            SearchScope::OtherGroups => a.may_differ_in_group(b),
        }
    }
}

/// The search state of one leaf's rows. A stale radius is too large, which is safe.
struct SharedLeafState {
    lists: Mutex<Vec<Neighbour>>,
    search_radii: [AtomicU32; LEAF_SIZE],
    max_radius: AtomicU32,
}

impl SharedLeafState {
    fn max_radius(&self) -> f32 {
        f32::from_bits(self.max_radius.load(Relaxed))
    }

    #[inline(always)]
    fn create_view(&self) -> LeafView<'_> {
        let search_radii =
            std::array::from_fn(|slot| f32::from_bits(self.search_radii[slot].load(Relaxed)));
        LeafView { shared: self, search_radii, has_changed: false }
    }
}

/// One thread's view of a leaf during a visit.
struct LeafView<'a> {
    shared: &'a SharedLeafState,
    search_radii: [f32; LEAF_SIZE],
    has_changed: bool,
}

impl LeafView<'_> {
    #[inline(always)]
    fn offer_neighbour(&mut self, sweep: &TileSweep, slot: usize, candidate: Neighbour) {
        let neighbour_count = sweep.search.neighbour_count;
        let mut lists = self.shared.lists.lock().expect("the mutex is not poisoned");
        let list = &mut lists[slot * neighbour_count..][..neighbour_count];
        if candidate < list[neighbour_count - 1]
            && list.iter().all(|listed| listed.row != candidate.row)
        {
            candidate.insert_into(list);
        }
        self.search_radii[slot] = sweep.filter.convert_radius(list[neighbour_count - 1].distance);
        self.shared.search_radii[slot].store(self.search_radii[slot].to_bits(), Relaxed);
        self.has_changed = true;
    }

    #[inline(always)]
    fn publish_max_radius(&self) {
        if self.has_changed {
            // Non-negative floats have the same order as their bit patterns.
            let max_radius = self
                .search_radii
                .iter()
                .fold(0, |max_radius, search_radius| search_radius.to_bits().max(max_radius));
            self.shared.max_radius.fetch_min(max_radius, Relaxed);
        }
    }
}

struct TileSweep<'a> {
    search: &'a SearchRequest<'a>,
    filter: &'a DistanceFilter,
    queries: &'a Partition,
    points: &'a Partition,
    shared: Vec<SharedLeafState>,
}

impl TileSweep<'_> {
    fn is_symmetric(&self) -> bool {
        std::ptr::eq(self.queries, self.points)
    }

    fn visit_closest_leaf(&self, a: usize) -> KernelResult<Option<usize>> {
        let query_leaf = &self.queries.leaves[a];
        let closest =
            if self.is_symmetric() && self.search.may_contain_match(query_leaf, query_leaf) {
                Some(a)
            } else {
                let eligible_leaves = self
                    .points
                    .leaves
                    .iter()
                    .enumerate()
                    .filter(|(_, leaf)| self.search.may_contain_match(query_leaf, leaf));
                let centre_distances =
                    eligible_leaves.map(|(b, leaf)| (query_leaf.compute_centre_distance(leaf), b));
                centre_distances.min_by(|x, y| x.0.total_cmp(&y.0)).map(|(_, b)| b)
            };
        match closest {
            Some(b) => self.visit_tile(a, b, false).map(|()| closest),
            None => Ok(None),
        }
    }

    fn visit_remaining_leaves(&self, a: usize, seed: Option<usize>) -> KernelResult<()> {
        let space = self.search.space;
        let filter = self.filter;
        let query_leaf = &self.queries.leaves[a];
        let is_mutual = self.is_symmetric();
        let is_within_radius = |b: usize, distance_lower_bound: f32| {
            distance_lower_bound <= self.shared[a].max_radius()
                || (is_mutual && distance_lower_bound <= self.shared[b].max_radius())
        };
        let mut visits = Vec::new();
        let first_leaf = if is_mutual { a + 1 } else { 0 };
        for (b, leaf) in self.points.leaves.iter().enumerate().skip(first_leaf) {
            if self.search.may_contain_match(query_leaf, leaf) && (is_mutual || seed != Some(b)) {
                let distance_lower_bound = filter
                    .convert_radius(query_leaf.compute_distance_lower_bound(leaf, space) * 0.9999);
                if is_within_radius(b, distance_lower_bound) {
                    visits.push((
                        query_leaf.compute_centre_distance(leaf),
                        b,
                        distance_lower_bound,
                    ));
                }
            }
        }
        visits.sort_unstable_by(|x, y| x.0.total_cmp(&y.0));
        let mut visits = visits
            .into_iter()
            .filter(|&(_, b, distance_lower_bound)| is_within_radius(b, distance_lower_bound));
        visits.try_for_each(|(_, b, _)| self.visit_tile(a, b, is_mutual))
    }

    fn visit_tile(&self, a: usize, b: usize, is_mutual: bool) -> KernelResult<()> {
        self.search.runtime.check_cancelled()?;
        self.search.runtime.dispatch(TileVisit { sweep: self, a, b, is_mutual });
        Ok(())
    }
}

/// Offers the rows of leaf `b` as neighbours to those of `a`, and vice versa if `is_mutual`.
struct TileVisit<'a> {
    sweep: &'a TileSweep<'a>,
    a: usize,
    b: usize,
    is_mutual: bool,
}

impl WithSimd for TileVisit<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let TileSweep { search, filter, queries, points, shared } = self.sweep;
        let a = &queries.leaves[self.a];
        let b = &points.leaves[self.b];
        let has_mixed_groups = a.groups.0 != a.groups.1 || b.groups.0 != b.groups.1;
        let mut query_view = shared[self.a].create_view();
        let mut point_view = if self.is_mutual {
            shared[self.b].create_view()
        } else {
            LeafView {
                shared: query_view.shared,
                search_radii: [f32::NEG_INFINITY; LEAF_SIZE],
                has_changed: false,
            }
        };
        for j in (0..b.slots.len()).step_by(2 * S::F32_LANES) {
            for i in (0..a.slots.len()).step_by(BLOCK_ROWS) {
                let a_slot = a.slots.start + i;
                let b_slot = b.slots.start + j;
                let block =
                    filter.compute_block(simd, &queries.panels, a_slot, &points.panels, b_slot);
                let point_radii = load_vector_pair::<S>(&point_view.search_radii, j);
                let mut search_radii = [point_radii; BLOCK_ROWS];
                let mut max_margin = simd.splat_f32s(-1.0);
                for row in 0..BLOCK_ROWS {
                    let query_radius = simd.splat_f32s(query_view.search_radii[i + row]);
                    search_radii[row] = [
                        simd.max_f32s(query_radius, point_radii[0]),
                        simd.max_f32s(query_radius, point_radii[1]),
                    ];
                    let first = simd.add_f32s(block[row][0], search_radii[row][0]);
                    let second = simd.add_f32s(block[row][1], search_radii[row][1]);
                    max_margin = simd.max_f32s(max_margin, simd.max_f32s(first, second));
                }
                if mask_non_negative(simd, max_margin) == 0 {
                    continue;
                }
                let lane_count = 2 * S::F32_LANES;
                let mut hits = [0; 2]; // Two words, for the widest level's 128 pairs.
                for row in 0..BLOCK_ROWS {
                    hits[row * lane_count / 64] |=
                        mask_within_radius(simd, block[row], search_radii[row])
                            << (row * lane_count % 64);
                }
                let spilled = block;
                let bounds: &[f32] = bytemuck::cast_slice(spilled.as_flattened());
                for (word, &hits) in
                    hits.iter().enumerate().take((BLOCK_ROWS * lane_count).div_ceil(64))
                {
                    for hit in iterate_set_bits(hits) {
                        let hit = word * 64 + hit;
                        let i = i + hit / lane_count;
                        let j = j + hit % lane_count;
                        let bound = -bounds[hit];
                        let is_query_candidate = bound <= query_view.search_radii[i];
                        let is_point_candidate = bound <= point_view.search_radii[j];
                        if !(is_query_candidate | is_point_candidate) {
                            continue;
                        }
                        let query_row = queries.rows[a.slots.start + i];
                        let point_row = points.rows[b.slots.start + j];
                        let is_same_group = || {
                            search.groups[query_row as usize] == search.groups[point_row as usize]
                        };
                        if query_row == point_row
                            || (has_mixed_groups
                                && is_same_group() != (search.scope == SearchScope::OwnGroup))
                        {
                            continue;
                        }
                        let distance = search.space.compute_sum(query_row, point_row);
                        if is_query_candidate {
                            query_view.offer_neighbour(
                                self.sweep,
                                i,
                                Neighbour { distance, row: point_row },
                            );
                        }
                        if is_point_candidate {
                            point_view.offer_neighbour(
                                self.sweep,
                                j,
                                Neighbour { distance, row: query_row },
                            );
                        }
                    }
                }
            }
        }
        query_view.publish_max_radius();
        point_view.publish_max_radius();
    }
}
