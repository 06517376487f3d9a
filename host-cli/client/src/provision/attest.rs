//! Statements that a token signs about its keys.
