/* The library functions that Tenon knows. This file is not preprocessed: each function starts a
   line, and is read alone, with `size_t` and `byte` defined. Those without a body are built in. */
double fabs(double);
float fabsf(float);
double sqrt(double);
float sqrtf(float);
double floor(double);
float floorf(float);
double ceil(double);
float ceilf(float);
double trunc(double);
float truncf(float);
double round(double);
float roundf(float);
double rint(double);
float rintf(float);
double nearbyint(double);
float nearbyintf(float);
_Bool __VERIFIER_nondet_bool(void);
char __VERIFIER_nondet_char(void);
unsigned char __VERIFIER_nondet_uchar(void);
short __VERIFIER_nondet_short(void);
unsigned short __VERIFIER_nondet_ushort(void);
unsigned __VERIFIER_nondet_uint(void);
unsigned __VERIFIER_nondet_unsigned(void);
long __VERIFIER_nondet_long(void);
unsigned long __VERIFIER_nondet_ulong(void);
long long __VERIFIER_nondet_longlong(void);
unsigned long long __VERIFIER_nondet_ulonglong(void);
size_t __VERIFIER_nondet_size_t(void);
float __VERIFIER_nondet_float(void);
double __VERIFIER_nondet_double(void);
size_t __tenon_distance(const void *, const void *);

void __builtin_unreachable(void) { __tenon_require(0); }
long __builtin_expect(long value, long expected) { return value; }
int abs(int n) { return n < 0 ? -n : n; }
long labs(long n) { return n < 0 ? -n : n; }
long long llabs(long long n) { return n < 0 ? -n : n; }
int __builtin_popcountll(unsigned long long n) {
  int count = 0;
  for (int i = 0; i < 64; i++) count += n >> i & 1;
  return count;
}
int __builtin_popcountl(unsigned long n) { return __builtin_popcountll(n); }
int __builtin_popcount(unsigned n) { return __builtin_popcountll(n); }
int __builtin_ctzll(unsigned long long n) { return __tenon_require(n), n ? __builtin_popcountll(~n & (n - 1)) : __VERIFIER_nondet_int(); }
int __builtin_ctzl(unsigned long n) { return __builtin_ctzll(n); }
int __builtin_ctz(unsigned n) { return __builtin_ctzll(n); }
int __builtin_clzll(unsigned long long n) {
  __tenon_require(n);
  for (int i = 1; i < 64; i *= 2) n |= n >> i;
  return n ? __builtin_popcountll(~n) : __VERIFIER_nondet_short();
}
int __builtin_clzl(unsigned long n) { return __builtin_clzll(n) - (64 - 8 * sizeof n); }
int __builtin_clz(unsigned n) { return __builtin_clzll(n) - (64 - 8 * sizeof n); }
unsigned short __builtin_bswap16(unsigned short n) { return (unsigned)n << 8 | n >> 8; }
__typeof__(0xffffffff) __builtin_bswap32(__typeof__(0xffffffff) n) { return n << 24 | (n & 0xff00) << 8 | (n >> 8 & 0xff00) | n >> 24; }
unsigned long long __builtin_bswap64(unsigned long long n) { return (unsigned long long)__builtin_bswap32(n) << 32 | __builtin_bswap32(n >> 32); }

/* C gives only the sign of a comparison, and only the truth of a test. */
int __tenon_sign(int n) { int any = __VERIFIER_nondet_int(); return (n < 0 && any < 0) || (n > 0 && any > 0) ? any : n; }
int __tenon_truth(int n) { int any = __VERIFIER_nondet_int(); return n && any ? any : n; }
int isdigit(int c) { return __tenon_truth(c >= '0' && c <= '9'); }
int isupper(int c) { return __tenon_truth(c >= 'A' && c <= 'Z'); }
int islower(int c) { return __tenon_truth(c >= 'a' && c <= 'z'); }
int isalpha(int c) { return __tenon_truth(isupper(c) || islower(c)); }
int isalnum(int c) { return __tenon_truth(isalpha(c) || isdigit(c)); }
int isxdigit(int c) { return __tenon_truth(isdigit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F')); }
int isspace(int c) { return __tenon_truth(c == ' ' || (c >= 9 && c <= 13)); }
int isprint(int c) { return __tenon_truth(c >= ' ' && c <= '~'); }
int toupper(int c) { return islower(c) ? c - 32 : c; }
int tolower(int c) { return isupper(c) ? c + 32 : c; }

double __builtin_inf(void) { return 1.0 / 0.0; }
float __builtin_inff(void) { return 1.0f / 0.0f; }
double __builtin_huge_val(void) { return 1.0 / 0.0; }
float __builtin_huge_valf(void) { return 1.0f / 0.0f; }
double nan(const char *payload) { return 0.0 / 0.0; }
float nanf(const char *payload) { return 0.0f / 0.0f; }
int isnan(double x) { return x != x; }
int isinf(double x) { return (x == 1.0 / 0.0) - (x == -1.0 / 0.0); }
int isfinite(double x) { return -1.0 / 0.0 < x && x < 1.0 / 0.0; }
/* The sign of a NaN is not modelled, so it may be either. */
int signbit(double x) { return x != x ? __VERIFIER_nondet_bool() : x < 0 || (x == 0 && 1 / x < 0); }
int __fpclassify(double x) { return x != x ? 0 : isinf(x) ? 1 : x == 0 ? 2 : fabs(x) < 0x1p-1022 ? 3 : 4; }
int __fpclassifyf(float x) { return x != 0 && fabsf(x) < 0x1p-126f ? 3 : __fpclassify(x); }
double copysign(double x, double y) { return signbit(y) ? -fabs(x) : fabs(x); }
float copysignf(float x, float y) { return signbit(y) ? -fabsf(x) : fabsf(x); }
double fmin(double x, double y) { return x < y || y != y ? x : y; }
float fminf(float x, float y) { return x < y || y != y ? x : y; }
double fmax(double x, double y) { return x > y || y != y ? x : y; }
float fmaxf(float x, float y) { return x > y || y != y ? x : y; }
double fdim(double x, double y) { return x <= y ? 0 : x - y; }
float fdimf(float x, float y) { return x <= y ? 0 : x - y; }
long lround(double x) { return round(x); }
long lroundf(float x) { return roundf(x); }
long lrint(double x) { return rint(x); }
long lrintf(float x) { return rintf(x); }
long long llround(double x) { return round(x); }
long long llroundf(float x) { return roundf(x); }
long long llrint(double x) { return rint(x); }
long long llrintf(float x) { return rintf(x); }
double modf(double x, double *whole) { *whole = trunc(x); return copysign(isinf(x) ? 0 : x - trunc(x), x); }
float modff(float x, float *whole) { *whole = truncf(x); return copysignf(isinf(x) ? 0 : x - truncf(x), x); }

/* Long division: each difference is of numbers within a factor of two, and so exact. */
double fmod(double x, double y) {
  if (!isfinite(x) || y != y || y == 0) return 0.0 / 0.0;
  double rest = fabs(x), unit = fabs(y), step = unit;
  if (rest < unit) return x;
  while (step + step <= rest) step += step;
  for (; step >= unit && rest >= unit; step /= 2)
    if (rest >= step) rest -= step;
  return copysign(rest, x);
}
float fmodf(float x, float y) { return fmod(x, y); }

void *memcpy(void *to, const void *from, size_t n) {
  __tenon_require(__tenon_distance(to, from) >= n && __tenon_distance(from, to) >= n);
  for (size_t i = 0; i < n; i++) ((byte *)to)[i] = ((const byte *)from)[i];
  return to;
}
void *memmove(void *to, const void *from, size_t n) {
  if (__tenon_distance(to, from) < n)
    for (size_t i = n; i > 0; i--) ((byte *)to)[i - 1] = ((const byte *)from)[i - 1];
  else
    for (size_t i = 0; i < n; i++) ((byte *)to)[i] = ((const byte *)from)[i];
  return to;
}
void *memset(void *to, int value, size_t n) {
  for (size_t i = 0; i < n; i++) ((byte *)to)[i] = value;
  return to;
}
int memcmp(const void *a, const void *b, size_t n) {
  for (size_t i = 0; i < n; i++) {
    int difference = ((const byte *)a)[i] - ((const byte *)b)[i];
    if (difference) return __tenon_sign(difference);
  }
  return 0;
}
void *memchr(const void *bytes, int wanted, size_t n) {
  for (size_t i = 0; i < n; i++)
    if (((const byte *)bytes)[i] == (byte)wanted) return (byte *)bytes + i;
  return 0;
}
size_t strlen(const char *text) {
  size_t n = 0;
  while (text[n]) n++;
  return n;
}
size_t strnlen(const char *text, size_t most) {
  size_t n = 0;
  while (n < most && text[n]) n++;
  return n;
}
int strncmp(const char *a, const char *b, size_t n) {
  for (size_t i = 0; i < n; i++)
    if (a[i] != b[i] || !a[i]) return __tenon_sign((byte)a[i] - (byte)b[i]);
  return 0;
}
int strcmp(const char *a, const char *b) { return strncmp(a, b, -1); }
char *strcpy(char *to, const char *from) {
  for (size_t i = 0; (to[i] = from[i]); i++) {}
  return to;
}
char *strncpy(char *to, const char *from, size_t n) {
  size_t i = 0;
  for (; i < n && from[i]; i++) to[i] = from[i];
  for (; i < n; i++) to[i] = 0;
  return to;
}
char *strcat(char *to, const char *from) {
  strcpy(to + strlen(to), from);
  return to;
}
char *strncat(char *to, const char *from, size_t n) {
  char *end = to + strlen(to);
  for (size_t i = 0; i < n && from[i]; i++) *end++ = from[i];
  *end = 0;
  return to;
}
char *strchr(const char *text, int wanted) {
  for (; *text != (char)wanted; text++)
    if (!*text) return 0;
  return (char *)text;
}
char *strrchr(const char *text, int wanted) {
  const char *last = 0;
  do
    if (*text == (char)wanted) last = text;
  while (*text++);
  return (char *)last;
}
char *strstr(const char *text, const char *part) {
  size_t n = strlen(part);
  for (; strncmp(text, part, n); text++)
    if (!*text) return 0;
  return (char *)text;
}
