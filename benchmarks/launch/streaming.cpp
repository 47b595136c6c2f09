// Allocate, write, submit and free in a loop that never drains.
#include "benchmarks.hpp"
#include "consumer.hpp"

#include <common/table.hpp>
#include <common/umem_setup.hpp>
#include <support/known_fix.hpp>

#include <algorithm>
#include <deque>

namespace bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_submits_ahead = 32;
constexpr std::size_t blocks_per_run = 160;

/// umem behind the known fix's interface, so that both run the very same loop.
class umem_memory {
public:
    struct event {
        umem::event<umem::opencl> inner;
        void wait_without_remap() { inner.wait_without_remap().value(); }
    };

    struct style {
        bool names_block;
        umem::heap_options options{};
    };

    explicit umem_memory(const style& chosen)
        : setup_{{}, chosen.options}, names_block_(chosen.names_block) {}

    [[nodiscard]] cl_command_queue queue() const { return setup_.native_queue.get(); }
    std::size_t reserved_bytes() { return setup_.heap.stats().reserved_bytes; }
    void* allocate(std::size_t bytes) { return newest_ = setup_.heap.allocate(bytes).value(); }
    void deallocate(void* block) { setup_.heap.deallocate(block).value(); }
    event record() { return {setup_.queue.record().value()}; }
    void finish() { setup_.queue.finish().value(); }

    void submit(auto command) {
        if (names_block_) {
            setup_.queue.submit({umem::read(newest_)}, command).value();
        } else {
            setup_.queue.submit(command).value();
        }
    }

private:
    umem_setup<> setup_;
    bool names_block_;
    void* newest_ = nullptr;
};

struct stream_work {
    std::size_t bytes;
    cl_uint spins;
};

template <class Memory>
class stream {
public:
    stream(const support::opencl_session& on, stream_work work, const auto& memory_argument)
        : consumer_(on), memory_(memory_argument), work_(work) {}

    [[nodiscard]] double peak_reserved() const { return static_cast<double>(peak_reserved_); }

    /// Nanoseconds for each block, the final drain included.
    double operator()() {
        const std::size_t blocks = quick() ? most_submits_ahead + 8 : blocks_per_run;
        std::deque<typename Memory::event> in_flight;
        const double elapsed = nanoseconds_for([&] {
            for (std::size_t index = 0; index < blocks; ++index) {
                if (in_flight.size() == most_submits_ahead) {
                    in_flight.front().wait_without_remap();
                    in_flight.pop_front();
                }
                send_block();
                in_flight.push_back(memory_.record());
            }
            memory_.finish();
        });
        consumer_.verify(memory_.queue());
        return elapsed / static_cast<double>(blocks);
    }

private:
    void send_block() {
        const std::size_t words = work_.bytes / sizeof(cl_uint);
        auto* block = static_cast<cl_uint*>(memory_.allocate(work_.bytes));
        peak_reserved_ = std::max(peak_reserved_, memory_.reserved_bytes());
        const cl_uint token = ++last_token_;
        std::fill_n(block, words, token);
        memory_.submit(
            [&] { return consumer_.launch(memory_.queue(), block, words, token, work_.spins); });
        memory_.deallocate(block);
    }

    consumer_kernel consumer_;
    Memory memory_;
    stream_work work_;
    cl_uint last_token_ = 0;
    std::size_t peak_reserved_ = 0;
};

void report(const std::string& label, const std::string& launch, const readings& figures,
            const std::string& ours) {
    const auto time_and_memory = [&](const std::string& name) {
        return format_reading(figures, name) + ", " + format_reading(figures, name + "_bytes");
    };
    const double allowed = 2 * figures.at("known_fix_bytes") + 4 * mib;
    add_row({label, launch, time_and_memory(ours), no_figure, time_and_memory("known_fix")},
            {faster_by(1, figures.at(ours), figures.at("known_fix"), "the known fix"),
             {format_reading(figures, ours + "_bytes"), "at most " + format_bytes(allowed),
              figures.at(ours + "_bytes") <= allowed}});
}

readings measure(std::size_t bytes, bool slow_kernel) {
    const stream_work work{bytes, slow_kernel ? consumer_kernel::spins_for(session(), 1ms) : 0};
    stream<umem_memory> unnamed{session(), work, umem_memory::style{false}};
    stream<umem_memory> named{session(), work, umem_memory::style{true}};
    stream<umem_memory> limited{session(), work, umem_memory::style{true, {.max_bytes = 4 * mib}}};
    stream<support::known_fix> known_fix{peer_session(), work, peer_session()};

    readings figures = interleave({{"umem", std::ref(unnamed)},
                                   {"umem_named", std::ref(named)},
                                   {"umem_limited", std::ref(limited)},
                                   {"known_fix", std::ref(known_fix)}},
                                  1s);
    figures["umem_bytes"] = unnamed.peak_reserved();
    figures["umem_named_bytes"] = named.peak_reserved();
    figures["umem_limited_bytes"] = limited.peak_reserved();
    figures["known_fix_bytes"] = known_fix.peak_reserved();

    const std::string label = "allocate " + format_bytes(bytes) + ", write, submit, free; " +
                              (slow_kernel ? "1 ms kernel" : "empty kernel");
    report(label, "no use list", figures, "umem");
    report(label, "names one", figures, "umem_named");
    report(label, "names one, max_bytes 4 MiB", figures, "umem_limited");
    add_note("The allocate-write-submit-free rows run at most 32 submits ahead and give the time "
             "for each block and the peak reserved memory, which may be twice the known fix's "
             "plus 4 MiB.");
    return figures;
}

} // namespace

void add_streaming_benchmarks() {
    for (const std::size_t bytes : {4 * kib, mib}) {
        for (const bool slow_kernel : {false, true}) {
            add_benchmark("streaming/" + std::to_string(bytes / kib) + "KiB/" +
                              (slow_kernel ? "1ms" : "empty"),
                          [=] { return measure(bytes, slow_kernel); });
        }
    }
}

} // namespace bench
