/* What the components of the Manual Refuel system share. Masses are in kilograms. */
#ifndef FUEL_H
#define FUEL_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { LEFT, CENTRE, RIGHT, SURGE, TANKS } TankIndex;
typedef enum { SHUT, OPEN } Valve;
typedef enum { NORMAL, FAILED } Status;
typedef enum { IDLE, IN_PROCESS, ABORT } Mode;
typedef enum { LAMP_OFF, LAMP_GREEN, LAMP_RED } Lamp;

/* The most that a pump moves in one cycle. */
#define PUMP_RATE 60
/* The level at which a float shuts an inlet whose valve has failed. */
#define SAFE_MASS 400

#endif
