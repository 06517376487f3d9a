/*
 * What a back end gives the sponge and the samplers. Only these functions know the order of the
 * bits in a lane: the portable back end keeps the standard's, and the assembly keeps the even bits
 * in the low word and the odd bits in the high word.
 */
#ifndef CRYPTO_SHA3_KECCAK_H
#define CRYPTO_SHA3_KECCAK_H

#include "pqcrypto/sha3.h"

enum {
    KECCAK_LANE_BYTES = 8,
    SHAKE128_LANES = SHAKE128_RATE / KECCAK_LANE_BYTES,
    SHAKE256_LANES = SHAKE256_RATE / KECCAK_LANE_BYTES,
};

/* A lane with only its last bit set, which is this value in either order of bits. */
#define KECCAK_LAST_BIT (UINT64_C(1) << 63)

/* Keccak-f[1600] (FIPS 202, Algorithm 7), in place. */
void keccak_f1600(uint64_t lanes[KECCAK_LANES]);

/* Zeroes the lanes, even where the compiler can see that nothing reads them again. */
void keccak_clear(uint64_t lanes[KECCAK_LANES]);

/* Sets the lanes to 8 * count bytes of any alignment, then `tail`, then zeros. 4 <= count < 25. */
void keccak_load(uint64_t lanes[KECCAK_LANES], const uint8_t *bytes, size_t count, uint32_t tail);

/* Adds 8 * count bytes, of any alignment, to as many lanes. count >= 1. */
void keccak_xor_lanes(uint64_t *lanes, const uint8_t *bytes, size_t count);

/* Writes count lanes as 8 * count bytes, of any alignment. count >= 1. */
void keccak_extract_lanes(uint8_t *bytes, const uint64_t *lanes, size_t count);

#endif
