// remap::on_touch at its worst: the host stores to all pages, or to scattered ones, at each step.
#include "benchmarks.hpp"
#include <common/sampling.hpp>

#include <support/umem_memory.hpp>

#include <algorithm>
#include <numeric>
#include <random>
#include <span>
#include <vector>

namespace bench {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t page_words = page_bytes / sizeof(cl_uint);

// A heap that is swept maps eagerly for ever longer, and at last probes at every 17th wait.
constexpr std::size_t settling_steps = 36;
constexpr std::size_t steady_steps = std::size_t{3} * 17;

/// The host stores to the first word of some pages, and a kernel answers each in the second.
class page_steps {
public:
    page_steps(resident_shape shape, umem::remap mode) : memory_(session(), {.remap = mode}) {
        for (std::size_t part = 0; part < shape.parts; ++part) {
            auto* words = static_cast<cl_uint*>(memory_.allocate(shape.part_bytes()));
            std::fill_n(words, shape.part_words(), 0);
            for (std::size_t word = 0; word < shape.part_words(); word += page_words) {
                pages_.push_back(words + word);
            }
        }
        stored_.resize(pages_.size());
        const std::size_t table_bytes = std::span(pages_).size_bytes();
        table_ = session().make_buffer(table_bytes);
        support::check(clEnqueueWriteBuffer(memory_.queue(), table_.get(), CL_TRUE, 0, table_bytes,
                                            static_cast<const void*>(pages_.data()), 0, nullptr,
                                            nullptr),
                       "clEnqueueWriteBuffer");
        launch_and_wait();
    }

    [[nodiscard]] umem::remap_decision remap() const { return memory_.heap().remap(); }

    void step(std::span<const std::size_t> touched) {
        for (const std::size_t page : touched) {
            expect(pages_[page][1] == stored_[page] + launches_, "a page held old data");
            pages_[page][0] = stored_[page] = launches_ * 1000;
        }
        launch_and_wait();
    }

private:
    void launch_and_wait() {
        ++launches_;
        memory_.submit([&](umem::indirect_pointers reachable) {
            const cl_int status = support::declare_pointers(kernel_.get(), reachable);
            return status != CL_SUCCESS ? status
                                        : support::launch(memory_.queue(), kernel_.get(),
                                                          pages_.size(), table_.get(), launches_);
        });
        memory_.finish();
    }

    support::owned_kernel kernel_ = session().build_kernel(R"(
        kernel void answer(global const ulong* pages, uint launches) {
            global uint* page = (global uint*)pages[get_global_id(0)];
            page[1] = page[0] + launches;
        })",
                                                           "answer");
    support::owned_buffer table_;
    support::umem_memory memory_;
    std::vector<cl_uint*> pages_;
    std::vector<cl_uint> stored_;
    cl_uint launches_ = 0;
};

double steady_mean(std::span<const double> times) {
    const std::span steady = times.last(scaled(steady_steps));
    return std::accumulate(steady.begin(), steady.end(), 0.0) / static_cast<double>(steady.size());
}

struct touch_case {
    resident_shape shape;
    std::size_t scattered = 0; ///< Random pages a step. With none, every page in order.
};

void report(const touch_case& each, const readings& times, const umem::remap_decision& remap) {
    const bool sweeps = each.scattered == 0;
    const std::string work =
        "on_touch, " + each.shape.label() + "; store to " +
        (sweeps ? "every page" : format_count(each.scattered) + " at random of the pages");
    const double eager = times.at("eager");
    const auto within = [&](double limit, const char* name) {
        return if_on_touch(remap, at_most(limit, times.at(name), eager, "eager"));
    };
    add_comparison(work + ": mean step", times.at("umem"), eager, "eager",
                   within(sweeps ? 1.3 : 2, "umem"));
    add_comparison(work + ": worst step", times.at("umem_worst"), eager,
                   "eager, whose worst is " + format_time(times.at("eager_worst")),
                   sweeps ? std::nullopt : within(2, "umem_worst"));
    add_note("A mean step is over the last " + format_count(scaled(steady_steps)) +
             ", probing steps included. The worst is of all steps from the first, and is set "
             "against eager's mean. Other times are medians.");
}

readings measure(const touch_case& each) {
    page_steps lazy{each.shape, umem::remap::on_touch};
    page_steps eager{each.shape, umem::remap::eager};
    std::vector<std::size_t> all(each.shape.parts * each.shape.part_bytes() / page_bytes);
    std::iota(all.begin(), all.end(), 0);

    std::mt19937_64 random{each.scattered};
    std::vector<std::size_t> touched = all;
    std::vector<double> ours;
    std::vector<double> theirs;
    while (ours.size() < scaled(settling_steps) + scaled(steady_steps)) {
        if (each.scattered != 0) {
            touched.clear();
            std::ranges::sample(all, std::back_inserter(touched),
                                static_cast<std::ptrdiff_t>(each.scattered), random);
            std::ranges::shuffle(touched, random);
        }
        ours.push_back(nanoseconds_for([&] { lazy.step(touched); }));
        theirs.push_back(nanoseconds_for([&] { eager.step(touched); }));
    }
    // This checks every store that no later step came back to.
    lazy.step(all);
    eager.step(all);

    readings times{{"umem", steady_mean(ours)},
                   {"umem_worst", std::ranges::max(ours)},
                   {"eager", steady_mean(theirs)},
                   {"eager_worst", std::ranges::max(theirs)}};
    report(each, times, lazy.remap());
    return times;
}

} // namespace

void add_touch_benchmarks() {
    const auto add = [](const std::string& name, touch_case each) {
        add_benchmark(name + "/" + std::to_string(each.shape.parts),
                      [each] { return measure(each); });
    };
    add("sweep", {{1}});
    add("sweep", {{256}});
    for (const std::size_t pages : {4U, 60U, 256U, 4096U}) {
        add("scattered/" + std::to_string(pages), {{1}, pages});
    }
    for (const std::size_t pages : {60U, 1024U}) {
        add("scattered/" + std::to_string(pages), {{256}, pages});
    }
}

} // namespace bench
