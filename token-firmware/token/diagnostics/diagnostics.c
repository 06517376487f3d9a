#include "token/diagnostics/diagnostics.h"

status diagnostics_serve(const token_Diagnostic *request, token_DiagnosticResult *result)
{
    (void)request;
    (void)result;
    return FAILURE(UNSUPPORTED);
}
