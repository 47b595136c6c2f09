#pragma once

#include <umem/detail/pool/size_class.hpp>
#include <umem/detail/pool/thread_slots.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace umem::detail {

/// A pool's live and peak bytes, as far as its shards have reported them.
struct alignas(cache_line) usage_totals {
    [[nodiscard]] std::size_t live_bytes() const { return at_least_zero(live); }
    [[nodiscard]] std::size_t peak_bytes() const { return at_least_zero(peak); }

    std::atomic<std::ptrdiff_t> live{0};
    std::atomic<std::ptrdiff_t> peak{0};

private:
    // One shard may report a free before another has reported the allocation.
    static std::size_t at_least_zero(const std::atomic<std::ptrdiff_t>& count) {
        return static_cast<std::size_t>(
            std::max<std::ptrdiff_t>(0, count.load(std::memory_order_relaxed)));
    }
};

/// One shard's change in live bytes. It reports in batches, so that threads share no counter on
/// the fast path. Guarded by the shard's lock, except for `cached`. That has one writer and only
/// grows, so a report that misses some of it leaves that for the next.
class usage_meter {
public:
    explicit usage_meter(usage_totals& totals) : totals_(&totals) {}

    UMEM_HOT void allocated(std::size_t bytes) {
        balance_ += bytes;
        if (const std::ptrdiff_t now = change(); now > highest_) [[unlikely]] {
            highest_ = now;
            if (now > batch_) {
                report();
            }
        }
    }

    void freed(std::size_t bytes) {
        balance_ -= bytes;
        if (change() < -batch_) [[unlikely]] {
            report();
        }
    }

    /// A free into the cache, by the one thread that owns it.
    void cached(std::size_t bytes) {
        cached_.store(cached_.load(std::memory_order_relaxed) + bytes, std::memory_order_relaxed);
    }

    /// A pool's only shard knows the peak by itself, and reports when asked.
    void share() {
        batch_ = 512 * kib;
        report();
    }

    [[gnu::noinline]] void report() {
        constexpr auto order = std::memory_order_relaxed;
        const std::ptrdiff_t now = change();
        const std::ptrdiff_t reached = totals_->live.fetch_add(now, order) + highest_;
        std::ptrdiff_t peak = totals_->peak.load(order);
        while (peak < reached && !totals_->peak.compare_exchange_weak(peak, reached, order)) {
        }
        balance_ -= static_cast<std::size_t>(now);
        highest_ = 0;
    }

private:
    [[nodiscard]] std::ptrdiff_t change() const {
        return static_cast<std::ptrdiff_t>(balance_ - cached_.load(std::memory_order_relaxed));
    }

    usage_totals* totals_;
    std::size_t balance_ = 0; // This and `cached_` may wrap; only their difference counts.
    std::atomic<std::size_t> cached_{0};
    std::ptrdiff_t highest_ = 0;
    std::ptrdiff_t batch_ = PTRDIFF_MAX;
};

} // namespace umem::detail
