//! Support counting for itemsets, with one bit per row.

mod eclat;

use std::sync::OnceLock;

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::runtime::{KernelResult, Runtime};
pub use eclat::{Itemsets, SearchLimits};

/// Lists of varying length, stored contiguously.
#[derive(Debug, PartialEq)]
pub struct RaggedArray {
    pub starts: Vec<usize>,
    pub values: Vec<u32>,
}

impl Default for RaggedArray {
    fn default() -> Self {
        Self { starts: vec![0], values: Vec::new() }
    }
}

impl RaggedArray {
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &[u32] {
        &self.values[self.starts[index]..self.starts[index + 1]]
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        self.values.extend(list);
        self.starts.push(self.values.len());
    }

    /// For each value below `value_count`, the lists that contain it, once each and in order.
    fn transpose(&self, value_count: usize) -> Self {
        let mut starts = vec![0; value_count + 1];
        self.for_each_distinct(value_count, |_, value| starts[value + 1] += 1);
        (0..value_count).for_each(|value| starts[value + 1] += starts[value]);
        let mut next = starts.clone();
        let mut values = vec![0; starts[value_count]];
        self.for_each_distinct(value_count, |list, value| {
            values[next[value]] = list;
            next[value] += 1;
        });
        Self { starts, values }
    }

    fn for_each_distinct(&self, value_count: usize, mut visit: impl FnMut(u32, usize)) {
        let mut last_list = vec![u32::MAX; value_count];
        for list in 0..self.count() as u32 {
            for &value in self.get(list as usize) {
                if last_list
                    .get_mut(value as usize)
                    .is_some_and(|last_list| std::mem::replace(last_list, list) != list)
                {
                    visit(list, value as usize);
                }
            }
        }
    }
}

/// The supporting rows of each item. An item's bitset is built on first use.
pub struct Baskets {
    row_count: usize,
    supporting_rows: RaggedArray,
    bits: Vec<OnceLock<Vec<u64>>>,
}

impl Baskets {
    /// Takes each row's items, which may repeat. Values of `item_count` or more are ignored.
    pub fn new(baskets: &RaggedArray, item_count: usize) -> Self {
        let row_count = baskets.count();
        let supporting_rows = baskets.transpose(item_count);
        Self { row_count, supporting_rows, bits: vec![OnceLock::new(); item_count] }
    }

    pub fn shape(&self) -> (usize, usize) {
        (self.row_count, self.supporting_rows.count())
    }

    /// Each row's items.
    pub fn to_item_lists(&self) -> RaggedArray {
        self.supporting_rows.transpose(self.row_count)
    }

    fn pack_rows(&self, rows: impl Iterator<Item = usize>) -> Vec<u64> {
        let mut words = vec![0; self.row_count.div_ceil(64)];
        rows.for_each(|row| words[row / 64] |= 1 << (row % 64));
        words
    }

    fn bits(&self, item: u32) -> &[u64] {
        let supporting_rows =
            self.supporting_rows.get(item as usize).iter().map(|&row| row as usize);
        self.bits[item as usize].get_or_init(|| self.pack_rows(supporting_rows))
    }

    #[inline(always)]
    fn intersect_items(&self, words: &mut [u64], itemset: &[u32]) {
        for &item in itemset {
            words.iter_mut().zip(self.bits(item)).for_each(|(word, bits)| *word &= bits);
        }
    }

    /// Returns whether each row contains every item of `itemset`.
    pub fn compute_support_mask(&self, itemset: &[u32]) -> Vec<bool> {
        let mut words = self.pack_rows(0..self.row_count);
        self.intersect_items(&mut words, itemset);
        (0..self.row_count).map(|row| words[row / 64] >> (row % 64) & 1 == 1).collect()
    }

    /// Counts, for each itemset, its supporting rows within `row_mask`, and then those that also
    /// contain each of `extra_items`.
    pub fn count_support(
        &self,
        runtime: &Runtime,
        itemsets: &RaggedArray,
        extra_items: &[u32],
        row_mask: Option<&[bool]>,
    ) -> KernelResult<Vec<u32>> {
        let row_mask = &self
            .pack_rows((0..self.row_count).filter(|&row| row_mask.is_none_or(|mask| mask[row])));
        let mut counts = vec![0; itemsets.count() * (1 + extra_items.len())];
        counts.par_chunks_mut(1 + extra_items.len()).enumerate().try_for_each(
            |(index, counts)| {
                let itemset = itemsets.get(index);
                let words = row_mask.clone();
                runtime.dispatch(SupportCount {
                    baskets: self,
                    itemset,
                    extra_items,
                    words,
                    counts,
                });
                runtime.check_cancelled()
            },
        )?;
        Ok(counts)
    }
}

struct SupportCount<'a> {
    baskets: &'a Baskets,
    itemset: &'a [u32],
    extra_items: &'a [u32],
    words: Vec<u64>,
    counts: &'a mut [u32],
}

impl WithSimd for SupportCount<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, _: S) {
        self.baskets.intersect_items(&mut self.words, self.itemset);
        self.counts[0] = count_common_bits(&self.words, &self.words);
        for (count, &other) in self.counts[1..].iter_mut().zip(self.extra_items) {
            *count = count_common_bits(&self.words, self.baskets.bits(other));
        }
    }
}

/// Counts the bits that are set in both bitsets.
#[inline(always)]
fn count_common_bits(a: &[u64], b: &[u64]) -> u32 {
    let mut count = 0;
    for (a, b) in a.iter().zip(b) {
        count += u64::from((a & b).count_ones());
    }
    count as u32
}
