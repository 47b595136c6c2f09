#pragma once

#include <common/sampling.hpp>

#include <cuda_runtime_api.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <thread>

namespace bench {

/// cudaMallocAsync and cudaFreeAsync on one stream.
class cuda_stream_pool {
public:
    static bool has_gpu() {
        int count = 0;
        return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
    }

    cuda_stream_pool() {
        // By default the pool gives its memory back at each wait, which no runtime would allow.
        cudaMemPool_t pool = nullptr;
        std::uint64_t keep_everything = std::numeric_limits<std::uint64_t>::max();
        check(cudaDeviceGetDefaultMemPool(&pool, 0));
        check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything));
        check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    }
    cuda_stream_pool(const cuda_stream_pool&) = delete;
    cuda_stream_pool& operator=(const cuda_stream_pool&) = delete;
    ~cuda_stream_pool() { cudaStreamDestroy(stream_); }

    void allocate_and_free(std::size_t bytes) {
        void* block = nullptr;
        check(cudaMallocAsync(&block, bytes, stream_));
        check(cudaFreeAsync(block, stream_));
    }

    double with_work_pending(auto timed) {
        released_ = false;
        check(cudaLaunchHostFunc(stream_, hold_stream, &released_));
        const double elapsed = timed();
        released_ = true;
        return elapsed;
    }

    void finish() { check(cudaStreamSynchronize(stream_)); }

private:
    static void check(cudaError_t status) {
        if (status != cudaSuccess) {
            throw std::runtime_error(std::string("CUDA failed: ") + cudaGetErrorString(status));
        }
    }

    /// Gives up after a while, in case the driver makes an allocation wait for the stream.
    static void hold_stream(void* released) {
        const auto deadline = clock::now() + std::chrono::milliseconds(100);
        while (!*static_cast<std::atomic<bool>*>(released) && clock::now() < deadline) {
            std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
    }

    cudaStream_t stream_ = nullptr;
    std::atomic<bool> released_{false};
};

} // namespace bench
