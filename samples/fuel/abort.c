/* Stops refuelling and warns the operator. */
#include "fuel.h"

Lamp stop(void)
{
    //@ cost 1..3;
    return LAMP_RED;
}
