use super::*;
use crate::cluster::hierarchy::compute_ward_linkage;
use crate::cluster::kmeans::{KMeans, select_initial_centres};
use crate::cluster::prototypes::MixedTable;

#[test]
fn ward_merge_costs_sum_to_total_sum_of_squares() {
    for distribution in
        [Distribution::Uniform, Distribution::Grid, Distribution::Offset, Distribution::Clusters]
    {
        let table = TestTable::new(distribution, 300, 5, 0);
        let rows = table.rows();
        let pairs = (0..300).flat_map(|a| (0..a).map(move |b| (rows.row(a), rows.row(b))));
        let squares = pairs.flat_map(|(a, b)| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)));
        let total = squares.sum::<f64>() / 300.0;
        let results = for_each_simd_level(|runtime| compute_ward_linkage(runtime, rows).unwrap());
        for merges in &results {
            assert_eq!((merges, merges[298][3]), (&results[0], 300.0));
            assert_close(merges.iter().map(|merge| merge[2] * merge[2] / 2.0).sum(), total, 1e-10);
        }
    }
}

#[test]
fn kprototypes_assigns_each_row_to_minimum_cost_prototype() {
    let table = TestTable::new(Distribution::Uniform, 700, 2, 4);
    let rows = table.rows();
    let mixed = MixedTable::new(table.rows(), 2, 0.25);
    for actual in
        for_each_simd_level(|runtime| mixed.fit_best(runtime, 5, &[1, 2, 3], 100).unwrap())
    {
        let cost =
            |row: usize, centre: &Vec<f64>| -> f64 {
                let differences =
                    rows.row(row).iter().zip(centre).map(|(a, b)| (a - b).abs()).enumerate();
                differences
                    .map(|(column, difference)| {
                        if column < 2 {
                            difference * difference
                        } else {
                            0.25 * difference.min(1.0)
                        }
                    })
                    .sum()
            };
        let assigned_cost = |row: usize| cost(row, &actual.centres[actual.labels[row] as usize]);
        assert!((0..700).all(|row| {
            actual.centres.iter().all(|centre| assigned_cost(row) <= cost(row, centre) + 1e-12)
        }));
        assert_close(actual.cost, (0..700).map(assigned_cost).sum(), 1e-12);
    }
}

fn compute_cost(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

fn assign_nearest(rows: Rows, centres: &[f64]) -> Vec<u32> {
    let nearest = |row| {
        let costs = centres.chunks(rows.width()).map(|centre| compute_cost(rows.row(row), centre));
        costs.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
    };
    (0..rows.count()).map(nearest).collect()
}

#[test]
fn kmeans_assignment_is_exact_with_ties() {
    for distribution in DISTRIBUTIONS {
        let table = TestTable::new(distribution, 4500, 3, 0);
        let rows = table.rows();
        let weights = vec![1.0; 4500];
        let centres = rows.row_slice(0..37);
        for actual in for_each_simd_level(|runtime| {
            KMeans::new(runtime, rows, &weights).fit(centres, 0, 0.0).unwrap()
        }) {
            assert_eq!(actual.labels, assign_nearest(rows, centres), "{distribution:?}");
        }
    }
}

#[test]
fn kmeans_converges_to_fixed_point_with_initially_empty_cluster() {
    for distribution in DISTRIBUTIONS {
        let table = TestTable::new(distribution, 4500, 4, 0);
        let rows = table.rows();
        let weights: Vec<f64> = (0..4500).map(|row| f64::from(1 + row % 3)).collect();
        // Two equal centres leave a cluster empty at first.
        let start = [rows.row_slice(2..7), rows.row(2)].concat();
        let results = for_each_simd_level(|runtime| {
            KMeans::new(runtime, rows, &weights).fit(&start, 500, 0.0).unwrap()
        });
        for actual in &results {
            assert_eq!(actual, &results[0], "{distribution:?}");
            assert_eq!(actual.labels, assign_nearest(rows, &actual.centres), "{distribution:?}");
            for (cluster, centre) in (0..).zip(actual.centres.chunks(4)) {
                let members: Vec<usize> =
                    (0..4500).filter(|&row| actual.labels[row] == cluster).collect();
                let total: f64 = members.iter().map(|&row| weights[row]).sum();
                assert!(total > 0.0, "{distribution:?}");
                for (column, &value) in centre.iter().enumerate() {
                    let weighted_deviation: f64 = members
                        .iter()
                        .map(|&row| weights[row] * (rows.row(row)[column] - value))
                        .sum();
                    assert_close(value + weighted_deviation / total, value, 1e-12);
                }
            }
        }
    }
}

#[test]
fn kmeans_plus_plus_selects_one_centre_per_separated_cluster() {
    let table = TestTable::new(Distribution::Clusters, 4500, 3, 0);
    let draws = TestTable::new(Distribution::Uniform, 7, 3, 0);
    for selected_rows in for_each_simd_level(|runtime| {
        select_initial_centres(runtime, table.rows(), &[1.0; 4500], draws.rows()).unwrap()
    }) {
        let mut clusters: Vec<usize> = selected_rows.iter().map(|row| row % 7).collect();
        clusters.sort_unstable();
        assert_eq!(clusters, [0, 1, 2, 3, 4, 5, 6]);
    }
}
