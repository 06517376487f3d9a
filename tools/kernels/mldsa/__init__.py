"""The kernels of ML-DSA, declared in crypto/mldsa/kernels.h."""
