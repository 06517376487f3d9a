/* Requests that list, read and delete keys and their certificates. */
#include <pb_encode.h>

#include "token/handlers.h"
#include "token/presence.h"
#include "token/state.h"
#include "token/stored_key.h"

/* nanopb calls this as it encodes the reply, so the list is never held in RAM. */
bool encode_key_list(pb_istream_t *input, pb_ostream_t *output, const pb_field_t *field)
{
    (void)input;
    struct store_key key;
    for (size_t index = 0; store_key_at(&token.store, index, &key) == STORE_OK; index++) {
        token_Key message;
        stored_key_describe(&key, &message);
        message.public_key.length = 0;
        if (!pb_encode_tag_for_field(output, field) ||
            !pb_encode_submessage(output, token_Key_fields, &message))
            return false;
    }
    return true;
}

status serve_list_keys(const token_Request *request, token_Reply *reply)
{
    (void)request;
    (void)reply;
    /* A damaged store must not pass for an empty one. */
    struct store_key key;
    status first = from_store(store_key_at(&token.store, 0, &key));
    return first == FAILURE(NO_SUCH_KEY) ? OK : first;
}

status serve_get_key(const token_Request *request, token_Reply *reply)
{
    struct store_key key;
    if (store_is_unlocked(&token.store))
        TRY(stored_key_authenticate(request->get_key.name, &key));
    else
        TRY(from_store(store_find_key(&token.store, request->get_key.name, &key)));
    stored_key_describe(&key, &reply->key);
    return OK;
}

status serve_delete_key(const token_Request *request, token_Reply *reply)
{
    (void)reply;
    struct store_key key;
    TRY(from_store(store_find_key(&token.store, request->delete_key.name, &key)));
    TRY(await_touch());
    stored_key_unload();
    token_wipe_memory();
    return from_store(store_delete_key(&token.store, request->delete_key.name));
}

status serve_get_certificate(const token_Request *request, token_Reply *reply)
{
    return from_store(store_read_certificate(&token.store, request->get_certificate.name,
                                             &reply->certificate.data));
}

status serve_set_certificate(const token_Request *request, token_Reply *reply)
{
    (void)reply;
    const token_SetCertificate *set = &request->set_certificate;
    return from_store(store_set_certificate(&token.store, set->name, set->certificate));
}
