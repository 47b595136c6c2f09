#pragma once

#include "sampling.hpp"

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace bench {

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
