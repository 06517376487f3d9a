#include "crypto/mlkem/sample.h"

#include "crypto/mlkem/parameters.h"
#include "crypto/mlkem/sample_block.h"
#include "crypto/sha3/sponge.h"
#include "pqcrypto/secret.h"

void mlkem_sample_ntt(mlkem_poly *out, const uint8_t rho[32], uint8_t j, uint8_t i)
{
    uint64_t lanes[KECCAK_LANES];
    shake_seed(lanes, SHAKE128_RATE, rho, MLKEM_SYMBOL_BYTES, j | (uint32_t)i << 8, 2);
    for (size_t count = 0; count < MLKEM_N;) {
        keccak_f1600(lanes);
        count += mlkem_uniform_block(&out->coefficients[count], lanes, MLKEM_N - count);
    }
}

/* With eta = 3, one group of lanes spans two blocks. Its start waits just before the state. */
enum {
    FIRST_GROUPS = SHAKE256_LANES / MLKEM_CBD3_GROUP_LANES,
    LAST_GROUPS = MLKEM_N / MLKEM_CBD3_GROUP_COEFFICIENTS - FIRST_GROUPS,
    WAITING_LANES = SHAKE256_LANES % MLKEM_CBD3_GROUP_LANES,
};

void mlkem_sample_cbd(mlkem_poly *out, const uint8_t seed[32], uint8_t nonce, unsigned eta)
{
    uint64_t window[WAITING_LANES + KECCAK_LANES];
    uint64_t *lanes = &window[WAITING_LANES];
    shake_seed(lanes, SHAKE256_RATE, seed, MLKEM_SYMBOL_BYTES, nonce, 1);
    keccak_f1600(lanes);
    if (eta == 2) {
        mlkem_cbd2(out->coefficients, lanes);
    } else {
        mlkem_cbd3(out->coefficients, lanes, FIRST_GROUPS);
        for (size_t i = 0; i < WAITING_LANES; i++)
            window[i] = window[SHAKE256_LANES + i];
        keccak_f1600(lanes);
        mlkem_cbd3(&out->coefficients[FIRST_GROUPS * MLKEM_CBD3_GROUP_COEFFICIENTS], window,
                   LAST_GROUPS);
        pq_wipe(window, WAITING_LANES * sizeof *window);
    }
    keccak_clear(lanes);
}
