#include "token/random.h"

#include "pqcrypto/secret.h"
#include "pqcrypto/sha3.h"
#include "token/board.h"
#include "token/state.h"

/* We hash twice the 256 bits that any key needs, so that a biased generator still gives enough. */
#define RAW_WORDS 16

status token_random(uint8_t *bytes, size_t length)
{
    uint32_t raw[RAW_WORDS];
    for (size_t i = 0; i < RAW_WORDS && token.failure == OK; i++)
        if (!board_random(&raw[i]))
            token.failure = FAILURE(RNG_FAILED);

    if (token.failure == OK) {
        pq_mark_secret(raw, sizeof raw);
        shake256(bytes, length, raw, sizeof raw);
    }
    pq_wipe(raw, sizeof raw);
    return token.failure;
}
