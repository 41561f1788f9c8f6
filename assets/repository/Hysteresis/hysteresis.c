/* A comparator with the two thresholds LOW and HIGH, which are parameters. */
#include <stdbool.h>
#include <stdint.h>

static bool on;

bool compare(int32_t iValue)
{
    //@ cost 1..2;
    if (iValue > HIGH)
        on = true;
    else if (iValue < LOW)
        on = false;
    return on;
}
