/* Keccak-f[1600] (FIPS 202, section 3). Lane (x, y) has the index x + 5 * y. */
#include "crypto/sha3/keccak.h"
#include "sha3/constants.h"

/* Unrolled, every index and rotation is a constant, and no remainder is computed. */
#define UNROLLED _Pragma("GCC unroll 5")

static const uint64_t round_constants[] = KECCAK_ROUND_CONSTANTS;
static const uint8_t rho_offsets[KECCAK_LANES] = KECCAK_RHO_OFFSETS;
static const uint8_t pi_targets[KECCAK_LANES] = KECCAK_PI_TARGETS;
static const uint8_t modulo_5[] = {0, 1, 2, 3, 4, 0, 1, 2, 3};

static inline uint64_t rotate_left(uint64_t lane, unsigned count)
{
    return lane << count | lane >> (-count & 63);
}

static void theta_rho_pi(uint64_t out[KECCAK_LANES], const uint64_t in[KECCAK_LANES])
{
    uint64_t parity[5];
    UNROLLED
    for (int x = 0; x < 5; x++)
        parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
    UNROLLED
    for (int x = 0; x < 5; x++) {
        uint64_t effect = parity[modulo_5[x + 4]] ^ rotate_left(parity[modulo_5[x + 1]], 1);
        UNROLLED
        for (int i = x; i < x + KECCAK_LANES; i += 5)
            out[pi_targets[i]] = rotate_left(in[i] ^ effect, rho_offsets[i]);
    }
}

static void chi(uint64_t out[KECCAK_LANES], const uint64_t in[KECCAK_LANES])
{
    for (int plane = 0; plane < KECCAK_LANES; plane += 5) {
        const uint64_t *row = &in[plane];
        UNROLLED
        for (int x = 0; x < 5; x++)
            out[plane + x] = row[x] ^ (~row[modulo_5[x + 1]] & row[modulo_5[x + 2]]);
    }
}

void keccak_f1600(uint64_t lanes[KECCAK_LANES])
{
    uint64_t moved[KECCAK_LANES];
    for (size_t round = 0; round < sizeof round_constants / sizeof *round_constants; round++) {
        theta_rho_pi(moved, lanes);
        chi(lanes, moved);
        lanes[0] ^= round_constants[round];
    }
}
