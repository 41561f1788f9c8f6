#include "battery.h"

Mode mode = OFF;
/* The calls that the load still has to fall away, so that the contactor draws no arc. */
uint8_t grace = 0;

void decide(bool wanted, bool charged, bool fault, Command *command) {
    bool stop = fault || !wanted;
    *command = HOLD;
    switch (mode) {
    case OFF:
        if (!stop) {
            mode = PRECHARGING;
            *command = PRECHARGE;
        }
        break;
    case PRECHARGING:
        if (stop) {
            mode = OFF;
            *command = OPEN;
        } else if (charged) {
            mode = ON;
            *command = CLOSE;
        }
        break;
    case ON:
        if (stop) {
            mode = UNLOADING;
            grace = GRACE;
        }
        break;
    case UNLOADING:
        if (grace > 0) {
            grace--;
        } else {
            mode = OFF;
            *command = OPEN;
        }
        break;
    }
}
