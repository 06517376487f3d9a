/* The sponge's steps, for KMAC and for samplers that read whole blocks from the lanes. */
#ifndef CRYPTO_SHA3_SPONGE_H
#define CRYPTO_SHA3_SPONGE_H

#include "crypto/sha3/keccak.h"

/* The domain bits of FIPS 202 and SP 800-185, each followed by the first bit of pad10*1. */
enum { SHA3_SUFFIX = 0x06, SHAKE_SUFFIX = 0x1f, CSHAKE_SUFFIX = 0x04 };

void sponge_init(sha3_state *state, uint8_t rate, uint8_t suffix);

/* Absorbs zeros up to the end of the block, if one has been begun. */
void sponge_fill_block(sha3_state *state);

/*
 * Starts SHAKE on a seed of 32 or 64 bytes and a little-endian index of 1 or 2 bytes. Each
 * keccak_f1600 of the lanes then gives the next block of output.
 */
static inline void shake_seed(uint64_t lanes[KECCAK_LANES], size_t rate, const uint8_t *seed,
                              size_t seed_bytes, uint32_t index, size_t index_bytes)
{
    uint32_t tail = index | (uint32_t)SHAKE_SUFFIX << 8 * index_bytes;
    keccak_load(lanes, seed, seed_bytes / KECCAK_LANE_BYTES, tail);
    lanes[rate / KECCAK_LANE_BYTES - 1] = KECCAK_LAST_BIT;
}

#endif
