/* The one way into the store, for keys that are generated, imported or restored. */
#ifndef TOKEN_NEW_KEY_H
#define TOKEN_NEW_KEY_H

#include "token/stored_key.h"

#define CHALLENGE_BYTES ENCAPSULATION_RANDOM_BYTES

/*
 * Checks the spec and the secret, and that they give `claimed_public_key` unless that is NULL.
 * Fills in `key` but for its origin, with a public key that is in token_output.
 */
status new_key_prepare(const token_KeySpec *spec, struct span secret,
                       const struct span *claimed_public_key, struct store_key *key);

/* Loads the key as it is in flash, and answers the challenge with it. */
status new_key_prove(struct span name, const uint8_t challenge[CHALLENGE_BYTES],
                     token_NewKey *reply);

#endif
