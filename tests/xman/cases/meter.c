static int total, step;
static unsigned clears;

void start(void) { step = 2; }

int add(int amount)
{
    total = total + amount > LIMIT ? LIMIT : total + amount;
    return total;
}

void clear(void)
{
    total = 0;
    clears++;
}
