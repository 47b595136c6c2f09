#pragma once

#include <umem/backend/opencl/facts.hpp>
#include <umem/backend/opencl/svm_buffers.hpp>
#include <umem/backend/system_memory.hpp>

#include <cstdint>
#include <span>

namespace umem::detail {

using opencl_events = std::span<const cl_event>;

inline cl_uint opencl_count(opencl_events events) {
    return static_cast<cl_uint>(events.size());
}

inline const cl_event* opencl_list(opencl_events events) {
    return events.empty() ? nullptr : events.data();
}

/// The OpenCL calls that differ by the kind of memory. Thread-safe.
class opencl_memory : public opencl_svm_buffers {
public:
    /// `device` is null if there are several.
    opencl_memory(cl_context context, cl_device_id device, const opencl_facts& known)
        : opencl_svm_buffers(context, known.rect_reach), context_(context), device_(device),
          facts_(known) {}

    /// A device without 64-bit integers takes no alignment above 64, so umem's must be checked.
    driver_status allocate(allocation& memory, cl_command_queue own) const {
        driver_status outcome = allocate_by_kind(memory, own);
        if (outcome.code == CL_SUCCESS && facts_.largest_type < alignment &&
            reinterpret_cast<std::uintptr_t>(memory.base) % alignment != 0) {
            free(memory, own);
            outcome = {"an allocation aligned to 128 bytes", CL_MEM_OBJECT_ALLOCATION_FAILURE};
        }
        return outcome;
    }

    void free(const allocation& memory, cl_command_queue own) const {
        auto* buffer = static_cast<cl_mem>(memory.token);
        if (memory.kind == memory_kind::staging) {
            unmap_staging(memory, own);
        }
        if (buffer != nullptr) {
            clReleaseMemObject(buffer);
        }
        if (opencl_is_usm(memory.kind)) {
            facts_.usm.free(context_, memory.base);
        } else if (opencl_is_svm(memory.kind)) {
            clSVMFree(context_, memory.base);
        } else if (memory.kind == memory_kind::system) {
            free_system(memory);
        }
    }

    driver_status copy(cl_command_queue queue, const operand& to, const operand& from,
                       std::size_t bytes, opencl_events after, cl_event* done) const {
        const bool usm = opencl_is_usm(to.kind) || opencl_is_usm(from.kind) || !facts_.has_svm;
        if (usm && facts_.usm.copy == nullptr) {
            return {"a copy with neither SVM nor USM", CL_INVALID_OPERATION};
        }
        return {usm ? "clEnqueueMemcpyINTEL" : "clEnqueueSVMMemcpy",
                (usm ? facts_.usm.copy
                     : clEnqueueSVMMemcpy)(queue, CL_FALSE, to.pointer, from.pointer, bytes,
                                           opencl_count(after), opencl_list(after), done)};
    }

    driver_status fill(cl_command_queue queue, const operand& to,
                       std::span<const std::byte> pattern, std::size_t bytes) const {
        if (facts_.leaks_svm_commands && opencl_is_svm(to.kind)) {
            return fill_buffer(queue, to, pattern, bytes);
        }
        const bool usm = opencl_is_usm(to.kind);
        return {usm ? "clEnqueueMemFillINTEL" : "clEnqueueSVMMemFill",
                (usm ? facts_.usm.fill : clEnqueueSVMMemFill)(
                    queue, to.pointer, pattern.data(), pattern.size(), bytes, 0, nullptr, nullptr)};
    }

    driver_status migrate(cl_command_queue queue, const operand& at, std::size_t bytes,
                          location to) const {
        const cl_mem_migration_flags flags = to == location::host ? CL_MIGRATE_MEM_OBJECT_HOST : 0;
        const void* pointer = at.pointer;
        if (opencl_is_svm(at.kind) && facts_.version >= opencl_version{2, 1} &&
            !facts_.leaks_svm_commands) {
            return {"clEnqueueSVMMigrateMem",
                    clEnqueueSVMMigrateMem(queue, 1, &pointer, &bytes, flags, 0, nullptr, nullptr)};
        }
        if (at.kind != memory_kind::usm_shared) {
            return {};
        }
        const cl_int code = facts_.usm.migrate(queue, pointer, bytes, flags, 0, nullptr, nullptr);
        // Before version 1.2.0, the extension may refuse the flags that mean the device.
        return {"clEnqueueMigrateMemINTEL", code == CL_INVALID_VALUE && flags == 0 ? 0 : code};
    }

    driver_status advise(cl_command_queue queue, const operand& at, std::size_t bytes,
                         cl_mem_advice_intel advice) const {
        if (at.kind != memory_kind::usm_shared) {
            return {};
        }
        return {"clEnqueueMemAdviseINTEL",
                facts_.usm.advise(queue, at.pointer, bytes, advice, 0, nullptr, nullptr)};
    }

protected:
    [[nodiscard]] const opencl_facts& facts() const { return facts_; }

private:
    static constexpr cl_uint alignment = 128;

    driver_status allocate_by_kind(allocation& memory, cl_command_queue own) const {
        cl_int code = CL_SUCCESS;
        switch (memory.kind) {
        case memory_kind::usm_host:
            memory.base = facts_.usm.allocate_host(context_, nullptr, memory.bytes,
                                                   facts_.largest_type, &code);
            return {"clHostMemAllocINTEL", code};
        case memory_kind::usm_device:
            memory.base = facts_.usm.allocate_device(context_, device_, nullptr, memory.bytes,
                                                     facts_.largest_type, &code);
            return {"clDeviceMemAllocINTEL", code};
        case memory_kind::usm_shared:
            memory.base = facts_.usm.allocate_shared(context_, device_, nullptr, memory.bytes,
                                                     facts_.largest_type, &code);
            return {"clSharedMemAllocINTEL", code};
        case memory_kind::staging:
            return allocate_staging(memory, own);
        case memory_kind::system:
            return allocate_system(memory, CL_OUT_OF_HOST_MEMORY);
        default:
            return allocate_svm(memory);
        }
    }

    /// clSVMAlloc gives no code.
    driver_status allocate_svm(allocation& memory) const {
        cl_svm_mem_flags flags = CL_MEM_READ_WRITE;
        if (memory.kind == memory_kind::fine_grain) {
            flags |= CL_MEM_SVM_FINE_GRAIN_BUFFER | (memory.atomics ? CL_MEM_SVM_ATOMICS : 0);
        }
        memory.base = clSVMAlloc(context_, flags, memory.bytes, facts_.largest_type);
        return {"clSVMAlloc",
                memory.base != nullptr ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE};
    }

    /// A buffer in host memory that stays mapped, so its address never changes.
    driver_status allocate_staging(allocation& memory, cl_command_queue own) const {
        cl_int code = CL_SUCCESS;
        cl_mem buffer = clCreateBuffer(context_, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                       memory.bytes, nullptr, &code);
        if (code != CL_SUCCESS) {
            return {"clCreateBuffer", code};
        }
        memory.base = clEnqueueMapBuffer(own, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                         memory.bytes, 0, nullptr, nullptr, &code);
        if (code == CL_SUCCESS) {
            memory.token = buffer;
        } else {
            clReleaseMemObject(buffer);
        }
        return {"clEnqueueMapBuffer", code};
    }

    /// PoCL never frees a buffer that is still mapped.
    static void unmap_staging(const allocation& memory, cl_command_queue own) {
        constexpr int attempts = 3;
        cl_int code = CL_OUT_OF_RESOURCES;
        for (int attempt = 0; attempt < attempts && code != CL_SUCCESS; ++attempt) {
            code = clEnqueueUnmapMemObject(own, static_cast<cl_mem>(memory.token), memory.base, 0,
                                           nullptr, nullptr);
        }
        clFinish(own);
    }

    cl_context context_;
    cl_device_id device_;
    opencl_facts facts_;
};

} // namespace umem::detail
