/*
 * ML-DSA's products with the challenge c, by the small moduli of Huang et al. (TCHES 2024).
 *
 * c has at most 60 non-zero coefficients, each 1 or -1. So c * s is at most 196 in magnitude and is
 * exact modulo 769, and c * t0 and c * t1 are at most 60 * 2^12 and are exact modulo 769 * 3329.
 * Neither needs a long multiply.
 */
#ifndef CRYPTO_NTT16_CHALLENGE_PRODUCT_H
#define CRYPTO_NTT16_CHALLENGE_PRODUCT_H

#include <stdalign.h>

#include "crypto/ntt16/ntt16.h"

/* One polynomial, modulo each prime. */
typedef struct {
    alignas(4) int16_t mod_769[NTT16_N];
    int16_t mod_3329[NTT16_N];
} ntt16_residues;

/* The multi-moduli NTT, in place. Both members start with the same coefficients, |f| <= 2^12. */
void ntt16_forward_residues(ntt16_residues *f);

/* c * s over the integers, from the results of ntt16_forward_769. `out` may be either of them. */
void ntt16_challenge_times_s(int16_t out[NTT16_N], const int16_t c_hat[NTT16_N],
                             const int16_t s_hat[NTT16_N]);

/* c * t over the integers, from the results of ntt16_forward_residues. `scratch` may be `t_hat`. */
void ntt16_challenge_times_t(int32_t out[NTT16_N], const ntt16_residues *c_hat,
                             const ntt16_residues *t_hat, ntt16_residues *scratch);

#endif
