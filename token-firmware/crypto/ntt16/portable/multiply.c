#include "crypto/ntt16/ntt16.h"
#include "crypto/ntt16/plantard.h"

static const plantard_fraction twiddles_3329[] = NTT16_TWIDDLES_3329;
static const plantard_fraction twiddles_769[] = NTT16_TWIDDLES_769;

/*
 * Algorithms 11 and 12. 1/q mod 2^32 is the fraction of 1/R, and so nearly exact that it takes
 * multipliers up to 2^30.
 */
static void dot(int16_t out[NTT16_N], const int16_t *a, const int16_t *b, unsigned length,
                const plantard_fraction *twiddles, int32_t q, plantard_fraction q_inverse)
{
    for (unsigned i = 0; i < NTT16_N; i += 2) {
        int32_t constant = 0;
        int32_t linear = 0;
        int32_t quadratic = 0;
        for (unsigned j = i; j < length * NTT16_N; j += NTT16_N) {
            constant += a[j] * b[j];
            linear += a[j] * b[j + 1] + a[j + 1] * b[j];
            quadratic += a[j + 1] * b[j + 1];
        }
        plantard_fraction gamma = i % 4 == 0 ? twiddles[64 + i / 4] : 0U - twiddles[64 + i / 4];
        plantard_fraction folded = (uint32_t)plantard_multiply(quadratic, q_inverse, q) * gamma;
        out[i] = plantard_residue((uint32_t)constant * q_inverse + folded, q);
        out[i + 1] = plantard_multiply(linear, q_inverse, q);
    }
}

void ntt16_dot_3329(int16_t out[NTT16_N], const int16_t *a, const int16_t *b, unsigned length)
{
    dot(out, a, b, length, twiddles_3329, 3329, NTT16_Q_INVERSE_3329);
}

void ntt16_multiply_769(int16_t out[NTT16_N], const int16_t a[NTT16_N], const int16_t b[NTT16_N])
{
    dot(out, a, b, 1, twiddles_769, 769, NTT16_Q_INVERSE_769);
}
