/* KMAC256 over cSHAKE256 (SP 800-185, sections 2.3, 3.3 and 4.3). */
#include "pqcrypto/kmac.h"

#include <string.h>

#include "crypto/sha3/sponge.h"
#include "pqcrypto/secret.h"

/* Absorbs the value as `count` big-endian bytes. */
static void absorb_digits(sha3_state *sponge, uint64_t value, uint8_t count)
{
    uint8_t digits[sizeof value];
    for (size_t i = count; i-- > 0; value >>= 8)
        digits[i] = (uint8_t)value;
    sha3_absorb(sponge, digits, count);
}

static uint8_t count_digits(uint64_t value)
{
    uint8_t count = 1;
    while ((value >>= 8) != 0)
        count++;
    return count;
}

static void left_encode(sha3_state *sponge, uint64_t value)
{
    uint8_t count = count_digits(value);
    sha3_absorb(sponge, &count, 1);
    absorb_digits(sponge, value, count);
}

static void right_encode(sha3_state *sponge, uint64_t value)
{
    uint8_t count = count_digits(value);
    absorb_digits(sponge, value, count);
    sha3_absorb(sponge, &count, 1);
}

static void encode_string(sha3_state *sponge, const void *string, size_t length)
{
    left_encode(sponge, (uint64_t)length * 8);
    sha3_absorb(sponge, string, length);
}

void kmac256_init(kmac_state *state, const void *key, size_t key_length, const char *customization)
{
    sha3_state *sponge = &state->sponge;
    sponge_init(sponge, SHAKE256_RATE, CSHAKE_SUFFIX);

    left_encode(sponge, SHAKE256_RATE);
    encode_string(sponge, "KMAC", strlen("KMAC"));
    encode_string(sponge, customization, strlen(customization));
    sponge_fill_block(sponge);

    left_encode(sponge, SHAKE256_RATE);
    encode_string(sponge, key, key_length);
    sponge_fill_block(sponge);
}

void kmac256_absorb(kmac_state *state, const void *message, size_t length)
{
    sha3_absorb(&state->sponge, message, length);
}

void kmac256_final(kmac_state *state, void *tag, size_t length)
{
    right_encode(&state->sponge, (uint64_t)length * 8);
    sha3_squeeze(&state->sponge, tag, length);
    pq_wipe(state, sizeof *state);
}

void kmacxof256_squeeze(kmac_state *state, void *output, size_t length)
{
    if (state->sponge.suffix != 0)
        right_encode(&state->sponge, 0);
    sha3_squeeze(&state->sponge, output, length);
}

void kmac256(void *tag, size_t tag_length, const void *key, size_t key_length, const void *message,
             size_t message_length, const char *customization)
{
    kmac_state state;
    kmac256_init(&state, key, key_length, customization);
    kmac256_absorb(&state, message, message_length);
    kmac256_final(&state, tag, tag_length);
}
