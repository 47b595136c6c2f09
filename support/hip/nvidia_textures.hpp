// HIP 5.2's NVIDIA headers name three texture calls that CUDA 12 dropped. The build includes this
// before every file. Nothing calls them, so they need no definition.
#pragma once

#include <cuda_runtime_api.h>

cudaError_t cudaBindTexture(...);
cudaError_t cudaBindTexture2D(...);
cudaError_t cudaGetTextureAlignmentOffset(...);
