/*
 * Searches for ../round.schedule by simulated annealing, over the order of a round's instructions
 * and over which words leave the registers. It is no part of the build:
 *
 *     cc -O2 anneal.c round.c -lm -o anneal && ./anneal PLANES SEED MILLIONS_OF_MOVES
 *
 * PLANES is the order of the half-planes to start from. Seeds differ by a few cycles: try several.
 */
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "round.h"

enum { REGISTERS = 14, MAX_WINDOW = 64, MOVES_PER_SWEEP = 2000 };

/* In cycles. The penalty is for each register too many at each step. */
static const double FIRST_TEMPERATURE = 0.25, LAST_TEMPERATURE = 0.11;
static const double FIRST_PENALTY = 0.03, LAST_PENALTY = 0.4;

static struct round now, best;
static int live[MAX_STEPS]; /* registers in use after each position */
static double temperature, penalty;
static uint64_t random_state;

static uint32_t random_below(uint32_t bound)
{
    random_state ^= random_state << 13;
    random_state ^= random_state >> 7;
    random_state ^= random_state << 17;
    return (random_state >> 32) * bound >> 32;
}

static bool accept(double loss)
{
    return loss <= 0 || random_below(1 << 30) < (1 << 30) * exp(-loss / temperature);
}

static struct step *step_at(int position)
{
    return &now.steps[now.order[position]];
}

/* Whether the word stays in its register, because the next touch reads it. */
static bool stays(struct touch touch)
{
    const struct word *word = &now.words[touch.word];
    int time = time_of(&now, touch), next = INT_MAX;
    bool read = false;
    for (int i = 0; i < word->touch_count; i++) {
        int other = time_of(&now, word->touches[i]);
        if (other > time && other < next) {
            next = other;
            read = word->touches[i].role != WRITES;
        }
    }
    return read;
}

static void count_live(int *counts, int from, int to, int before)
{
    for (int position = from; position < to; position++) {
        const struct step *step = step_at(position);
        for (int t = 0; t < step->touch_count; t++)
            before += stays(step->touches[t]) - (step->touches[t].role != WRITES);
        counts[position] = before;
    }
}

/* A life that ends k periods after it begins crosses the start of the period k times. */
static void count_all_live(int *counts)
{
    int crossing = 0, sum = 0;
    for (int position = 0; position < now.length; position++) {
        const struct step *step = step_at(position);
        for (int t = 0; t < step->touch_count; t++) {
            int change = stays(step->touches[t]) - (step->touches[t].role != WRITES);
            crossing -= change * (step->stage + step->touches[t].lag);
            sum += change;
        }
        counts[position] = sum;
    }
    for (int position = 0; position < now.length; position++)
        counts[position] += crossing;
}

static int excess(const int *counts, int from, int to)
{
    int total = 0;
    for (int position = from; position < to; position++)
        total += counts[position] > REGISTERS ? counts[position] - REGISTERS : 0;
    return total;
}

/* Cycles lost just before each of these positions: a load before arithmetic, or after a store. */
static int stalls(int from, int to)
{
    int total = 0;
    enum kind before = step_at((from ? from : now.length) - 1)->kind;
    for (int position = from; position < to; position++) {
        enum kind kind = step_at(position)->kind;
        total += (before == LOAD && kind == COMPUTE) || (before == STORE && kind == LOAD);
        before = kind;
    }
    return total;
}

static double cost(const int *counts, int from, int to)
{
    return to - from + stalls(from, to) + penalty * excess(counts, from, to);
}

static bool depends(const struct step *a, const struct step *b)
{
    for (const struct touch *s = a->touches; s < a->touches + a->touch_count; s++)
        for (const struct touch *t = b->touches; t < b->touches + b->touch_count; t++)
            if (s->word == t->word && a->stage + s->lag == b->stage + t->lag &&
                (s->role != t->role || s->role == WRITES))
                return true;
    return false;
}

static void set_order(const short *steps, int count, int start, int direction)
{
    for (int i = 0; i < count; i++) {
        now.order[start + i * direction] = steps[i];
        now.steps[steps[i]].position = start + i * direction;
    }
}

/* Carries a few neighbours across a window, along with every step that they cannot pass. */
static void try_reorder(void)
{
    int carried_count = random_below(2) ? 1 : 1 + random_below(5);
    int size = carried_count + 1 + random_below(random_below(8) ? 8 : MAX_WINDOW - 6);
    int from = 1 + random_below(now.length - size - 1), to = from + size;
    int direction = random_below(2) ? 1 : -1, start = direction > 0 ? from : to - 1;
    short original[MAX_WINDOW], carried[MAX_WINDOW], passed[MAX_WINDOW];
    int passed_count = 0;
    for (int i = 0, seeds = carried_count; i < size; i++) {
        short id = original[i] = now.order[start + i * direction];
        bool blocks = false;
        for (int c = 0; i >= seeds && c < carried_count && !blocks; c++)
            blocks = depends(&now.steps[carried[c]], &now.steps[id]);
        if (i < seeds)
            carried[i] = id;
        else if (blocks)
            carried[carried_count++] = id;
        else
            passed[passed_count++] = id;
    }
    if (passed_count == 0)
        return;

    double before = cost(live, from, to + 1);
    set_order(passed, passed_count, start, direction);
    set_order(carried, carried_count, start + passed_count * direction, direction);
    int counts[MAX_STEPS];
    count_live(counts, from, to, live[from - 1]);
    counts[to] = live[to];
    if (accept(cost(counts, from, to + 1) - before))
        memcpy(&live[from], &counts[from], size * sizeof *live);
    else
        set_order(original, size, start, direction);
}

/* The word's last load, store or computation, or NULL. */
static const struct touch *last_touch(int word, enum kind kind)
{
    const struct touch *last = NULL, *touches = now.words[word].touches;
    for (const struct touch *t = touches; t < touches + now.words[word].touch_count; t++)
        if (now.steps[t->step].kind == kind && (kind != COMPUTE || t->role != READS) &&
            (!last || time_of(&now, *t) > time_of(&now, *last)))
            last = t;
    return last;
}

static bool remove_load(const struct step *load)
{
    int word = load->touches[0].word;
    round_remove(&now, load->touches[0].step);
    if (!last_touch(word, LOAD))
        round_remove(&now, last_touch(word, STORE)->step);
    return true;
}

static bool add_load(struct touch use)
{
    enum { REACH = 6 };
    const struct touch *store = last_touch(use.word, STORE);
    int ready = time_of(&now, store ? *store : *last_touch(use.word, COMPUTE));
    if (time_of(&now, use) - ready < 3 * REACH || now.length + 2 > MAX_STEPS ||
        now.words[use.word].touch_count + 2 > MAX_TOUCHES)
        return false;
    if (!store)
        round_insert(&now, STORE, use.word, ready + 1 + random_below(REACH));
    round_insert(&now, LOAD, use.word, time_of(&now, use) - random_below(REACH));
    return true;
}

/* Changes the order in which a parity takes in two words. */
static bool swap_addends(struct step *step, struct touch *use)
{
    const struct word *parity = &now.words[step->touches[0].word];
    struct touch other_sum = parity->touches[random_below(parity->touch_count)];
    struct step *other = &now.steps[other_sum.step];
    if (other == step || other->kind != COMPUTE || other_sum.role == READS)
        return false;
    struct touch *other_use = &other->touches[1 + random_below(other->touch_count - 1)];
    if (time_of(&now, *last_touch(use->word, COMPUTE)) > time_of(&now, *other_use) ||
        time_of(&now, *last_touch(other_use->word, COMPUTE)) > time_of(&now, *use))
        return false;
    round_swap_operands(&now, use, other_use);
    return true;
}

static bool rewrite(struct step *step)
{
    if (step->kind == LOAD)
        return remove_load(step);
    struct touch *use = &step->touches[1 + random_below(step->touch_count - 1)];
    bool sums_parity = step->touches[0].word >= P && step->touches[0].word < B;
    return sums_parity && random_below(2) ? swap_addends(step, use) : add_load(*use);
}

static void try_rewrite(void)
{
    static struct round original;
    struct step *step = step_at(random_below(now.length));
    if (step->kind == STORE || (step->kind == COMPUTE && step->touches[0].word >= N))
        return;
    original = now;
    double before = cost(live, 0, now.length);
    if (!rewrite(step))
        return;
    int counts[MAX_STEPS];
    count_all_live(counts);
    if (accept(cost(counts, 0, now.length) - before))
        memcpy(live, counts, sizeof live);
    else
        now = original;
}

static double between(double first, double last, double progress)
{
    return first * pow(last / first, progress);
}

static bool is_plane_order(const char *planes)
{
    bool complete = strlen(planes) == 10;
    for (char y = '0'; complete && y < '5'; y++)
        complete = memchr(planes, y, 5) && memchr(planes + 5, y, 5);
    return complete;
}

int main(int argc, char **argv)
{
    if (argc != 4 || !is_plane_order(argv[1])) {
        (void)fprintf(stderr,
                      "usage: anneal PLANES SEED MILLIONS_OF_MOVES, as in 4203142031 1 100\n");
        return 2;
    }
    round_init(&now, argv[1]);
    random_state = (strtoull(argv[2], NULL, 10) + 1) * UINT64_C(0x9e3779b97f4a7c15);
    long sweeps = strtol(argv[3], NULL, 10) * (1000000 / MOVES_PER_SWEEP);
    int fewest = INT_MAX;
    for (long sweep = 0; sweep < sweeps; sweep++) {
        double progress = (double)sweep / sweeps;
        temperature = between(FIRST_TEMPERATURE, LAST_TEMPERATURE, progress);
        penalty = between(FIRST_PENALTY, LAST_PENALTY, progress);
        round_rotate(&now, random_below(now.length));
        count_all_live(live);
        for (int move = 0; move < MOVES_PER_SWEEP; move++)
            move % 16 ? try_reorder() : try_rewrite();
        int cycles = now.length + stalls(0, now.length);
        if (cycles < fewest && excess(live, 0, now.length) == 0) {
            fewest = cycles;
            best = now;
        }
    }
    if (fewest == INT_MAX) {
        (void)fprintf(stderr, "no order fitted in the registers: try more moves or another seed\n");
        return 1;
    }
    printf("# %d cycles without iota, from: anneal %s %s %s\n", fewest, argv[1], argv[2], argv[3]);
    round_print(&best);
    return 0;
}
