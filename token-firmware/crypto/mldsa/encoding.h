/* The polynomials inside encoded keys (FIPS 204, Algorithms 22 to 25). */
#ifndef MLDSA_ENCODING_H
#define MLDSA_ENCODING_H

#include "crypto/mldsa/parameters.h"

/* One polynomial of s1 or s2. */
typedef struct {
    alignas(4) int8_t coefficients[MLDSA_N];
} mldsa_short_poly;

void mldsa_pack_secret(const mldsa_parameters *p, uint8_t *packed, const mldsa_short_poly *s);
void mldsa_unpack_secret(const mldsa_parameters *p, mldsa_short_poly *s, const uint8_t *packed);

/* Whether all of the packed s1 and s2 lies in [-eta, eta]. Only the answer becomes public. */
bool mldsa_secrets_in_range(const mldsa_parameters *p, const uint8_t *packed);

/* The two halves of Power2Round (Algorithm 35), for t in [0, q). */
void mldsa_pack_t1(uint8_t packed[MLDSA_T1_BYTES], const mldsa_poly *t);
void mldsa_pack_t0(uint8_t packed[MLDSA_T0_BYTES], const mldsa_poly *t);

void mldsa_unpack_t1(mldsa_poly *t1, const uint8_t packed[MLDSA_T1_BYTES]);
void mldsa_unpack_t0(mldsa_poly *t0, const uint8_t packed[MLDSA_T0_BYTES]);

#endif
