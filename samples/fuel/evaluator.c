/* Chooses the mode of the next cycle. */
#include "fuel.h"

Mode evaluate(bool iRequested, bool iOverflow, Status iStatus)
{
    //@ cost 1..4;
    if (iOverflow || iStatus == FAILED)
        return ABORT;
    return iRequested ? IN_PROCESS : IDLE;
}
