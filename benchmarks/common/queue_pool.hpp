#pragma once

#include "sampling.hpp"

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace bench {

/// umem's side of the race, but for how work is kept pending. `Setup` has a heap and a queue.
template <class Setup>
class basic_queue_pool {
public:
    void allocate_and_free(std::size_t bytes) {
        void* block = setup_.heap.allocate_on(setup_.queue, bytes).value();
        setup_.heap.deallocate_on(setup_.queue, block).value();
    }

    void finish() { setup_.queue.finish().value(); }

protected:
    /// The submit has no use list, so it could touch any block that is freed meanwhile.
    void submit_pending(const auto& gate) {
        setup_.queue.submit([&] { return gate.hold(setup_.queue.native()); }).value();
    }

private:
    Setup setup_;
};

/// Enters a pool's queue-ordered allocate and free twice: as `name` on an idle queue, and as
/// `name`_busy behind pending work.
template <class Pool>
void enter_queue_pool(std::vector<contender>& contenders, const std::string& name,
                      std::size_t bytes) {
    constexpr std::size_t pairs = 500;
    const auto sample = [pool = std::make_shared<Pool>(), bytes](bool busy) {
        const auto time_pairs = [&] {
            return nanoseconds_for([&] {
                for (std::size_t pair = 0; pair < pairs; ++pair) {
                    pool->allocate_and_free(bytes);
                }
            });
        };
        const double elapsed = busy ? pool->with_work_pending(time_pairs) : time_pairs();
        pool->finish();
        return elapsed / pairs;
    };
    contenders.push_back({name, [sample] { return sample(false); }});
    contenders.push_back({name + "_busy", [sample] { return sample(true); }});
}

} // namespace bench
