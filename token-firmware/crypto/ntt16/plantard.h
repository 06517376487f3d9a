/*
 * Plantard's multiplication, with the signed and enlarged input range of Huang et al. (TCHES 2022,
 * TIFS 2024), seen as arithmetic on fractions.
 *
 * The fraction of w is w/q mod 1, rounded to 32 bits. An integer multiple of it, wrapping at 2^32,
 * is the fraction of the product, and fractions add. The rounding error grows with the multiplier,
 * but the residue can be read back while the multipliers' magnitudes sum to at most 2^31/q.
 */
#ifndef CRYPTO_NTT16_PLANTARD_H
#define CRYPTO_NTT16_PLANTARD_H

#include <stdint.h>

#include "ntt16/constants.h"

typedef uint32_t plantard_fraction;

/* The centred residue whose fraction this is. */
static inline int16_t plantard_residue(plantard_fraction fraction, int32_t q)
{
    return (int16_t)((((int32_t)fraction >> 16) * q + (1 << 15)) >> 16);
}

static inline int16_t plantard_multiply(int32_t value, plantard_fraction factor, int32_t q)
{
    return plantard_residue((uint32_t)value * factor, q);
}

#endif
