/* Works out the flows between the four tanks for one cycle. */
#include "fuel.h"

#define WINGS 2

static int32_t pumped_from(int32_t mass)
{
    return mass < PUMP_RATE ? mass : PUMP_RATE;
}

void balance(const int32_t iMass[TANKS], const Valve iValve[TANKS], int32_t oAddedMass[TANKS])
{
    //@ cost 2..8;
    const bool left_open = iValve[LEFT] == OPEN;
    const bool right_open = iValve[RIGHT] == OPEN;

    /* The centre tank feeds the wings whose inlets are open. */
    const int32_t supply = left_open || right_open ? pumped_from(iMass[CENTRE]) : 0;
    int32_t to_left = left_open ? supply : 0;
    int32_t to_right = right_open ? supply : 0;
    if (left_open && right_open) {
        to_left = supply / WINGS;
        to_right = supply / WINGS;
        /* The lighter wing takes what does not divide evenly. */
        if (iMass[LEFT] <= iMass[RIGHT])
            to_left += supply % WINGS;
        else
            to_right += supply % WINGS;
    }

    /* The surge tank drains back into the centre tank. */
    const int32_t drained = iValve[CENTRE] == OPEN ? pumped_from(iMass[SURGE]) : 0;

    oAddedMass[LEFT] = to_left;
    oAddedMass[CENTRE] = drained - supply;
    oAddedMass[RIGHT] = to_right;
    oAddedMass[SURGE] = -drained;
}
