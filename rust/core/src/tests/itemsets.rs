use super::*;
use crate::itemsets::{Baskets, RaggedArray, SearchLimits};

const ITEM_COUNT: u32 = 9;

/// Returns the baskets as bit masks and as kernel input, with a repeated and an out-of-range item.
fn make_baskets(count: usize) -> (Vec<u32>, Baskets) {
    let mut rng = Rng::with_seed(count as u64);
    let masks: Vec<u32> = (0..count).map(|_| rng.u32(..1 << ITEM_COUNT) | rng.u32(..64)).collect();
    let mut lists = RaggedArray::default();
    for &mask in &masks {
        lists.push(list_items(mask).into_iter().chain(list_items(mask).pop()).chain([u32::MAX]));
    }
    (masks, Baskets::new(&lists, ITEM_COUNT as usize))
}

fn list_items(mask: u32) -> Vec<u32> {
    (0..ITEM_COUNT).filter(|item| mask >> item & 1 == 1).collect()
}

fn count_supporting_rows(masks: &[u32], mask: u32) -> u32 {
    masks.iter().filter(|&&basket| basket & mask == mask).count() as u32
}

#[test]
fn frequent_itemsets_match_exhaustive_counting() {
    for count in [1, 64, 700] {
        let (masks, baskets) = make_baskets(count);
        let min_support = 1 + count as u32 / 12;
        let limits = SearchLimits {
            min_support,
            max_length: 5,
            max_itemset_count: 500,
            exclusive_pairs: [[1, 3]].into(),
        };
        let is_expected = |&mask: &u32| {
            count_supporting_rows(&masks, mask) >= min_support
                && mask.count_ones() <= 5
                && mask & 0b1010 != 0b1010
        };
        let mut expected: Vec<_> = (1..1 << ITEM_COUNT)
            .filter(is_expected)
            .map(|mask| (list_items(mask), count_supporting_rows(&masks, mask)))
            .collect();
        expected.sort();
        for actual in for_each_simd_level(|runtime| {
            baskets.find_frequent_itemsets(runtime, &limits).unwrap().unwrap()
        }) {
            assert!(actual.counts.iter().rev().is_sorted());
            let mut actual_itemsets: Vec<_> = (0..)
                .zip(actual.counts)
                .map(|(index, support)| (actual.items.get(index).to_vec(), support))
                .collect();
            actual_itemsets.sort();
            assert_eq!(actual_itemsets, expected);
        }
        let lower_limits = SearchLimits { max_itemset_count: expected.len() - 1, ..limits };
        let results = for_each_simd_level(|runtime| {
            baskets.find_frequent_itemsets(runtime, &lower_limits).unwrap()
        });
        assert_eq!(results[0], None);
    }
}

#[test]
fn support_counts_include_only_masked_rows() {
    let (masks, baskets) = make_baskets(700);
    let row_mask: Vec<bool> = (0..700).map(|row| row < 333).collect();
    let mut itemsets = RaggedArray::default();
    [0, 0b101].into_iter().for_each(|mask| itemsets.push(list_items(mask)));
    let expected = [0, 0b10, 0b101, 0b111].map(|mask| count_supporting_rows(&masks[..333], mask));
    for actual in for_each_simd_level(|runtime| {
        baskets.count_support(runtime, &itemsets, &[1], Some(&row_mask)).unwrap()
    }) {
        assert_eq!(actual, expected);
    }
}
