// Which heaps a submit takes from the host.
#include "helpers.hpp"

namespace suite::ordering {
namespace {

TEST_CASE("A submit with no list takes every heap that is not named_only") {
    const rig r;
    const coarse_heap second = r.make_heap();
    const coarse_heap aside = r.make_heap({.named_only = true});
    int* first_value = new_int(r.heap, 1);
    int* second_value = new_int(second, 2);
    int* kept = new_int(aside, 3);
    r.main
        .submit([&] {
            const status first = launch_add(r.main, first_value, 10);
            return first != success ? first : launch_add(r.main, second_value, 20);
        })
        .value();
    *kept = 4;
    r.main.finish().value();
    CHECK(*first_value == 11);
    CHECK(*second_value == 22);
    CHECK_FALSE(was_ever_taken(aside));

    add(r.main, kept, 30).value();
    r.main.finish().value();
    CHECK(*kept == 34);
}

TEST_CASE("An empty list, or a null pointer in one, takes nothing") {
    const rig r;
    int* value = new_int(r.heap, 1);
    r.main.submit({}, no_work).value();
    r.main.submit(std::vector<umem::use>{}, no_work).value();
    r.main.submit({umem::read(static_cast<int*>(nullptr))}, no_work).value();
    *value = 2;
    r.main.finish().value();
    CHECK(*value == 2);
    CHECK_FALSE(was_ever_taken(r.heap));
}

TEST_CASE("Naming any byte of a block, in any mode, takes the block and no other heap") {
    const auto mode = GENERATE(umem::access::read, umem::access::write, umem::access::read_write);
    const rig r;
    const coarse_heap other = r.make_heap();
    int* untouched = new_int(other, 5);
    int* values = new_ints(r.heap, 1000);
    values[0] = 1;
    const platform::buffer notes(r.session, sizeof(int));
    const auto copy_out = [&] {
        return launch_kernel(r.main, "note", 1, {}, values, notes.argument(), 0);
    };
    r.main.submit({umem::use(values + 999, mode)}, copy_out).value();
    *untouched = 6;
    r.main.finish().value();
    CHECK(read_notes<1>(r.main, notes)[0] == 1);
    CHECK(*untouched == 6);
    CHECK_FALSE(was_ever_taken(other));
}

TEST_CASE("A list can name a heap, or be built at run time with repeats") {
    const bool names_heap = GENERATE(false, true);
    const rig r;
    const coarse_heap aside = r.make_heap({.named_only = true});
    std::vector<int*> blocks;
    std::vector<umem::use> uses;
    for (const std::size_t bytes : {4 * kib, 4 * kib, 100 * kib, 3 * mib}) {
        int* block = blocks.emplace_back(new_ints(aside, bytes / sizeof(int)));
        *block = 1;
        uses.insert(uses.end(), {umem::read(block), umem::write(block)});
    }
    if (names_heap) {
        uses = {read_write(aside)};
    }
    for (int* block : blocks) {
        r.main.submit(uses, [&] { return launch_add(r.main, block, 10); }).value();
    }
    r.main.finish().value();
    for (const int* block : blocks) {
        CHECK(*block == 11);
    }
}

TEST_CASE("A submit with no list takes what an earlier named submit left") {
    const rig r;
    int* small = new_int(r.heap, 1);
    int* large = new_ints(r.heap, mib);
    *large = 2;
    add(r.main, small, 10).value();
    add_unlisted(r.main, large, 20).value();
    r.main.finish().value();
    CHECK(*small == 11);
    CHECK(*large == 22);
}

TEST_CASE("A list with a bad entry is refused and takes nothing") {
    const rig r;
    const umem::use good = read_write(new_int(r.heap, 1));
    const rig foreign;
    int* freed = new_ints(r.heap);
    r.heap.deallocate(freed).value();
    const int on_stack = 0;
    const int* foreign_block = new_ints(foreign.heap);
    for (const int* unknown : std::vector<const int*>{&on_stack, freed, foreign_block}) {
        check_error(r.main.submit({good, umem::read(unknown)}, must_not_run), errc::unknown_pointer,
                    "entry 1");
    }
    check_error(r.main.submit({good, umem::read(foreign.heap)}, must_not_run),
                errc::invalid_argument, "not a heap of this device");
    r.main.submit({}, no_work).value();
    CHECK_FALSE(was_ever_taken(r.heap));
    CHECK_FALSE(was_ever_taken(foreign.heap));
}

TEST_CASE("Submits with no list take new slabs, and those that came back, among many held") {
    const rig r;
    std::vector<int*> values;
    for (int round = 0; round < 24; ++round) {
        values.push_back(new_int(r.heap, 0));
        const auto add_to_all = [&] {
            for (int* value : values) {
                must_succeed(launch_add(r.main, value, 1));
            }
            return no_work();
        };
        r.main.submit(add_to_all).value();
        if (round % 8 == 3) {
            r.main.host_task({read_write(values[0])}, [first = values[0]] { *first += 100; })
                .value();
        }
    }
    r.main.finish().value();
    for (std::size_t index = 0; index < values.size(); ++index) {
        CHECK(*values[index] == (index == 0 ? 324 : 24 - static_cast<int>(index)));
    }
}

} // namespace
} // namespace suite::ordering
