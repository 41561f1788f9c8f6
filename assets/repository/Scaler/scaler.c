/* Applies the parameters GAIN and OFFSET to a value. */
#include <stdint.h>

int32_t scale(int32_t iValue)
{
    //@ cost 1..3;
    return iValue * GAIN + OFFSET;
}
