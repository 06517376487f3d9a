#include "crypto/mldsa/sample.h"

#include "pqcrypto/secret.h"

enum { Q = 8380417 };

void mldsa_uniform_begin(sha3_state *sampler, const uint8_t rho[MLDSA_RHO_BYTES], size_t row,
                         size_t column)
{
    const uint8_t position[2] = {(uint8_t)column, (uint8_t)row};
    shake128_init(sampler);
    sha3_absorb(sampler, rho, MLDSA_RHO_BYTES);
    sha3_absorb(sampler, position, sizeof position);
}

size_t mldsa_uniform_next(sha3_state *sampler, int32_t out[MLDSA_UNIFORM_BLOCK], size_t wanted)
{
    uint8_t block[SHAKE128_RATE];
    sha3_squeeze(sampler, block, sizeof block);
    size_t count = 0;
    for (size_t i = 0; i < sizeof block && count < wanted; i += 3) {
        int32_t candidate = block[i] | block[i + 1] << 8 | (block[i + 2] & 127) << 16;
        if (candidate < Q)
            out[count++] = candidate;
    }
    return count;
}

static void begin_secret(sha3_state *sampler, const uint8_t *seed, size_t index)
{
    const uint8_t suffix[2] = {(uint8_t)index, (uint8_t)(index >> 8)};
    shake256_init(sampler);
    sha3_absorb(sampler, seed, MLDSA_SECRET_SEED_BYTES);
    sha3_absorb(sampler, suffix, sizeof suffix);
}

void mldsa_sample_bounded(int8_t out[256], unsigned eta,
                          const uint8_t seed[MLDSA_SECRET_SEED_BYTES], size_t index)
{
    sha3_state sampler;
    uint8_t block[SHAKE256_RATE];
    begin_secret(&sampler, seed, index);
    for (size_t count = 0; count < 256;) {
        sha3_squeeze(&sampler, block, sizeof block);
        for (size_t i = 0; i < 2 * sizeof block && count < 256; i++) {
            /* CoeffFromHalfByte (Algorithm 15). Which candidates are dropped may be known. */
            int32_t half = block[i >> 1] >> 4 * (i & 1) & 15;
            if (pq_reveal((uint32_t)(half - (eta == 2 ? 15 : 9)) >> 31))
                out[count++] = (int8_t)(eta == 2 ? 2 - (half - 5 * (half * 13 >> 6)) : 4 - half);
        }
    }
    pq_wipe(&sampler, sizeof sampler);
    pq_wipe(block, sizeof block);
}

void mldsa_sample_mask(uint8_t *packed, size_t length, const uint8_t seed[MLDSA_SECRET_SEED_BYTES],
                       size_t index)
{
    sha3_state sampler;
    begin_secret(&sampler, seed, index);
    sha3_squeeze(&sampler, packed, length);
    pq_wipe(&sampler, sizeof sampler);
}
