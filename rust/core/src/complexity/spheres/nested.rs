//! Spheres grown to the nearest enemy, excluding those inside another (Ho and Basu 2002).

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::distance::filter::{
    BLOCK_ROWS, DistanceFilter, NO_ROW, load_vector_pair, mask_within_radius,
};
use crate::distance::partition::{Leaf, Partition};
use crate::distance::{Metric, MetricSpace, select_distinct_rows};
use crate::runtime::{KernelResult, Runtime, iterate_set_bits};

/// Counts the spheres that lie in no larger one of their class. Duplicate rows share a sphere.
///
/// Nested spheres touch at their enemy, so `tolerance` keeps rounding from deciding the result.
pub fn count_outermost_spheres(
    runtime: &Runtime,
    space: &MetricSpace,
    classes: &[u32],
    enemies: &[u32],
    tolerance: f64,
) -> KernelResult<usize> {
    let radii: Vec<f64> =
        (0..).zip(enemies).map(|(row, &enemy)| space.compute_distance(row, enemy)).collect();
    let radii = &radii[..];
    let filter = &DistanceFilter::new(space.rows, space.numeric_count, space.metric);
    let distinct_rows = select_distinct_rows(&space.find_originals(classes));
    let points = &Partition::new(space, filter, &distinct_rows, classes);
    let round_radii = |margin: f64| -> Vec<f32> {
        let radius = |slot| match points.rows.get(slot) {
            None | Some(&NO_ROW) => 0.0,
            Some(&row) => {
                let radius = radii[row as usize];
                let adjusted_radius = radius + margin * (1e-6 * radius + tolerance);
                ((adjusted_radius * filter.scale) as f32).min(1e17)
            }
        };
        (0..points.panels.half_norms.len()).map(radius).collect()
    };
    let lower_radii = &round_radii(-1.0);
    let upper_radii = &round_radii(1.0);
    let spheres = &Spheres {
        runtime,
        space,
        filter,
        points,
        classes,
        radii,
        lower_radii,
        upper_radii,
        tolerance,
    };
    points.leaves.par_iter().map(|leaf| runtime.dispatch(CountOutermost(spheres, leaf))).sum()
}

struct Spheres<'a> {
    runtime: &'a Runtime,
    space: &'a MetricSpace<'a>,
    filter: &'a DistanceFilter,
    points: &'a Partition,
    classes: &'a [u32],
    radii: &'a [f64],
    /// The radius of each slot in the filter's units, rounded down and up.
    lower_radii: &'a [f32],
    upper_radii: &'a [f32],
    tolerance: f64,
}

impl Spheres<'_> {
    fn is_nested(&self, inner: u32, outer: u32) -> bool {
        let remaining_distance = self.radii[outer as usize] - self.radii[inner as usize];
        remaining_distance > 0.0
            && self.classes[inner as usize] == self.classes[outer as usize]
            && self.space.compute_distance(inner, outer) <= remaining_distance + self.tolerance
    }
}

struct CountOutermost<'a>(&'a Spheres<'a>, &'a Leaf);

impl WithSimd for CountOutermost<'_> {
    type Output = KernelResult<usize>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> KernelResult<usize> {
        let Self(spheres, leaf) = self;
        let Spheres { points, filter, .. } = spheres;
        let zero = simd.splat_f32s(0.0);
        let half = simd.splat_f32s(0.500_01);
        let mut is_nested = vec![false; leaf.slots.len()];
        for other in points.leaves.iter().filter(|other| leaf.may_share_group(other)) {
            spheres.runtime.check_cancelled()?;
            for j in other.slots.clone().step_by(2 * S::F32_LANES) {
                let outer = load_vector_pair::<S>(spheres.upper_radii, j);
                for i in leaf.slots.clone().step_by(BLOCK_ROWS) {
                    let block = filter.compute_block(simd, &points.panels, i, &points.panels, j);
                    for (slot, bounds) in (i..leaf.slots.end).zip(block) {
                        let mut search_radius = outer;
                        for search_radius in &mut search_radius {
                            let inner = simd.splat_f32s(spheres.lower_radii[slot]);
                            let remaining_distance =
                                simd.max_f32s(simd.sub_f32s(*search_radius, inner), zero);
                            *search_radius = simd.mul_f32s(remaining_distance, half);
                            if spheres.space.metric == Metric::Euclidean {
                                *search_radius = simd.mul_f32s(*search_radius, remaining_distance);
                            }
                        }
                        let hits = mask_within_radius(simd, bounds, search_radius);
                        if hits != 0 && !is_nested[slot - leaf.slots.start] {
                            let inner = points.rows[slot];
                            is_nested[slot - leaf.slots.start] = iterate_set_bits(hits)
                                .any(|lane| spheres.is_nested(inner, points.rows[j + lane]));
                        }
                    }
                }
            }
        }
        Ok(is_nested.iter().filter(|&&is_nested| !is_nested).count())
    }
}
