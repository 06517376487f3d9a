"""Arithmetic in Z_q[X]/(X^256 + 1) for primes that fit 16 bits."""
