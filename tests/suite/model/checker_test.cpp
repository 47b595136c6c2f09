// The model, the runner and the shrinker must themselves notice what is wrong.
#include "generator.hpp"
#include "shrink.hpp"
#include "trial.hpp"

#include <algorithm>

namespace suite::model {
namespace {

constexpr shape one_word{.bytes = 4, .window = 4};
constexpr std::chrono::seconds enough_time{20};

/// Two queues, and one heap of the first sort that kernels can use.
program program_of(const machine& on, std::vector<step> steps) {
    const auto usable = std::ranges::find_if(on.heaps, &heap_sort::for_kernels);
    program made;
    made.out_of_order.resize(2);
    made.heaps.push_back({.sort = static_cast<std::size_t>(usable - on.heaps.begin())});
    made.steps = std::move(steps);
    return made;
}

bool is_legal(const machine& on, const program& code) {
    return legal_part(code, on).code.steps.size() == code.steps.size();
}

const machine coarse_machine{.heaps = {{.label = "coarse", .changes_hands = true}},
                             .tables = {{}},
                             .most_threads_with_gates = 1};

TEST_CASE("The model allows a touch after a wait that gives the heap back", "[model]") {
    const auto may_load_after = [](verb wait, std::size_t waited_queue) {
        return is_legal(coarse_machine,
                        program_of(coarse_machine, {{.what = verb::allocate, .size = one_word},
                                                    {.what = verb::kernel, .bytes = 4},
                                                    {.what = wait, .queue = waited_queue},
                                                    {.what = verb::load, .bytes = 4}}));
    };
    CHECK(may_load_after(verb::finish, 0));
    CHECK(may_load_after(verb::finish_device, 1));
    CHECK_FALSE(may_load_after(verb::finish, 1));
    CHECK_FALSE(may_load_after(verb::finish_without_remap, 0));
}

TEST_CASE("The model allows a wait beside a gate that holds none of its heaps", "[model]") {
    const auto may_finish_after = [](verb on_gated_queue) {
        return is_legal(
            coarse_machine,
            program_of(coarse_machine, {{.what = verb::allocate, .size = one_word},
                                        {.what = verb::migrate, .bytes = 4},
                                        {.what = verb::hold, .queue = 1},
                                        {.what = on_gated_queue, .queue = 1, .bytes = 4},
                                        {.what = verb::finish}}));
    };
    CHECK(may_finish_after(verb::submit_nothing));
    CHECK_FALSE(may_finish_after(verb::migrate));
}

TEST_CASE("Random programs use every verb", "[model]") {
    std::array<bool, static_cast<std::size_t>(verb::shutdown) + 1> used{};
    for (std::uint64_t seed = 1; seed < 2000 && std::ranges::count(used, false) != 0; ++seed) {
        for (const step& each : generate(seed, coarse_machine).code.steps) {
            used.at(static_cast<std::size_t>(each.what)) = true;
        }
    }
    CHECK(std::ranges::count(used, false) == 0);
}

TEST_CASE("A wrong byte fails a program, which shrinks to its cause", "[model]") {
    const surveyed_machine on;
    trials runs(on);
    const auto fails_with_wrong_kernels = [&](scenario played) {
        for (step& each : played.code.steps) {
            each.value ^= each.what == verb::kernel ? 1U : 0U;
        }
        return runs.run(played, enough_time).failure.find("should be") != std::string::npos;
    };
    std::uint64_t seed = 1;
    while (!fails_with_wrong_kernels(generate(seed, on))) {
        REQUIRE(++seed < 100);
    }
    const scenario smallest = shrink(generate(seed, on), on, fails_with_wrong_kernels);
    INFO(describe(smallest.code, on));
    CHECK(smallest.code.steps.size() <= 8);
    CHECK(std::ranges::count(smallest.code.steps, verb::kernel, &step::what) == 1);
    CHECK(fails_with_wrong_kernels(smallest));
    CHECK(runs.run(smallest, enough_time).failure.empty());
}

TEST_CASE("A breach fails a program", "[model][strict]") {
    const surveyed_machine on;
    scenario racing{.code = program_of(on, {{.what = verb::allocate, .size = one_word},
                                            {.what = verb::kernel, .bytes = 4},
                                            {.what = verb::kernel, .queue = 1, .bytes = 4}})};
    // The OpenCL layer minds only that the block is still mapped.
    racing.code.heaps[0].named_only = true;
    racing.code.steps[1].names = naming::unlisted;
    racing.code.schedule = strict::schedule::late;
    CHECK_FALSE(is_legal(on, racing.code));
    CHECK_THAT(trials(on).run(racing, enough_time).failure, contains_text("breach"));
}

TEST_CASE("A wait for a gate fails a program", "[model][strict]") {
    const surveyed_machine on;
    const scenario stuck{.code = program_of(on, {{.what = verb::hold}, {.what = verb::finish}})};
    CHECK_FALSE(is_legal(on, stuck.code));
    CHECK_THAT(trials(on).run(stuck, std::chrono::milliseconds(1)).failure, contains_text("hung"));
}

/// Whether a copy has ended by the time that a wait for another queue has.
bool ends_unasked(strict::schedule order, std::uint64_t seed) {
    const rig r;
    const queue other = r.make_queue();
    const device_heap heap = r.make_device_heap();
    int* const values = new_ints(heap, 2);
    strict::set_schedule(order, seed);
    r.main.copy(values, values + 1, sizeof(int)).value();
    const event end = r.main.record().value();
    other.finish_without_remap().value();
    return end.status_without_remap().value() == umem::event_status::done;
}

TEST_CASE("A strict driver runs commands early, late or by its seed", "[model][strict]") {
    CHECK(ends_unasked(strict::schedule::eager, 0));
    CHECK_FALSE(ends_unasked(strict::schedule::late, 0));
    constexpr std::size_t seeds = 24;
    std::size_t ended = 0;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        const bool first = ends_unasked(strict::schedule::random, seed);
        CHECK(ends_unasked(strict::schedule::random, seed) == first);
        ended += first ? 1U : 0U;
    }
    CHECK(ended > 0);
    CHECK(ended < seeds);
}

} // namespace
} // namespace suite::model
