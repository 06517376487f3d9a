#include "crypto/ntt16/ntt16.h"
#include "crypto/ntt16/plantard.h"

void ntt16_crt(int32_t out[NTT16_N], const int16_t mod_769[NTT16_N],
               const int16_t mod_3329[NTT16_N])
{
    for (unsigned i = 0; i < NTT16_N; i++) {
        int32_t multiple = plantard_multiply(mod_3329[i] - mod_769[i], NTT16_CRT_FACTOR, 3329);
        out[i] = mod_769[i] + 769 * multiple;
    }
}
