/* The functions of the library. */
#include <assert.h>
#include <ctype.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  char text[16] = "ab", other[4];
  assert(strlen(strcat(text, "cdef")) == 6 && !strcmp(text, "abcdef") && strncmp(text, "abd", 3) < 0);
  assert(strchr(text, 'c') == text + 2 && strstr(text, "ef") == text + 4 && !strrchr(text, 'x'));
  memmove(text + 1, text, 3);
  strncpy(other, "z", sizeof other);
  assert(!memcmp(text, "aabcef", 7) && other[3] == 0 && memchr(text, 'e', 6) == &text[4]);
  struct { char a; long b; } left, right;
  memset(&left, 0, sizeof left);
  left.b = 5;
  memcpy(&right, &left, sizeof right);
  assert(!memcmp(&left, &right, sizeof left));
  int ones[3];
  memset(ones, 0xff, sizeof ones);
  assert(ones[2] == -1 && abs(-3) == 3 && toupper('q') == 'Q' && isspace('\t') && !isdigit('a'));

  double zero = 0, whole;
  assert(floor(-1.5) == -2 && ceilf(1.2f) == 2 && round(2.5) == 3 && rint(2.5) == 2 && lround(-2.5) == -3);
  assert(sqrt(2.25) == 1.5 && fmod(-7.5, 2) == -1.5 && modf(3.25, &whole) == 0.25 && whole == 3);
  assert(isnan(zero / zero) && isinf(DBL_MAX * 2) && signbit(-zero) && copysign(2, -zero) == -2);
  assert(fmax(NAN, 1) == 1 && fpclassify(FLT_MIN / 2) == FP_SUBNORMAL && 1 + FLT_EPSILON / 2 == 1);
  assert(__builtin_popcount(UINT_MAX) == 32 && __builtin_clz(8) == 28 && __builtin_ctzll(1LL << 40) == 40);
  assert(__builtin_bswap32(0x11223344) == 0x44332211 && __builtin_bswap64(1) == 1ULL << 56);
}
