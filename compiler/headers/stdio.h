// The prelude has printf. The rest is for the declarations of host code.
#pragma once

#define EOF (-1)

typedef struct _IO_FILE FILE;

// An inline __host__ __device__ function may name these, as long as no kernel calls it.
extern FILE *stdout, *stderr;
int fprintf(FILE* file, const char* format, ...);
int fflush(FILE* file);
int puts(const char* text);
