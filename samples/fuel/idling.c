/* Waits for the operator. */
#include "fuel.h"

Lamp idle(void)
{
    //@ cost 1..2;
    return LAMP_OFF;
}
