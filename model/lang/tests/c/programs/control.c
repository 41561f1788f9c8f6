/* Jumps, calls and the order of side effects. */
#include <assert.h>

static int log_;
static int mark(int n) { log_ = log_ * 10 + n; return n; }
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static int is_odd(int n);
static int is_even(int n) { return n == 0 || is_odd(n - 1); }
static int is_odd(int n) { return n != 0 && is_even(n - 1); }
static void swap(int *a, int *b) { int kept = *a; *a = *b; *b = kept; }
static int gcd(int a, int b) { if (a < b) swap(&a, &b); return b ? gcd(a % b, b) : a; }
static int old_style(a, b) char a; float b; { return a + (int)b; }

static int unrolled(int count) {
  int done = 0, rounds = (count + 3) / 4;
  switch (count % 4) {
  case 0: do { done++;
  case 3: done++;
  case 2: done++;
  case 1: done++; } while (--rounds > 0);
  }
  return done;
}

int main(void) {
  mark(0) && mark(1), mark(2) || mark(3), mark(4) ? mark(5) : mark(6);
  assert(log_ == 245);
  assert(fibonacci(10) == 55 && is_even(10) && !is_even(7) && gcd(12, 42) == 6);
  assert(old_style(300, 2.5) == 46 && unrolled(7) == 7 && unrolled(8) == 8);

  int i = 0, a[3] = {0}, sum = 0;
  a[i++] += 5;
  int x = a[1] = i = 2;
  assert(a[0] == 5 && a[1] == 2 && x == 2 && sizeof(i++) == sizeof(int) && i == 2);
  goto inside;
  for (i = 0; i < 4; i++) {
    sum += 10;
  inside:
    switch (i) { case 2: continue; default: }
    sum++;
  }
  assert(sum == 11);
  char varying[sum];
  varying[10] = 3;
  assert(sizeof varying == 11 && varying[10] == 3);
  assert(_Generic(1.0f, float: 1, default: 2) == 1 && _Generic('a', char: 1, default: 2) == 2);
  __asm__ volatile("" ::: "memory");
}
