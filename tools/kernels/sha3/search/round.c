#include "round.h"

#include <stdio.h>
#include <string.h>

static int column(int x, int half)
{
    return x % 5 * 2 + half;
}

static int lane(int x, int y, int half)
{
    return y * 10 + column(x, half);
}

/* FIPS 202, Algorithm 2. An odd offset exchanges a lane's halves. */
static int rho_is_odd(int x, int y)
{
    for (int t = 0, at_x = 1, at_y = 0; t < 24; t++) {
        if (at_x == x && at_y == y)
            return (t + 1) * (t + 2) / 2 % 2;
        int next_y = (2 * at_x + 3 * at_y) % 5;
        at_x = at_y;
        at_y = next_y;
    }
    return 0;
}

static void link_touch(struct round *round, struct touch touch)
{
    struct word *word = &round->words[touch.word];
    word->touches[word->touch_count++] = touch;
}

static void unlink_touch(struct round *round, struct touch touch)
{
    struct word *word = &round->words[touch.word];
    int i = 0;
    while (word->touches[i].step != touch.step)
        i++;
    word->touches[i] = word->touches[--word->touch_count];
}

static void renumber(struct round *round)
{
    for (int i = 0; i < round->length; i++)
        round->steps[round->order[i]].position = i;
}

static void touch(struct round *round, int id, int word, enum role role, int lag)
{
    struct step *step = &round->steps[id];
    step->touches[step->touch_count] = (struct touch){id, word, role, lag};
    link_touch(round, step->touches[step->touch_count++]);
}

static int add_step(struct round *round, enum kind kind, int position, int stage)
{
    int id = 0;
    while (round->steps[id].kind != UNUSED)
        id++;
    round->steps[id] = (struct step){.kind = kind, .stage = stage};
    short *place = &round->order[position];
    memmove(place + 1, place, (round->length++ - position) * sizeof *place);
    *place = id;
    renumber(round);
    return id;
}

static void append_transfer(struct round *round, enum kind kind, int word, int stage)
{
    touch(round, add_step(round, kind, round->length, stage), word, kind == LOAD ? WRITES : READS,
          0);
}

static void append_compute(struct round *round, int result, int left, int left_lag, int right,
                           int right_lag)
{
    int id = add_step(round, COMPUTE, round->length, 0);
    touch(round, id, result, left == result ? ACCUMULATES : WRITES, 0);
    if (left != result)
        touch(round, id, left, READS, left_lag);
    touch(round, id, right, READS, right_lag);
}

static void append_half_plane(struct round *round, const char *planes, int index)
{
    int y = planes[index] - '0';
    int half = index / 5;
    for (int x = 0; x < 5; x++) {
        int from_x = (x + 3 * y) % 5;
        int from_half = half ^ rho_is_odd(from_x, x);
        int input = O + lane(from_x, x, from_half);
        int effect = D + column(from_x, from_half);
        append_transfer(round, LOAD, input, 1);
        append_transfer(round, LOAD, effect, 0);
        append_compute(round, B + lane(x, y, half), input, 1, effect, 0);
    }
    for (int x = 0; x < 5; x++) {
        int here = lane(x, y, half);
        int parity = P + column(x, half);
        append_compute(round, N + here, B + lane(x + 1, y, half), 0, B + lane(x + 2, y, half), 0);
        append_compute(round, O + here, B + here, 0, N + here, 0);
        append_transfer(round, STORE, O + here, 0);
        if (index % 5 == 1)
            append_compute(round, parity, O + lane(x, planes[index - 1] - '0', half), 0, O + here,
                           0);
        else if (index % 5 > 1)
            append_compute(round, parity, parity, 0, O + here, 0);
        if (index == 4)
            append_transfer(round, STORE, parity, 0);
    }
}

void round_init(struct round *round, const char planes[10])
{
    memset(round, 0, sizeof *round);
    for (int x = 0; x < 5; x++)
        append_transfer(round, LOAD, P + column(x, 0), 1);
    for (int x = 0; x < 5; x++)
        for (int half = 0; half < 2; half++) {
            int effect = D + column(x, half);
            append_compute(round, effect, P + column(x + 4, half), 1, P + column(x + 1, !half), 1);
            append_transfer(round, STORE, effect, 0);
        }
    for (int index = 0; index < 10; index++)
        append_half_plane(round, planes, index);
}

void round_insert(struct round *round, enum kind kind, int word, int time)
{
    int id = add_step(round, kind, time % round->length, time / round->length);
    touch(round, id, word, kind == LOAD ? WRITES : READS, 0);
}

void round_remove(struct round *round, int step)
{
    int position = round->steps[step].position;
    short *place = &round->order[position];
    memmove(place, place + 1, (--round->length - position) * sizeof *place);
    unlink_touch(round, round->steps[step].touches[0]);
    round->steps[step].kind = UNUSED;
    renumber(round);
}

void round_swap_operands(struct round *round, struct touch *first, struct touch *second)
{
    unlink_touch(round, *first);
    unlink_touch(round, *second);
    short word = first->word;
    first->word = second->word;
    second->word = word;
    link_touch(round, *first);
    link_touch(round, *second);
}

void round_rotate(struct round *round, int position)
{
    short order[MAX_STEPS];
    int earliest = MAX_STEPS;
    for (int i = 0; i < round->length; i++) {
        order[i] = round->order[(position + i) % round->length];
        struct step *step = &round->steps[order[i]];
        step->stage -= step->position < position;
        if (step->stage < earliest)
            earliest = step->stage;
    }
    memcpy(round->order, order, round->length * sizeof *order);
    for (int i = 0; i < round->length; i++)
        round->steps[order[i]].stage -= earliest;
    renumber(round);
}

static void print_word(const char *prefix, int word, int stage, int *width)
{
    char text[16];
    const char *primes = &"''"[2 - stage];
    if (word < B) {
        (void)sprintf(text, "%s%c%d%d%s", prefix, "DP"[word / 10], word % 10 / 2, word % 2, primes);
    } else {
        int i = (word - B) % 50;
        (void)sprintf(text, "%s%c%d%d%d%s", prefix, "BNO"[(word - B) / 50], i % 10 / 2, i / 10,
                      i % 2, primes);
    }
    bool wraps = *width + strlen(text) >= 100;
    *width = (wraps ? -1 : *width) + printf("%s%s", wraps ? "\n" : *width ? " " : "", text);
}

void round_print(struct round *round)
{
    int first = 0;
    while (round->steps[round->order[first]].stage != 0)
        first++;
    round_rotate(round, first);
    int width = 0;
    for (int i = 0; i < round->length; i++) {
        const struct step *step = &round->steps[round->order[i]];
        int result = step->touches[0].word;
        if (step->kind != COMPUTE)
            print_word(step->kind == LOAD ? "<" : ">", result, step->stage, &width);
        else if (result < P || result >= B)
            print_word("", result, step->stage, &width);
        else
            for (int t = 1; t < step->touch_count; t++)
                print_word("+", step->touches[t].word, step->stage, &width);
    }
    printf("\n");
}
