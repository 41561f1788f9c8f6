#include "battery.h"

bool resistor = false;
bool closed = false;

void precharge(void) { resistor = true; }

void engage(void) {
    closed = true;
    resistor = false;
}

void release(void) {
    closed = false;
    resistor = false;
}

void hold(void) {}
