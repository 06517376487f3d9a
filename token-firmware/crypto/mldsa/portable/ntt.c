#include "crypto/mldsa/arithmetic.h"
#include "crypto/mldsa/kernels.h"

static const int32_t zetas[MLDSA_N] = MLDSA_ZETAS; /* times 2^32 */

void mldsa_ntt(mldsa_poly *poly)
{
    int32_t *w = poly->coefficients;
    size_t m = 0;
    for (size_t length = MLDSA_N / 2; length > 0; length /= 2) {
        for (size_t start = 0; start < MLDSA_N; start += 2 * length) {
            int32_t zeta = zetas[++m];
            for (size_t j = start; j < start + length; j++) {
                int32_t t = mldsa_montgomery(zeta, w[j + length]);
                w[j + length] = w[j] - t;
                w[j] += t;
            }
        }
    }
    mldsa_reduce(poly);
}

/* The sums double in each layer, and end below 256q < 2^31. */
void mldsa_inverse_ntt(mldsa_poly *poly)
{
    int32_t *w = poly->coefficients;
    size_t m = MLDSA_N;
    for (size_t length = 1; length < MLDSA_N; length *= 2) {
        for (size_t start = 0; start < MLDSA_N; start += 2 * length) {
            int32_t zeta = -zetas[--m];
            for (size_t j = start; j < start + length; j++) {
                int32_t t = w[j];
                w[j] = t + w[j + length];
                w[j + length] = mldsa_montgomery(zeta, t - w[j + length]);
            }
        }
    }
    for (size_t j = 0; j < MLDSA_N; j++)
        w[j] = mldsa_centre(mldsa_montgomery(MLDSA_INVERSE_SCALE, w[j]));
}
