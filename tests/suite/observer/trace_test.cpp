// The Chrome trace, as a JSON parser reads it.
#include "helpers.hpp"
#include "parsed_trace.hpp"

#include <umem/trace.hpp>

#include <csignal>

#include <sys/resource.h>
#include <sys/wait.h>

namespace suite::observing {
namespace {

/// Slices nest on each thread, and time never goes back.
void check_well_formed(const std::vector<trace_event>& events) {
    std::map<std::string, std::vector<std::string>> open;
    double latest = 0;
    std::size_t mistakes = 0;
    for (const trace_event& event : events) {
        const double at = std::stod(event.at("ts"));
        mistakes += at < std::exchange(latest, at) ? 1U : 0U;
        std::vector<std::string>& slices = open[event.at("tid")];
        if (event.at("ph") == "B") {
            slices.push_back(event.at("name"));
        } else if (event.at("ph") == "E") {
            REQUIRE((!slices.empty() && slices.back() == event.at("name")));
            slices.pop_back();
        }
    }
    CHECK(mistakes == 0);
    for (const auto& [thread, slices] : open) {
        CHECK(slices.empty());
    }
}

TEST_CASE("A trace has every observation, and counters that end at the heap's") {
    const rig r;
    const scratch_file file;
    const fresh_device d(r);
    const auto trace = umem::start_trace(d.gpu, file.path).value();
    const auto seen = tally::attach(d.gpu);
    const coarse_heap heap = d.make_heap({.label = "weights"});
    run_threads(3, [&](std::size_t) {
        for (int round = 0; round < 100; ++round) { // Several batches.
            heap.deallocate(new_ints(heap)).value();
        }
        d.main.fill(new_ints(heap), 1, 1).value();
        d.main.finish().value();
    });
    const umem::heap_stats stats = heap.stats();
    trace->flush().value();
    const trace_event counters = events_with(parse_trace(file.path), "ph", "C").back();
    CHECK(counters.at("name") == "heap 1 weights");
    CHECK(counters.at("live") == std::to_string(stats.live_bytes));
    CHECK(counters.at("reserved") == std::to_string(stats.reserved_bytes));

    d.gpu.shutdown().value();
    const std::vector<trace_event> events = parse_trace(file.path);
    check_well_formed(events);
    for (const activity what :
         {activity::allocate, activity::free, activity::submit, activity::map, activity::unmap,
          activity::driver_allocate, activity::driver_free}) {
        CAPTURE(name_of(what));
        CHECK(events_with(events, "name", name_of(what)).size() == seen->count(what));
    }
    CHECK(events_with(events, "name", "wait").size() == 2 * 3);
    CHECK(events.back().at("name") == "shutdown");
    CHECK(trace->flush());
}

TEST_CASE("With no flush, the trace of a blocked thread opens and shows its wait") {
    const rig r;
    const scratch_file file;
    const fresh_device d(r);
    umem::start_trace(d.gpu, file.path).value();
    gate held = r.make_gate();
    stall(d.main, held);
    auto waiter = elsewhere([&] {
        d.main.finish().value();
        return gettid();
    });
    for (int tries = 0; tries < 5000 && file.text().find("driver_wait") == std::string::npos;
         ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    const scratch_file snapshot;
    std::ofstream(snapshot.path) << file.text();
    held.open();
    const std::vector<trace_event> events =
        events_with(parse_trace(snapshot.path), "tid", std::to_string(waiter.get()));
    REQUIRE(events.size() == 2);
    CHECK(events_with(events, "ph", "B").size() == 2);
    CHECK(events[0].at("name") == "wait");
}

TEST_CASE("Any label reaches the trace as text") {
    using namespace std::string_literals;
    const std::string bad = "\xEF\xBF\xBD";
    const auto same = [](const std::string& text) { return std::pair(text, text); };
    const std::vector<std::pair<std::string, std::string>> labels{
        same(R"("},{"ph":"X","name":"\u0041\)"),
        same("\0\1\b\t\n\r\x1F\x7F\xC2\x9B"s),
        same("\xC3\xA9 \xE2\x82\xAC \xF0\x9F\x98\x80 \xF4\x8F\xBF\xBF"),
        same(""),
        same(std::string(1024, '\1')),
        {"\x80z\xFF", bad + "z" + bad},
        {"\xC0\xAF", bad + bad},                     // Overlong.
        {"\xED\xA0\x80", bad + bad + bad},           // A surrogate.
        {"\xF4\x90\x80\x80", bad + bad + bad + bad}, // Past the last character.
        {"\xE2\"\xE2\x82", bad + "\"" + bad + bad},  // Cut short.
        {std::string(1023, 'a') + "\xC3\xA9" + std::string(mib, 'b'),
         std::string(1023, 'a') + "\xC3\xA9..."},
    };
    const rig r;
    const scratch_file file;
    {
        const fresh_device d(r);
        umem::start_trace(d.gpu, file.path).value();
        const coarse_heap heap = d.make_heap({.label = "\"\\\n\xFF"});
        const int* block = new_ints(heap);
        for (const auto& [given, expected] : labels) {
            heap.set_label(block, given).value();
        }
    }
    const std::vector<trace_event> events = events_with(parse_trace(file.path), "name", "label");
    REQUIRE(events.size() == labels.size());
    CHECK(events[0].at("heap") == "heap 1 \"\\\n" + bad);
    for (std::size_t index = 0; index < labels.size(); ++index) {
        CHECK(events[index].at("label") == labels[index].second);
    }
}

TEST_CASE("A trace that cannot start says why") {
    const rig r;
    const scratch_file file;
    const fresh_device d(r);
    check_error(umem::start_trace(d.gpu, file.path + "/trace.json"), errc::io_failure,
                "start_trace: cannot write \"" + file.path + "/trace.json\": Not a directory");
    check_error(umem::start_trace(d.gpu, ""), errc::io_failure);
    check_error(umem::start_trace(d.gpu, file.path + '\0'), errc::io_failure);
    check_error(umem::start_trace(d.gpu, "/dev/full"), errc::io_failure, "No space");
    check_error(umem::start_trace(r.gpu, file.path), errc::invalid_argument, "first heap");
}

TEST_CASE("A trace that is refused leaves its file alone") {
    const rig r;
    const scratch_file file;
    const fresh_device d(r);
    const auto trace = umem::start_trace(d.gpu, file.path).value();
    const coarse_heap heap = d.make_heap();
    trace->flush().value();
    const std::string before = file.text();
    check_error(umem::start_trace(d.gpu, file.path), errc::invalid_argument, "first heap");
    CHECK(file.text() == before);
}

TEST_CASE("A trace that runs out of room stays valid, and its flush fails") {
    const rig r;
    const scratch_file file;
    const fresh_device d(r);
    const auto trace = umem::start_trace(d.gpu, file.path).value();
    const auto heap = umem::make_heap<umem::DeviceOnly>(d.gpu).value();
    heap.deallocate(new_ints(heap)).value();
    trace->flush().value();

    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{file.text().size() + 100, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    const bool freed = static_cast<bool>(heap.deallocate(new_ints(heap)));
    const umem::result<void> flushed = trace->flush();
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);

    CHECK(freed);
    check_error(flushed, errc::io_failure, "too large");
    d.gpu.shutdown().value();
    CHECK(events_with(parse_trace(file.path), "name", "free").size() == 1);
}

TEST_CASE("A child of fork writes nothing to its parent's trace") {
    const rig r;
    const scratch_file file;
    std::optional<fresh_device> d(r);
    umem::start_trace(d->gpu, file.path).value();
    static_cast<void>(d->make_heap()); // Its events are still buffered.
    const std::string before = file.text();
    const pid_t child = fork();
    REQUIRE(child != -1);
    if (child == 0) {
        d->gpu.abandon();
        d.reset();
        _exit(0);
    }
    int ending = -1;
    REQUIRE(waitpid(child, &ending, 0) == child);
    CHECK(ending == 0);
    CHECK(file.text() == before);
}

TEST_CASE("A trace into a pipe is closed at its end") {
    const rig r;
    const scratch_file file;
    std::FILE* pipe = popen(("cat > '" + file.path + "'").c_str(), "w");
    REQUIRE(pipe != nullptr);
    {
        const fresh_device d(r);
        umem::start_trace(d.gpu, "/dev/fd/" + std::to_string(fileno(pipe)))
            .value()
            ->flush()
            .value();
    }
    REQUIRE(pclose(pipe) == 0);
    CHECK(parse_trace(file.path).back().at("name") == "shutdown");
}

} // namespace
} // namespace suite::observing
