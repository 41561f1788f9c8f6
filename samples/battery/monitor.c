#include "battery.h"

void check(int16_t amps, int16_t celsius, bool *fault) {
    *fault = amps > MOST_AMPS || amps < -MOST_AMPS || celsius > MOST_CELSIUS;
}
