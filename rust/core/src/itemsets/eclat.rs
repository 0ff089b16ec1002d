//! Frequent itemsets by Eclat (Zaki 2000).
//!
//! Each itemset is enumerated under its rarest item. If that item is rare, the search is projected
//! onto its supporting rows, so the bitsets are short even for many sparse baskets.

use std::collections::HashSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::{Baskets, RaggedArray, count_common_bits};
use crate::runtime::{KernelResult, Runtime};

/// Threads update the shared itemset count in batches of this size.
const BATCH_SIZE: usize = 1024;

pub struct SearchLimits {
    pub min_support: u32,
    pub max_length: usize,
    /// The search is aborted beyond this many itemsets.
    pub max_itemset_count: usize,
    /// Pairs of items that no itemset may contain, the lower item first.
    pub exclusive_pairs: HashSet<[u32; 2]>,
}

impl SearchLimits {
    #[inline(always)]
    fn allows_pair(&self, a: u32, b: u32) -> bool {
        self.exclusive_pairs.is_empty() || !self.exclusive_pairs.contains(&[a.min(b), a.max(b)])
    }
}

/// The items of each itemset are in ascending order.
#[derive(Debug, Default, PartialEq)]
pub struct Itemsets {
    pub items: RaggedArray,
    pub counts: Vec<u32>,
}

impl Baskets {
    /// Returns itemsets by descending support, in a fixed order; `None` above `max_itemset_count`.
    pub fn find_frequent_itemsets(
        &self,
        runtime: &Runtime,
        limits: &SearchLimits,
    ) -> KernelResult<Option<Itemsets>> {
        let count = |item: &u32| self.supporting_rows.get(*item as usize).len() as u32;
        let items = 0..self.supporting_rows.count() as u32;
        let mut items: Vec<u32> = items.filter(|item| count(item) >= limits.min_support).collect();
        items.sort_by_key(count);
        let mut supporting_rows = RaggedArray::default();
        items.iter().for_each(|&item| {
            supporting_rows.push(self.supporting_rows.get(item as usize).iter().copied())
        });
        let baskets = OnceLock::new();
        let itemset_count = &AtomicUsize::new(0);
        // A shallow search uses the bitsets too little to repay the cost of projection.
        let projection_ratio = if limits.max_length <= 3 { 32 } else { 3 };
        let search_item = |rank: usize| {
            let mut search = EclatSearch {
                runtime,
                limits,
                itemset_count,
                prefix: Vec::new(),
                itemsets: Itemsets::default(),
            };
            let rows = supporting_rows.get(rank);
            if search.push_item(items[rank], rows.len() as u32) {
                let extensions = if rows.len() * projection_ratio >= self.row_count {
                    runtime.dispatch(UnprojectedExtensions {
                        baskets: self,
                        items: &items[rank..],
                        limits,
                    })
                } else {
                    let baskets = baskets.get_or_init(|| supporting_rows.transpose(self.row_count));
                    Extensions::projected(baskets, rows, rank, &items, limits)
                };
                search.extend(&extensions)?;
            }
            Ok(search.itemsets)
        };
        let parts = (0..items.len()).into_par_iter().with_max_len(1).map(search_item);
        let parts = parts.collect::<KernelResult<Vec<_>>>()?;
        let total: usize = parts.iter().map(|part| part.counts.len()).sum();
        Ok((total <= limits.max_itemset_count).then(|| sort_by_support(&parts, self.row_count)))
    }
}

/// A stable counting sort, by descending support.
fn sort_by_support(parts: &[Itemsets], row_count: usize) -> Itemsets {
    let iterate_itemsets = || {
        parts.iter().flat_map(|part| {
            (0..part.counts.len()).map(move |itemset| {
                (row_count - part.counts[itemset] as usize, part.items.get(itemset))
            })
        })
    };
    // For each rarity, the output offsets of its next itemset and of that itemset's items.
    let mut offsets = vec![(0, 0); row_count + 2];
    for (rarity, items) in iterate_itemsets() {
        offsets[rarity + 1] = (offsets[rarity + 1].0 + 1, offsets[rarity + 1].1 + items.len());
    }
    for rarity in 1..offsets.len() {
        offsets[rarity] =
            (offsets[rarity].0 + offsets[rarity - 1].0, offsets[rarity].1 + offsets[rarity - 1].1);
    }
    let (count, length) = offsets[row_count + 1];
    let items = RaggedArray { starts: vec![length; count + 1], values: vec![0; length] };
    let mut sorted = Itemsets { items, counts: vec![0; count] };
    for (rarity, items) in iterate_itemsets() {
        let (index, start) = offsets[rarity];
        sorted.counts[index] = (row_count - rarity) as u32;
        sorted.items.starts[index] = start;
        sorted.items.values[start..][..items.len()].copy_from_slice(items);
        offsets[rarity] = (index + 1, start + items.len());
    }
    sorted
}

/// The items that can extend the current itemset, each with its support and its bitset.
struct Extensions {
    items: Vec<(u32, u32)>,
    bits: Vec<u64>,
    word_count: usize,
}

impl Extensions {
    /// The more frequent items, within the rows that contain `items[rank]`. `baskets` holds ranks
    /// in ascending order.
    fn projected(
        baskets: &RaggedArray,
        rows: &[u32],
        rank: usize,
        items: &[u32],
        limits: &SearchLimits,
    ) -> Self {
        let later_ranks = |row: &u32| {
            let basket = baskets.get(*row as usize).iter().rev();
            basket.map(|&other| other as usize).take_while(|&other| other > rank)
        };
        let mut counts = vec![0; items.len()];
        rows.iter().flat_map(later_ranks).for_each(|other| counts[other] += 1);
        let is_retained = |&other: &usize| {
            counts[other] >= limits.min_support && limits.allows_pair(items[other], items[rank])
        };
        let mut retained: Vec<usize> = (rank + 1..items.len()).filter(is_retained).collect();
        retained.sort_by_key(|&other| counts[other]);
        // The bits of other items go to an extra line, which avoids a branch.
        let mut lines = vec![retained.len(); items.len()];
        let word_count = rows.len().div_ceil(64);
        retained.iter().enumerate().for_each(|(line, &other)| lines[other] = line);
        let mut bits = vec![0; (retained.len() + 1) * word_count];
        for (index, row) in rows.iter().enumerate() {
            later_ranks(row).for_each(|other| {
                bits[lines[other] * word_count + index / 64] |= 1 << (index % 64)
            });
        }
        Self {
            items: retained.iter().map(|&other| (items[other], counts[other])).collect(),
            bits,
            word_count,
        }
    }

    #[inline(always)]
    fn line(&self, index: usize) -> &[u64] {
        &self.bits[index * self.word_count..][..self.word_count]
    }
}

/// As `Extensions::projected`, but over all rows. `items[0]` is the itemset's own item.
struct UnprojectedExtensions<'a> {
    baskets: &'a Baskets,
    items: &'a [u32],
    limits: &'a SearchLimits,
}

impl WithSimd for UnprojectedExtensions<'_> {
    type Output = Extensions;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Extensions {
        let Self { baskets, items, limits } = self;
        let supporting_rows = baskets.bits(items[0]);
        let mut retained = Vec::new();
        let mut bits = Vec::new();
        for &other in &items[1..] {
            let count = count_common_bits(supporting_rows, baskets.bits(other));
            if count >= limits.min_support && limits.allows_pair(items[0], other) {
                retained.push((other, count));
            }
        }
        retained.sort_by_key(|&(_, count)| count);
        for &(other, _) in &retained {
            bits.extend(supporting_rows.iter().zip(baskets.bits(other)).map(|(a, b)| a & b));
        }
        Extensions { items: retained, bits, word_count: supporting_rows.len() }
    }
}

struct EclatSearch<'a> {
    runtime: &'a Runtime,
    limits: &'a SearchLimits,
    itemset_count: &'a AtomicUsize,
    prefix: Vec<u32>,
    itemsets: Itemsets,
}

impl EclatSearch<'_> {
    /// Adds `item` to the prefix and records the itemset. Returns whether to extend it further.
    fn push_item(&mut self, item: u32, count: u32) -> bool {
        self.prefix.insert(self.prefix.partition_point(|&other| other < item), item);
        self.itemsets.items.push(self.prefix.iter().copied());
        self.itemsets.counts.push(count);
        if self.itemsets.counts.len().is_multiple_of(BATCH_SIZE) {
            self.itemset_count.fetch_add(BATCH_SIZE, Ordering::Relaxed);
        }
        self.prefix.len() < self.limits.max_length
            && self.itemset_count.load(Ordering::Relaxed) <= self.limits.max_itemset_count
    }

    fn extend(&mut self, extensions: &Extensions) -> KernelResult<()> {
        self.runtime.check_cancelled()?;
        let mut next =
            Extensions { items: Vec::new(), bits: Vec::new(), word_count: extensions.word_count };
        for (index, &(item, count)) in extensions.items.iter().enumerate() {
            if self.push_item(item, count) && index + 1 < extensions.items.len() {
                let limits = self.limits;
                let is_extended = self.prefix.len() + 1 < self.limits.max_length;
                self.runtime.dispatch(ExtensionJoin {
                    extensions,
                    index,
                    limits,
                    next: &mut next,
                    is_extended,
                });
                self.extend(&next)?;
            }
            self.prefix.retain(|&other| other != item);
        }
        Ok(())
    }
}

/// Writes to `next` the extensions of the item at `index`.
struct ExtensionJoin<'a> {
    extensions: &'a Extensions,
    index: usize,
    limits: &'a SearchLimits,
    next: &'a mut Extensions,
    /// If false, only the counts of `next` are needed, not its bitsets.
    is_extended: bool,
}

impl WithSimd for ExtensionJoin<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self { extensions, index, limits, next, is_extended } = self;
        let item = extensions.items[index].0;
        let supporting_rows = extensions.line(index);
        next.items.clear();
        next.bits.clear();
        for (index, &(other, _)) in extensions.items.iter().enumerate().skip(index + 1) {
            let count = count_common_bits(supporting_rows, extensions.line(index));
            if count >= limits.min_support && limits.allows_pair(item, other) {
                next.items.push((other, count));
                if is_extended {
                    next.bits.extend(
                        supporting_rows.iter().zip(extensions.line(index)).map(|(a, b)| a & b),
                    );
                }
            }
        }
    }
}
