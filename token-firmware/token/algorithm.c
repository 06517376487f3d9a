#include "token/algorithm.h"

#include "pqcrypto/secret.h"
#include "token/random.h"

/* The hybrid is X-Wing: ML-KEM-768 and X25519, with both keys drawn from one seed. */
#define HYBRID_SEED_BYTES 32
#define HYBRID_EK_BYTES MLKEM_EK_BYTES(MLKEM_768)
#define HYBRID_MLKEM_CIPHERTEXT_BYTES MLKEM_CIPHERTEXT_BYTES(MLKEM_768)
#define HYBRID_LABEL "\\.//^\\"

#define CHECK_LABEL "pqtoken secret check"

#define MLDSA(n)                                                                                   \
    {                                                                                              \
        .id = token_Algorithm_ML_DSA_##n, .scheme = SCHEME_MLDSA, .mldsa = MLDSA_##n,              \
        .seed_bytes = MLDSA_SEED_BYTES, .expanded_bytes = MLDSA_PRIVATE_KEY_BYTES(MLDSA_##n),      \
        .public_bytes = MLDSA_PUBLIC_KEY_BYTES(MLDSA_##n),                                         \
        .output_bytes = MLDSA_SIGNATURE_BYTES(MLDSA_##n),                                          \
    }
#define MLKEM(n)                                                                                   \
    {                                                                                              \
        .id = token_Algorithm_ML_KEM_##n, .scheme = SCHEME_MLKEM, .mlkem = MLKEM_##n,              \
        .seed_bytes = MLKEM_SEED_BYTES, .expanded_bytes = MLKEM_DK_BYTES(MLKEM_##n),               \
        .public_bytes = MLKEM_EK_BYTES(MLKEM_##n),                                                 \
        .output_bytes = MLKEM_CIPHERTEXT_BYTES(MLKEM_##n),                                         \
    }
#define HYBRID                                                                                     \
    {                                                                                              \
        .id = token_Algorithm_MLKEM768_X25519, .scheme = SCHEME_HYBRID, .mlkem = MLKEM_768,        \
        .seed_bytes = HYBRID_SEED_BYTES, .expanded_bytes = HYBRID_SEED_BYTES,                      \
        .public_bytes = HYBRID_EK_BYTES + X25519_BYTES,                                            \
        .output_bytes = HYBRID_MLKEM_CIPHERTEXT_BYTES + X25519_BYTES,                              \
    }

static const struct algorithm algorithms[] = {
    MLDSA(44), MLDSA(65), MLDSA(87), MLKEM(512), MLKEM(768), MLKEM(1024), HYBRID,
};

#define ALGORITHMS (sizeof algorithms / sizeof *algorithms)
#define SIGNING token_memory.loaded.signing
#define KEM token_memory.loaded.kem

const struct algorithm *algorithm_with_id(unsigned id)
{
    for (size_t i = 0; i < ALGORITHMS; i++)
        if (algorithms[i].id == id)
            return &algorithms[i];
    return NULL;
}

const struct algorithm *algorithm_of_public_key(enum scheme scheme, struct span public_key)
{
    for (size_t i = 0; i < ALGORITHMS; i++) {
        const struct algorithm *algorithm = &algorithms[i];
        if (algorithm->scheme == scheme && algorithm->public_bytes == public_key.length &&
            (scheme != SCHEME_MLKEM ||
             mlkem_check_ek(algorithm->mlkem, public_key.bytes, public_key.length)))
            return algorithm;
    }
    return NULL;
}

static status load_mldsa(mldsa_set set, struct span secret, uint8_t *public_key)
{
    if (secret.length == MLDSA_SEED_BYTES) {
        mldsa_load_seed(set, &SIGNING.key, &SIGNING.matrix, public_key, secret.bytes,
                        &TOKEN_WORKSPACE.mldsa);
        return OK;
    }
    if (public_key)
        REQUIRE(mldsa_public_key_of(set, public_key, secret.bytes, &TOKEN_WORKSPACE.stream) ==
                    MLDSA_OK,
                BAD_KEY);
    REQUIRE(mldsa_load_private_key(set, &SIGNING.key, &SIGNING.matrix, secret.bytes,
                                   &TOKEN_WORKSPACE.mldsa) == MLDSA_OK,
            BAD_KEY);
    return OK;
}

/* The standard's checks do not tie the secret vector to the public key. A round trip does. */
static bool halves_agree(void)
{
    static const uint8_t message[MLKEM_MESSAGE_BYTES] = {0};
    uint8_t ciphertext[ALGORITHM_MAX_CIPHERTEXT_BYTES];
    uint8_t sent[MLKEM_SHARED_BYTES];
    uint8_t received[MLKEM_SHARED_BYTES];
    mlkem_encaps_loaded(sent, ciphertext, &KEM.key, message, &TOKEN_WORKSPACE.mlkem);
    mlkem_decaps_loaded(received, ciphertext, &KEM.key, &TOKEN_WORKSPACE.mlkem);
    return !pq_reveal(pq_differ(sent, received, sizeof sent));
}

static status load_mlkem(mlkem_set set, struct span secret, uint8_t *public_key)
{
    if (secret.length == MLKEM_SEED_BYTES) {
        mlkem_load_seed(set, &KEM.key, public_key, secret.bytes, &TOKEN_WORKSPACE.mlkem);
        return OK;
    }
    const uint8_t *ek = mlkem_ek_of_dk(set, secret.bytes);
    pq_mark_public(ek, MLKEM_EK_BYTES(set));
    REQUIRE(mlkem_check_ek(set, ek, MLKEM_EK_BYTES(set)) &&
                mlkem_check_dk(set, secret.bytes, secret.length),
            BAD_KEY);
    mlkem_load_dk(set, &KEM.key, secret.bytes);
    if (public_key) {
        REQUIRE(halves_agree(), BAD_KEY);
        memcpy(public_key, ek, MLKEM_EK_BYTES(set));
    }
    return OK;
}

static void load_hybrid(struct span seed, uint8_t *public_key)
{
    uint8_t expanded[MLKEM_SEED_BYTES + X25519_BYTES];
    shake256(expanded, sizeof expanded, seed.bytes, seed.length);
    mlkem_load_seed(MLKEM_768, &KEM.key, public_key, expanded, &TOKEN_WORKSPACE.mlkem);
    memcpy(KEM.x25519_secret, expanded + MLKEM_SEED_BYTES, X25519_BYTES);
    pq_wipe(expanded, sizeof expanded);

    x25519_public_key(KEM.x25519_public, KEM.x25519_secret);
    pq_mark_public(KEM.x25519_public, X25519_BYTES);
    if (public_key)
        memcpy(public_key + HYBRID_EK_BYTES, KEM.x25519_public, X25519_BYTES);
}

status key_load(const struct algorithm *algorithm, struct span secret, uint8_t *public_key)
{
    REQUIRE(secret.length == algorithm->seed_bytes || secret.length == algorithm->expanded_bytes,
            BAD_KEY);
    pq_mark_secret(secret.bytes, secret.length);
    if (algorithm->scheme == SCHEME_MLDSA)
        return load_mldsa(algorithm->mldsa, secret, public_key);
    if (algorithm->scheme == SCHEME_MLKEM)
        return load_mlkem(algorithm->mlkem, secret, public_key);
    load_hybrid(secret, public_key);
    return OK;
}

status key_sign_mu(uint8_t *signature, const uint8_t mu[MLDSA_MU_BYTES], bool deterministic)
{
    uint8_t rnd[MLDSA_RND_BYTES] = {0};
    if (!deterministic)
        TRY(token_random(rnd, sizeof rnd));
    mldsa_request request = {.mu = mu, .rnd = rnd};
    mldsa_status outcome = mldsa_sign_loaded(signature, &SIGNING.key, &SIGNING.matrix, &request,
                                             &TOKEN_WORKSPACE.mldsa);
    pq_wipe(rnd, sizeof rnd);
    return outcome == MLDSA_OK ? OK : FAILURE(COMPUTATION_FAULT);
}

status key_sign(uint8_t *signature, const char *context, struct span message)
{
    uint8_t mu[MLDSA_MU_BYTES];
    mldsa_mu(mu, SIGNING.key.tr, context, strlen(context), message.bytes, message.length);
    return key_sign_mu(signature, mu, false);
}

void key_encapsulate(const struct algorithm *algorithm, uint8_t *ciphertext,
                     const uint8_t random[ENCAPSULATION_RANDOM_BYTES])
{
    uint8_t unused[MLKEM_SHARED_BYTES];
    mlkem_encaps_loaded(unused, ciphertext, &KEM.key, random, &TOKEN_WORKSPACE.mlkem);
    if (algorithm->scheme == SCHEME_HYBRID)
        x25519_public_key(ciphertext + HYBRID_MLKEM_CIPHERTEXT_BYTES, random + MLKEM_MESSAGE_BYTES);
}

void key_decapsulate(const struct algorithm *algorithm, uint8_t shared[MLKEM_SHARED_BYTES],
                     const uint8_t *ciphertext)
{
    mlkem_decaps_loaded(shared, ciphertext, &KEM.key, &TOKEN_WORKSPACE.mlkem);
    if (algorithm->scheme != SCHEME_HYBRID)
        return;

    const uint8_t *ephemeral = ciphertext + HYBRID_MLKEM_CIPHERTEXT_BYTES;
    uint8_t classical[X25519_BYTES];
    x25519(classical, KEM.x25519_secret, ephemeral);

    sha3_state combiner;
    sha3_256_init(&combiner);
    sha3_absorb(&combiner, shared, MLKEM_SHARED_BYTES);
    sha3_absorb(&combiner, classical, sizeof classical);
    sha3_absorb(&combiner, ephemeral, X25519_BYTES);
    sha3_absorb(&combiner, KEM.x25519_public, X25519_BYTES);
    sha3_absorb(&combiner, HYBRID_LABEL, strlen(HYBRID_LABEL));
    sha3_squeeze(&combiner, shared, MLKEM_SHARED_BYTES);
    pq_wipe(&combiner, sizeof combiner);
    pq_wipe(classical, sizeof classical);
}

void key_decapsulate_for_check(const struct algorithm *algorithm, uint8_t check[SHA3_256_BYTES],
                               const uint8_t *ciphertext)
{
    uint8_t input[sizeof CHECK_LABEL - 1 + MLKEM_SHARED_BYTES] = CHECK_LABEL;
    key_decapsulate(algorithm, input + strlen(CHECK_LABEL), ciphertext);
    sha3_256(check, input, sizeof input);
    pq_mark_public(check, SHA3_256_BYTES);
    pq_wipe(input, sizeof input);
}

status encapsulate_afresh(mlkem_set set, uint8_t shared[MLKEM_SHARED_BYTES], uint8_t *ciphertext,
                          const uint8_t *public_key)
{
    uint8_t message[MLKEM_MESSAGE_BYTES];
    TRY(token_random(message, sizeof message));
    mlkem_encaps_packed(set, shared, ciphertext, public_key, message, &TOKEN_WORKSPACE.mlkem);
    pq_mark_public(ciphertext, MLKEM_CIPHERTEXT_BYTES(set));
    pq_wipe(message, sizeof message);
    return OK;
}
