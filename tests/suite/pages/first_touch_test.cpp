// What a wait and a touch map.
#include "../lost_store.hpp"
#include "helpers.hpp"

#include <strict_opencl/control.hpp>

#include <cstring>

namespace suite::pages {
namespace {

TEST_CASE_METHOD(touch_rig, "No wait maps anything", "[on-touch]") {
    const way_to_wait way = GENERATE(from_range(ways_to_wait));
    const bool named = GENERATE(false, true);
    CAPTURE(way.name, named);
    const std::span<int> ramp = new_ramp(heap, mib);

    CHECK(mapped_by(heap, [&] {
              (named ? add : add_unlisted)(main, ramp.data(), 1, ramp.size()).value();
              way.wait(*this);
          }) == 0);
    CHECK(open_bytes(ramp) == 0);
    CHECK(is_ramp(ramp, 1));
}

TEST_CASE_METHOD(touch_rig, "Steps that the host does not touch move nothing", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    const umem::heap_stats before = heap.stats();
    const std::size_t maps = strict::counts().maps;
    for (int round = 0; round < 5; ++round) {
        step(*this, ramp);
    }
    CHECK(heap.stats().bytes_to_host == before.bytes_to_host);
    CHECK(heap.stats().bytes_to_device == before.bytes_to_device);
    CHECK(strict::counts().maps == maps);
    CHECK(is_ramp(ramp, 6));
}

TEST_CASE_METHOD(touch_rig, "A touch maps its piece and no other", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    const std::size_t first = piece_ints * GENERATE(0U, 5U, 15U);
    const std::size_t touched = first + GENERATE(std::size_t{0}, piece_ints - 1);

    CHECK(mapped_by_load(*this, ramp, touched) == piece_bytes);
    CHECK(open_bytes(ramp) == piece_bytes);
    const std::span<int> piece = ramp.subspan(first, piece_ints);
    CHECK(mapped_by(heap, [&] { CHECK(is_ramp(piece, static_cast<int>(first) + 1)); }) == 0);
}

TEST_CASE_METHOD(touch_rig, "A submit takes back only what was touched", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    int* const stored = &ramp[3 * piece_ints + 1];
    for (int round = 0; round < 20; ++round) {
        const std::uint64_t before = heap.stats().bytes_to_device;
        store(stored, -round);
        step(*this, ramp);
        CHECK(heap.stats().bytes_to_device - before == piece_bytes);
        CHECK(open_bytes(ramp) == 0);
        CHECK(load(stored) == 1 - round);
    }
    CHECK(is_ramp(ramp.first(3 * piece_ints + 1), 21));
}

TEST_CASE_METHOD(touch_rig, "A second wait leaves a touched piece as it is", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    store(ramp.data(), -7);
    gpu.finish().value();
    CHECK(open_bytes(ramp) == piece_bytes);
    CHECK(read_back(main, ramp.data()) == -7);
}

TEST_CASE_METHOD(touch_rig, "One access may straddle two pieces", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    int* const last_of_piece = &ramp[2 * piece_ints - 1];
    if (GENERATE(false, true)) {
        load(last_of_piece);
    }
    using pair = std::array<int, 2>;

    SECTION("a load") {
        pair seen{};
        std::memcpy(seen.data(), last_of_piece, sizeof seen);
        CHECK(is_ramp(seen, 2 * piece_ints));
    }
    SECTION("a store") {
        const pair stored{-9, -8};
        std::memcpy(last_of_piece, stored.data(), sizeof stored);
        step(*this, ramp);
        CHECK(is_ramp({last_of_piece, 2}, -8));
    }
}

TEST_CASE_METHOD(touch_rig, "One memcpy may join the closed pages of two heaps", "[on-touch]") {
    const coarse_heap other = make_heap(first_touch);
    const std::span<int> to = new_ramp(other, mib);
    step(*this, to);
    const std::span<int> from = stepped_ramp(*this, mib);

    std::memcpy(to.data(), &from[3], to.size_bytes() - 3 * sizeof(int));
    step(*this, to);
    CHECK(is_ramp(to.first(to.size() - 3), 5));
}

TEST_CASE_METHOD(touch_rig, "A touch leaves errno alone", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    store(&errno, EDOM);
    load(ramp.data());
    const int after = load(&errno);
    CHECK(after == EDOM);
}

TEST_CASE_METHOD(touch_rig, "A touch survives a driver call that fails", "[on-touch][strict]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    fail_call(GENERATE(range(std::size_t{1}, std::size_t{5})));
    const bool right = is_ramp(ramp, 1);
    CHECK_FALSE(strict::failure_pending());
    CHECK(right);
    step(*this, ramp);
    CHECK(is_ramp(ramp, 2));
}

TEST_CASE("Only a GPU of NVIDIA's has its pages protected", "[strict]") {
    const bool nvidia = GENERATE(false, true);
    strict::pose_as_nvidia(nvidia);
    const rig r;
    CHECK(r.gpu.capabilities().protection ==
          (nvidia ? umem::page_protection::always : umem::page_protection::never));
    CHECK((r.make_heap(first_touch).remap().mode == umem::remap::on_touch) == nvidia);
    CHECK(static_cast<bool>(coarse_heap::make(r.gpu, checking)) == nvidia);
}

} // namespace
} // namespace suite::pages
