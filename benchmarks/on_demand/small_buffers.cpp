// What a small buffer costs the host, in time and in memory.
#include "buffer_echoes.hpp"
#include <pool/new_counter.hpp>

#include <algorithm>
#include <vector>

namespace bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t small_bytes = 256;
constexpr std::size_t batch = 1000;

double time_each(std::size_t count, auto work) {
    return nanoseconds_for([&] {
               for (std::size_t index = 0; index < count; ++index) {
                   work();
               }
           }) /
           static_cast<double>(count);
}

/// The callable makes no driver call, so that the time is umem's own.
void submit_nothing(const buffer_echoes& setup, std::span<const umem::use> uses) {
    setup.queue.submit(uses, [] { return cl_int{CL_SUCCESS}; }).value();
}

void submit_nothing(const buffer_echoes& setup, const umem::use& only) {
    submit_nothing(setup, {&only, 1});
}

/// Times `work` while a launch on another buffer is held up.
double time_while_stalled(const buffer_echoes& setup, cl_uint token, auto work) {
    const word_buffer other = setup.make(small_bytes);
    support::gate gate{session().context()};
    buffer_echoes::write(other, token);
    setup.queue.submit({}, [&] { return gate.hold(setup.native_queue.get()); }).value();
    setup.launch(other);
    const double time = time_each(batch, work);
    gate.open();
    buffer_echoes::check(other, token);
    setup.queue.finish().value();
    return time;
}

readings measure_make_and_drop() {
    const buffer_echoes setup;
    const word_buffer kept = setup.make(small_bytes);
    const std::size_t live_before = setup.heap.stats().live_bytes;
    cl_uint token = 0;
    const auto stalled = [&](std::string name, auto work) {
        return contender{std::move(name),
                         [&, work] { return time_while_stalled(setup, ++token, work); }};
    };
    readings times = interleave(
        {stalled("umem", [&] { static_cast<void>(setup.make(small_bytes)); }),
         stalled("named", [&] { submit_nothing(setup, umem::write(setup.make(small_bytes))); }),
         stalled("submit", [&] { submit_nothing(setup, umem::write(kept)); })},
        1s);
    expect(setup.heap.stats().live_bytes == live_before, "a dropped buffer is still live");

    const auto report = [](const std::string& work, double time, const std::string& beside) {
        constexpr double limit_ns = 200;
        add_row({"make and drop 256 B on a stalled queue" + work, format_time(time), beside},
                {{format_time(time), "under " + format_time(limit_ns), time < limit_ns}});
    };
    report("", times.at("umem"), no_figure);
    report(", each named by a submit, less that", times.at("named") - times.at("submit"),
           format_reading(times, "submit") + ", the submit");
    return times;
}

readings measure_footprint() {
    const std::size_t count = scaled(100'000);
    buffer_echoes setup;
    setup.trip(setup.make(small_bytes)); // A driver may compile now, through operator new.

    const new_counter counter;
    std::vector<word_buffer> buffers;
    buffers.reserve(count);
    for (cl_uint index = 0; index < count; ++index) {
        buffer_echoes::write(buffers.emplace_back(setup.make(small_bytes)), index);
        setup.launch(buffers.back());
        if (buffers.size() % batch == 0) {
            setup.queue.finish().value();
        }
    }
    setup.queue.finish().value();
    const std::ptrdiff_t after_use = counter.bytes();
    for (cl_uint index = 0; index < count; ++index) {
        buffer_echoes::check(buffers[index], index);
    }

    const auto metadata = static_cast<double>(std::max(after_use, counter.bytes()));
    const auto reserved = static_cast<double>(setup.heap.stats().reserved_bytes);
    const auto size = static_cast<double>(count * small_bytes);
    const double total = reserved + metadata;
    const double limit = 2.6 * size + 16 * mib;
    add_row({format_count(count) + " buffers of 256 B, written, launched on and read",
             format_bytes(reserved) + " for both sides, " + format_bytes(metadata) + " of metadata",
             format_bytes(size) + ", their size"},
            {{format_bytes(total), "at most " + format_bytes(limit) + " (2.6× + 16 MiB)",
              total <= limit}});
    add_note("Metadata is all that umem takes from operator new, with malloc's own overhead and "
             "the handles. A driver's own use of operator new counts too.");
    return {{"reserved_bytes", reserved}, {"metadata_bytes", metadata}};
}

readings measure_calls_that_move_nothing() {
    buffer_echoes setup;
    std::vector<word_buffer> resident;
    std::vector<umem::use> uses;
    for (cl_uint index = 0; index < batch; ++index) {
        buffer_echoes::write(resident.emplace_back(setup.make(small_bytes)), index);
        setup.launch(resident.back());
        uses.push_back(umem::read_write(resident.back()));
    }
    const word_buffer viewed = setup.make(small_bytes);
    buffer_echoes::write(viewed, 7);
    setup.queue.finish().value();

    const auto viewing = [&](auto mode) {
        return [&, mode] {
            return time_each(batch,
                             [&] { expect(viewed.host(mode).value()[0] == 7, "a bad view"); });
        };
    };
    const auto naming = [&](std::size_t count) {
        return [&, count] {
            const double time =
                time_each(100, [&] { submit_nothing(setup, std::span(uses).first(count)); });
            setup.queue.finish().value();
            return time;
        };
    };
    const umem::heap_stats before = setup.heap.stats();
    readings times = interleave({{"umem", viewing(umem::access::read)},
                                 {"write_view", viewing(umem::access::read_write)},
                                 {"name_one", naming(1)},
                                 {"name_all", naming(batch)}},
                                600ms);
    expect(setup.heap.stats().driver_calls == before.driver_calls, "something moved");
    for (cl_uint index = 0; index < batch; ++index) {
        buffer_echoes::check(resident[index], index);
    }

    const auto report = [&](const std::string& work, const std::string& name) {
        add_row({work, format_reading(times, name), no_figure}, {});
    };
    report("open and close a read view that moves nothing", "umem");
    report("open and close a write view that moves nothing", "write_view");
    report("a submit that names 1 resident buffer", "name_one");
    report("a submit that names 1,000 resident buffers", "name_all");
    return times;
}

} // namespace

void add_small_buffer_benchmarks() {
    add_benchmark("make_and_drop", measure_make_and_drop);
    add_benchmark("footprint", measure_footprint);
    add_benchmark("nothing_moves", measure_calls_that_move_nothing);
}

} // namespace bench
