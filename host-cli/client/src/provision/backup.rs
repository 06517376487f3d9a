//! Keys on their way from one token to another.
