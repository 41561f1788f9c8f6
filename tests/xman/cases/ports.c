#include <stdint.h>

typedef struct { int a, b; } Pair;
typedef enum { OFF, ON, AUTO = 3 } Mode;

int sensor, alarm;

void share(int total, int parts, int *each, int *left)
{
    *each = total / parts;
    *left = total - *each * parts;
}

uint8_t next(uint8_t n) { return n + 1; }
void swap(Pair *pair) { *pair = (Pair){pair->b, pair->a}; }
void reverse(int *v) { int first = v[0]; v[0] = v[2]; v[2] = first; }
void maybe(int go, int *out) { if (go) *out = 1; }
void sense(void) { alarm = sensor > 50 ? 7 : 0; }
int raise(int inflow) { return inflow + 20; }
Mode mode(int n) { return n; }
float half(float x) { return x / 2; }
