// AutoZeroCopy is on for (an APU, or forced) and XNACK, as in LLVM.
#include "helpers.hpp"

#include <umem/map_table.hpp>

namespace suite::hip_cases {
namespace {

using umem::zero_copy_mode;

simulator::device_profile instinct(bool apu, bool xnack) {
    simulator::device_profile made = simulator::profile_named(xnack ? "mi300x-xnack" : "mi300x");
    made.integrated = apu;
    return made;
}

/// Checks the decision, and that a kernel then works on the caller's memory in place or on a copy.
void check_zero_copy(const rig& r, const device& gpu, const umem::heap_options& options, bool on) {
    const some_heap heap = umem::make_heap<umem::AutoZeroCopy>(gpu, options).value();
    CHECK(heap.zero_copy().on == on);
    CHECK(heap.plan().kind == (on ? memory_kind::system : memory_kind::coarse_grain));

    const queue stream = r.natives.adopt_new(gpu);
    const auto table = umem::make_map_table(heap).value();
    std::vector<int> own{1};
    auto* mapped =
        static_cast<int*>(table.enter(stream, own.data(), sizeof(int), umem::map::to).value());
    CHECK((mapped == own.data()) == on);
    add_unlisted(stream, mapped, 2).value();
    table.exit(stream, own.data(), sizeof(int), umem::map::from).value();
    CHECK(own[0] == 3);
}

zero_copy_mode mode_for(bool forced) {
    return forced ? zero_copy_mode::force : zero_copy_mode::automatic;
}

TEST_CASE("HIP zero-copy: the truth table of one device", "[hip][strict]") {
    const bool apu = GENERATE(false, true);
    const bool forced = GENERATE(false, true);
    const bool xnack = GENERATE(false, true);
    CAPTURE(apu, forced, xnack);
    const rig r;
    simulator::set_devices({instinct(apu, xnack)});
    const device gpu = device::adopt(0).value();
    check_zero_copy(r, gpu, {.zero_copy = mode_for(forced)}, (apu || forced) && xnack);
    check_zero_copy(r, gpu, {.zero_copy = zero_copy_mode::forbid}, false);
    if (xnack) {
        check_zero_copy(r, gpu, {.zero_copy = zero_copy_mode::require}, true);
    } else {
        check_error(
            umem::make_heap<umem::AutoZeroCopy>(gpu, {.zero_copy = zero_copy_mode::require}),
            errc::unsupported, "required");
    }
}

TEST_CASE("HIP zero-copy: every device of a group must agree", "[hip][strict][field]") {
    struct member {
        const char* profile;
        bool apu;
        bool xnack;
    };
    const std::vector<member> members{{"mi300a", true, true},
                                      {"mi300x-xnack", false, true},
                                      {"mi300x", false, false},
                                      {"radeon", false, false}};
    const member first = GENERATE_COPY(from_range(members));
    const member second = GENERATE_COPY(from_range(members));
    const bool forced = GENERATE(false, true);
    CAPTURE(first.profile, second.profile, forced);
    const bool on = ((first.apu && second.apu) || forced) && first.xnack && second.xnack;

    const simulated_rig r{first.profile, second.profile};
    const std::array others{device::adopt(1).value().capabilities()};
    check_zero_copy(r, r.gpu, {.zero_copy = mode_for(forced), .group = others}, on);
    const std::array both{0, 1};
    check_zero_copy(r, device::adopt(both).value(), {.zero_copy = mode_for(forced)}, on);
}

} // namespace
} // namespace suite::hip_cases
