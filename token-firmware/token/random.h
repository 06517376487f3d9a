/* Random bytes. */
#ifndef TOKEN_RANDOM_H
#define TOKEN_RANDOM_H

#include "token/messages.h"

/* They are marked secret. If the generator fails, the token refuses to work from then on. */
status token_random(uint8_t *bytes, size_t length);

#endif
