#pragma once
typedef signed char int8_t;
typedef unsigned char uint8_t;
#define INT8_C(n) n
#define UINT8_C(n) n
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_C(n) n
#define INT16_MAX 32767
#if __SIZEOF_INT__ == 2
typedef int int16_t;
typedef unsigned uint16_t;
typedef long int32_t;
typedef unsigned long uint32_t;
#define UINT16_C(n) n##U
#define INT32_C(n) n##L
#define UINT32_C(n) n##UL
#define UINT16_MAX 65535U
#define INT32_MAX 2147483647L
#define UINT32_MAX 4294967295UL
#else
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
#define UINT16_C(n) n
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define UINT16_MAX 65535
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#endif
#if __SIZEOF_LONG__ == 8
typedef long int64_t;
typedef unsigned long uint64_t;
#define INT64_C(n) n##L
#define UINT64_C(n) n##UL
#define INT64_MAX 9223372036854775807L
#define UINT64_MAX 18446744073709551615UL
#else
typedef long long int64_t;
typedef unsigned long long uint64_t;
#define INT64_C(n) n##LL
#define UINT64_C(n) n##ULL
#define INT64_MAX 9223372036854775807LL
#define UINT64_MAX 18446744073709551615ULL
#endif
#define INT8_MIN (-INT8_MAX - 1)
typedef int8_t int_least8_t, int_fast8_t;
typedef uint8_t uint_least8_t, uint_fast8_t;
#define INT16_MIN (-INT16_MAX - 1)
typedef int16_t int_least16_t, int_fast16_t;
typedef uint16_t uint_least16_t, uint_fast16_t;
#define INT32_MIN (-INT32_MAX - 1)
typedef int32_t int_least32_t, int_fast32_t;
typedef uint32_t uint_least32_t, uint_fast32_t;
#define INT64_MIN (-INT64_MAX - 1)
typedef int64_t int_least64_t, int_fast64_t;
typedef uint64_t uint_least64_t, uint_fast64_t;
typedef int64_t intmax_t;
typedef uint64_t uintmax_t;
#define INTMAX_C(n) INT64_C(n)
#define UINTMAX_C(n) UINT64_C(n)
#define INTMAX_MIN INT64_MIN
#define INTMAX_MAX INT64_MAX
#define UINTMAX_MAX UINT64_MAX
typedef __PTRDIFF_TYPE__ intptr_t;
typedef __SIZE_TYPE__ uintptr_t;
#if __SIZEOF_POINTER__ == 8
#define INTPTR_MAX INT64_MAX
#define UINTPTR_MAX UINT64_MAX
#elif __SIZEOF_POINTER__ == 4
#define INTPTR_MAX INT32_MAX
#define UINTPTR_MAX UINT32_MAX
#else
#define INTPTR_MAX INT16_MAX
#define UINTPTR_MAX UINT16_MAX
#endif
#define INTPTR_MIN (-INTPTR_MAX - 1)
#define PTRDIFF_MIN INTPTR_MIN
#define PTRDIFF_MAX INTPTR_MAX
#define SIZE_MAX UINTPTR_MAX
