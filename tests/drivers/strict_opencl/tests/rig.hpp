// A device, two queues and an allocation, with short names for the raw calls under test.
#pragma once

#include <catch.hpp>
#include <strict_opencl/control.hpp>
#include <support/opencl_session.hpp>

#include <cstddef>
#include <thread>
#include <vector>

namespace strict::test {

using support::check;
using support::owned_event;
using support::owned_queue;
using events = std::vector<cl_event>;

inline constexpr std::size_t block_ints = 1024;
inline constexpr std::size_t block_bytes = block_ints * sizeof(int);
inline constexpr cl_map_flags read_write = CL_MAP_READ | CL_MAP_WRITE;

/// Requires exactly one breach, of this kind, if the rule was `broken`, and otherwise none.
inline void expect_breach_if(bool broken, breach_kind kind) {
    const auto found = take_breaches();
    CAPTURE(broken, found);
    REQUIRE(found.size() == (broken ? 1U : 0U));
    if (broken) {
        CHECK(found.front().kind == kind);
    }
}

/// Calls `function` with `arguments`, a wait list and a place for the event, which it returns.
owned_event enqueue(const events& after, auto function, auto... arguments) {
    cl_event event = nullptr;
    check(function(arguments..., static_cast<cl_uint>(after.size()),
                   after.empty() ? nullptr : after.data(), &event),
          "an enqueue");
    return owned_event{event};
}

inline owned_event map(const owned_queue& queue, void* at, std::size_t bytes = block_bytes,
                       cl_map_flags flags = read_write, const events& after = {}) {
    return enqueue(after, clEnqueueSVMMap, queue.get(), cl_bool{CL_FALSE}, flags, at, bytes);
}

inline owned_event unmap(const owned_queue& queue, void* at, const events& after = {}) {
    return enqueue(after, clEnqueueSVMUnmap, queue.get(), at);
}

inline owned_event fill(const owned_queue& queue, int* at, int value,
                        std::size_t bytes = block_bytes, const events& after = {}) {
    return enqueue(after, clEnqueueSVMMemFill, queue.get(), at, &value, sizeof value, bytes);
}

inline owned_event copy(const owned_queue& queue, void* to, const void* from, std::size_t bytes) {
    return enqueue({}, clEnqueueSVMMemcpy, queue.get(), cl_bool{CL_FALSE}, to, from, bytes);
}

inline owned_event marker(const owned_queue& queue, const events& after = {}) {
    return enqueue(after, clEnqueueMarkerWithWaitList, queue.get());
}

inline owned_event barrier(const owned_queue& queue, const events& after = {}) {
    return enqueue(after, clEnqueueBarrierWithWaitList, queue.get());
}

inline void flush(const owned_queue& queue) {
    check(clFlush(queue.get()), "clFlush");
}

inline void finish(const owned_queue& queue) {
    check(clFinish(queue.get()), "clFinish");
}

inline cl_int wait(const owned_event& event) {
    cl_event handle = event.get();
    return clWaitForEvents(1, &handle);
}

inline cl_int status_of(const owned_event& event) {
    cl_int status = CL_QUEUED;
    check(clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                         nullptr),
          "clGetEventInfo");
    return status;
}

inline void poll_until_ended(const owned_event& event) {
    while (status_of(event) > CL_COMPLETE) {
        std::this_thread::yield();
    }
}

inline int read_device(const owned_queue& queue, const int* at) {
    int value = 0;
    check(wait(copy(queue, &value, at, sizeof value)), "clWaitForEvents");
    return value;
}

class rig {
public:
    rig() { REQUIRE(active()); }
    rig(const rig&) = delete;
    rig& operator=(const rig&) = delete;

    /// Discards the rig's allocations in whatever state they are, which a lost device allows.
    ~rig() {
        lose_device();
        for (void* base : allocations_) {
            clSVMFree(context, base);
        }
        reset();
    }

    static const support::opencl_session& session() {
        static const support::opencl_session shared;
        return shared;
    }

    static support::owned_kernel kernel(const char* entry) {
        static const support::owned_program program = session().build_program(R"(
            kernel void add(global int* target, int amount) { *target += amount; }
            kernel void load(global const int* source, global int* target) { *target = *source; }
            kernel void follow(global const ulong* link, global int* target) {
                *target = *(global const int*)*link;
            })");
        return support::opencl_session::make_kernel(program, entry);
    }

    static void launch(const owned_queue& queue, const char* entry, auto... arguments) {
        check(support::launch(queue.get(), kernel(entry).get(), 1, arguments...), entry);
    }

    int* allocate(std::size_t bytes = block_bytes) {
        allocations_.push_back(clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0));
        return static_cast<int*>(allocations_.back());
    }

private:
    std::vector<void*> allocations_;

public:
    cl_context context = session().context();
    owned_queue first = session().make_queue();
    owned_queue second = session().make_queue();
    owned_queue unordered = session().make_queue(support::queue_order::out_of_order);
    int* block = allocate();
};

} // namespace strict::test
