// The runtime's interface. Each call has the name of HIP's, without the prefix.
#pragma once

#include "memory.hpp"
#include "streams.hpp"

#include <array>
#include <functional>
#include <type_traits>

namespace mini_hip {

using event = umem::event<umem::opencl>;

/// One device, for one thread at a time. Failures throw.
class runtime {
public:
    explicit runtime(const umem::default_device<umem::opencl>& gpu)
        : gpu_(gpu.device), memory_(gpu.device), streams_(gpu) {}

    template <class T>
    T* malloc(std::size_t count) {
        return static_cast<T*>(memory_.allocate(count * sizeof(T)));
    }

    template <class T>
    T* malloc_managed(std::size_t count) {
        return static_cast<T*>(memory_.allocate_managed(count * sizeof(T)));
    }

    template <class T>
    T* host_malloc(std::size_t count) {
        return static_cast<T*>(memory_.allocate_pinned(count * sizeof(T)));
    }

    template <class T>
    T* malloc_async(std::size_t count, stream on) {
        return static_cast<T*>(memory_.allocate_on(streams_.for_work(on), count * sizeof(T)));
    }

    void free(void* pointer) { memory_.free(pointer); }
    void free_async(void* pointer, stream on) { memory_.free_on(streams_.for_work(on), pointer); }

    stream stream_create(stream_flags flags) { return streams_.create(flags); }
    void stream_destroy(stream which) { streams_.destroy(which); }

    /// umem finds the direction from the pointers, as hipMemcpyDefault does.
    void memcpy(void* to, const void* from, std::size_t bytes) {
        streams_.for_work(stream::null).copy_and_finish(to, from, bytes).value();
    }

    void memcpy_async(void* to, const void* from, std::size_t bytes, stream on) {
        streams_.for_work(on).copy(to, from, bytes).value();
    }

    void memset_d32_async(void* to, std::int32_t value, std::size_t count, stream on) {
        streams_.for_work(on).fill(to, value, count).value();
    }

    template <class... Arguments>
    void launch_kernel(const example::kernel& kernel, std::size_t threads, stream on,
                       Arguments... arguments) {
        const std::array<const void*, sizeof...(arguments)> pointers{as_pointer(arguments)...};
        const std::vector<umem::use> uses = memory_.reach_of(pointers);
        const queue& commands = streams_.for_work(on);
        const auto launch = [&](umem::indirect_pointers reached) {
            return kernel.launch_reaching(reached, commands.native(), threads, arguments...);
        };
        commands.submit(uses, launch).value();
    }

    /// `function` may touch pinned and ordinary memory.
    void launch_host_func(stream on, std::function<void()> function) {
        streams_.for_work(on).host_task({}, std::move(function)).value();
    }

    event event_record(stream on) { return streams_.for_work(on).record().value(); }

    void stream_wait_event(stream on, const event& earlier) {
        streams_.for_work(on).wait_for(earlier).value();
    }

    // Each way to learn that work has ended also gives its managed memory back to the host.

    static bool event_query(const event& point) {
        return point.status().value() == umem::event_status::done;
    }

    static void event_synchronize(const event& point) { point.wait().value(); }
    void stream_synchronize(stream which) { streams_.for_waiting(which).finish().value(); }
    void device_synchronize() { gpu_.finish().value(); }

private:
    template <class T>
    static const void* as_pointer(T argument) {
        if constexpr (std::is_pointer_v<T>) {
            return argument;
        } else {
            return nullptr;
        }
    }

    device gpu_;
    memory memory_;
    stream_set streams_;
};

} // namespace mini_hip
