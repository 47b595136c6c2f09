// HIP's NVIDIA headers declare the graph calls only for nvcc. These are the ones that tests make.
#pragma once

#include <hip/hip_runtime_api.h>

#if defined(__HIP_PLATFORM_NVIDIA__) && !defined(__CUDACC__)
#define hipStreamBeginCapture(...) hipCUDAErrorTohipError(cudaStreamBeginCapture(__VA_ARGS__))
#define hipThreadExchangeStreamCaptureMode(mode)                                                   \
    hipCUDAErrorTohipError(cudaThreadExchangeStreamCaptureMode(mode))
#define hipStreamEndCapture(...) hipCUDAErrorTohipError(cudaStreamEndCapture(__VA_ARGS__))
#define hipGraphInstantiate(made, graph, ...)                                                      \
    hipCUDAErrorTohipError(cudaGraphInstantiate(made, graph, 0))
#define hipGraphGetNodes(...) hipCUDAErrorTohipError(cudaGraphGetNodes(__VA_ARGS__))
#define hipGraphLaunch(...) hipCUDAErrorTohipError(cudaGraphLaunch(__VA_ARGS__))
#define hipGraphDestroy(...) hipCUDAErrorTohipError(cudaGraphDestroy(__VA_ARGS__))
#define hipGraphExecDestroy(...) hipCUDAErrorTohipError(cudaGraphExecDestroy(__VA_ARGS__))
#endif
