#pragma once

#include <umem/backend/concept.hpp>
#include <umem/backend/opencl/api.hpp>

#include <array>
#include <memory>
#include <mutex>
#include <span>

namespace umem::detail {

inline bool opencl_is_usm(memory_kind kind) {
    return kind == memory_kind::usm_host || kind == memory_kind::usm_device ||
           kind == memory_kind::usm_shared;
}

/// Device-only memory is coarse-grained SVM that is never mapped.
inline bool opencl_is_svm(memory_kind kind) {
    return kind == memory_kind::coarse_grain || kind == memory_kind::fine_grain ||
           kind == memory_kind::device;
}

/// The commands that go through a buffer over SVM. Thread-safe.
class opencl_svm_buffers {
public:
    opencl_svm_buffers(cl_context context, std::size_t rect_reach)
        : context_(context), rect_reach_(rect_reach) {}

    /// Only buffers have 2D copies. SVM can back a buffer and USM cannot, and within one buffer
    /// the pitches must agree.
    static bool can_copy_rows(const operand& to, const operand& from) {
        return (opencl_is_svm(to.kind) || opencl_is_svm(from.kind)) && !opencl_is_usm(to.kind) &&
               !opencl_is_usm(from.kind) &&
               (to.allocation_base != from.allocation_base || to.pitch == from.pitch);
    }

    driver_status copy_rows(cl_command_queue queue, const operand& to, const operand& from,
                            std::size_t row_bytes, std::size_t rows) const {
        if (!is_within_reach(to, rows) || !is_within_reach(from, rows)) {
            return copy_each_row(queue, to, from, row_bytes, rows);
        }
        buffer_view target;
        buffer_view source;
        for (const cl_int code : {view(to, target), view(from, source)}) {
            if (code != CL_SUCCESS) {
                return {"clCreateBuffer", code};
            }
        }
        const std::array<std::size_t, 3> region{row_bytes, rows, 1};
        if (source.buffer == nullptr) {
            return {"clEnqueueWriteBufferRect",
                    clEnqueueWriteBufferRect(queue, target.buffer, CL_FALSE, target.origin.data(),
                                             source.origin.data(), region.data(), to.pitch, 0,
                                             from.pitch, 0, from.pointer, 0, nullptr, nullptr)};
        }
        if (target.buffer == nullptr) {
            return {"clEnqueueReadBufferRect",
                    clEnqueueReadBufferRect(queue, source.buffer, CL_FALSE, source.origin.data(),
                                            target.origin.data(), region.data(), from.pitch, 0,
                                            to.pitch, 0, to.pointer, 0, nullptr, nullptr)};
        }
        const cl_int code = clEnqueueCopyBufferRect(
            queue, source.buffer, target.buffer, source.origin.data(), target.origin.data(),
            region.data(), from.pitch, 0, to.pitch, 0, 0, nullptr, nullptr);
        // PoCL takes some rows that only interleave for an overlap.
        return code == CL_MEM_COPY_OVERLAP ? copy_each_row(queue, to, from, row_bytes, rows)
                                           : driver_status{"clEnqueueCopyBufferRect", code};
    }

protected:
    driver_status fill_buffer(cl_command_queue queue, const operand& to,
                              std::span<const std::byte> pattern, std::size_t bytes) const {
        buffer_view target;
        if (const cl_int code = view(to, target); code != CL_SUCCESS) {
            return {"clCreateBuffer", code};
        }
        return {"clEnqueueFillBuffer",
                clEnqueueFillBuffer(queue, target.buffer, pattern.data(), pattern.size(),
                                    target.origin[0], bytes, 0, nullptr, nullptr)};
    }

private:
    /// With no buffer: host memory.
    struct buffer_view {
        cl_mem buffer = nullptr;
        std::array<std::size_t, 3> origin{};
    };

    /// Where a side begins in its buffer, or 0 if it needs none.
    static std::size_t offset_of(const operand& side) {
        return opencl_is_svm(side.kind)
                   ? static_cast<std::size_t>(static_cast<std::byte*>(side.pointer) -
                                              static_cast<std::byte*>(side.allocation_base))
                   : 0;
    }

    [[nodiscard]] bool is_within_reach(const operand& side, std::size_t rows) const {
        const std::size_t offset = offset_of(side);
        return offset <= rect_reach_ && side.pitch * rows <= rect_reach_ - offset;
    }

    static driver_status copy_each_row(cl_command_queue queue, const operand& to,
                                       const operand& from, std::size_t row_bytes,
                                       std::size_t rows) {
        cl_int code = CL_SUCCESS;
        for (std::size_t row = 0; row < rows && code == CL_SUCCESS; ++row) {
            code = clEnqueueSVMMemcpy(queue, CL_FALSE,
                                      static_cast<std::byte*>(to.pointer) + (row * to.pitch),
                                      static_cast<std::byte*>(from.pointer) + (row * from.pitch),
                                      row_bytes, 0, nullptr, nullptr);
        }
        return {"clEnqueueSVMMemcpy", code};
    }

    /// An SVM allocation gets one buffer for life, since overlapping ones are undefined.
    cl_int view(const operand& side, buffer_view& seen) const {
        if (!opencl_is_svm(side.kind)) {
            return CL_SUCCESS;
        }
        void* known = side.token->load(std::memory_order_acquire);
        if (known == nullptr) {
            const std::lock_guard lock(*making_view_);
            known = side.token->load(std::memory_order_acquire);
            if (known == nullptr) {
                cl_int code = CL_SUCCESS;
                known = clCreateBuffer(context_, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                       side.allocation_bytes, side.allocation_base, &code);
                if (code != CL_SUCCESS) {
                    return code;
                }
                side.token->store(known, std::memory_order_release);
            }
        }
        seen = {static_cast<cl_mem>(known), {offset_of(side), 0, 0}};
        return CL_SUCCESS;
    }

    cl_context context_;
    std::size_t rect_reach_;
    std::unique_ptr<std::mutex> making_view_ = std::make_unique<std::mutex>();
};

} // namespace umem::detail
