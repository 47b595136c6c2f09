#pragma once

#include <umem/backend/opencl/finder.hpp>
#include <umem/backend/opencl/memory.hpp>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace umem::detail {

/// OpenCL's driver calls. `umem::backend` says what each does.
class opencl_calls : public opencl_memory, public opencl {
public:
    static result<opencl_calls> open(cl_context context, std::span<const cl_device_id> devices) {
        if (context == nullptr ||
            std::find(devices.begin(), devices.end(), nullptr) != devices.end()) {
            return fail(errc::invalid_argument, "the ", context == nullptr ? "context" : "device",
                        " is null");
        }
        opencl_facts facts;
        result<capabilities> offered = opencl_read_facts(context, devices, facts);
        UMEM_TRY(offered);
        opencl_calls made(context, devices, facts, std::move(offered).value());
        // The context keeps its devices alive.
        UMEM_TRY(opencl_checked("clRetainContext", clRetainContext(context)));
        return made;
    }

    void close() { clReleaseContext(context_); }

    [[nodiscard]] const capabilities& offers() const { return capabilities_; }

    static cl_command_queue canonical(cl_command_queue queue) { return queue; }

    result<queue_traits> adopt_queue(cl_command_queue queue) {
        if (queue == nullptr) {
            return fail(errc::invalid_argument, "the queue is null");
        }
        const result<bool> in_order = opencl_queue_order(queue, context_, devices_);
        UMEM_TRY(in_order);
        UMEM_TRY(opencl_checked("clRetainCommandQueue", clRetainCommandQueue(queue)));
        return queue_traits{.in_order = in_order.value(), .max_fill_pattern = facts().largest_type};
    }

    driver_status create_queue(cl_command_queue& queue, own_queue_role /*role*/) {
        return opencl_create_queue(context_, devices_.front(), facts().version, queue);
    }

    static void release_queue(cl_command_queue queue) { clReleaseCommandQueue(queue); }
    static void destroy_queue(cl_command_queue queue) { release_queue(queue); }

    static driver_status flush(cl_command_queue queue) { return {"clFlush", clFlush(queue)}; }

    static driver_status map(cl_command_queue queue, void* pointer, std::size_t bytes,
                             opencl_events after, cl_event& done) {
        return {"clEnqueueSVMMap",
                clEnqueueSVMMap(queue, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, pointer, bytes,
                                opencl_count(after), opencl_list(after), &done)};
    }

    static driver_status unmap(cl_command_queue queue, void* pointer, std::size_t /*bytes*/,
                               opencl_events after, cl_event& done) {
        return {"clEnqueueSVMUnmap",
                clEnqueueSVMUnmap(queue, pointer, opencl_count(after), opencl_list(after), &done)};
    }

    static driver_status mark(cl_command_queue queue, cl_event& done) {
        return {"clEnqueueMarkerWithWaitList",
                clEnqueueMarkerWithWaitList(queue, 0, nullptr, &done)};
    }

    static driver_status barrier(cl_command_queue queue, opencl_events after) {
        return {
            "clEnqueueBarrierWithWaitList",
            clEnqueueBarrierWithWaitList(queue, opencl_count(after), opencl_list(after), nullptr)};
    }

    static driver_status query(cl_event event, command_state& state) {
        cl_int status = CL_QUEUED;
        const cl_int code =
            opencl_info(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, status);
        state = {.ended = status <= CL_COMPLETE, .failure = std::min(status, CL_COMPLETE)};
        return {"clGetEventInfo", code};
    }

    static driver_status wait(cl_event event) {
        return {"clWaitForEvents", clWaitForEvents(1, &event)};
    }

    driver_status hold(cl_command_queue queue, cl_event& until) {
        cl_int code = CL_SUCCESS;
        until = clCreateUserEvent(context_, &code);
        if (code != CL_SUCCESS) {
            return {"clCreateUserEvent", code};
        }
        const driver_status held = barrier(queue, {&until, 1});
        if (held.code != CL_SUCCESS) {
            // Nothing waits for it, so it is released whatever becomes of its status.
            clSetUserEventStatus(until, CL_COMPLETE);
            release_event(until);
        }
        return held;
    }

    static driver_status let_go(cl_event hold) {
        const cl_int code = clSetUserEventStatus(hold, CL_COMPLETE);
        if (code == CL_SUCCESS) {
            release_event(hold);
        }
        return {"clSetUserEventStatus", code};
    }

    static void release_event(cl_event event) { clReleaseEvent(event); }

    static std::string_view code_name(int code) { return opencl_code_name(code); }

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
    opencl_calls(cl_context context, std::span<const cl_device_id> devices,
                 const opencl_facts& known, capabilities offered)
        : opencl_memory(context, devices.size() == 1 ? devices.front() : nullptr, known),
          context_(context), devices_(devices.begin(), devices.end()),
          capabilities_(std::move(offered)) {}

    cl_context context_;
    std::vector<cl_device_id> devices_;
    capabilities capabilities_;
};

static_assert(declares_its_calls<opencl>);

} // namespace umem::detail
