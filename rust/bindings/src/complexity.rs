//! Argument conversion for the complexity kernels, which are methods of `Points`.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::arrays::{convert_labels, require};

pub fn convert_labels_and_enemies(
    labels: &PyReadonlyArray1<i64>,
    enemies: &PyReadonlyArray1<i64>,
    row_count: usize,
) -> PyResult<(Vec<u32>, Vec<u32>)> {
    let classes = convert_labels(labels, row_count)?;
    let enemies = convert_labels(enemies, row_count)?;
    let is_other_class =
        |(&enemy, class)| classes.get(enemy as usize).is_some_and(|other| other != class);
    require(
        enemies.iter().zip(&classes).all(is_other_class),
        "enemies must hold a row of another class for each row",
    )?;
    Ok((classes, enemies))
}
