/* The median of three readings. */
#include <stdint.h>

int32_t vote(const int32_t iValues[3])
{
    //@ cost 1..3;
    const int32_t low = iValues[0] < iValues[1] ? iValues[0] : iValues[1];
    const int32_t high = iValues[0] < iValues[1] ? iValues[1] : iValues[0];

    if (iValues[2] < low)
        return low;
    return iValues[2] > high ? high : iValues[2];
}
