#pragma once

#include <umem/backend/concept.hpp>
#include <umem/backend/opencl/inspect.hpp>

#include <span>
#include <utility>

namespace umem {

/// The OpenCL backend. `umem::backend` says what each call does. Thread-safe, as OpenCL is.
class opencl {
public:
    using context_type = cl_context;
    using device_type = cl_device_id;
    using queue_type = cl_command_queue;
    using event_type = cl_event;
    using status_type = cl_int;
    using event_list = std::span<const cl_event>;

    static result<opencl> open(cl_context context, cl_device_id device) {
        if (context == nullptr || device == nullptr) {
            return detail::fail(errc::invalid_argument, "the ",
                                context == nullptr ? "context" : "device", " is null");
        }
        result<capabilities> offered = detail::opencl_capabilities(context, device);
        UMEM_TRY(offered);
        // The context keeps its devices alive.
        UMEM_TRY(detail::opencl_checked("clRetainContext", clRetainContext(context)));
        return opencl(context, device, std::move(offered).value());
    }

    void close() { clReleaseContext(context_); }

    [[nodiscard]] const capabilities& offers() const { return capabilities_; }

    result<bool> adopt_queue(cl_command_queue queue) {
        result<bool> in_order = detail::opencl_queue_order(queue, context_, device_);
        UMEM_TRY(in_order);
        UMEM_TRY(detail::opencl_checked("clRetainCommandQueue", clRetainCommandQueue(queue)));
        return in_order;
    }

    driver_status create_queue(cl_command_queue& queue) {
        cl_int code = CL_SUCCESS;
        queue = clCreateCommandQueueWithProperties(context_, device_, nullptr, &code);
        return {"clCreateCommandQueueWithProperties", code};
    }

    static void release_queue(cl_command_queue queue) { clReleaseCommandQueue(queue); }

    static driver_status flush(cl_command_queue queue) { return {"clFlush", clFlush(queue)}; }

    /// Device-only memory is coarse-grained SVM that is never mapped. clSVMAlloc gives no code.
    driver_status allocate(memory_kind /*kind*/, std::size_t bytes, void*& pointer) {
        constexpr cl_uint alignment = 128;
        pointer = clSVMAlloc(context_, CL_MEM_READ_WRITE, bytes, alignment);
        return {"clSVMAlloc", pointer != nullptr ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE};
    }

    void free(memory_kind /*kind*/, void* pointer) { clSVMFree(context_, pointer); }

    static driver_status map(cl_command_queue queue, void* pointer, std::size_t bytes,
                             event_list after, cl_event& done) {
        return {"clEnqueueSVMMap",
                clEnqueueSVMMap(queue, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, pointer, bytes,
                                count(after), list(after), &done)};
    }

    static driver_status unmap(cl_command_queue queue, void* pointer, std::size_t /*bytes*/,
                               event_list after, cl_event& done) {
        return {"clEnqueueSVMUnmap",
                clEnqueueSVMUnmap(queue, pointer, count(after), list(after), &done)};
    }

    static driver_status mark(cl_command_queue queue, cl_event& done) {
        return {"clEnqueueMarkerWithWaitList",
                clEnqueueMarkerWithWaitList(queue, 0, nullptr, &done)};
    }

    static driver_status barrier(cl_command_queue queue, event_list after) {
        return {"clEnqueueBarrierWithWaitList",
                clEnqueueBarrierWithWaitList(queue, count(after), list(after), nullptr)};
    }

    static driver_status copy(cl_command_queue queue, void* to, const void* from,
                              std::size_t bytes) {
        return {"clEnqueueSVMMemcpy",
                clEnqueueSVMMemcpy(queue, CL_FALSE, to, from, bytes, 0, nullptr, nullptr)};
    }

    static driver_status fill(cl_command_queue queue, void* to, std::span<const std::byte> pattern,
                              std::size_t bytes) {
        return {"clEnqueueSVMMemFill",
                clEnqueueSVMMemFill(queue, to, pattern.data(), pattern.size(), bytes, 0, nullptr,
                                    nullptr)};
    }

    static driver_status migrate(cl_command_queue queue, const void* pointer, std::size_t bytes,
                                 location to) {
        const cl_mem_migration_flags flags = to == location::host ? CL_MIGRATE_MEM_OBJECT_HOST : 0;
        return {"clEnqueueSVMMigrateMem",
                clEnqueueSVMMigrateMem(queue, 1, &pointer, &bytes, flags, 0, nullptr, nullptr)};
    }

    static driver_status query(cl_event event, command_state& state) {
        cl_int status = CL_QUEUED;
        const cl_int code =
            detail::opencl_info(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, status);
        state = {.ended = status <= CL_COMPLETE, .failure = std::min(status, CL_COMPLETE)};
        return {"clGetEventInfo", code};
    }

    static driver_status wait(cl_event event) {
        return {"clWaitForEvents", clWaitForEvents(1, &event)};
    }

    driver_status create_host_event(cl_event& event) {
        cl_int code = CL_SUCCESS;
        event = clCreateUserEvent(context_, &code);
        return {"clCreateUserEvent", code};
    }

    static driver_status signal(cl_event event) {
        return {"clSetUserEventStatus", clSetUserEventStatus(event, CL_COMPLETE)};
    }

    static void release_event(cl_event event) { clReleaseEvent(event); }

    static std::string_view code_name(int code) { return detail::opencl_code_name(code); }

    /// OpenCL has no code for a lost device. It is lost if an idle queue refuses a marker.
    static bool is_lost(int /*code*/, cl_command_queue idle) {
        if (idle == nullptr) {
            return false;
        }
        cl_event probe = nullptr;
        cl_int code = mark(idle, probe).code;
        if (code == CL_SUCCESS) {
            code = clFlush(idle);
            release_event(probe);
        }
        return code != CL_SUCCESS && code != CL_OUT_OF_HOST_MEMORY;
    }

private:
    opencl(cl_context context, cl_device_id device, capabilities offered)
        : context_(context), device_(device), capabilities_(std::move(offered)) {}

    static cl_uint count(event_list events) { return static_cast<cl_uint>(events.size()); }
    static const cl_event* list(event_list events) {
        return events.empty() ? nullptr : events.data();
    }

    cl_context context_;
    cl_device_id device_;
    capabilities capabilities_;
};

static_assert(backend<opencl>);

} // namespace umem
