#pragma once

#include <common/churn_plan.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

namespace bench {

/// One live block of a pool in each slot, until this is destroyed.
template <class Pool>
class live_blocks {
public:
    live_blocks(std::shared_ptr<Pool> pool, std::span<const std::uint32_t> sizes)
        : pool_(std::move(pool)) {
        slots_.reserve(sizes.size());
        for (const std::uint32_t bytes : sizes) {
            slots_.push_back(pool_->allocate(bytes));
        }
    }
    live_blocks(const live_blocks&) = delete;
    live_blocks& operator=(const live_blocks&) = delete;
    ~live_blocks() {
        for (void* block : slots_) {
            if (block != nullptr) {
                pool_->deallocate(block);
            }
        }
    }

    [[nodiscard]] void* operator[](std::size_t slot) const { return slots_[slot]; }

    void replace(std::span<const churn_step> steps) {
        Pool& pool = *pool_;
        for (const churn_step& step : steps) {
            void*& slot = slots_[step.slot];
            pool.deallocate(std::exchange(slot, nullptr));
            slot = pool.allocate(step.bytes);
        }
    }

    /// Threads may call this together, and so free each other's blocks.
    void replace_shared(std::span<const churn_step> steps) {
        Pool& pool = *pool_;
        for (const churn_step& step : steps) {
            pool.deallocate(std::atomic_ref{slots_[step.slot]}.exchange(pool.allocate(step.bytes)));
        }
    }

    void release(std::size_t slot) { pool_->deallocate(std::exchange(slots_[slot], nullptr)); }

    /// A pool that hands one block out twice must not win.
    void verify_distinct() const {
        std::vector<void*> sorted = slots_;
        std::ranges::sort(sorted);
        if (std::ranges::adjacent_find(sorted) != sorted.end()) {
            throw std::runtime_error("a pool gave out one block twice");
        }
    }

private:
    std::shared_ptr<Pool> pool_;
    std::vector<void*> slots_;
};

} // namespace bench
