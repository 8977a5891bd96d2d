// The prelude has printf. The rest is for the declarations of host code.
#pragma once

#define EOF (-1)

typedef struct _IO_FILE FILE;
