/* Counts up to the parameter LIMIT, and never wraps. */
#include <stdint.h>

static int32_t events;

int32_t increment(void)
{
    //@ cost 1;
    if (events < LIMIT)
        events++;
    return events;
}

void reset(void)
{
    //@ cost 1;
    events = 0;
}
