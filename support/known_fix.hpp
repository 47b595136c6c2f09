#pragma once

#include "opencl_session.hpp"
#include "svm_block.hpp"

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

namespace support {

/// The known fix for lost stores, after chipStar, as the baseline that umem is measured against.
/// Each block is one clSVMAlloc, mapped while the device is idle: every mapped block is unmapped
/// before a command, and each is mapped again, blocking, after a wait.
///
/// It serves one thread and one in-order queue, and so pays for no locks.
class known_fix {
public:
    class event {
    public:
        explicit event(cl_event handle) : handle_(owned_event{handle}) {}

        void wait_without_remap() const {
            cl_event handle = handle_.get();
            check(clWaitForEvents(1, &handle), "clWaitForEvents");
        }
        [[nodiscard]] bool has_ended() const {
            cl_int status = CL_QUEUED;
            check(clGetEventInfo(handle_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                 &status, nullptr),
                  "clGetEventInfo");
            return status <= CL_COMPLETE;
        }

    private:
        std::shared_ptr<std::remove_pointer_t<cl_event>> handle_;
    };

    explicit known_fix(const opencl_session& session)
        : context_(session.context()), queue_(session.make_queue()),
          map_queue_(session.make_queue()) {}
    known_fix(const known_fix&) = delete;
    known_fix& operator=(const known_fix&) = delete;
    ~known_fix() {
        unmap_all();
        clFinish(queue());
    }

    [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
    [[nodiscard]] std::size_t reserved_bytes() const { return reserved_bytes_; }

    /// The block is mapped on a queue of its own, so it does not wait for earlier commands.
    [[nodiscard]] void* allocate(std::size_t bytes) {
        release_ended();
        svm_block block{context_, bytes};
        check(block.map(map_queue_.get(), CL_TRUE), "clEnqueueSVMMap");
        void* pointer = block.data();
        mapped_.push_back(&live_.emplace(pointer, std::move(block)).first->second);
        pointers_.push_back(pointer);
        reserved_bytes_ += bytes;
        return pointer;
    }

    /// Never waits: the driver gets the block back once the commands so far have ended.
    void deallocate(void* pointer) {
        svm_block& block = live_.at(pointer);
        std::erase(pointers_, pointer);
        std::erase(unmapped_, &block);
        if (std::erase(mapped_, &block) != 0) {
            check(block.unmap(queue()), "clEnqueueSVMUnmap");
            latest_.reset();
        }
        deferred_.push_back({record(), std::move(block)});
        live_.erase(pointer);
        release_ended();
    }

    /// `command` enqueues on queue() and returns the status. It may take the pointers that an
    /// indirect kernel must declare.
    template <class Command>
    void submit(Command command) {
        check(unmap_all(), "clEnqueueSVMUnmap");
        latest_.reset();
        if constexpr (std::is_invocable_v<Command>) {
            check(command(), "a submitted command");
        } else {
            check(command(std::span<void* const>{pointers_}), "a submitted command");
        }
    }

    /// The end of the commands so far. Calls with no command between them share one marker.
    [[nodiscard]] event record() {
        if (!latest_) {
            cl_event marker = nullptr;
            check(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &marker), "clEnqueueMarker");
            latest_.emplace(marker);
            check(clFlush(queue()), "clFlush");
        }
        return *latest_;
    }

    void finish() {
        check(clFinish(queue()), "clFinish");
        while (!unmapped_.empty()) {
            check(unmapped_.back()->map(queue(), CL_TRUE), "clEnqueueSVMMap");
            mapped_.push_back(unmapped_.back());
            unmapped_.pop_back();
        }
        release_ended();
    }

private:
    struct deferred_free {
        event last_use;
        svm_block block;
    };

    cl_int unmap_all() {
        while (!mapped_.empty()) {
            if (const cl_int status = mapped_.back()->unmap(queue()); status != CL_SUCCESS) {
                return status;
            }
            unmapped_.push_back(mapped_.back());
            mapped_.pop_back();
        }
        return CL_SUCCESS;
    }

    void release_ended() {
        while (!deferred_.empty() && deferred_.front().last_use.has_ended()) {
            // Returns at once, but a status query alone does not synchronise memory.
            deferred_.front().last_use.wait_without_remap();
            reserved_bytes_ -= deferred_.front().block.size();
            deferred_.pop_front();
        }
    }

    cl_context context_;
    owned_queue queue_;
    owned_queue map_queue_;
    std::unordered_map<void*, svm_block> live_;
    std::vector<void*> pointers_;
    std::vector<svm_block*> mapped_;
    std::vector<svm_block*> unmapped_;
    std::deque<deferred_free> deferred_;
    std::optional<event> latest_;
    std::size_t reserved_bytes_ = 0;
};

} // namespace support
