/* The steps of key generation that loading a seed shares. */
#ifndef MLDSA_KEYGEN_H
#define MLDSA_KEYGEN_H

#include "crypto/mldsa/encoding.h"
#include "crypto/mldsa/sample.h"

typedef struct {
    alignas(4) uint8_t rho[MLDSA_RHO_BYTES];
    uint8_t secret_seed[MLDSA_SECRET_SEED_BYTES]; /* rho' */
    uint8_t mask_key[MLDSA_MASK_KEY_BYTES];       /* K */
} mldsa_seeds;

/* Line 1 of Algorithm 6. */
void mldsa_expand_seed(const mldsa_parameters *p, mldsa_seeds *seeds,
                       const uint8_t seed[MLDSA_SEED_BYTES]);

void mldsa_widen(mldsa_poly *out, const mldsa_short_poly *s);

/* From a row of A s1, still transformed, to that row of t, in [0, q). */
void mldsa_finish_t(mldsa_poly *t, const mldsa_short_poly *s2);

#endif
