/* The samplers that draw on SHAKE (FIPS 204, section 7.3). */
#ifndef MLDSA_SAMPLE_H
#define MLDSA_SAMPLE_H

#include "crypto/mldsa/sample_block.h"
#include "pqcrypto/mldsa.h"

enum {
    MLDSA_SECRET_SEED_BYTES = 64,
    MLDSA_UNIFORM_BLOCK = SHAKE128_RATE / 3, /* candidates in a block of output */
};

/* RejNTTPoly (Algorithm 30) for one entry of the matrix (Algorithm 32), a block at a time. */
void mldsa_uniform_begin(sha3_state *sampler, const uint8_t rho[MLDSA_RHO_BYTES], size_t row,
                         size_t column);

/*
 * Writes the next block's coefficients, in [0, q), and returns how many: at most `wanted`, which is
 * the number that the polynomial still lacks. Writes nothing past them.
 */
static inline size_t mldsa_uniform_next(sha3_state *sampler, int32_t *out, size_t wanted)
{
    keccak_f1600(sampler->lanes);
    return mldsa_uniform_block(out, sampler->lanes, wanted);
}

/* RejBoundedPoly (Algorithm 31) for polynomial `index` of ExpandS. */
void mldsa_sample_bounded(int8_t out[256], unsigned eta,
                          const uint8_t seed[MLDSA_SECRET_SEED_BYTES], size_t index);

/* Polynomial `index` of ExpandMask (Algorithm 34), still packed: `length` is 576 or 640. */
void mldsa_sample_mask(uint8_t *packed, size_t length, const uint8_t seed[MLDSA_SECRET_SEED_BYTES],
                       size_t index);

#endif
