/*
 * The polynomials that signing multiplies by the challenge c.
 *
 * A coefficient of c s is within beta, which is far below q. So two or three polynomials of s2 and
 * s1 make one group, as the signed digits of its coefficients, and one product and one inverse
 * transform give the digits of them all. The groups take s2 and then s1, in the order that signing
 * checks them, and each begins at its lowest digit. Multiplying by a digit's selector, which is
 * 2^32 / radix^(digit + 1), overflows the digits above it and leaves it on top.
 *
 * A key's factors are its groups, followed by the rows of t0.
 */
#ifndef MLDSA_SECRETS_H
#define MLDSA_SECRETS_H

#include "crypto/mldsa/parameters.h"

/* `packed` is s1 and s2, as a private key holds them. */
void mldsa_unpack_group(const mldsa_parameters *p, mldsa_poly *out, const uint8_t *packed,
                        size_t group);

void mldsa_unpack_factor(const mldsa_parameters *p, mldsa_poly *out, const uint8_t *private_key,
                         size_t factor);

/* Marks the secrets of an encoded key as such, and says whether they are in range. */
bool mldsa_accept_private_key(const mldsa_parameters *p, const uint8_t *private_key);

#endif
