//! The token's messages and their framing.
