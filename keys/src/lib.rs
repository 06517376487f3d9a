//! Algorithms, file formats and the host reference. Knows no device.
