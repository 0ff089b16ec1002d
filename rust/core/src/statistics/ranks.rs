//! Searches over the ranks of columns. Each row of a matrix here is one column of the table.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::matrix::Rows;
use crate::runtime::{KernelResult, Runtime};

/// Counts the rows to remove, worst fitting first, until the absolute Spearman correlation of some
/// column with `target` reaches 0.9. A rank is encoded as 2 * mean rank - row count - 1.
pub fn count_min_removals(
    runtime: &Runtime,
    columns: Rows<i32>,
    target: &[i32],
) -> KernelResult<usize> {
    let min_removals = &AtomicUsize::new(target.len().saturating_sub(2));
    (0..columns.count()).par_bridge().try_for_each(|column| {
        runtime.dispatch(RemovalSearch {
            runtime,
            x: columns.row(column).to_vec(),
            y: target.to_vec(),
            min_removals,
        })
    })?;
    Ok(min_removals.load(Relaxed))
}

struct RemovalSearch<'a> {
    runtime: &'a Runtime,
    x: Vec<i32>,
    y: Vec<i32>,
    min_removals: &'a AtomicUsize,
}

#[inline(always)]
fn compute_rank_product(a: &[i32], b: &[i32]) -> f64 {
    // Summed in chunks, since an integer sum over two million rows would overflow.
    let mut total = 0.0;
    for (a, b) in a.chunks(2048).zip(b.chunks(2048)) {
        let mut partial_sum = 0;
        for (&a, &b) in a.iter().zip(b) {
            partial_sum += i64::from(a) * i64::from(b);
        }
        total += partial_sum as f64;
    }
    total
}

impl WithSimd for RemovalSearch<'_> {
    type Output = KernelResult<()>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> KernelResult<()> {
        let Self { runtime, mut x, mut y, min_removals } = self;
        if compute_rank_product(&x, &y) < 0.0 {
            y.iter_mut().for_each(|rank| *rank = -*rank);
        }
        let mut removed_count = 0;
        let mut square_sums = [compute_rank_product(&x, &x), compute_rank_product(&y, &y)];
        while removed_count < min_removals.load(Relaxed) && square_sums[0] * square_sums[1] > 0.0 {
            runtime.check_cancelled()?;
            if compute_rank_product(&x, &y).powi(2) >= 0.81 * square_sums[0] * square_sums[1] {
                min_removals.fetch_min(removed_count, Relaxed);
                break;
            }
            let mut max_difference = -1;
            let mut start = 0;
            for (part, (x, y)) in x.chunks(128).zip(y.chunks(128)).enumerate() {
                let mut chunk_max_difference = 0;
                for (x, y) in x.iter().zip(y) {
                    chunk_max_difference = chunk_max_difference.max((x - y).abs());
                }
                if chunk_max_difference > max_difference {
                    max_difference = chunk_max_difference;
                    start = part * 128;
                }
            }
            let worst_row = (start..x.len()).find(|&row| (x[row] - y[row]).abs() == max_difference);
            for (ranks, square_sum) in [&mut x, &mut y].into_iter().zip(&mut square_sums) {
                let removed_rank =
                    ranks.remove(worst_row.expect("a row has the maximum difference"));
                let mut tie_count = 0u32;
                for rank in ranks.iter_mut() {
                    tie_count += u32::from(*rank == removed_rank);
                    *rank += i32::from(*rank < removed_rank) - i32::from(*rank > removed_rank);
                }
                // The sum of squares is (row count cubed - the sum of the cubed tie sizes) / 3.
                let count = ranks.len() as f64;
                let tie_count = f64::from(tie_count);
                *square_sum -= count * (count + 1.0) - tie_count * (tie_count + 1.0);
            }
            removed_count += 1;
        }
        Ok(())
    }
}

/// Returns the most rows of two classes classified correctly by a tree whose root splits one column
/// and whose two children both split one column, possibly the same. Ranks are in [0, row count).
pub fn score_best_column_pair(
    runtime: &Runtime,
    columns: Rows<i32>,
    signs: &[i32],
) -> KernelResult<usize> {
    let find_best_margin = |root: usize| {
        let first = columns.row(root);
        let mut order: Vec<usize> = (0..signs.len()).collect();
        order.sort_unstable_by_key(|&row| first[row]);
        let groups: Vec<&[usize]> = order.chunk_by(|&a, &b| first[a] == first[b]).collect();
        (0..columns.count()).try_fold(0, |best, second| {
            runtime.check_cancelled()?;
            let second = columns.row(second);
            let compute_margins = |groups: &mut dyn Iterator<Item = &&[usize]>| {
                let mut prefix_sums = PrefixSumTree::new(second);
                let mut margins = vec![0];
                for group in groups {
                    group.iter().for_each(|&row| prefix_sums.add(second[row] as usize, signs[row]));
                    margins.push(prefix_sums.best_margin());
                }
                margins
            };
            let left = compute_margins(&mut groups.iter());
            let right = compute_margins(&mut groups.iter().rev());
            Ok(left.iter().zip(right.iter().rev()).map(|(a, b)| a + b).fold(best, i32::max))
        })
    };
    let margins = (0..columns.count())
        .into_par_iter()
        .map(find_best_margin)
        .collect::<KernelResult<Vec<_>>>()?;
    let best_margin = margins.into_iter().max().unwrap_or_default() as usize;
    Ok((signs.len() + best_margin) / 2)
}

/// A segment tree of signs by rank. A node holds its sum and its minimum and maximum prefix sum.
struct PrefixSumTree(Vec<[i32; 3]>);

impl PrefixSumTree {
    fn new(ranks: &[i32]) -> Self {
        let size =
            ranks.iter().max().map_or(1, |&maximum| maximum as usize + 1).next_power_of_two();
        Self(vec![[0; 3]; 2 * size])
    }

    fn add(&mut self, rank: usize, sign: i32) {
        let mut node = self.0.len() / 2 + rank;
        let sum = self.0[node][0] + sign;
        self.0[node] = [sum, sum.min(0), sum.max(0)];
        while node > 1 {
            node /= 2;
            let a = self.0[2 * node];
            let b = self.0[2 * node + 1];
            self.0[node] = [a[0] + b[0], a[1].min(a[0] + b[1]), a[2].max(a[0] + b[2])];
        }
    }

    /// Correctly minus incorrectly classified rows, under the best split.
    fn best_margin(&self) -> i32 {
        let [sum, minimum, maximum] = self.0[1];
        (2 * maximum - sum).max(sum - 2 * minimum)
    }
}
