#include <stdbool.h>
#include <stdlib.h>

static const int TABLE[3] = {10, 20, 30};
const int SCALE = 3;
int target, *alias = &target;
volatile int port;
int history[3];
struct { unsigned ready : 1, code : 3; } bits = {0, 5};
bool done;

int look(int i) { return TABLE[i]; }
unsigned char take(void) { static unsigned char taken; return ++taken; }
void poke(int v) { *alias = v; }
bool drift(void) { int first = port; return first != port; }
void record(int i, int v) { history[i] = v; }
void flag(void) { bits.ready = 1; done = true; }
int halt(int x) { if (x >= 5) abort(); return x; }
