"""Keccak-f[1600] and the conversion of its lanes."""
