#include <stdbool.h>

void work(bool slow)
{
    //@ cost 1..2;
    if (slow) {
        //@ cost 10;
    }
}

int plain(int x) { return x; }
