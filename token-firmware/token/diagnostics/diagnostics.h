/* Stateless requests for the bench, the self-test and conformance. */
#ifndef TOKEN_DIAGNOSTICS_H
#define TOKEN_DIAGNOSTICS_H

#include "token/messages.h"

/* The token is locked, and token/memory.h is all zero. `result` will not point into `request`. */
status diagnostics_serve(const token_Diagnostic *request, token_DiagnosticResult *result);

#endif
