/*
 * Coefficients in three bytes each. Of every four, the first three fill the top 24 bits of a word
 * each, and the low bytes of those words hold the fourth, least significant first.
 */
#ifndef MLDSA_COMPACT_H
#define MLDSA_COMPACT_H

#include "crypto/mldsa/kernels.h"

/* The word at which a coefficient's run begins. `index` is a multiple of 4. */
static inline size_t mldsa_compact_offset(size_t index)
{
    return index / 4 * 3;
}

/* Keeps the low 24 bits. `count` is a multiple of MLDSA_RUN. */
void mldsa_compact(uint32_t *words, const int32_t *coefficients, size_t count);

/* Extends their signs. */
void mldsa_expand(int32_t *coefficients, const uint32_t *words, size_t count);

/* The NTT of `poly`, which it overwrites, within MLDSA_REDUCED_BOUND. */
static inline void mldsa_compact_ntt(mldsa_compact_poly *out, mldsa_poly *poly)
{
    mldsa_ntt(poly);
    if (MLDSA_NTT_BOUND > MLDSA_REDUCED_BOUND)
        mldsa_reduce(poly);
    mldsa_compact(out->words, poly->coefficients, MLDSA_N);
}

#endif
