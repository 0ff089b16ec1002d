use super::distance::for_each_case;
use super::*;
use crate::complexity::class_distances::summarise_class_distances;
use crate::complexity::concept::compute_weighted_sums;
use crate::complexity::spheres::{
    Sphere, count_local_sets, count_outermost_spheres, find_greedy_cover,
};
use crate::distance::Neighbour;

fn compute_radius(enemies: &[Neighbour], row: usize) -> f64 {
    let Neighbour { distance, row: enemy } = enemies[row];
    let is_mutual = enemies[enemy as usize].row as usize == row;
    if is_mutual { distance / 2.0 } else { distance - compute_radius(enemies, enemy as usize) }
}

#[test]
fn sphere_cover_matches_naive_greedy_loop() {
    for_each_case(|case| {
        let enemies = case.find_nearest(false);
        let radii: Vec<f64> = (0..enemies.len()).map(|row| compute_radius(&enemies, row)).collect();
        let contains =
            |centre: usize, row: usize| row == centre || case.distance(centre, row) < radii[centre];
        let mut uncovered = (0..enemies.len()).collect::<Vec<_>>();
        let mut expected = Vec::new();
        while !uncovered.is_empty() {
            let counts = uncovered.iter().map(|&centre| {
                (centre, uncovered.iter().filter(|&&row| contains(centre, row)).count())
            });
            let (centre, covered_count) = counts.rev().max_by_key(|&(_, count)| count).unwrap();
            uncovered.retain(|&row| !contains(centre, row));
            expected.push(Sphere { centre: centre as u32, covered_count });
        }
        let rows: Vec<u32> = enemies.iter().map(|enemy| enemy.row).collect();
        let results = for_each_simd_level(|runtime| {
            find_greedy_cover(runtime, &case.space, &case.classes, &rows).unwrap()
        });
        results.iter().for_each(|actual| assert_eq!(*actual, expected));
    });
}

#[test]
fn outermost_sphere_count_matches_all_pairs_check() {
    for_each_case(|case| {
        let enemies = case.find_nearest(false);
        let is_nested = |inner: usize, outer: usize| {
            let remaining_distance = enemies[outer].distance - enemies[inner].distance;
            let is_later_duplicate = outer < inner && case.sums[inner][outer] == 0.0;
            case.classes[inner] == case.classes[outer]
                && (is_later_duplicate
                    || (remaining_distance > 0.0
                        && case.distance(inner, outer) <= remaining_distance + 1e-8))
        };
        let all = 0..enemies.len();
        let expected =
            all.clone().filter(|&inner| !all.clone().any(|outer| is_nested(inner, outer))).count();
        let rows: Vec<u32> = enemies.iter().map(|enemy| enemy.row).collect();
        let results = for_each_simd_level(|runtime| {
            count_outermost_spheres(runtime, &case.space, &case.classes, &rows, 1e-8)
        });
        results.iter().for_each(|actual| assert_eq!(*actual, Ok(expected)));
    });
}

#[test]
fn local_sets_and_class_distances_match_full_scan() {
    for_each_case(|case| {
        let rows = 0..case.classes.len();
        let classes = &case.classes;
        let enemies = case.find_nearest(false);
        let enemy_rows: Vec<u32> = enemies.iter().map(|enemy| enemy.row).collect();
        for (sizes, class_distances) in for_each_simd_level(|runtime| {
            let sizes = count_local_sets(runtime, &case.space, classes, &enemy_rows).unwrap();
            (sizes, summarise_class_distances(runtime, &case.space, classes).unwrap())
        }) {
            for a in rows.clone() {
                let distances_to = |same_class: bool| {
                    let others =
                        rows.clone().filter(move |&b| (classes[a] == classes[b]) == same_class);
                    others.map(move |b| case.distance(a, b))
                };
                assert_eq!(
                    sizes[a],
                    distances_to(true).filter(|&distance| distance < enemies[a].distance).count()
                );
                let expected = [
                    distances_to(true).sum(),
                    distances_to(true).fold(0.0, f64::max),
                    distances_to(false).sum(),
                    enemies[a].distance,
                ];
                class_distances[a]
                    .iter()
                    .zip(expected)
                    .for_each(|(&a, b)| assert_close(a, b, 1e-12));
            }
        }
    });
}

#[test]
fn concept_sums_match_full_scan() {
    for_each_case(|case| {
        let rows = 0..case.classes.len();
        let targets = Vec::from_iter(rows.clone().map(|row| (row % 5) as f64 * 0.4));
        let max_distance = case.space.metric.convert_to_distance(case.space.rows.width() as f64);
        let terms = |a: usize, b: usize| {
            let distance = case.distance(a, b);
            let difference = (targets[a] - targets[b]).abs().min(1.0);
            let smooth = (-2.0 * distance / (max_distance - distance).max(1e-9)).exp2();
            let stepped = (-distance.ceil().max(1.0)).exp2();
            [smooth, smooth * difference, smooth * distance, stepped, stepped * difference]
        };
        let actual = for_each_simd_level(|runtime| {
            compute_weighted_sums(runtime, &case.space, &targets).unwrap()
        });
        assert!(
            actual.iter().all(|other| *other == actual[0]),
            "the SIMD level changed the result"
        );
        for (a, sum) in rows.clone().flat_map(|row| (0..5).map(move |sum| (row, sum))) {
            let expected = rows.clone().filter(|&b| b != a).map(|b| terms(a, b)[sum]).sum();
            assert_close(actual[0][a][sum], expected, 1e-12);
        }
    });
}
