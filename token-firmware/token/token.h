/* The token: a state machine that turns requests into replies. */
#ifndef TOKEN_TOKEN_H
#define TOKEN_TOKEN_H

#include "token/messages.h"

/* What must happen once the reply has been sent. */
enum token_sequel { TOKEN_CARRIES_ON, TOKEN_ENDS_SESSION, TOKEN_RESTARTS };

/* Tests itself and mounts the store. If either fails, replies will say so. */
void token_start(void);

/* The reply does not point into the request, and lasts until the next call into the token. */
enum token_sequel token_serve(struct span encoded, bool sealed, token_Reply *reply);

/* Locks, and wipes every secret from RAM, the stack below the caller included. */
void token_end_session(void);

/* Keeps the LEDs up to date between requests. */
void token_idle(void);

#endif
