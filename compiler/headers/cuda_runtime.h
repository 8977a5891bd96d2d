// The prelude has what kernels use of this header.
#pragma once
