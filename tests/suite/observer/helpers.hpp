// A device that has no heap yet, and an observer that adds up what it is told.
#pragma once

#include "../policy_rig.hpp"

#include <umem/observer.hpp>

#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>
#include <string>

#include <unistd.h>

namespace suite::observing {

using umem::activity;
using umem::errc;

/// A second device on the rig's context.
struct fresh_device {
    explicit fresh_device(const rig& r)
        : gpu(adopt_device(r.session.arguments()).value()),
          main(r.natives.adopt_new(gpu, queue_order::in_order)) {}

    [[nodiscard]] coarse_heap make_heap(const umem::heap_options& options = {}) const {
        return coarse_heap::make(gpu, options).value();
    }

    device gpu;
    queue main;
};

/// It has no lock and allocates nothing, so it relies on being called one at a time.
class tally final : public umem::observer {
public:
    static std::shared_ptr<tally> attach(const device& gpu) {
        auto made = std::make_shared<tally>();
        gpu.observe(made).value();
        return made;
    }

    void notice(const umem::observation& seen) noexcept override {
        const auto index = static_cast<std::size_t>(seen.what);
        ++counts_[index];
        bytes_[index] += seen.bytes;
        latest_[index] = seen;
        last = seen.what;
        if (seen.what == activity::driver_allocate &&
            seen.role == umem::memory_role::buffer_host_side) {
            ++host_side_slabs;
        }
        if (seen.heap != nullptr) {
            heap = *seen.heap;
        }
    }

    [[nodiscard]] std::size_t count(activity what) const {
        return counts_[static_cast<std::size_t>(what)];
    }

    [[nodiscard]] std::size_t bytes(activity what) const {
        return bytes_[static_cast<std::size_t>(what)];
    }

    [[nodiscard]] const umem::observation& latest(activity what) const {
        return latest_[static_cast<std::size_t>(what)];
    }

    /// For a device with one heap.
    void check_adds_up_to(const umem::heap_stats& stats) const {
        CHECK(bytes(activity::allocate) - bytes(activity::free) == stats.live_bytes);
        CHECK(bytes(activity::driver_allocate) - bytes(activity::driver_free) ==
              stats.reserved_bytes);
        CHECK(count(activity::driver_allocate) - count(activity::driver_free) == stats.slabs);
        CHECK(bytes(activity::map) + bytes(activity::download) == stats.bytes_to_host);
        CHECK(bytes(activity::unmap) + bytes(activity::upload) == stats.bytes_to_device);
        CHECK(heap.live_bytes == stats.live_bytes);
        CHECK(heap.reserved_bytes == stats.reserved_bytes);
        CHECK(count(activity::begin_wait) == count(activity::end_wait));
        CHECK(count(activity::begin_driver_wait) == count(activity::end_driver_wait));
    }

    activity last{};
    std::size_t host_side_slabs = 0;
    umem::observed_heap heap;

private:
    static constexpr std::size_t kinds = static_cast<std::size_t>(activity::shutdown) + 1;

    std::array<std::size_t, kinds> counts_{};
    std::array<std::size_t, kinds> bytes_{};
    std::array<umem::observation, kinds> latest_{};
};

class scratch_file {
public:
    scratch_file() { close(mkstemp(path.data())); }
    scratch_file(const scratch_file&) = delete;
    scratch_file& operator=(const scratch_file&) = delete;
    ~scratch_file() { std::remove(path.c_str()); }

    [[nodiscard]] std::string text() const {
        std::ostringstream all;
        all << std::ifstream(path).rdbuf();
        return all.str();
    }

    std::string path = std::filesystem::temp_directory_path() / "umem-test-XXXXXX";
};

} // namespace suite::observing
