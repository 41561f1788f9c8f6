/* Keeps a value between the parameters LOW and HIGH. */
#include <stdint.h>

int32_t limit(int32_t iValue)
{
    //@ cost 1..2;
    if (iValue < LOW)
        return LOW;
    return iValue > HIGH ? HIGH : iValue;
}
