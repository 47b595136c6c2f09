// How first touch adapts to runs, scattered touches and sweeps.
#include "helpers.hpp"

#include <algorithm>
#include <random>
#include <vector>

namespace suite::pages {
namespace {

using sizes = std::vector<std::size_t>;

/// Loads from each of the pieces in turn, and gives what each fault mapped, in KiB.
sizes faults_of(const rig& r, std::span<const int> ramp, const sizes& pieces) {
    sizes mapped;
    for (const std::size_t piece : pieces) {
        mapped.push_back(mapped_by_load(r, ramp, piece * piece_ints) / kib);
    }
    std::erase(mapped, 0);
    return mapped;
}

sizes pieces_of(std::span<const int> values) {
    sizes pieces(values.size() / piece_ints);
    std::iota(pieces.begin(), pieces.end(), 0);
    return pieces;
}

/// One letter for each step: 'e' if its wait mapped eagerly, and '.' if it mapped nothing.
std::string waits_of(const rig& r, std::span<int> values, std::size_t steps,
                     std::size_t touched_ints) {
    std::string waits;
    while (waits.size() < steps) {
        const std::size_t mapped = mapped_by(r.heap, [&] { step(r, values); });
        CHECK(open_bytes(values) == mapped);
        waits += mapped == values.size_bytes() ? 'e' : mapped == 0 ? '.' : '?';
        for (std::size_t index = 0; index < touched_ints; index += page_ints) {
            load(&values[index]);
        }
    }
    return waits;
}

TEST_CASE_METHOD(touch_rig, "A run of touches doubles the piece", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, 4 * mib);
    sizes pieces = pieces_of(ramp);
    if (GENERATE(false, true)) {
        std::reverse(pieces.begin(), pieces.end());
    }
    CHECK(faults_of(*this, ramp, pieces) == sizes{64, 64, 128, 256, 512, 1024, 2048});
    CHECK(is_ramp(ramp, 1));
}

TEST_CASE_METHOD(touch_rig, "A touch away from a run maps one piece", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, 4 * mib);
    CHECK(faults_of(*this, ramp, {20, 21, 22, 40, 24}) == sizes{64, 64, 128, 64, 256});
    step(*this, ramp);
    CHECK(mapped_by(heap, [&] { load(&ramp[28 * piece_ints]); }) == piece_bytes);
}

TEST_CASE_METHOD(touch_rig, "A run stops at the ends of its slab", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, 4 * mib);
    CHECK(faults_of(*this, ramp, {61, 62, 63, 2, 1, 0}) == sizes(6, 64));
    CHECK(is_ramp(ramp, 1));
}

TEST_CASE_METHOD(touch_rig, "Scattered touches cost few faults, and map no byte twice",
                 "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, 8 * mib);
    sizes pieces = pieces_of(ramp);
    std::shuffle(pieces.begin(), pieces.end(), std::mt19937(GENERATE(1U, 2U)));

    const sizes mapped = faults_of(*this, ramp, pieces);
    CHECK(mapped.size() <= 9);
    CHECK(std::reduce(mapped.begin(), mapped.end()) == ramp.size_bytes() / kib);
}

TEST_CASE_METHOD(touch_rig, "Touches scattered over many slabs cost few faults", "[on-touch]") {
    std::vector<std::span<int>> ramps(24);
    for (std::span<int>& ramp : ramps) {
        ramp = new_ramp(heap, mib);
        add_to_all(main, ramp, 1);
    }
    main.finish().value();

    const auto faults = [&](std::span<int> ramp) { return mapped_by_load(*this, ramp, 0) != 0; };
    CHECK(std::count_if(ramps.begin(), ramps.end(), faults) == 9);
}

TEST_CASE_METHOD(touch_rig, "A few touches each step never add up to eager maps", "[on-touch]") {
    const std::span<int> ramp = new_ramp(heap, mib);
    CHECK(waits_of(*this, ramp, 20, 2 * piece_ints) == std::string(20, '.'));
}

TEST_CASE_METHOD(touch_rig, "A host that sweeps gets eager maps until it stops", "[on-touch]") {
    const std::span<int> ramp = new_ramp(heap, 512 * kib);
    std::string sweeping;
    for (const std::size_t period : sizes{1, 2, 4, 8, 16, 16}) {
        sweeping += '.' + std::string(period, 'e');
    }
    sweeping += '.';
    CHECK(waits_of(*this, ramp, sweeping.size(), ramp.size()) == sweeping);
    CHECK(waits_of(*this, ramp, 20, 1) == std::string(16, 'e') + "....");
    CHECK(waits_of(*this, ramp, 5, ramp.size()) == ".e.ee");
    CHECK(is_ramp(ramp, static_cast<int>(sweeping.size()) + 25));
}

TEST_CASE_METHOD(touch_rig, "The rest of a large swept slab is mapped in parts", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, 50 * mib);
    const std::uint64_t calls = heap.stats().driver_calls;
    const bool second_part_fails = strict::active() && GENERATE(false, true);
    if (second_part_fails) {
        fail_call("clEnqueueSVMMap", 11);
    }
    // Nine faults map 16 MiB, and the next maps the rest in parts of at most that size.
    CHECK(faults_of(*this, ramp, pieces_of(ramp)).back() == 34 * kib);
    if (!second_part_fails) {
        CHECK(heap.stats().driver_calls - calls == 9 + 3);
    }
    CHECK_FALSE(strict::failure_pending());

    store(&ramp.back(), -1);
    step(*this, ramp);
    CHECK(load(&ramp.back()) == 0);
}

TEST_CASE_METHOD(touch_rig, "Sweeping one block leaves another closed", "[on-touch]") {
    const std::span<int> swept = new_ramp(heap, mib);
    const std::span<int> resident = new_ramp(heap, 2 * mib);
    for (int round = 1; round <= 6; ++round) {
        add_unlisted(main, swept.data(), 1, swept.size()).value();
        main.finish().value();
        CHECK(is_ramp(swept, round));
        CHECK(open_bytes(resident) == 0);
    }
    CHECK(is_ramp(resident, 0));
}

} // namespace
} // namespace suite::pages
