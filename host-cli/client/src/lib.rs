//! Finds tokens, opens sessions and checks every result.
