"""The encodings of ML-KEM. Its arithmetic is in ntt16."""
