#include "token/diagnostics/measure.h"

#include "pqcrypto/secret.h"
#include "token/board.h"
#include "token/host.h"

static const uint32_t PATTERN = 0xA5C3E187;

void *paint(struct measurement *measurement, void *object, size_t size)
{
    uint32_t *words = object;
#pragma GCC unroll 8
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = PATTERN;

    unsigned slot = 0;
    while (slot < measurement->object_count && measurement->objects[slot].bytes != object)
        slot++;
    measurement->objects[slot] = (struct span){object, size};
    measurement->object_count += slot == measurement->object_count;
    return object;
}

/* Keys and masks here are the caller's own, but the constant-time check cannot know that. */
static bool is_painted(const volatile uint32_t *word)
{
    return pq_reveal(*word) == PATTERN;
}

static size_t bytes_used(struct span object)
{
    const uint32_t *start = (const uint32_t *)object.bytes;
    const uint32_t *end = start + object.length / sizeof *start;
    while (end > start && is_painted(end - 1))
        end--;
    return (size_t)(end - start) * sizeof *start;
}

/* The simulator's profile finds this function by name. It also measures the stack. */
__attribute__((noinline, used)) static void count_cycles(token_DiagnosticResult *result,
                                                         void (*operation)(void *), void *argument)
{
    const volatile uint32_t *counter = board_cycle_counter();
    volatile uint32_t *bottom = board_stack_bottom();
    volatile uint32_t *top = bottom;
#ifdef __arm__
    __asm__ volatile("mov %0, sp" : "=r"(top));
#endif
    for (volatile uint32_t *word = bottom; word != top; word++)
        *word = PATTERN;

    uint32_t start = *counter;
    operation(argument);
    result->cycles = *counter - start;

    while (bottom != top && is_painted(bottom))
        bottom++;
    result->ram = (uint32_t)((uintptr_t)top - (uintptr_t)bottom);
}

void measure(struct measurement *measurement, void (*operation)(void *), void *argument)
{
    bool slow = measurement->request->zero_wait_states;
    host_keep_waiting();
    if (slow)
        board_use_zero_wait_states(true);
    count_cycles(measurement->result, operation, argument);
    if (slow)
        board_use_zero_wait_states(false);
    for (unsigned i = 0; i < measurement->object_count; i++)
        measurement->result->ram += bytes_used(measurement->objects[i]);
}
