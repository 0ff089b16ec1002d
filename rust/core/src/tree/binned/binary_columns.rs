//! Sums over a node's rows for two-bin columns, which are numerous after one-hot encoding.
//!
//! Repeatedly adding to one of two accumulators stalls on memory. Here the sums are vectorised, and
//! a column that is constant in the node, as most are deep in a tree, costs nothing.

use super::bins::BinnedTable;

/// One word for each row of a node, with their bitwise OR and AND.
#[derive(Clone, Default)]
struct GatheredWords {
    words: Vec<u32>,
    any_mask: u32,
    all_mask: u32,
}

/// Each field is gathered when a column first needs it, and is empty until then.
pub(super) struct BinaryColumnCache<'a, const OUTPUTS: usize> {
    bins: &'a BinnedTable,
    gathered: Vec<GatheredWords>,
    /// The split targets of the rows, output by output.
    split_targets: Vec<i32>,
}

impl<'a, const OUTPUTS: usize> BinaryColumnCache<'a, OUTPUTS> {
    pub fn new(bins: &'a BinnedTable) -> Self {
        Self {
            bins,
            gathered: vec![GatheredWords::default(); bins.binary_words.len()],
            split_targets: Vec::new(),
        }
    }

    /// Must be called before each node.
    pub fn clear(&mut self) {
        self.gathered.iter_mut().for_each(|column| column.words.clear());
        self.split_targets.clear();
    }

    /// Returns the count and split-target sums of the rows whose bit is set; `None` if all are set.
    #[inline(always)]
    pub fn sum_set_rows(
        &mut self,
        (word, bit): (usize, u32),
        rows: &[u32],
        split_targets: &[[i32; OUTPUTS]],
    ) -> Option<(u32, [i32; OUTPUTS])> {
        let GatheredWords { words, any_mask, all_mask } = &mut self.gathered[word];
        if words.is_empty() {
            let binary_words = &self.bins.binary_words[word];
            words.extend(rows.iter().map(|&row| binary_words[row as usize]));
            (*any_mask, *all_mask) = words
                .iter()
                .fold((0, !0), |(any_mask, all_mask), word| (any_mask | word, all_mask & word));
        }
        if *any_mask & bit == *all_mask & bit {
            return (*all_mask & bit == 0).then_some((0, [0; OUTPUTS]));
        }
        if self.split_targets.is_empty() {
            (0..OUTPUTS).for_each(|lane| {
                self.split_targets
                    .extend(split_targets.iter().map(|split_target| split_target[lane]))
            });
        }
        let sum = |lane: usize| {
            let pairs = words.iter().zip(&self.split_targets[lane * rows.len()..]);
            pairs.map(|(word, split_target)| split_target & -i32::from(word & bit != 0)).sum()
        };
        let set_count = words.iter().map(|word| u32::from(word & bit != 0)).sum();
        Some((set_count, std::array::from_fn(sum)))
    }
}
