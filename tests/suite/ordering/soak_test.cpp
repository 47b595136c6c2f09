// A short soak. scripts/soak runs a long one.
#include "../rig.hpp"

#include <soak/crew.hpp>
#include <soak/levels.hpp>

namespace suite {

TEST_CASE("Mixed work on several threads keeps every byte and leaks nothing", "[soak]") {
    if (!rig().has_coarse_memory()) {
        return skip(no_coarse_memory);
    }
    constexpr std::size_t steps_in_a_shift = 150;
    const strict_audit audit;
    soak::crew<backend> crew(3, 1, 512 * kib);
    const std::atomic<bool> never = false;
    run_threads(crew.workers.size(), [&](std::size_t index) {
        crew.workers[index].run_shift(steps_in_a_shift, never);
        crew.workers[index].run_shift(steps_in_a_shift, never);
    });
    CHECK_NOTHROW(crew.wind_up());
}

TEST_CASE("The soak notices one wrong byte", "[soak]") {
    const soak::contents expected = soak::dice(1).contents_of(100);
    std::vector<int> values(expected.count);
    expected.write(values.data());
    CHECK_NOTHROW(expected.check(values.data(), "a vector"));
    values.back() ^= 0x100;
    CHECK_THROWS(expected.check(values.data(), "a vector"));
}

TEST_CASE("The soak tells a leak from a warm-up and from swings", "[soak]") {
    std::vector<std::size_t> samples{0, 10, 50, 90, 70, 100, 40, 90, 60, 200, 95, 130};
    CHECK(soak::trend(samples).is_level(0));
    for (std::size_t index = 0; index < samples.size(); ++index) {
        samples[index] += 5 * index;
    }
    CHECK_FALSE(soak::trend(samples).is_level(0));
    CHECK(soak::trend(samples).is_level(20));
}

} // namespace suite
