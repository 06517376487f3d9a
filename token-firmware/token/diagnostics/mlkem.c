/* ML-KEM with packed and loaded keys. The input checks, due once a key, are not measured. */
#include "token/diagnostics/operations.h"
#include "token/memory.h"

struct job {
    mlkem_set set;
    const token_Diagnostic *request;
    bool loaded;
};

static void generate(void *argument)
{
    const struct job *job = argument;
    mlkem_keygen(job->set, token_output, token_output + MLKEM_EK_BYTES(job->set),
                 job->request->key.bytes, &TOKEN_WORKSPACE.mlkem);
}

static void load(void *argument)
{
    const struct job *job = argument;
    mlkem_load_dk(job->set, &token_memory.loaded.kem.key, job->request->key.bytes);
}

static void encapsulate(void *argument)
{
    const struct job *job = argument;
    uint8_t *shared = token_output + MLKEM_CIPHERTEXT_BYTES(job->set);
    const uint8_t *m = job->request->randomness.bytes;
    if (job->loaded)
        mlkem_encaps_loaded(shared, token_output, &token_memory.loaded.kem.key, m,
                            &TOKEN_WORKSPACE.mlkem);
    else
        mlkem_encaps_packed(job->set, shared, token_output, job->request->key.bytes, m,
                            &TOKEN_WORKSPACE.mlkem);
}

static void decapsulate(void *argument)
{
    const struct job *job = argument;
    const uint8_t *ciphertext = job->request->input.bytes;
    if (job->loaded)
        mlkem_decaps_loaded(token_output, ciphertext, &token_memory.loaded.kem.key,
                            &TOKEN_WORKSPACE.mlkem);
    else
        mlkem_decaps_packed(job->set, token_output, ciphertext, job->request->key.bytes,
                            &TOKEN_WORKSPACE.mlkem);
}

static status serve_generate(struct measurement *measurement, struct job *job)
{
    REQUIRE(job->request->key.length == MLKEM_SEED_BYTES, BAD_REQUEST);
    PAINT(measurement, TOKEN_WORKSPACE.mlkem);
    measure(measurement, generate, job);
    measurement->result->output.length = MLKEM_EK_BYTES(job->set) + MLKEM_DK_BYTES(job->set);
    return OK;
}

static status serve_encapsulate(struct measurement *measurement, struct job *job)
{
    struct span key = job->request->key;
    REQUIRE(job->request->randomness.length == MLKEM_MESSAGE_BYTES, BAD_REQUEST);
    REQUIRE(mlkem_check_ek(job->set, key.bytes, key.length), BAD_KEY);
    if (job->loaded)
        mlkem_load_ek(job->set, PAINT(measurement, token_memory.loaded.kem.key), key.bytes);
    PAINT(measurement, TOKEN_WORKSPACE.mlkem);
    measure(measurement, encapsulate, job);
    measurement->result->output.length = MLKEM_CIPHERTEXT_BYTES(job->set) + MLKEM_SHARED_BYTES;
    return OK;
}

static status serve_decapsulate(struct measurement *measurement, struct job *job)
{
    const token_Diagnostic *request = job->request;
    bool measures_load = request->operation == token_Diagnostic_Operation_LOAD;
    REQUIRE(request->input.length == MLKEM_CIPHERTEXT_BYTES(job->set), BAD_REQUEST);
    REQUIRE(job->loaded || !measures_load, BAD_REQUEST);
    REQUIRE(mlkem_check_dk(job->set, request->key.bytes, request->key.length), BAD_KEY);
    if (job->loaded)
        PAINT(measurement, token_memory.loaded.kem.key);
    if (measures_load) {
        measure(measurement, load, job);
        decapsulate(job);
    } else {
        if (job->loaded)
            load(job);
        PAINT(measurement, TOKEN_WORKSPACE.mlkem);
        measure(measurement, decapsulate, job);
    }
    measurement->result->output.length = MLKEM_SHARED_BYTES;
    return OK;
}

status diagnose_mlkem(struct measurement *measurement, mlkem_set set)
{
    const token_Diagnostic *request = measurement->request;
    struct job job = {set, request, request->strategy == token_Diagnostic_Strategy_LOADED};
    REQUIRE(job.loaded || request->strategy == token_Diagnostic_Strategy_PACKED, BAD_REQUEST);
    switch (request->operation) {
    case token_Diagnostic_Operation_GENERATE:
        return serve_generate(measurement, &job);
    case token_Diagnostic_Operation_ENCAPSULATE:
        return serve_encapsulate(measurement, &job);
    case token_Diagnostic_Operation_LOAD:
    case token_Diagnostic_Operation_DECAPSULATE:
        return serve_decapsulate(measurement, &job);
    case token_Diagnostic_Operation_CHECK_KEY:
        token_output[0] = mlkem_check_ek(set, request->key.bytes, request->key.length) ||
                          mlkem_check_dk(set, request->key.bytes, request->key.length);
        measurement->result->output.length = 1;
        return OK;
    default:
        return FAILURE(BAD_REQUEST);
    }
}
