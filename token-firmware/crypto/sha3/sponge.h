/* The sponge's steps, for KMAC and for samplers that read whole blocks from the lanes. */
#ifndef CRYPTO_SHA3_SPONGE_H
#define CRYPTO_SHA3_SPONGE_H

#include "pqcrypto/sha3.h"

/* The domain bits of FIPS 202 and SP 800-185, each followed by the first bit of pad10*1. */
enum { SHA3_SUFFIX = 0x06, SHAKE_SUFFIX = 0x1f, CSHAKE_SUFFIX = 0x04 };

void sponge_init(sha3_state *state, uint8_t rate, uint8_t suffix);

/* Absorbs zeros up to the end of the block, if one has been begun. */
void sponge_fill_block(sha3_state *state);

/* Ends the input. Each keccak_f1600 of the lanes then gives the next block of output. */
void sponge_pad(sha3_state *state);

#endif
