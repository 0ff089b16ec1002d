use super::distance::for_each_case;
use super::*;
use crate::distance::{Metric, MetricSpace};
use crate::neighbours::graph::NeighbourGraph;
use crate::neighbours::mst::{Edge, build_spanning_tree};
use crate::neighbours::nearest::{find_nearest, find_nearest_by_class};
use crate::runtime::Cancelled;

#[test]
fn nearest_by_class_matches_full_scan() {
    for_each_case(|case| {
        let count = case.classes.len();
        let is_misclassified = |row| {
            case.classes[case.sort_neighbours(row, |other| other != row)[0].row as usize]
                != case.classes[row]
        };
        let expected = (
            case.find_nearest(true),
            case.find_nearest(false),
            (0..count).map(is_misclassified).collect(),
        );
        let results = for_each_simd_level(|runtime| {
            let actual = find_nearest_by_class(runtime, &case.space, &case.classes).unwrap();
            (actual.same_class_neighbours, actual.enemies, actual.misclassified)
        });
        results.iter().for_each(|actual| assert_eq!(*actual, expected));
    });
}

#[test]
fn nearest_to_queries_matches_full_scan() {
    for_each_case(|case| {
        let reference_count = case.classes.len() * 2 / 3;
        let neighbour_count = reference_count.min(3);
        let list = |row| {
            case.sort_neighbours(row, |other| other < reference_count)
                .into_iter()
                .take(neighbour_count)
        };
        let expected: Vec<_> = (reference_count..case.classes.len()).flat_map(list).collect();
        let results = for_each_simd_level(|runtime| {
            find_nearest(runtime, &case.space, reference_count, neighbour_count).unwrap()
        });
        results.iter().for_each(|actual| assert_eq!(*actual, expected));
    });
}

#[test]
fn spanning_tree_matches_prims_algorithm() {
    for_each_case(|case| {
        let edge = |a: usize, b: usize| Edge {
            length: case.sums[a][b],
            rows: [a.min(b) as u32, a.max(b) as u32],
        };
        let mut outside: Vec<(Edge, usize)> =
            (1..case.classes.len()).map(|row| (edge(0, row), row)).collect();
        let mut expected = Vec::new();
        while !outside.is_empty() {
            outside.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap());
            let (shortest, joined) = outside.pop().unwrap();
            expected.push(shortest);
            for (best, row) in outside.iter_mut().filter(|(best, row)| edge(joined, *row) < *best) {
                *best = edge(joined, *row);
            }
        }
        expected.sort_by(|a, b| a.partial_cmp(b).unwrap());
        expected
            .iter_mut()
            .for_each(|e| e.length = case.distance(e.rows[0] as usize, e.rows[1] as usize));
        let results =
            for_each_simd_level(|runtime| build_spanning_tree(runtime, &case.space).unwrap());
        results.iter().for_each(|actual| assert_eq!(*actual, expected));
    });
}

#[test]
fn spanning_tree_returns_error_when_cancelled() {
    let table = TestTable::new(Distribution::Uniform, 300, 3, 0);
    let space = MetricSpace { rows: table.rows(), numeric_count: 3, metric: Metric::Euclidean };
    let results = for_each_simd_level(|runtime| {
        runtime.cancel();
        build_spanning_tree(runtime, &space)
    });
    results.iter().for_each(|actual| assert_eq!(*actual, Err(Cancelled)));
}

#[test]
fn neighbour_graph_matches_sorted_neighbour_lists() {
    for_each_case(|case| {
        let row_count = case.classes.len();
        let classes = &case.classes;
        let neighbour_count = (row_count * 15 / 100).max(1);
        let members: Vec<usize> =
            (0..row_count).filter(|&row| classes[row] == classes[0]).collect();
        let lists: Vec<_> =
            members.iter().map(|&a| case.sort_neighbours(a, |other| other != a)).collect();
        let is_listed = |a: usize, b: usize| {
            lists[a][..neighbour_count].iter().any(|neighbour| neighbour.row as usize == members[b])
        };
        let member_indices = || 0..members.len();
        let joined: Vec<Vec<bool>> = member_indices()
            .map(|a| member_indices().map(|b| is_listed(a, b) || is_listed(b, a)).collect())
            .collect();
        let values: Vec<f64> = member_indices().map(|index| (index * index) as f64).collect();
        let neighbours_of =
            |a: usize| member_indices().filter(|&b| joined[a][b]).collect::<Vec<_>>();
        let sums: Vec<f64> =
            member_indices().map(|a| neighbours_of(a).iter().map(|&b| values[b]).sum()).collect();
        let count_closed_pairs = |a| {
            let neighbours = neighbours_of(a);
            neighbours
                .iter()
                .map(|&b| neighbours.iter().filter(|&&c| joined[b][c]).count() as u64)
                .sum::<u64>()
        };
        let triangles = member_indices().map(count_closed_pairs).sum::<u64>() / 6;

        let is_member: Vec<bool> = classes.iter().map(|&class| class == classes[0]).collect();
        for actual in for_each_simd_level(|runtime| {
            let graph =
                NeighbourGraph::new(runtime, &case.space, &is_member, neighbour_count).unwrap();
            (graph.multiply(runtime, &values), graph.count_triangles(runtime).unwrap())
        }) {
            assert_eq!(actual, (sums.clone(), triangles));
        }
    });
}

#[test]
fn triangle_count_matches_oracle_across_word_spans() {
    let row_count = 1100;
    let neighbour_count = 40;
    let table = TestTable::new(Distribution::Uniform, row_count, 3, 0);
    let space = MetricSpace { rows: table.rows(), numeric_count: 3, metric: Metric::Manhattan };
    let mut joined = vec![vec![false; row_count]; row_count];
    for a in 0..row_count as u32 {
        let mut others: Vec<u32> = (0..row_count as u32).filter(|&b| b != a).collect();
        others.sort_by_cached_key(|&b| space.compute_sum(a, b).to_bits());
        for &b in &others[..neighbour_count] {
            joined[a as usize][b as usize] = true;
            joined[b as usize][a as usize] = true;
        }
    }
    let lower_neighbours = |a: usize| (0..a).filter(|&b| joined[a][b]).collect::<Vec<_>>();
    let count_triangles_with_highest_vertex = |a| {
        lower_neighbours(a).into_iter().flat_map(lower_neighbours).filter(|&c| joined[a][c]).count()
            as u64
    };
    let expected: u64 = (0..row_count).map(count_triangles_with_highest_vertex).sum();
    for actual in for_each_simd_level(|runtime| {
        NeighbourGraph::new(runtime, &space, &vec![true; row_count], neighbour_count)
            .unwrap()
            .count_triangles(runtime)
            .unwrap()
    }) {
        assert_eq!(actual, expected);
    }
}
