/* The kinds of key that the token holds, and the private operations of the one that is loaded. */
#ifndef TOKEN_ALGORITHM_H
#define TOKEN_ALGORITHM_H

#include "token/memory.h"
#include "token/messages.h"

#define ALGORITHM_MAX_SEED_BYTES MLKEM_SEED_BYTES
#define ALGORITHM_MAX_CIPHERTEXT_BYTES MLKEM_CIPHERTEXT_BYTES(MLKEM_1024)
#define ENCAPSULATION_RANDOM_BYTES (MLKEM_MESSAGE_BYTES + X25519_BYTES)

enum scheme { SCHEME_MLDSA, SCHEME_MLKEM, SCHEME_HYBRID };

struct algorithm {
    token_Algorithm id;
    enum scheme scheme;
    union {
        mldsa_set mldsa;
        mlkem_set mlkem;
    };
    uint16_t seed_bytes;
    uint16_t expanded_bytes; /* the same again, if a seed is the only form */
    uint16_t public_bytes;
    uint16_t output_bytes; /* of a signature or a ciphertext */
};

/* Each returns NULL if there is none. */
const struct algorithm *algorithm_with_id(unsigned id);
const struct algorithm *algorithm_of_public_key(enum scheme scheme, struct span public_key);

/*
 * Loads a seed or an expanded key into token_memory. With `public_key`, which it writes, it also
 * checks an expanded key in full, as one from outside needs.
 */
status key_load(const struct algorithm *algorithm, struct span secret, uint8_t *public_key);

/* These use the loaded key. */

status key_sign_mu(uint8_t *signature, const uint8_t mu[MLDSA_MU_BYTES], bool deterministic);
status key_sign(uint8_t *signature, const char *context, struct span message);

void key_encapsulate(const struct algorithm *algorithm, uint8_t *ciphertext,
                     const uint8_t random[ENCAPSULATION_RANDOM_BYTES]);
void key_decapsulate(const struct algorithm *algorithm, uint8_t shared[MLKEM_SHARED_BYTES],
                     const uint8_t *ciphertext);
/* Gives a public hash in place of the shared secret. */
void key_decapsulate_for_check(const struct algorithm *algorithm, uint8_t check[SHA3_256_BYTES],
                               const uint8_t *ciphertext);

/* Needs no private key, and leaves the loaded one alone. `public_key` has passed its checks. */
status encapsulate_afresh(mlkem_set set, uint8_t shared[MLKEM_SHARED_BYTES], uint8_t *ciphertext,
                          const uint8_t *public_key);

#endif
