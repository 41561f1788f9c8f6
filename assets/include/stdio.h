#pragma once
#include <stddef.h>
typedef struct __file FILE;
extern FILE *stdin, *stdout, *stderr;
#define EOF (-1)
int printf(const char *, ...), fprintf(FILE *, const char *, ...);
int sprintf(char *, const char *, ...), snprintf(char *, size_t, const char *, ...);
int scanf(const char *, ...), sscanf(const char *, const char *, ...);
int puts(const char *), putchar(int), getchar(void), fflush(FILE *);
