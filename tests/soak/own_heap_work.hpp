#pragma once

#include "hand.hpp"
#include "host_range.hpp"

namespace soak {

/// Steps on a heap that only one worker uses: its blocks, and the ranges registered with it.
template <class Backend>
class own_heap_work {
public:
    explicit own_heap_work(hand<Backend>& by) : by_(by), heap_(new_heap()) {}

    [[nodiscard]] const umem::basic_heap<Backend>& heap() const { return heap_; }

    void use_block() {
        piece& block = by_.roll.one_of(blocks_);
        const std::size_t action = by_.roll.below(16);
        if (block.at == nullptr || action < 4) {
            renew(block);
        } else if (action < 10) {
            by_.launch(block.at, block.expected,
                       action == 4 ? umem::read_write(heap_) : umem::read_write(block.at));
        } else if (action == 10) {
            by_.fill(block);
        } else if (action == 11) {
            void* old = block.at;
            block = by_.clone(block, heap_.allocate(block.expected.bytes()).value());
            heap_.deallocate(old).value();
        } else if (action == 12) {
            by_.download_and_check(block, "a copy of a worker's block");
        } else {
            action == 13 ? by_.shared.gpu.finish_using(block.at).value() : by_.wait();
            block.expected.check(block.at, "a worker's block");
        }
    }

    void run_task() {
        if (piece& block = by_.roll.one_of(blocks_); block.at != nullptr) {
            by_.check_and_rewrite_in_task(block);
        }
    }

    void use_range() {
        host_range& range = by_.roll.one_of(ranges_);
        if (range.on_device == nullptr) {
            range.renew(by_.roll);
            range.on_device = static_cast<int*>(
                heap_.register_range(range.on_host, range.expected.bytes()).value());
        } else if (by_.roll.one_in(4)) {
            unregister(range);
        } else if (by_.roll.one_in(4)) {
            by_.wait();
            range.expected.check(range.on_host, "a registered range");
        } else {
            by_.launch(range.on_device, range.expected, umem::read_write(range.on_host));
        }
    }

    /// Checks everything, and drops the heap with its blocks live and work pending.
    void replace_heap() {
        by_.wait();
        for (host_range& range : ranges_) {
            if (range.on_device != nullptr) {
                unregister(range);
            }
        }
        for (const piece& block : blocks_) {
            block.expected.check(block.at, "a block of an old heap");
        }
        if (piece& block = by_.roll.one_of(blocks_); block.at != nullptr) {
            by_.launch(block.at, block.expected, umem::read_write(block.at));
        }
        blocks_ = {};
        heap_ = new_heap();
    }

private:
    /// The new block is the host's at once, whatever is pending.
    void renew(piece& block) {
        heap_.deallocate(block.at).value();
        block.expected = by_.new_contents();
        const std::size_t bytes = block.expected.bytes();
        const std::size_t alignment = std::size_t{4} << by_.roll.below(12);
        block.at = static_cast<int*>(
            (by_.roll.one_in(8) ? heap_.allocate(bytes, alignment) : heap_.allocate(bytes))
                .value());
        block.expected.write(block.at);
    }

    void unregister(host_range& range) {
        heap_.unregister_range(range.on_host).value();
        range.on_device = nullptr;
        range.expected.check(range.on_host, "a range that was unregistered");
    }

    /// Of any policy that the device has.
    umem::basic_heap<Backend> new_heap() {
        umem::heap_options options{.named_only = true};
        if (by_.roll.one_in(4)) {
            options.max_cached_bytes = by_.scratch.size() * sizeof(int);
        }
        if (by_.roll.one_in(4)) {
            options.max_bytes = std::size_t{1} << 30U; // Never reached, but it changes submits.
        }
        switch (by_.roll.below(8)) {
        case 0:
            return heap_of<umem::FineGrain>(options);
        case 1:
            return heap_of<umem::USM>(options);
        case 2:
            return heap_of<umem::PinnedHost>(options);
        case 3:
            return heap_of<umem::AutoZeroCopy>(options);
        default:
            return heap_of<umem::CoarseGrainMapped>(options);
        }
    }

    template <template <class> class Policy>
    umem::basic_heap<Backend> heap_of(const umem::heap_options& options) const {
        const auto made = umem::make_heap<Policy>(by_.shared.gpu, options);
        if (!made && made.error().code() == umem::errc::unsupported) {
            return umem::make_heap<umem::CoarseGrainMapped>(by_.shared.gpu, options).value();
        }
        return made.value();
    }

    hand<Backend>& by_;
    std::array<host_range, 4> ranges_;
    umem::basic_heap<Backend> heap_;
    std::array<piece, 24> blocks_{};
};

} // namespace soak
