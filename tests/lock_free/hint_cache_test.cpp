// The map table's hints, which lookups follow with no lock.
#include "stress.hpp"

#include <umem/detail/map_table/entry_set.hpp>

namespace lock_free {
namespace {

constexpr host_range range_number(std::size_t number) {
    return {(number + 1) * 64, ((number + 1) * 64) + 32};
}

constexpr std::uintptr_t mirror_offset = 1 << 30;

void add_entry(entry_set& entries, const host_range& range) {
    const locked_entry added = *entries.try_find(range, entry_set::if_absent::add);
    added->device_begin = range.begin + mirror_offset;
    added->state = map_entry::phase::present;
}

void remove_entry(entry_set& entries, const host_range& range) {
    locked_entry found = *entries.try_find(range, entry_set::if_absent::nothing);
    found->state = map_entry::phase::changing;
    entries.remove(std::move(found));
}

TEST_CASE("A hint never leads to the wrong entry, while entries are recycled and the cache grows") {
    constexpr std::size_t passing = 2'000;
    constexpr host_range lasting = range_number(passing);
    for (std::size_t round = 0; round < rounds(4); ++round) {
        entry_set entries;
        add_entry(entries, lasting);
        const auto churn = [&] {
            for (std::size_t number = 0; number < passing; ++number) {
                add_entry(entries, range_number(number));
                if (number % 3 == 2) {
                    remove_entry(entries, range_number(number - 1));
                }
            }
        };
        race(churn, 2, [&](std::size_t) {
            for (std::size_t number = 0; number < passing; ++number) {
                const host_range wanted = range_number(number);
                entries.try_use(wanted, [&](const map_entry& entry) {
                    expect(entry.device_begin == wanted.begin + mirror_offset,
                           "the entry is right");
                    return true;
                });
            }
            expect(entries.describe(lasting.begin).has_value(), "an entry that stays is found");
        });
    }
}

} // namespace
} // namespace lock_free
