/* All that the identity key signs: handshakes and attestations, each built here. */
#include "pqcrypto/secret.h"
#include "token/board.h"
#include "token/handlers.h"
#include "token/host.h"
#include "token/info.h"
#include "token/random.h"
#include "token/state.h"
#include "token/stored_key.h"

#define STATEMENT_VERSION 1
#define MIN_CHALLENGE_BYTES 16
#define MAX_CHALLENGE_BYTES 64

/* token_output, for each of the two. */

struct welcome_fields {
    uint8_t ciphertext[MLKEM_CIPHERTEXT_BYTES(MLKEM_768)];
    uint8_t identity[MLDSA_PUBLIC_KEY_BYTES(MLDSA_65)];
    uint8_t signature[MLDSA_SIGNATURE_BYTES(MLDSA_65)];
};

struct attestation_fields {
    uint8_t signature[MLDSA_SIGNATURE_BYTES(MLDSA_65)];
    uint8_t statement[TOKEN_OUTPUT_BYTES - MLDSA_SIGNATURE_BYTES(MLDSA_65)];
};

_Static_assert(sizeof(struct welcome_fields) <= TOKEN_OUTPUT_BYTES, "the reply must fit");

static status load_identity(uint8_t *public_key)
{
    uint8_t seed[STORE_SEED_BYTES];
    TRY(from_store(store_read_identity_seed(&token.store, seed)));
    stored_key_unload();
    status outcome =
        key_load(algorithm_with_id(token_Algorithm_ML_DSA_65), SPAN_OF(seed), public_key);
    pq_wipe(seed, sizeof seed);
    return outcome;
}

/* Anyone may say hello, and a debugger can read the RAM of a locked chip: leave it nothing. */
static status sign_and_wipe(uint8_t *signature, const char *context, struct span message)
{
    status outcome = key_sign(signature, context, message);
    token_wipe_memory();
    board_wipe_stack();
    return outcome;
}

static status choose_salt(bool *initialised)
{
    struct store_info info;
    enum store_status outcome = store_read_info(&token.store, &info);
    *initialised = outcome != STORE_NOT_INITIALISED;
    if (*initialised) {
        TRY(from_store(outcome));
        memcpy(token.salt, info.settings.salt, sizeof token.salt);
    } else {
        TRY(token_random(token.salt, sizeof token.salt));
        pq_mark_public(token.salt, sizeof token.salt);
    }
    return OK;
}

static void hash_transcript(uint8_t transcript[SHA3_256_BYTES], struct span host_key,
                            const token_Welcome *welcome)
{
    const uint8_t initialised[] = {welcome->initialised};
    const struct span parts[] = {host_key, welcome->ciphertext, welcome->identity, welcome->salt,
                                 SPAN_OF(initialised)};
    sha3_state hash;
    sha3_256_init(&hash);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        sha3_absorb(&hash, parts[i].bytes, parts[i].length);
    sha3_squeeze(&hash, transcript, SHA3_256_BYTES);
}

static status shake_hands(struct span host_key, uint8_t shared[MLKEM_SHARED_BYTES],
                          token_Welcome *welcome)
{
    struct welcome_fields *fields = (struct welcome_fields *)token_output;
    *welcome = (token_Welcome){
        .ciphertext = SPAN_OF(fields->ciphertext),
        .identity = SPAN_OF(fields->identity),
        .salt = SPAN_OF(token.salt),
        .signature = SPAN_OF(fields->signature),
    };
    TRY(choose_salt(&welcome->initialised));
    TRY(encapsulate_afresh(MLKEM_768, shared, fields->ciphertext, host_key.bytes));
    TRY(load_identity(fields->identity));

    uint8_t transcript[SHA3_256_BYTES];
    hash_transcript(transcript, host_key, welcome);
    TRY(sign_and_wipe(fields->signature, "pqtoken handshake", SPAN_OF(transcript)));
    host_open_channel((struct span){shared, MLKEM_SHARED_BYTES}, SPAN_OF(transcript));
    return OK;
}

status serve_hello(const token_Request *request, token_Reply *reply)
{
    struct span host_key = request->hello.encapsulation_key;
    REQUIRE(mlkem_check_ek(MLKEM_768, host_key.bytes, host_key.length), BAD_REQUEST);

    uint8_t shared[MLKEM_SHARED_BYTES];
    status outcome = shake_hands(host_key, shared, &reply->welcome);
    pq_wipe(shared, sizeof shared);
    return outcome;
}

status serve_end_session(const token_Request *request, token_Reply *reply)
{
    (void)request;
    (void)reply;
    token.sequel = TOKEN_ENDS_SESSION;
    return OK;
}

status serve_attest(const token_Request *request, token_Reply *reply)
{
    const token_Attest *attest = &request->attest;
    REQUIRE(attest->challenge.length >= MIN_CHALLENGE_BYTES &&
                attest->challenge.length <= MAX_CHALLENGE_BYTES,
            BAD_REQUEST);

    token_Info info;
    describe_token(&info);
    TRY(info.failure);
    token_Statement statement = {
        .version = STATEMENT_VERSION,
        .challenge = attest->challenge,
        .serial = info.serial,
        .has_firmware = true,
        .firmware = info.firmware,
        .has_protection = true,
        .protection = info.protection,
        .backup_recipient_hash = info.backup_recipient_hash,
        .has_key = attest->name.length > 0,
    };
    if (statement.has_key) {
        struct store_key key;
        TRY(stored_key_authenticate(attest->name, &key));
        stored_key_describe(&key, &statement.key);
    }

    struct attestation_fields *fields = (struct attestation_fields *)token_output;
    size_t length = message_encode(token_Statement_fields, &statement, fields->statement,
                                   sizeof fields->statement);
    REQUIRE(length > 0, COMPUTATION_FAULT);
    reply->attestation.statement = (struct span){fields->statement, length};
    reply->attestation.signature = SPAN_OF(fields->signature);
    TRY(load_identity(NULL));
    return sign_and_wipe(fields->signature, "pqtoken attestation", reply->attestation.statement);
}
