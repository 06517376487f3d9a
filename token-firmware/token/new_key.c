#include "token/new_key.h"

#include "pqcrypto/secret.h"
#include "token/handlers.h"
#include "token/random.h"
#include "token/state.h"

static enum usage usage_of(const token_KeySpec *spec, const struct algorithm *algorithm)
{
    if (spec->for_restore)
        return USAGE_RESTORE;
    return algorithm->scheme == SCHEME_MLDSA ? USAGE_SIGN : USAGE_DECAPSULATE;
}

status new_key_prepare(const token_KeySpec *spec, struct span secret,
                       const struct span *claimed_public_key, struct store_key *key)
{
    const struct algorithm *algorithm = algorithm_with_id(spec->algorithm);
    REQUIRE(algorithm && spec->name.length > 0 && span_is_short_text(spec->name), BAD_REQUEST);
    REQUIRE(!spec->for_restore || algorithm->scheme == SCHEME_MLKEM, WRONG_USAGE);

    stored_key_unload();
    TRY(key_load(algorithm, secret, token_output));
    *key = (struct store_key){
        .name = spec->name,
        .attributes.algorithm = algorithm->id,
        .attributes.usage = usage_of(spec, algorithm),
        .attributes.touch = !spec->no_touch,
        .public_key = {token_output, algorithm->public_bytes},
        .secret_length = secret.length,
    };

    /* Every seed is a good key, so there a mismatch means that one of us has miscalculated. */
    if (claimed_public_key && !spans_are_equal(*claimed_public_key, key->public_key))
        return secret.length == algorithm->seed_bytes ? FAILURE(COMPUTATION_FAULT)
                                                      : FAILURE(BAD_KEY);
    return OK;
}

status new_key_prove(struct span name, const uint8_t challenge[CHALLENGE_BYTES],
                     token_NewKey *reply)
{
    struct loaded_key loaded;
    struct store_key key;
    TRY(stored_key_load(name, &loaded));
    TRY(from_store(store_find_key(&token.store, name, &key)));
    reply->has_key = true;
    stored_key_describe(&key, &reply->key);

    if (loaded.algorithm->scheme == SCHEME_MLDSA) {
        reply->proof = (struct span){token_output, loaded.algorithm->output_bytes};
        return key_sign(token_output, "pqtoken key proof",
                        (struct span){challenge, CHALLENGE_BYTES});
    }
    uint8_t *ciphertext = token_output + SHA3_256_BYTES;
    key_encapsulate(loaded.algorithm, ciphertext, challenge);
    key_decapsulate_for_check(loaded.algorithm, token_output, ciphertext);
    reply->proof = (struct span){token_output, SHA3_256_BYTES};
    return OK;
}

static status add(const token_KeySpec *spec, token_Origin origin, struct span secret,
                  const struct span *claimed_public_key)
{
    struct store_key key;
    TRY(new_key_prepare(spec, secret, claimed_public_key, &key));
    key.attributes.origin = origin;
    return from_store(store_add_key(&token.store, &key, secret.bytes));
}

status serve_generate_key(const token_Request *request, token_Reply *reply)
{
    const token_GenerateKey *generate = &request->generate_key;
    const struct algorithm *algorithm = algorithm_with_id(generate->spec.algorithm);
    REQUIRE(algorithm && generate->challenge.length == CHALLENGE_BYTES, BAD_REQUEST);

    uint8_t seed[ALGORITHM_MAX_SEED_BYTES];
    TRY(token_random(seed, algorithm->seed_bytes));
    status outcome = add(&generate->spec, token_Origin_GENERATED,
                         (struct span){seed, algorithm->seed_bytes}, NULL);
    pq_wipe(seed, sizeof seed);
    TRY(outcome);
    return new_key_prove(generate->spec.name, generate->challenge.bytes, &reply->new_key);
}

status serve_import_key(const token_Request *request, token_Reply *reply)
{
    const token_ImportKey *import = &request->import_key;
    REQUIRE(import->challenge.length == CHALLENGE_BYTES, BAD_REQUEST);
    TRY(add(&import->spec, token_Origin_IMPORTED, import->private_key, &import->public_key));
    return new_key_prove(import->spec.name, import->challenge.bytes, &reply->new_key);
}
