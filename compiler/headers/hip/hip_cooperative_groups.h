#pragma once

#include <cooperative_groups/scan.h>
#include <hip/hip_runtime.h>
