// The runtime's whole memory layer: one heap for each of HIP's sorts of memory.
#pragma once

#include <umem/opencl.hpp>

#include <optional>
#include <span>
#include <vector>

namespace mini_hip {

using device = umem::device<umem::opencl>;
using queue = umem::queue<umem::opencl>;

/// Thread-safe, as umem's heaps are. Failures throw `umem::exception`.
class memory {
public:
    explicit memory(const device& gpu)
        : gpu_(gpu), on_device_(umem::make_heap<umem::DeviceOnly>(gpu).value()),
          managed_(umem::make_heap<umem::CoarseGrainMapped>(gpu).value()),
          pinned_(umem::make_heap<umem::PinnedHost>(gpu, {.copies_only = true}).value()) {}

    /// hipMalloc
    [[nodiscard]] void* allocate(std::size_t bytes) const {
        return on_device_.allocate(bytes).value();
    }

    /// hipMallocManaged, as on a device without concurrent managed access: once work on any of it
    /// is enqueued, the host may touch none of it until it has waited.
    [[nodiscard]] void* allocate_managed(std::size_t bytes) const {
        return managed_.allocate(bytes).value();
    }

    /// hipHostMalloc. It is for copies, since not every OpenCL device can use it in a kernel.
    [[nodiscard]] void* allocate_pinned(std::size_t bytes) const {
        return pinned_.allocate(bytes).value();
    }

    /// hipMallocAsync. The block may be one that earlier work on the queue is still using.
    [[nodiscard]] void* allocate_on(const queue& on, std::size_t bytes) const {
        return on_device_.allocate_on(on, bytes).value();
    }

    /// hipFree and hipHostFree, except that they do not wait. Pending work keeps its memory.
    void free(void* pointer) const {
        if (pointer != nullptr) {
            heap_of(pointer).deallocate(pointer).value();
        }
    }

    /// hipFreeAsync
    void free_on(const queue& on, void* pointer) const {
        if (pointer != nullptr) {
            heap_of(pointer).deallocate_on(on, pointer).value();
        }
    }

    /// What a kernel with these pointer arguments may touch. It can follow stored pointers, so
    /// that is the whole heap of each.
    [[nodiscard]] std::vector<umem::use> reach_of(std::span<const void* const> arguments) const {
        std::vector<umem::use> uses;
        for (const void* pointer : arguments) {
            if (pointer == nullptr) {
                continue;
            }
            const heap& home = heap_of(pointer);
            if (home == pinned_) {
                refuse(umem::errc::invalid_argument, "a kernel cannot use pinned memory");
            }
            uses.push_back(umem::read_write(home));
        }
        return uses;
    }

private:
    using heap = umem::basic_heap<umem::opencl>;

    [[noreturn]] static void refuse(umem::errc code, const char* why) {
        throw umem::exception(umem::error(code, why));
    }

    [[nodiscard]] const heap& heap_of(const void* pointer) const {
        if (const std::optional<umem::block_info> block = gpu_.find(pointer)) {
            for (const heap* candidate : {&on_device_, &managed_, &pinned_}) {
                if (candidate->id() == block->heap) {
                    return *candidate;
                }
            }
        }
        refuse(umem::errc::unknown_pointer, "the pointer is not in memory of this runtime");
    }

    device gpu_;
    heap on_device_;
    heap managed_;
    heap pinned_;
};

} // namespace mini_hip
