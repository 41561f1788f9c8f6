/* A fuel tank. CAPACITY is a parameter of the design. */
#include "fuel.h"

static int32_t mass = 300;

/* A valve that is shut but has failed may leak, so only the float limits what comes in. */
static int32_t max_mass(Valve valve, Status status)
{
    if (valve == SHUT && status == FAILED)
        return mass > SAFE_MASS ? mass : SAFE_MASS;
    return CAPACITY;
}

/* Adds fuel, or draws it if iAddedMass is negative. What does not fit overflows. */
void update(int32_t iAddedMass, Valve iValve, Status iValveStatus,
            int32_t *oMass, int32_t *oMaxMass, int32_t *oOverflow)
{
    //@ cost 1..5;
    const int32_t limit = max_mass(iValve, iValveStatus);
    const int32_t room = limit - mass;
    const int32_t accepted = iAddedMass < room ? iAddedMass : room;

    mass += accepted;
    *oMass = mass;
    *oMaxMass = limit;
    *oOverflow = iAddedMass - accepted;
}
