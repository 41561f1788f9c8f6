/* What the parts of the battery pack share. */
#ifndef BATTERY_H
#define BATTERY_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { OFF, PRECHARGING, ON, UNLOADING } Mode;
typedef enum { HOLD, PRECHARGE, CLOSE, OPEN } Command;

#define MOST_AMPS 400
#define MOST_CELSIUS 60

#endif
