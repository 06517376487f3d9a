"""Generators of the assembly kernels and constants of libpqcrypto. See docs/kernels.md."""
