#pragma once

#include "opencl_session.hpp"

#include <umem/opencl.hpp>

#include <cstddef>

namespace support {

/// A coarse-grained heap and a queue, with the interface of `known_fix`, so that one program runs
/// on either. Failures throw.
class umem_memory {
public:
    using heap_type = umem::heap<umem::CoarseGrainMapped<umem::opencl>>;

    explicit umem_memory(const opencl_session& session, const umem::heap_options& options = {})
        : native_queue_(session.make_queue()),
          device_(umem::device<umem::opencl>::adopt(session.context(), session.device()).value()),
          queue_(device_.adopt(native_queue_.get()).value()),
          heap_(umem::make_heap<umem::CoarseGrainMapped>(device_, options).value()) {}

    [[nodiscard]] cl_command_queue queue() const { return native_queue_.get(); }
    [[nodiscard]] const heap_type& heap() const { return heap_; }

    [[nodiscard]] void* allocate(std::size_t bytes) { return heap_.allocate(bytes).value(); }
    void submit(auto command) { queue_.submit(command).value(); }
    void submit(std::span<const umem::use> uses, auto command) {
        queue_.submit(uses, command).value();
    }
    void finish() { queue_.finish().value(); }

private:
    owned_queue native_queue_;
    umem::device<umem::opencl> device_;
    umem::queue<umem::opencl> queue_;
    heap_type heap_;
};

} // namespace support
