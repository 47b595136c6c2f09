// HIP's null-stream rules, which OpenCL's queues lack: the null stream and each blocking stream
// wait for each other's earlier work, and a non-blocking stream waits for nothing.
#pragma once

#include "../common/opencl_program.hpp"

#include <cstdint>
#include <map>
#include <utility>

namespace mini_hip {

enum class stream : std::uint64_t { null };
enum class stream_flags : std::uint8_t { blocking, non_blocking };

/// Not thread-safe. A stream that was destroyed throws `std::out_of_range`.
class stream_set {
public:
    using queue = umem::queue<umem::opencl>;

    explicit stream_set(umem::default_device<umem::opencl> gpu) : gpu_(std::move(gpu)) {}

    stream create(stream_flags flags) {
        // umem retains the queue.
        const auto native = example::make_queue(gpu_.context, gpu_.id);
        const stream made{++created_};
        streams_.emplace(made, state{gpu_.device.adopt(native.get()).value(), flags});
        return made;
    }

    /// Does not wait. Its work goes on, and the null stream's later work still follows that.
    void destroy(stream which) {
        hold_null_behind(streams_.at(which));
        streams_.erase(which);
    }

    /// The stream's queue, ready for one more command.
    const queue& for_work(stream which) {
        const queue& ordered = for_waiting(which);
        if (which == stream::null) {
            ++null_commands_;
        } else {
            streams_.at(which).is_ahead_of_null = true;
        }
        return ordered;
    }

    /// The stream's queue, held behind all the work that the rules put before it.
    const queue& for_waiting(stream which) {
        if (which == stream::null) {
            for (auto& [name, other] : streams_) {
                hold_null_behind(other);
            }
            return gpu_.queue;
        }
        state& own = streams_.at(which);
        hold_behind_null(own);
        return own.commands;
    }

private:
    struct state {
        queue commands;
        stream_flags flags;
        bool is_ahead_of_null = false;        ///< It has work that the null stream is not behind.
        std::uint64_t null_commands_seen = 0; ///< How many of those it is behind.
    };

    // umem knows what its own events stand for. So a wait on the later queue also gives back the
    // memory that the earlier one used.
    static void hold_behind(const queue& later, const queue& earlier) {
        later.wait_for(earlier.record().value()).value();
    }

    void hold_null_behind(state& other) const {
        if (other.flags == stream_flags::blocking && other.is_ahead_of_null) {
            hold_behind(gpu_.queue, other.commands);
            other.is_ahead_of_null = false;
        }
    }

    void hold_behind_null(state& other) const {
        if (other.flags == stream_flags::blocking && other.null_commands_seen != null_commands_) {
            hold_behind(other.commands, gpu_.queue);
            other.null_commands_seen = null_commands_;
        }
    }

    umem::default_device<umem::opencl> gpu_; // Its queue is the null stream.
    std::map<stream, state> streams_;
    std::uint64_t created_ = 0;
    std::uint64_t null_commands_ = 0;
};

} // namespace mini_hip
