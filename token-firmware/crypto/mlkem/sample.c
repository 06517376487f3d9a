#include "crypto/mlkem/sample.h"

#include "crypto/mlkem/parameters.h"
#include "pqcrypto/secret.h"
#include "pqcrypto/sha3.h"

void mlkem_sample_ntt(mlkem_poly *out, const uint8_t rho[32], uint8_t j, uint8_t i)
{
    const uint8_t indices[] = {j, i};
    sha3_state xof;
    shake128_init(&xof);
    sha3_absorb(&xof, rho, MLKEM_SYMBOL_BYTES);
    sha3_absorb(&xof, indices, sizeof indices);
    for (unsigned count = 0; count < MLKEM_N;) {
        uint8_t c[3];
        sha3_squeeze(&xof, c, sizeof c);
        int d1 = c[0] | (c[1] & 15) << 8;
        int d2 = c[1] >> 4 | c[2] << 4;
        if (d1 < MLKEM_Q)
            out->coefficients[count++] = (int16_t)d1;
        if (d2 < MLKEM_Q && count < MLKEM_N)
            out->coefficients[count++] = (int16_t)d2;
    }
}

void mlkem_sample_cbd(mlkem_poly *out, const uint8_t seed[32], uint8_t nonce, unsigned eta)
{
    uint8_t bytes[64 * 3];
    sha3_state prf;
    shake256_init(&prf);
    sha3_absorb(&prf, seed, MLKEM_SYMBOL_BYTES);
    sha3_absorb(&prf, &nonce, 1);
    sha3_squeeze(&prf, bytes, 64 * eta);
    for (unsigned i = 0; i < MLKEM_N; i++) {
        int sum = (int)eta;
        for (unsigned x = 2 * i * eta, y = x + eta; y < 2 * (i + 1) * eta; x++, y++)
            sum += (bytes[x / 8] >> x % 8 & 1) - (bytes[y / 8] >> y % 8 & 1);
        out->coefficients[i] = (int16_t)sum;
    }
    pq_wipe(bytes, sizeof bytes);
    pq_wipe(&prf, sizeof prf);
}
