#pragma once

#include "hand.hpp"
#include "host_range.hpp"

namespace soak {

/// Steps on memory that moves only when asked: buffers, and the shared map table.
template <class Backend>
class on_demand_work {
public:
    explicit on_demand_work(hand<Backend>& by) : by_(by), table_(by.shared.table) {}

    /// A new buffer comes from `heap`, and keeps it alive.
    void use_buffer(const umem::basic_heap<Backend>& heap) {
        auto& [buffer, expected] = by_.roll.one_of(buffers_);
        const std::size_t action = by_.roll.below(8);
        if (!buffer || action == 0) {
            expected = by_.new_contents();
            buffer = heap.template make_buffer<int>(expected.count).value();
            expected.write(buffer->host(umem::access::discard).value().data());
        } else if (action == 1) {
            const auto view = buffer->host(umem::access::read_write).value();
            expected.check(view.data(), "a buffer");
            expected = by_.roll.contents_of(expected.count);
            expected.write(view.data());
        } else if (action < 4) {
            const std::size_t first = by_.roll.below(expected.count);
            const std::size_t count = by_.roll.below(expected.count - first) + 1;
            const auto view = buffer->host(umem::access::read, {first, count}).value();
            expected.check({view.data(), count}, "part of a buffer", first);
        } else {
            by_.launch(buffer->device_data(), expected, umem::read_write(*buffer));
        }
    }

    void use_table() {
        host_range& range = by_.roll.one_of(mapped_);
        const std::size_t action = by_.roll.below(8);
        if (range.on_device == nullptr) {
            range.renew(by_.roll);
            range.on_device = enter(range);
        } else if (action == 0) {
            exit(range);
        } else if (action == 1) {
            table_.update(by_.queue(), range.on_host, range.expected.bytes(), umem::map::from)
                .value();
            range.expected.check(range.on_host, "a mapped range");
        } else {
            int* present = enter(range);
            by_.launch(present, range.expected, umem::read_write(present));
            table_.exit(by_.queue(), range.on_host, range.expected.bytes(), umem::map::from)
                .value();
        }
    }

    /// Checks and drops everything.
    void wind_up() {
        for (auto& [buffer, expected] : buffers_) {
            if (buffer) {
                expected.check(buffer->host(umem::access::read).value().data(), "a last buffer");
            }
            buffer.reset();
        }
        for (host_range& range : mapped_) {
            if (range.on_device != nullptr) {
                exit(range);
            }
        }
    }

private:
    struct known_buffer {
        std::optional<umem::buffer<int, Backend>> buffer;
        contents expected;
    };

    int* enter(const host_range& range) const {
        return static_cast<int*>(
            table_.enter(by_.queue(), range.on_host, range.expected.bytes(), umem::map::to)
                .value());
    }

    void exit(host_range& range) const {
        table_.exit(by_.queue(), range.on_host, range.expected.bytes(), umem::map::from).value();
        range.on_device = nullptr;
        range.expected.check(range.on_host, "a range that was unmapped");
    }

    hand<Backend>& by_;
    const umem::map_table<Backend>& table_;
    std::array<known_buffer, 8> buffers_;
    std::array<host_range, 4> mapped_;
};

} // namespace soak
