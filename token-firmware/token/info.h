/* What the token says about itself, in `info` and in attestations. */
#ifndef TOKEN_INFO_H
#define TOKEN_INFO_H

#include "token/messages.h"

void describe_token(token_Info *info);

#endif
