/* The samplers of FIPS 203, section 4.2.2, each with the XOF or PRF that feeds it. */
#ifndef CRYPTO_MLKEM_SAMPLE_H
#define CRYPTO_MLKEM_SAMPLE_H

#include "pqcrypto/mlkem.h"

/* Algorithm 7 on rho || j || i, giving coefficients in [0, q). Its time depends on rho. */
void mlkem_sample_ntt(mlkem_poly *out, const uint8_t rho[32], uint8_t j, uint8_t i);

/* Algorithm 8 on PRF_eta(seed, nonce), with eta added: coefficients are in [0, 2 eta]. */
void mlkem_sample_cbd(mlkem_poly *out, const uint8_t seed[32], uint8_t nonce, unsigned eta);

#endif
