/* Counts the cycles and the RAM of one operation. */
#ifndef TOKEN_DIAGNOSTICS_MEASURE_H
#define TOKEN_DIAGNOSTICS_MEASURE_H

#include "token/messages.h"

enum { MEASURED_OBJECTS = 3 };

struct measurement {
    const token_Diagnostic *request;
    token_DiagnosticResult *result;
    struct span objects[MEASURED_OBJECTS];
    unsigned object_count;
};

/*
 * Fills a word-aligned key or workspace with a pattern, and returns it. Up to the last word that
 * has changed by the end of `measure`, it then counts as RAM. An object may be painted again.
 */
void *paint(struct measurement *measurement, void *object, size_t size);

#define PAINT(measurement, object) paint((measurement), &(object), sizeof(object))

/* Runs `operation`, and sets the result's cycles and RAM. */
void measure(struct measurement *measurement, void (*operation)(void *), void *argument);

#endif
