#pragma once
int isdigit(int), isupper(int), islower(int), isalpha(int), isalnum(int), isxdigit(int);
int isspace(int), isprint(int), toupper(int), tolower(int);
