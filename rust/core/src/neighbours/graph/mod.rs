//! The subgraph of one class in the k-nearest-neighbour graph, as a bit matrix.

mod nearest;

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::distance::MetricSpace;
use crate::runtime::{KernelResult, Runtime, iterate_set_bits, prefetch};
use crate::simd::Lanes;
use nearest::find_nearest_members;

const WORD_BITS: usize = 64;
/// Bit rows are padded to a multiple of this many words: one vector at the widest SIMD level.
const SPAN_WORDS: usize = 8;
/// The prefetch distance, in rows.
const PREFETCH_DISTANCE: usize = 8;

/// A symmetric adjacency matrix with one bit row per class member, in table order.
#[derive(Debug, PartialEq)]
pub struct NeighbourGraph(Vec<Vec<u64>>);

impl NeighbourGraph {
    /// Joins two members if either is among the other's `neighbour_count` nearest rows of any
    /// class.
    pub fn new(
        runtime: &Runtime,
        space: &MetricSpace,
        is_member: &[bool],
        neighbour_count: usize,
    ) -> KernelResult<Self> {
        let mut rows = space.row_indices();
        rows.sort_by_key(|&row| !is_member[row as usize]);
        let member_count = is_member.iter().filter(|&&flag| flag).count();
        let mut bits = find_nearest_members(runtime, space, &rows, member_count, neighbour_count)?;
        for a in 0..member_count.div_ceil(WORD_BITS) {
            runtime.check_cancelled()?;
            for b in 0..member_count.div_ceil(WORD_BITS) {
                let tile =
                    std::array::from_fn(|i| bits.get(a * WORD_BITS + i).map_or(0, |row| row[b]));
                for (row, word) in bits[b * WORD_BITS..].iter_mut().zip(transpose_tile(tile)) {
                    row[a] |= word;
                }
            }
        }
        Ok(Self(bits))
    }

    pub fn member_count(&self) -> usize {
        self.0.len()
    }

    pub fn degrees(&self) -> Vec<u32> {
        self.0.iter().map(|row| row.iter().map(|word| word.count_ones()).sum()).collect()
    }

    pub fn count_triangles(&self, runtime: &Runtime) -> KernelResult<u64> {
        let words = (0..self.0.len().div_ceil(WORD_BITS)).into_par_iter();
        words.with_max_len(1).map(|word| runtime.dispatch(TriangleCount(runtime, self, word))).sum()
    }

    /// Returns, for each member, the sum of `values` over its neighbours.
    pub fn multiply(&self, runtime: &Runtime, values: &[f64]) -> Vec<f64> {
        let mut padded = values.to_vec();
        padded.resize(values.len().next_multiple_of(WORD_BITS), 0.0);
        let row_chunks = self.0.par_chunks(WORD_BITS).with_min_len(4);
        row_chunks
            .flat_map_iter(|rows| runtime.dispatch(MatrixVectorProduct(rows, &padded)))
            .collect()
    }
}

/// Transposes a bit tile by swapping off-diagonal blocks of halving size.
fn transpose_tile(mut tile: [u64; WORD_BITS]) -> [u64; WORD_BITS] {
    let mut size = WORD_BITS / 2;
    let mut low_mask = u64::MAX >> 32;
    while size > 0 {
        for block_pair in tile.chunks_mut(2 * size) {
            let (upper, lower) = block_pair.split_at_mut(size);
            for (a, b) in upper.iter_mut().zip(lower) {
                let differences = ((*a >> size) ^ *b) & low_mask;
                *a ^= differences << size;
                *b ^= differences;
            }
        }
        size /= 2;
        low_mask ^= low_mask << size;
    }
    tile
}

/// Counts the triangles whose lowest vertex is in one word, by one span of highest vertices at a
/// time.
struct TriangleCount<'a>(&'a Runtime, &'a NeighbourGraph, usize);

impl WithSimd for TriangleCount<'_> {
    type Output = KernelResult<u64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> KernelResult<u64> {
        let Self(runtime, NeighbourGraph(bits), word) = self;
        let lowest_rows = &bits[word * WORD_BITS..bits.len().min((word + 1) * WORD_BITS)];
        let mut totals = [0; SPAN_WORDS];
        for span in word / SPAN_WORDS..bits[0].len() / SPAN_WORDS {
            runtime.check_cancelled()?;
            let load_span = |row: &[u64]| row.as_chunks::<SPAN_WORDS>().0[span];
            let lowest_spans: [[u64; SPAN_WORDS]; WORD_BITS] = std::array::from_fn(|bit| {
                lowest_rows.get(bit).map_or([0; SPAN_WORDS], |row| load_span(row))
            });
            let middle_rows = bits
                .iter()
                .enumerate()
                .take((span + 1) * SPAN_WORDS * WORD_BITS)
                .skip(word * WORD_BITS);
            for (middle, row) in middle_rows {
                // The rows are too far apart for the hardware prefetcher.
                if let Some(upcoming_row) = bits.get(middle + PREFETCH_DISTANCE) {
                    prefetch(&upcoming_row[word..=word]);
                    prefetch(&upcoming_row[span * SPAN_WORDS..][..SPAN_WORDS]);
                }
                let mask_below_middle = |word: usize| match middle.saturating_sub(word * WORD_BITS)
                {
                    WORD_BITS.. => u64::MAX,
                    bit_count => (1 << bit_count) - 1,
                };
                let mut highest_vertices = load_span(row);
                for (index, mask) in highest_vertices.iter_mut().enumerate() {
                    *mask &= !mask_below_middle(span * SPAN_WORDS + index);
                }
                for bit in iterate_set_bits(row[word] & mask_below_middle(word)) {
                    for index in 0..SPAN_WORDS {
                        let common_neighbours =
                            highest_vertices[index] & lowest_spans[bit % WORD_BITS][index];
                        totals[index] += u64::from(common_neighbours.count_ones());
                    }
                }
            }
        }
        Ok(totals.iter().sum())
    }
}

struct MatrixVectorProduct<'a>(&'a [Vec<u64>], &'a [f64]);

impl WithSimd for MatrixVectorProduct<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let mut products = Vec::with_capacity(self.0.len());
        // Four rows share each load of values, and their additions pipeline.
        for rows in self.0.chunks(4) {
            let row_block: [&[u64]; 4] = std::array::from_fn(|row| &rows[row % rows.len()][..]);
            let mut sums = [Lanes::splat(simd, 0.0); 4];
            for (word, values) in self.1.as_chunks::<WORD_BITS>().0.iter().enumerate() {
                let bytes = row_block.map(|row| row[word].to_le_bytes());
                for (index, &values) in values.as_chunks().0.iter().enumerate() {
                    for row in 0..4 {
                        sums[row] = sums[row].add_where(bytes[row][index], Lanes(simd, values));
                    }
                }
            }
            for sum in &sums[..rows.len()] {
                products.push(sum.reduce_sum());
            }
        }
        products
    }
}
