//! The constant-time check: follows every secret from the note that marks it, and records each
//! instruction whose time or address depends on one.

mod findings;
mod notes;
mod shadow;
mod taint;

pub use taint::Taint;
