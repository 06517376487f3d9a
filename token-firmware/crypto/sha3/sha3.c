/* The functions of FIPS 202, section 6. */
#include "pqcrypto/sha3.h"

#include "crypto/sha3/sponge.h"

enum { SHA3_256_RATE = 200 - 2 * SHA3_256_BYTES, SHA3_512_RATE = 200 - 2 * SHA3_512_BYTES };

void sha3_256_init(sha3_state *state)
{
    sponge_init(state, SHA3_256_RATE, SHA3_SUFFIX);
}

void sha3_512_init(sha3_state *state)
{
    sponge_init(state, SHA3_512_RATE, SHA3_SUFFIX);
}

void shake128_init(sha3_state *state)
{
    sponge_init(state, SHAKE128_RATE, SHAKE_SUFFIX);
}

void shake256_init(sha3_state *state)
{
    sponge_init(state, SHAKE256_RATE, SHAKE_SUFFIX);
}

static void hash(void (*init)(sha3_state *), void *output, size_t output_length, const void *input,
                 size_t length)
{
    sha3_state state;
    init(&state);
    sha3_absorb(&state, input, length);
    sha3_squeeze(&state, output, output_length);
    keccak_clear(state.lanes);
}

void sha3_256(uint8_t digest[SHA3_256_BYTES], const void *input, size_t length)
{
    hash(sha3_256_init, digest, SHA3_256_BYTES, input, length);
}

void sha3_512(uint8_t digest[SHA3_512_BYTES], const void *input, size_t length)
{
    hash(sha3_512_init, digest, SHA3_512_BYTES, input, length);
}

void shake128(void *output, size_t output_length, const void *input, size_t length)
{
    hash(shake128_init, output, output_length, input, length);
}

void shake256(void *output, size_t output_length, const void *input, size_t length)
{
    hash(shake256_init, output, output_length, input, length);
}
