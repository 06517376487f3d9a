//! Finds tokens, opens sessions and checks every result.

mod board;
pub mod diagnostics;
pub mod provision;

pub use board::Board;
