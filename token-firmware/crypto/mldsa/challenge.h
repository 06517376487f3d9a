#ifndef MLDSA_CHALLENGE_H
#define MLDSA_CHALLENGE_H

#include "crypto/mldsa/parameters.h"

/* `scale` times SampleInBall (Algorithm 29). The seed is public. */
void mldsa_sample_challenge(const mldsa_parameters *p, mldsa_poly *c, const uint8_t *seed,
                            int32_t scale);

#endif
