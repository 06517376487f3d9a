"""Measures the built programs on simulated tokens: `make bench` and `make figures`."""
