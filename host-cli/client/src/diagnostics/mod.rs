//! Stateless requests, for which the caller brings the key: benchmarks and self-tests.
