#include "crypto/mldsa/compact.h"

void mldsa_compact(uint32_t *words, const int32_t *coefficients, size_t count)
{
    for (const int32_t *end = coefficients + count; coefficients != end; coefficients += 4) {
        uint32_t fourth = (uint32_t)coefficients[3];
        for (size_t i = 0; i < 3; i++)
            *words++ = (uint32_t)coefficients[i] << 8 | (fourth >> 8 * i & 255);
    }
}

void mldsa_expand(int32_t *coefficients, const uint32_t *words, size_t count)
{
    for (int32_t *end = coefficients + count; coefficients != end; coefficients += 4) {
        uint32_t fourth = 0;
        for (size_t i = 0; i < 3; i++) {
            uint32_t word = *words++;
            coefficients[i] = (int32_t)word >> 8;
            fourth = fourth >> 8 | word << 24;
        }
        coefficients[3] = (int32_t)fourth >> 8;
    }
}
