// Buffers and their views, with a fault at each step in turn.
#include "trial.hpp"

#include <numeric>

namespace suite::faults {
namespace {

using int_buffer = umem::buffer<int, backend>;
using umem::access;

void add_to_all(trial& t, const queue& on, const int_buffer& values, int amount) {
    // Named twice, as a kernel with two arguments would.
    t.launch_once(on, std::vector{umem::read(values), read_write(values)}, [&](auto) {
        return launch_add(on, values.device_data(), amount, values.size());
    });
}

TEST_CASE("Any step of moving a buffer may fail", "[strict][.sweep]") {
    sweep([](trial& t) {
        std::array<int, 8> expected{};
        std::iota(expected.begin(), expected.end(), 0);
        t.begin();
        std::optional<int_buffer> values =
            t.must([&] { return t.heap.make_buffer_from(expected); });
        add_to_all(t, t.r.main, *values, 10);
        for (const std::size_t index : {2U, 5U}) {
            t.must([&] { return values->host(access::read_write, {index, 1}); })[0] += 100;
            expected[index] += 100;
        }
        add_to_all(t, t.other, *values, 20);
        const auto seen = t.must([&] { return values->host(access::read); });
        for (std::size_t index = 0; index < expected.size(); ++index) {
            CHECK(seen[index] == expected[index] + 30);
        }
        trial::exposed([&] { values.reset(); });
    });
}

TEST_CASE("Any step of writing a buffer back may fail", "[strict][.sweep]") {
    sweep([](trial& t) {
        static std::array<int, 4> own; // An interrupted scenario writes back as it unwinds.
        own = {1, 2, 3, 4};
        t.begin();
        std::optional<int_buffer> values = t.must([&] { return t.heap.make_buffer_over(own); });
        add_to_all(t, t.r.main, *values, 10);
        t.must([&] { return values->write_back(); });
        CHECK(own == std::array{11, 12, 13, 14});
        add_to_all(t, t.r.main, *values, 10);
        trial::exposed([&] { values.reset(); });
        t.finish(t.r.main); // Tells of the last write-back's failure.
        const bool gave_up = t.is_lasting() && t.errors != 0 && own == std::array{11, 12, 13, 14};
        CHECK((gave_up || own == std::array{21, 22, 23, 24}));
    });
}

} // namespace
} // namespace suite::faults
