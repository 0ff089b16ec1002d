//! A greedy cover of the rows by spheres that touch those of other classes (Lorena et al. 2019).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::distance::MetricSpace;
use crate::distance::filter::{BLOCK_ROWS, DistanceFilter, load_vector_pair, mask_within_radius};
use crate::distance::partition::{Leaf, Partition};
use crate::runtime::{KernelResult, Runtime, iterate_set_bits};

/// A sphere of up to this many rows stores its members. Larger ones are recounted on demand.
const MAX_LISTED_MEMBERS: usize = 64;

#[derive(Debug, PartialEq)]
pub struct Sphere {
    pub centre: u32,
    /// The number of rows that it was the first to cover, including its centre.
    pub covered_count: usize,
}

/// Repeatedly selects the uncovered row whose open sphere contains the most uncovered rows, the
/// lowest on ties. `enemies` holds each row's nearest row of another class.
pub fn find_greedy_cover(
    runtime: &Runtime,
    space: &MetricSpace,
    classes: &[u32],
    enemies: &[u32],
) -> KernelResult<Vec<Sphere>> {
    let filter = &DistanceFilter::new(space.rows, space.numeric_count, space.metric);
    let rows = space.row_indices();
    let mut uncovered =
        UncoveredRows::new(runtime, space, filter, classes, compute_radii(space, enemies));
    let mut contents: Vec<SphereContents> =
        rows.iter().map(|_| SphereContents::default()).collect();
    for (row, sphere_contents) in uncovered.find_contents(&rows, MAX_LISTED_MEMBERS)? {
        contents[row as usize] = sphere_contents;
    }
    // Counts only decrease, so an up-to-date count at the top of the heap is the maximum.
    let mut heap: BinaryHeap<_> =
        rows.iter().map(|&row| (contents[row as usize].count, Reverse(row))).collect();
    let mut counted_at = vec![0; rows.len()];
    let mut spheres = Vec::new();
    let mut batch_size = BLOCK_ROWS;
    while let Some((count, Reverse(row))) = heap.pop() {
        let sphere = &mut contents[row as usize];
        if uncovered.is_covered[row as usize] {
            continue;
        } else if sphere.is_listed() {
            sphere.members.retain(|&member| !uncovered.is_covered[member as usize]);
            sphere.count = sphere.members.len();
            if sphere.count < count {
                heap.push((sphere.count, Reverse(row)));
                continue;
            }
        } else if counted_at[row as usize] == spheres.len() {
            *sphere = uncovered.find_contents(&[row], usize::MAX)?.remove(0).1;
        } else {
            let mut stale_centres = vec![row];
            while let Some(&(count, Reverse(next))) = heap.peek()
                && stale_centres.len() < batch_size
                && count > MAX_LISTED_MEMBERS
            {
                heap.pop();
                stale_centres.extend((!uncovered.is_covered[next as usize]).then_some(next));
            }
            for (row, sphere_contents) in
                uncovered.find_contents(&stale_centres, MAX_LISTED_MEMBERS)?
            {
                heap.push((sphere_contents.count, Reverse(row)));
                contents[row as usize] = sphere_contents;
                counted_at[row as usize] = spheres.len();
            }
            batch_size *= 2;
            continue;
        }
        uncovered.remove(sphere.members.iter().copied().chain([row]));
        spheres.push(Sphere { centre: row, covered_count: count + 1 });
        batch_size = BLOCK_ROWS;
    }
    Ok(spheres)
}

/// Counts, for each row, the rows nearer than its nearest enemy, including itself.
pub fn count_local_sets(
    runtime: &Runtime,
    space: &MetricSpace,
    classes: &[u32],
    enemies: &[u32],
) -> KernelResult<Vec<usize>> {
    let filter = &DistanceFilter::new(space.rows, space.numeric_count, space.metric);
    let radii: Vec<f64> =
        (0..).zip(enemies).map(|(row, &enemy)| space.compute_distance(row, enemy)).collect();
    let mut sizes: Vec<usize> = radii.iter().map(|&radius| usize::from(radius > 0.0)).collect();
    let mut uncovered = UncoveredRows::new(runtime, space, filter, classes, radii);
    for (row, sphere_contents) in uncovered.find_contents(&space.row_indices(), 0)? {
        sizes[row as usize] += sphere_contents.count;
    }
    Ok(sizes)
}

/// The spheres of mutual enemies meet halfway. Any other grows until it touches its enemy's.
fn compute_radii(space: &MetricSpace, enemies: &[u32]) -> Vec<f64> {
    let enemy_distance = |row: usize| space.compute_distance(row as u32, enemies[row]);
    let mut radii = vec![f64::NAN; enemies.len()];
    let mut chain = Vec::new();
    for mut row in 0..enemies.len() {
        // Ties go to the lower row, so a chain of enemies ends in a mutual pair.
        while radii[row].is_nan() {
            radii[row] = enemy_distance(row) / 2.0;
            if enemies[enemies[row] as usize] as usize != row {
                chain.push(row);
                row = enemies[row] as usize;
            }
        }
        while let Some(row) = chain.pop() {
            radii[row] = enemy_distance(row) - radii[enemies[row] as usize];
        }
    }
    radii
}

/// The uncovered rows in a sphere, other than its centre.
#[derive(Default)]
struct SphereContents {
    count: usize,
    members: Vec<u32>,
}

impl SphereContents {
    fn is_listed(&self) -> bool {
        self.count == self.members.len()
    }
}

struct UncoveredRows<'a> {
    runtime: &'a Runtime,
    space: &'a MetricSpace<'a>,
    filter: &'a DistanceFilter,
    classes: &'a [u32],
    radii: Vec<f64>,
    is_covered: Vec<bool>,
    points: Partition,
    slots: Vec<usize>,
    /// The number of rows in `points` that are still uncovered.
    remaining_count: usize,
}

impl<'a> UncoveredRows<'a> {
    fn new(
        runtime: &'a Runtime,
        space: &'a MetricSpace<'a>,
        filter: &'a DistanceFilter,
        classes: &'a [u32],
        radii: Vec<f64>,
    ) -> Self {
        let is_covered = vec![false; radii.len()];
        let slots = vec![0; radii.len()];
        let points = Partition::new(space, filter, &[], classes);
        let remaining_count = radii.len();
        let mut uncovered = Self {
            runtime,
            space,
            filter,
            classes,
            radii,
            is_covered,
            points,
            slots,
            remaining_count,
        };
        uncovered.repack();
        uncovered
    }

    fn repack(&mut self) {
        let mut rows = self.space.row_indices();
        rows.retain(|&row| !self.is_covered[row as usize]);
        self.points = Partition::new(self.space, self.filter, &rows, self.classes);
        for slot in self.points.leaves.iter().flat_map(|leaf| leaf.slots.clone()) {
            self.slots[self.points.rows[slot] as usize] = slot;
        }
    }

    fn remove(&mut self, rows: impl Iterator<Item = u32>) {
        for row in rows {
            self.is_covered[row as usize] = true;
            self.points.panels.half_norms[self.slots[row as usize]] = f32::INFINITY;
            self.remaining_count -= 1;
        }
    }

    /// Returns the uncovered rows in the sphere of each centre.
    fn find_contents(
        &mut self,
        centres: &[u32],
        max_listed_members: usize,
    ) -> KernelResult<Vec<(u32, SphereContents)>> {
        if self.remaining_count > 1024 && 2 * self.remaining_count < self.points.rows.len() {
            self.repack();
        }
        let centres = &Partition::new(self.space, self.filter, centres, self.classes);
        let uncovered = &*self;
        let sphere_contents = centres.leaves.par_iter().map(|leaf| {
            let contents = uncovered.runtime.dispatch(ContentsSearch {
                uncovered,
                centres,
                leaf,
                max_listed_members,
            })?;
            Ok(centres.rows[leaf.slots.clone()].iter().copied().zip(contents).collect())
        });
        Ok(sphere_contents.collect::<KernelResult<Vec<Vec<_>>>>()?.into_iter().flatten().collect())
    }
}

struct ContentsSearch<'a> {
    uncovered: &'a UncoveredRows<'a>,
    centres: &'a Partition,
    leaf: &'a Leaf,
    max_listed_members: usize,
}

impl WithSimd for ContentsSearch<'_> {
    type Output = KernelResult<Vec<SphereContents>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { uncovered, centres, leaf, max_listed_members } = self;
        let UncoveredRows { space, filter, points, radii, .. } = uncovered;
        let rows = &centres.rows[leaf.slots.clone()];
        let sums = rows.iter().map(|&row| space.metric.compute_term(radii[row as usize]));
        let max_sum = sums.clone().fold(0.0, f64::max);
        let mut search_radii: Vec<f32> = sums.map(|sum| filter.convert_radius(sum)).collect();
        search_radii.resize(rows.len().next_multiple_of(BLOCK_ROWS), 0.0);
        let mut sphere_contents: Vec<SphereContents> =
            rows.iter().map(|_| SphereContents::default()).collect();

        // No sphere contains another class, so leaves of mixed classes need no class check.
        for other in &points.leaves {
            if !leaf.may_share_group(other)
                || leaf.compute_distance_lower_bound(other, space) > max_sum
            {
                continue;
            }
            uncovered.runtime.check_cancelled()?;
            for j in other.slots.clone().step_by(2 * S::F32_LANES) {
                for i in (0..rows.len()).step_by(BLOCK_ROWS) {
                    let block = filter.compute_block(
                        simd,
                        &centres.panels,
                        leaf.slots.start + i,
                        &points.panels,
                        j,
                    );
                    let mut possible_masks = [0; BLOCK_ROWS];
                    for row in 0..BLOCK_ROWS {
                        possible_masks[row] = mask_within_radius(
                            simd,
                            block[row],
                            [simd.splat_f32s(search_radii[i + row]); 2],
                        );
                    }
                    if possible_masks.iter().fold(0, |any, bits| any | bits) == 0 {
                        continue;
                    }
                    let point_tolerances =
                        load_vector_pair::<S>(&points.panels.rounding_tolerance, j);
                    let minus_two = simd.splat_f32s(-2.0);
                    let mut certain_masks = [0; BLOCK_ROWS];
                    for row in 0..BLOCK_ROWS {
                        let rounding_tolerance =
                            centres.panels.rounding_tolerance[leaf.slots.start + i + row];
                        let search_radius = simd
                            .splat_f32s(search_radii[i + row] * 0.9999 - 2.0 * rounding_tolerance);
                        let first =
                            simd.mul_add_e_f32s(point_tolerances[0], minus_two, search_radius);
                        let second =
                            simd.mul_add_e_f32s(point_tolerances[1], minus_two, search_radius);
                        certain_masks[row] = mask_within_radius(simd, block[row], [first, second]);
                    }
                    for (offset, sphere_contents) in
                        sphere_contents[i..].iter_mut().enumerate().take(BLOCK_ROWS)
                    {
                        let centre = rows[i + offset];
                        let mut inside_mask = certain_masks[offset];
                        for lane in iterate_set_bits(possible_masks[offset] & !inside_mask) {
                            let distance = space.compute_distance(centre, points.rows[j + lane]);
                            inside_mask |= u64::from(distance < radii[centre as usize]) << lane;
                        }
                        let own_lane = uncovered.slots[centre as usize].wrapping_sub(j);
                        inside_mask &= !(u64::from(own_lane < 64) << (own_lane % 64));
                        sphere_contents.count += inside_mask.count_ones() as usize;
                        if sphere_contents.count <= max_listed_members {
                            sphere_contents.members.extend(
                                iterate_set_bits(inside_mask).map(|lane| points.rows[j + lane]),
                            );
                        }
                    }
                }
            }
        }
        sphere_contents
            .iter_mut()
            .filter(|sphere| !sphere.is_listed())
            .for_each(|sphere| sphere.members = Vec::new());
        Ok(sphere_contents)
    }
}
