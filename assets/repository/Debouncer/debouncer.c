/* Ignores a switch until it has read the same for the parameter SAMPLES calls. */
#include <stdbool.h>
#include <stdint.h>

static bool stable;
static int32_t streak;

bool sample(bool iLevel)
{
    //@ cost 1..2;
    if (iLevel == stable) {
        streak = 0;
    } else if (++streak == SAMPLES) {
        stable = iLevel;
        streak = 0;
    }
    return stable;
}
