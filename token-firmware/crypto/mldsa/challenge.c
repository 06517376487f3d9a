#include "crypto/mldsa/challenge.h"

#include <string.h>

#include "crypto/mldsa/bits.h"

enum { SIGN_BYTES = 8 };

void mldsa_sample_challenge(const mldsa_parameters *p, mldsa_poly *c, const uint8_t *seed,
                            int32_t scale)
{
    sha3_state hash;
    alignas(4) uint8_t bytes[56]; /* squeezing costs by the lane, and this is often enough */
    shake256_init(&hash);
    sha3_absorb(&hash, seed, p->challenge_bytes);
    sha3_squeeze(&hash, bytes, sizeof bytes);

    uint64_t signs = mldsa_read_word(bytes) | (uint64_t)mldsa_read_word(&bytes[4]) << 32;
    size_t used = SIGN_BYTES;
    memset(c, 0, sizeof *c);
    for (size_t i = MLDSA_N - p->tau; i < MLDSA_N;) {
        if (used == sizeof bytes) {
            sha3_squeeze(&hash, bytes, sizeof bytes);
            used = 0;
        }
        size_t j = bytes[used++];
        if (j <= i) {
            c->coefficients[i++] = c->coefficients[j];
            c->coefficients[j] = signs & 1 ? -scale : scale;
            signs >>= 1;
        }
    }
}
