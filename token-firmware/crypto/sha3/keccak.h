/*
 * What a back end gives the sponge and the samplers. Only these functions know the order of the
 * bits in a lane: the portable back end keeps the standard's, and the assembly keeps the even bits
 * in the low word and the odd bits in the high word.
 */
#ifndef CRYPTO_SHA3_KECCAK_H
#define CRYPTO_SHA3_KECCAK_H

#include "pqcrypto/sha3.h"

enum { KECCAK_LANE_BYTES = 8 };

/* Keccak-f[1600] (FIPS 202, Algorithm 7), in place. */
void keccak_f1600(uint64_t lanes[KECCAK_LANES]);

/* Adds 8 * count bytes, of any alignment, to as many lanes. count >= 1. */
void keccak_xor_lanes(uint64_t *lanes, const uint8_t *bytes, size_t count);

/* Writes count lanes as 8 * count bytes, of any alignment. count >= 1. */
void keccak_extract_lanes(uint8_t *bytes, const uint64_t *lanes, size_t count);

#endif
