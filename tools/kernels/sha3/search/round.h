/* One period of an endless sequence of Keccak rounds, as an ordered list of steps. */
#ifndef ROUND_H
#define ROUND_H

#include <stdbool.h>

/* The words of one round, numbered from these bases. round.schedule explains the letters. */
enum { D = 0, P = 10, B = 20, N = 70, O = 120, WORDS = 170 };
enum { MAX_STEPS = 512, MAX_TOUCHES = 16 };

enum kind { UNUSED, COMPUTE, LOAD, STORE };
enum role { READS, WRITES, ACCUMULATES };

/* `lag` is 1 if the word is from the round before the step's own. */
struct touch {
    short step, word;
    char role, lag;
};

/* The step of round r runs at `position` in period r + stage. Its first touch is its result. */
struct step {
    enum kind kind;
    int position, stage, touch_count;
    struct touch touches[3];
};

struct round {
    int length;
    short order[MAX_STEPS];
    struct step steps[MAX_STEPS];
    struct word {
        int touch_count;
        struct touch touches[MAX_TOUCHES];
    } words[WORDS];
};

/* When the touch happens to the word of round 0, in steps from the start of period 0. */
static inline int time_of(const struct round *round, struct touch touch)
{
    const struct step *step = &round->steps[touch.step];
    return step->position + (step->stage + touch.lag) * round->length;
}

/* A valid start, which works through the planes in this order: five even halves, then five odd. */
void round_init(struct round *round, const char planes[10]);

/* Adds a load or store of the word of round 0, just before what now happens at `time` >= 0. */
void round_insert(struct round *round, enum kind kind, int word, int time);

void round_remove(struct round *round, int step);

/* Exchanges the words that two touches read. */
void round_swap_operands(struct round *round, struct touch *first, struct touch *second);

/* Begins the period at another position, which changes nothing in the endless sequence. */
void round_rotate(struct round *round, int position);

/* Writes the body of a round.schedule. */
void round_print(struct round *round);

#endif
