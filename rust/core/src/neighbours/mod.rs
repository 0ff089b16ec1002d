//! Nearest neighbours, the minimum spanning tree and the neighbour graph.

pub mod graph;
pub mod mst;
pub mod nearest;
