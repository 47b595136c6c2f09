#include "every_call.hpp"

#include <common/opencl_sessions.hpp>
#include <umem/backend/opencl/calls.hpp>
#include <umem/opencl.hpp>

#include <cstring>

namespace bench::width {
namespace {

/// What a runtime without umem would call. Commands go on `queue()`, and failures throw.
class opencl_by_hand {
public:
    using backend = umem::opencl;
    static constexpr const char* name = "OpenCL";
    static constexpr cl_mem_advice_intel advice = 0;

    static cl_context context() { return session().context(); }
    static cl_device_id device() { return session().device(); }
    [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
    [[nodiscard]] cl_command_queue other_queue() const { return other_queue_.get(); }

    /// Says what memory the next commands work on.
    void use_kind(umem::memory_kind kind) {
        using enum umem::memory_kind;
        const bool usm = kind == usm_host || kind == usm_device || kind == usm_shared;
        copy_ = usm ? extension<decltype(copy_)>("clEnqueueMemcpyINTEL") : clEnqueueSVMMemcpy;
        fill_ = usm ? extension<decltype(fill_)>("clEnqueueMemFillINTEL") : clEnqueueSVMMemFill;
        host_fills_ = kind == staging || kind == system;
    }

    void map(void* block, std::size_t bytes) const {
        support::check(clEnqueueSVMMap(queue(), CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, block, bytes,
                                       0, nullptr, nullptr),
                       "clEnqueueSVMMap");
    }

    void unmap(void* block, std::size_t /*bytes*/) const {
        support::check(clEnqueueSVMUnmap(queue(), block, 0, nullptr, nullptr), "clEnqueueSVMUnmap");
    }

    void copy(void* to, const void* from, std::size_t bytes) const {
        support::check(copy_(queue(), CL_FALSE, to, from, bytes, 0, nullptr, nullptr), "a copy");
    }

    void fill(void* to, std::uint8_t pattern, std::size_t bytes) {
        if (host_fills_) {
            finish();
            std::memset(to, pattern, bytes);
        } else {
            support::check(fill_(queue(), to, &pattern, 1, bytes, 0, nullptr, nullptr), "a fill");
        }
    }

    void finish() { support::check(clFinish(queue()), "clFinish"); }

    void wait_for_event() {
        const support::owned_event end = mark();
        cl_event handle = end.get();
        support::check(clWaitForEvents(1, &handle), "clWaitForEvents");
    }

    void poll_event() {
        const support::owned_event end = mark();
        for (cl_int status = CL_QUEUED; status > CL_COMPLETE;) {
            support::check(clGetEventInfo(end.get(), CL_EVENT_COMMAND_EXECUTION_STATUS,
                                          sizeof status, &status, nullptr),
                           "clGetEventInfo");
        }
    }

    /// Holds the queue until a function has run on the host, and then waits.
    void call_back_and_finish() {
        cl_int status = CL_SUCCESS;
        const support::owned_event called{clCreateUserEvent(context(), &status)};
        support::check(status, "clCreateUserEvent");
        const support::owned_event end = mark();
        hold(queue(), called.get());
        const auto let_go = [](cl_event /*end*/, cl_int /*status*/, void* held) {
            clSetUserEventStatus(static_cast<cl_event>(held), CL_COMPLETE);
            clReleaseEvent(static_cast<cl_event>(held));
        };
        support::check(clRetainEvent(called.get()), "clRetainEvent");
        support::check(clSetEventCallback(end.get(), CL_COMPLETE, let_go, called.get()),
                       "clSetEventCallback");
        finish();
    }

    void finish_through_other_queue() {
        hold(other_queue(), mark().get());
        support::check(clFinish(other_queue()), "clFinish");
    }

    umem::backend_calls<backend> driver = open_driver(*this);

private:
    template <class Function>
    static Function extension(const char* call) {
        return reinterpret_cast<Function>(
            clGetExtensionFunctionAddressForPlatform(session().platform(), call));
    }

    static void hold(cl_command_queue held, cl_event until) {
        support::check(clEnqueueBarrierWithWaitList(held, 1, &until, nullptr),
                       "clEnqueueBarrierWithWaitList");
    }

    [[nodiscard]] support::owned_event mark() const {
        cl_event end = nullptr;
        support::check(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &end),
                       "clEnqueueMarkerWithWaitList");
        support::owned_event kept{end};
        support::check(clFlush(queue()), "clFlush");
        return kept;
    }

    support::owned_queue queue_ = session().make_queue();
    support::owned_queue other_queue_ = session().make_queue();
    decltype(&clEnqueueSVMMemcpy) copy_ = nullptr;
    decltype(&clEnqueueSVMMemFill) fill_ = nullptr;
    bool host_fills_ = false;
};

} // namespace

std::string enter_opencl() {
    return enter_backend<opencl_by_hand>();
}

} // namespace bench::width
