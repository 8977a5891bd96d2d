// Ends a test program at its first false condition.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define CHECK(...)                                                               \
  do {                                                                           \
    if (!(__VA_ARGS__)) {                                                        \
      fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #__VA_ARGS__); \
      exit(1);                                                                   \
    }                                                                            \
  } while (0)
