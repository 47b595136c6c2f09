// Lists a device's live blocks, and reports those that were never freed.
#pragma once

#include <umem/detail/list_room.hpp>
#include <umem/detail/observe/leak_text.hpp>
#include <umem/device.hpp>
#include <umem/observer.hpp>

#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace umem {

/// The options of `track_blocks`.
struct tracking_options {
    /// Where the report goes when the device shuts down, unless it is empty. It must be open until
    /// then. By default nothing is printed.
    std::FILE* report_to = nullptr;

    /// The report lists this many groups of blocks, and sums up the rest.
    std::size_t max_lines = 50;
};

/// A block or buffer that has not been freed, as a `block_tracker` lists it.
struct live_block {
    const void* address;
    std::size_t bytes; ///< What was asked for.
    memory_role role;
    std::string label;
    std::uint64_t heap_number; ///< As in `observed_heap`.
    std::string heap_label;
    std::string file;
    std::uint32_t line; ///< 0 if it is not known.
};

/// The observer that `track_blocks` attaches. A buffer counts as one block. Thread-safe, and it may
/// outlive its device.
class block_tracker final : public observer {
public:
    /// In no particular order. There are none after a shutdown.
    [[nodiscard]] result<std::vector<live_block>> live_blocks() const {
        return detail::public_call("block_tracker::live_blocks", [&] {
            const std::lock_guard lock(mutex_);
            std::vector<live_block> live;
            for (const auto& [number, entries] : ledger_.heaps()) {
                detail::reserve_for(live, live.size() + entries.size());
                for (const auto& [address, known] : entries) {
                    const auto& [heap_label, label, file, line, role] = known.alike->first;
                    live.push_back(
                        {address, known.bytes, role, label, number, heap_label, file, line});
                }
            }
            return result<std::vector<live_block>>(std::move(live));
        });
    }

    /// What has not been freed: blocks that are live or were at the shutdown, and those that ended
    /// with their heap. Empty if there are none, and nothing was `missed`.
    [[nodiscard]] result<std::string> report() const {
        return detail::public_call("block_tracker::report", [&] {
            const std::lock_guard lock(mutex_);
            return result<std::string>(describe());
        });
    }

    /// How many blocks and labels the host had no memory to record.
    [[nodiscard]] std::size_t missed() const {
        const std::lock_guard lock(mutex_);
        return missed_;
    }

    void notice(const observation& seen) noexcept override {
        const std::lock_guard lock(mutex_);
        if (seen.what == activity::shutdown) {
            ledger_.forget_addresses();
            print();
        } else if (!detail::fits_in_memory([&] { record(seen); })) {
            ++missed_;
        }
    }

private:
    template <backend Backend>
    friend result<std::shared_ptr<block_tracker>> track_blocks(const device<Backend>& tracked,
                                                               const tracking_options& options);

    explicit block_tracker(const tracking_options& options) : options_(options) {}

    void record(const observation& seen) {
        if (seen.what == activity::allocate && seen.role != memory_role::buffer_host_side) {
            ledger_.add(seen);
        } else if (seen.what == activity::free) {
            ledger_.remove(seen);
        } else if (seen.what == activity::label) {
            ledger_.relabel(seen);
        } else if (seen.what == activity::drop_heap) {
            ledger_.drop_heap(seen.heap->number);
        }
    }

    [[nodiscard]] std::string describe() const {
        std::string text = detail::describe_leaks(ledger_, options_.max_lines);
        if (missed_ != 0) {
            text += detail::join(
                "umem: blocks and labels that the host had no memory to track: ", missed_, "\n");
        }
        return text;
    }

    void print() const {
        if (options_.report_to == nullptr) {
            return;
        }
        if (!detail::fits_in_memory([&] { std::fputs(describe().c_str(), options_.report_to); })) {
            std::fputs("umem: the host has no memory for the leak report\n", options_.report_to);
        }
        std::fflush(options_.report_to);
    }

    mutable std::mutex mutex_;
    tracking_options options_;
    detail::block_ledger ledger_;
    std::size_t missed_ = 0;
};

/// Records each block of the device, with its label and call site. Call it before the device's
/// first heap is made. The device keeps the tracker, so the caller need not.
template <backend Backend>
result<std::shared_ptr<block_tracker>> track_blocks(const device<Backend>& tracked,
                                                    const tracking_options& options) {
    return detail::public_call("track_blocks", [&]() -> result<std::shared_ptr<block_tracker>> {
        std::shared_ptr<block_tracker> tracker(new block_tracker(options));
        UMEM_TRY(tracked.observe(tracker));
        return tracker;
    });
}

template <backend Backend>
result<std::shared_ptr<block_tracker>> track_blocks(const device<Backend>& tracked) {
    return track_blocks(tracked, {});
}

} // namespace umem
