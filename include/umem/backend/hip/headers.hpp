// HIP's headers, and how this file is being compiled for them.
#pragma once

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

#if defined(__HIP_PLATFORM_NVIDIA__) || defined(__HIP_PLATFORM_NVCC__)
#define UMEM_HIP_ON_NVIDIA 1
#else
#define UMEM_HIP_ON_NVIDIA 0
#endif

// These flags change what a null stream means, and which functions the calls go to. Files that
// differ in them get different types, so that a linker cannot mix up their code.
#if UMEM_HIP_ON_NVIDIA ? defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)                               \
                       : defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#define UMEM_HIP_NULL_IS_PER_THREAD 1
#define UMEM_HIP_NAMESPACE per_thread_default
#else
#define UMEM_HIP_NULL_IS_PER_THREAD 0
#define UMEM_HIP_NAMESPACE legacy_default
#endif
