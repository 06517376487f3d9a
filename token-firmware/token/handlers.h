/*
 * One function for each request. token.c has checked the state, and chosen the kind of reply. A
 * handler checks its fields, asks for a touch if one is due, and fills the reply in.
 */
#ifndef TOKEN_HANDLERS_H
#define TOKEN_HANDLERS_H

#include "token/messages.h"

typedef status handler(const token_Request *request, token_Reply *reply);

/* info.c, presence.c */
handler serve_get_info, serve_identify;
/* identity.c */
handler serve_hello, serve_end_session, serve_attest;
/* pin.c */
handler serve_init, serve_unlock, serve_change_pin, serve_unblock, serve_reset;
/* catalogue.c */
handler serve_list_keys, serve_get_key, serve_delete_key;
handler serve_get_certificate, serve_set_certificate;
/* new_key.c */
handler serve_generate_key, serve_import_key;
/* key_use.c */
handler serve_begin_batch, serve_sign, serve_decapsulate;
/* backup.c */
handler serve_begin_backup, serve_next_backup_entry;
handler serve_begin_restore, serve_check_backup_entry, serve_restore_entry;
/* update.c */
handler serve_begin_update, serve_write_update, serve_finish_update;

#endif
