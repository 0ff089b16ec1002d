//! Split search and tree construction, on exact values or on binned columns.

pub mod binned;
pub mod exact;
