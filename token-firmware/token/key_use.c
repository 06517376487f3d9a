/* Signing and decapsulating, alone or in a batch under one touch. */
#include "pqcrypto/secret.h"
#include "token/handlers.h"
#include "token/presence.h"
#include "token/state.h"
#include "token/stored_key.h"

#define MAX_BATCH 1024

static status touch_if_due(const struct loaded_key *key)
{
    return key->needs_touch ? await_touch() : OK;
}

status serve_begin_batch(const token_Request *request, token_Reply *reply)
{
    (void)reply;
    const token_BeginBatch *begin = &request->begin_batch;
    REQUIRE(begin->count >= 1 && begin->count <= MAX_BATCH && begin->chain.length == SHA3_256_BYTES,
            BAD_REQUEST);
    struct loaded_key key;
    TRY(stored_key_load(begin->name, &key));
    REQUIRE(key.usage != USAGE_RESTORE, WRONG_USAGE);
    TRY(touch_if_due(&key));

    token.sequence = BATCH;
    token.progress.batch.uses_left = begin->count;
    memcpy(token.progress.batch.link, begin->chain.bytes, SHA3_256_BYTES);
    return OK;
}

static status advance_batch(struct span item, struct span next_link)
{
    struct batch *batch = &token.progress.batch;
    REQUIRE(next_link.length == sizeof batch->link, BAD_REQUEST);

    uint8_t link[SHA3_256_BYTES];
    sha3_state hash;
    sha3_256_init(&hash);
    sha3_absorb(&hash, item.bytes, item.length);
    sha3_absorb(&hash, next_link.bytes, next_link.length);
    sha3_squeeze(&hash, link, sizeof link);
    REQUIRE(memcmp(link, batch->link, sizeof link) == 0, OUT_OF_ORDER);

    memcpy(batch->link, next_link.bytes, next_link.length);
    if (--batch->uses_left == 0)
        token_end_sequence();
    return OK;
}

static status load_for(enum usage usage, struct span name, struct span next_link,
                       struct loaded_key *key)
{
    /* A batch's key is the loaded one: whatever loads another ends the batch. */
    if (next_link.length == 0)
        token_end_sequence();
    else
        REQUIRE(token.sequence == BATCH && stored_key_is_loaded(name), OUT_OF_ORDER);
    TRY(stored_key_load(name, key));
    REQUIRE(key->usage == usage, WRONG_USAGE);
    return OK;
}

static status authorise(const struct loaded_key *key, struct span item, struct span next_link)
{
    return token.sequence == BATCH ? advance_batch(item, next_link) : touch_if_due(key);
}

status serve_sign(const token_Request *request, token_Reply *reply)
{
    const token_Sign *sign = &request->sign;
    struct loaded_key key;
    TRY(load_for(USAGE_SIGN, sign->name, sign->next_link, &key));
    REQUIRE(sign->mu.length == MLDSA_MU_BYTES, BAD_REQUEST);
    TRY(authorise(&key, sign->mu, sign->next_link));

    reply->signature.data = (struct span){token_output, key.algorithm->output_bytes};
    return key_sign_mu(token_output, sign->mu.bytes, sign->deterministic);
}

status serve_decapsulate(const token_Request *request, token_Reply *reply)
{
    const token_Decapsulate *decapsulate = &request->decapsulate;
    struct loaded_key key;
    TRY(load_for(USAGE_DECAPSULATE, decapsulate->name, decapsulate->next_link, &key));
    REQUIRE(decapsulate->ciphertext.length == key.algorithm->output_bytes &&
                decapsulate->control.length == key.algorithm->output_bytes,
            BAD_REQUEST);
    TRY(authorise(&key, decapsulate->ciphertext, decapsulate->next_link));

    /* The host cannot check the secret. The repeat shows passing faults, the control lasting. */
    uint8_t *secret = token_output;
    uint8_t *repeat = secret + MLKEM_SHARED_BYTES;
    uint8_t *control_check = repeat + MLKEM_SHARED_BYTES;
    key_decapsulate(key.algorithm, secret, decapsulate->ciphertext.bytes);
    key_decapsulate(key.algorithm, repeat, decapsulate->ciphertext.bytes);
    REQUIRE(!pq_reveal(pq_differ(secret, repeat, MLKEM_SHARED_BYTES)), COMPUTATION_FAULT);
    key_decapsulate_for_check(key.algorithm, control_check, decapsulate->control.bytes);

    reply->shared_secret.secret = (struct span){secret, MLKEM_SHARED_BYTES};
    reply->shared_secret.control_check = (struct span){control_check, SHA3_256_BYTES};
    return OK;
}
