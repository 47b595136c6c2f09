#include "streams.hpp"

namespace strict_hip {
namespace {

struct stream_tables {
    simulator::handle_table<hipStream_t, stream, simulator::handle_values::recycled> created;
    std::map<int, stream_ptr> null_streams;
    /// The ends of destroyed streams, which a wait for the whole device still covers.
    std::map<int, std::vector<simulator::command_ptr>> left_behind;
    std::map<std::thread::id, std::map<int, hipStream_t>> per_thread;
};

stream_tables& streams() {
    return strict::immortal<stream_tables>();
}

stream_ptr null_stream(int device) {
    stream_ptr& found = streams().null_streams[device];
    if (!found) {
        found = std::make_shared<stream>(device, hipStreamDefault);
        found->is_null = true;
    }
    return found;
}

struct per_thread_cleanup {
    per_thread_cleanup() = default;
    per_thread_cleanup(const per_thread_cleanup&) = delete;
    per_thread_cleanup& operator=(const per_thread_cleanup&) = delete;

    ~per_thread_cleanup() {
        const std::lock_guard lock{strict::state().mutex};
        const auto own = streams().per_thread.extract(std::this_thread::get_id());
        for (const auto& [device, handle] : own.mapped()) {
            static_cast<void>(destroy_stream(handle));
        }
    }
};

hipStream_t per_thread_stream() {
    thread_local const per_thread_cleanup cleanup;
    hipStream_t& own = streams().per_thread[std::this_thread::get_id()][this_thread().device];
    if (own == nullptr) {
        own = create_stream(hipStreamDefault);
    }
    return own;
}

std::vector<stream*> created_on(int device) {
    std::vector<stream*> found;
    for (const auto& [handle, one] : streams().created.live()) {
        if (one->device == device) {
            found.push_back(one.get());
        }
    }
    return found;
}

} // namespace

hipStream_t create_stream(unsigned flags) {
    return streams().created.add(std::make_shared<stream>(this_thread().device, flags));
}

hipError_t destroy_stream(hipStream_t handle) {
    const stream_ptr doomed = streams().created.find(this_thread().call, handle);
    if (!doomed) {
        return hipErrorContextIsDestroyed;
    }
    if (capture* open = doomed->capturing.open(); open != nullptr && open->origin == doomed.get()) {
        end_capture(*open);
    }
    const simulator::command_ptr end = doomed->queue.end_of_work();
    simulator::stall(end);
    streams().left_behind[doomed->device].push_back(end);
    doomed->destroyed = true;
    streams().created.remove(handle);
    return hipSuccess;
}

stream_ptr find_stream(hipStream_t handle) {
    if (handle == nullptr || (is_legacy(handle) && version() >= rocm::v6_4)) {
        return null_stream(this_thread().device);
    }
    return streams().created.find(this_thread().call,
                                  handle == hipStreamPerThread ? per_thread_stream() : handle);
}

void note_use(const stream& target) {
    if (target.is_null) {
        settings().devices_with_null_stream.insert(target.device);
    }
}

hipError_t enter_stream(const char* call, hipStream_t handle,
                        const std::function<hipError_t(stream&)>& work) {
    return enter(call, [&] {
        const stream_ptr target = find_stream(handle);
        return target ? work(*target) : hipErrorContextIsDestroyed;
    });
}

std::vector<simulator::command_ptr> ends_of_device(int device) {
    auto& left_behind = streams().left_behind[device];
    std::erase_if(left_behind, simulator::host_has_seen);
    std::vector ends = left_behind;
    ends.push_back(null_stream(device)->queue.end_of_work());
    for (stream* one : created_on(device)) {
        ends.push_back(one->queue.end_of_work());
    }
    return ends;
}

std::vector<simulator::command_ptr> implicit_waits(const stream& target) {
    std::vector<simulator::command_ptr> ends;
    if (target.is_blocking()) {
        ends.push_back(null_stream(target.device)->queue.end_of_work());
    } else if (target.is_null) {
        for (stream* one : created_on(target.device)) {
            if (one->is_blocking()) {
                ends.push_back(one->queue.end_of_work());
            }
        }
    }
    return ends;
}

capture* capture_tied_to(const stream& target) {
    if (target.is_null && version() >= rocm::v5_7) {
        for (const stream* one : created_on(target.device)) {
            if (one->is_blocking() && one->capturing.open() != nullptr) {
                return one->capturing.open();
            }
        }
    }
    return nullptr;
}

hipError_t require_no_capture(const stream& target) {
    if (capture* open = target.capturing.open()) {
        return invalidate(*open, hipErrorStreamCaptureUnsupported);
    }
    capture* const tied = capture_tied_to(target);
    return tied != nullptr ? invalidate(*tied, hipErrorStreamCaptureImplicit) : hipSuccess;
}

simulator::command_ptr submit(stream& target, simulator::work what,
                              std::vector<simulator::command_ptr> waits) {
    note_use(target);
    const auto implicit = implicit_waits(target);
    waits.insert(waits.end(), implicit.begin(), implicit.end());
    return target.queue.submit(this_thread().call, std::move(what), {std::move(waits)});
}

hipError_t enqueue(stream& target, simulator::work what) {
    capture* const open = target.capturing.open();
    if (open == nullptr) {
        if (const hipError_t error = require_no_capture(target); error != hipSuccess) {
            return error;
        }
        return submit(target, std::move(what)) ? hipSuccess : hipErrorInvalidValue;
    }
    if (open->invalidated) {
        return hipErrorStreamCaptureInvalidated;
    }
    if (!simulator::validate(this_thread().call, target.queue.where(), what)) {
        return hipErrorInvalidValue;
    }
    open->nodes.push_back({std::move(what), target.capturing.frontier});
    target.capturing.frontier = {open->nodes.size() - 1};
    return hipSuccess;
}

} // namespace strict_hip
