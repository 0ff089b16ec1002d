//! Nearest neighbours. A row that has none gets `Neighbour::NONE`.

use crate::distance::search::{SearchIndex, SearchScope};
use crate::distance::{MetricSpace, Neighbour, select_distinct_rows};
use crate::runtime::{KernelResult, Runtime};

pub struct NearestByClass {
    /// The nearest other row of the same class.
    pub same_class_neighbours: Vec<Neighbour>,
    /// The nearest row of another class.
    pub enemies: Vec<Neighbour>,
    /// Whether the enemy is nearer: a leave-one-out error of the nearest-neighbour rule.
    pub misclassified: Vec<bool>,
}

/// With a single class, `same_class_neighbours` are the ordinary nearest neighbours.
pub fn find_nearest_by_class(
    runtime: &Runtime,
    space: &MetricSpace,
    classes: &[u32],
) -> KernelResult<NearestByClass> {
    let originals = space.find_originals(classes);
    let index = SearchIndex::new(space, select_distinct_rows(&originals));
    let grouped = index.with_groups(classes, classes);
    let search_scope = |scope| {
        let mut neighbours = vec![Neighbour::NONE; classes.len()];
        grouped.search(runtime, scope, None, &mut neighbours).map(|()| neighbours)
    };
    let mut same_class_neighbours = search_scope(SearchScope::OwnGroup)?;
    let mut enemies = match classes.iter().all(|&class| class == classes[0]) {
        true => vec![Neighbour::NONE; classes.len()],
        false => search_scope(SearchScope::OtherGroups)?,
    };
    // In reverse, so that the neighbour of an original is its first duplicate.
    for (row, &original) in originals.iter().enumerate().rev() {
        if row != original as usize {
            enemies[row] = enemies[original as usize];
            same_class_neighbours[row] = Neighbour { distance: 0.0, row: original };
            same_class_neighbours[original as usize] = Neighbour { distance: 0.0, row: row as u32 };
        }
    }
    let misclassified = same_class_neighbours
        .iter()
        .zip(&enemies)
        .map(|(same_class, enemy)| enemy < same_class)
        .collect();
    Ok(NearestByClass {
        same_class_neighbours: convert_sums_to_distances(space, same_class_neighbours),
        enemies: convert_sums_to_distances(space, enemies),
        misclassified,
    })
}

/// For each row from `reference_count` on, finds its `neighbour_count` nearest reference rows,
/// which are the first `reference_count` rows.
pub fn find_nearest(
    runtime: &Runtime,
    space: &MetricSpace,
    reference_count: usize,
    neighbour_count: usize,
) -> KernelResult<Vec<Neighbour>> {
    let rows = space.row_indices();
    let groups: Vec<u32> =
        rows.iter().map(|&row| u32::from(row as usize >= reference_count)).collect();
    let originals = space.find_originals(&groups);
    // Duplicates beyond the first `neighbour_count` cannot be in any neighbour list.
    let mut duplicate_counts = vec![0; reference_count];
    let is_needed = |&row: &u32| {
        let seen_count = &mut duplicate_counts[originals[row as usize] as usize];
        *seen_count += 1;
        *seen_count <= neighbour_count
    };
    let points: Vec<u32> = rows[..reference_count].iter().copied().filter(is_needed).collect();

    let index = SearchIndex::new(space, points);
    let mut neighbours = vec![Neighbour::NONE; rows.len() * neighbour_count];
    let grouped = index.with_groups(&groups, &groups);
    grouped.search(
        runtime,
        SearchScope::OtherGroups,
        Some(&rows[reference_count..]),
        &mut neighbours,
    )?;
    Ok(convert_sums_to_distances(space, neighbours.split_off(reference_count * neighbour_count)))
}

fn convert_sums_to_distances(
    space: &MetricSpace,
    mut neighbours: Vec<Neighbour>,
) -> Vec<Neighbour> {
    neighbours.iter_mut().for_each(|neighbour| {
        neighbour.distance = space.metric.convert_to_distance(neighbour.distance)
    });
    neighbours
}
