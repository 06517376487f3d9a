/* Requests that set, try or replace the PIN. The store counts the tries. */
#include "pqcrypto/secret.h"
#include "token/algorithm.h"
#include "token/board.h"
#include "token/handlers.h"
#include "token/presence.h"
#include "token/state.h"

#define PUK_BYTES 16

static status take_pin(struct span pin)
{
    REQUIRE(pin.length == STORE_CREDENTIAL_BYTES, BAD_REQUEST);
    pq_mark_secret(pin.bytes, pin.length);
    return OK;
}

/* A PUK is random, so it needs no stretching. */
static void widen_puk(uint8_t credential[STORE_CREDENTIAL_BYTES], struct span puk)
{
    pq_mark_secret(puk.bytes, puk.length);
    sha3_256(credential, puk.bytes, puk.length);
}

status serve_init(const token_Request *request, token_Reply *reply)
{
    (void)reply;
    const token_Init *init = &request->init;
    TRY(take_pin(init->pin));
    REQUIRE(init->puk.length == PUK_BYTES && span_is_short_text(init->label), BAD_REQUEST);
    REQUIRE(init->backup_recipient.length == 0 ||
                algorithm_of_public_key(SCHEME_MLKEM, init->backup_recipient),
            BAD_KEY);
    REQUIRE(board_is_locked() || init->allow_debug, DEBUG_OPEN);
    if (store_was_ever_initialised(&token.store))
        TRY(await_touch());

    struct store_settings settings = {
        .label = init->label,
        .salt = token.salt,
        .backup_recipient = init->backup_recipient,
    };
    uint8_t puk[STORE_CREDENTIAL_BYTES];
    widen_puk(puk, init->puk);
    enum store_status outcome = store_init(&token.store, &settings, init->pin.bytes, puk);
    pq_wipe(puk, sizeof puk);
    return from_store(outcome);
}

static status unlock(struct span pin)
{
    TRY(take_pin(pin));
    token_lock();
    return from_store(store_unlock(&token.store, pin.bytes));
}

status serve_unlock(const token_Request *request, token_Reply *reply)
{
    (void)reply;
    return unlock(request->unlock.pin);
}

status serve_change_pin(const token_Request *request, token_Reply *reply)
{
    (void)reply;
    const token_ChangePin *change = &request->change_pin;
    TRY(take_pin(change->new_pin));
    TRY(unlock(change->old_pin));
    return from_store(store_change_pin(&token.store, change->new_pin.bytes));
}

/* Erasing ends the session, so that the next init gets a new salt from a new handshake. */

status serve_unblock(const token_Request *request, token_Reply *reply)
{
    (void)reply;
    const token_Unblock *unblock = &request->unblock;
    TRY(take_pin(unblock->new_pin));
    REQUIRE(unblock->puk.length == PUK_BYTES, BAD_REQUEST);
    token_lock();
    TRY(await_touch());

    uint8_t puk[STORE_CREDENTIAL_BYTES];
    widen_puk(puk, unblock->puk);
    enum store_status outcome = store_unblock(&token.store, puk, unblock->new_pin.bytes);
    pq_wipe(puk, sizeof puk);
    if (outcome == STORE_ERASED)
        token.sequel = TOKEN_ENDS_SESSION;
    return from_store(outcome);
}

status serve_reset(const token_Request *request, token_Reply *reply)
{
    (void)request;
    (void)reply;
    TRY(await_touch());
    token.sequel = TOKEN_ENDS_SESSION;
    return from_store(store_reset(&token.store));
}
