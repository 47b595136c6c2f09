// A program for the OpenMP-style runtime: it counts the walks through a graph, modulo 2^32. It
// runs on the host, then with mirrors, then with zero-copy if the device can do that.
#include "runtime.hpp"

#include <cstdio>
#include <exception>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace {

using mini_omp::attached;
using mini_omp::clauses;
using mini_omp::section;
using mini_omp::whole;
using umem::map;

constexpr const char* source = R"(
    typedef struct {
        global const uint* sources;
        global uint* totals;
        uint degree;
        uint steps_taken;
    } graph;

    kernel void extend_walks(global graph* edges, global const uint* walks, global uint* longer) {
        const size_t vertex = get_global_id(0);
        uint sum = 0;
        for (uint edge = 0; edge < edges->degree; ++edge)
            sum += walks[edges->sources[vertex * edges->degree + edge]];
        longer[vertex] = sum;
        edges->totals[vertex] += sum;
        if (vertex == 0)
            ++edges->steps_taken;
    })";

/// `degree` edges lead to each vertex, from `sources`.
struct graph {
    const cl_uint* sources;
    cl_uint* totals;
    cl_uint degree;
    cl_uint steps_taken;
};

using counts = std::vector<cl_uint>;

constexpr cl_uint vertices = 10'000;
constexpr cl_uint degree = 5;
constexpr cl_uint steps = 12;
constexpr std::size_t hubs = 16; // After each step, the host adds walks that start at these.

/// How many walks end at each vertex.
struct answer {
    counts walks = counts(vertices, 1); ///< After the latest step.
    counts totals = counts(vertices);   ///< Over all steps.

    bool operator==(const answer&) const = default;
};

void print(const char* verdict, const answer& found, const char* how) {
    std::printf("  %-9s %10u walks  (%s)\n", verdict,
                std::accumulate(found.totals.begin(), found.totals.end(), cl_uint{0}), how);
}

counts random_sources() {
    std::minstd_rand random;
    counts sources(vertices * degree);
    for (cl_uint& vertex : sources) {
        vertex = static_cast<cl_uint>(random() % vertices);
    }
    return sources;
}

void start_walks_at_hubs(cl_uint* walks) {
    for (cl_uint hub = 0; hub < hubs; ++hub) {
        walks[hub] += hub + 1;
    }
}

answer count_on_host(const counts& sources) {
    answer found;
    for (cl_uint step = 0; step < steps; ++step) {
        counts longer(vertices);
        for (std::size_t edge = 0; edge < sources.size(); ++edge) {
            longer[edge / degree] += found.walks[sources[edge]];
            found.totals[edge / degree] += found.walks[sources[edge]];
        }
        found.walks = std::move(longer);
        start_walks_at_hubs(found.walks.data());
    }
    return found;
}

class device_counter {
public:
    device_counter(const umem::default_device<umem::opencl>& gpu, umem::zero_copy_mode mode)
        : extend_walks_(gpu.context, gpu.id, source, "extend_walks"), omp_(gpu, mode) {}

    bool agrees(const counts& sources, const answer& expected) {
        answer found;
        counts spare(vertices);
        graph edges{sources.data(), found.totals.data(), degree, 0};

        static_assert(steps % 2 == 0, "the last step must end in `walks`");
        const clauses maps{whole(map::tofrom, edges),
                           attached(map::to, edges.sources, sources.size()),
                           attached(map::tofrom, edges.totals, vertices),
                           section(map::tofrom, found.walks.data(), vertices),
                           section(map::alloc, spare.data(), vertices)};
        omp_.target_data(maps, [&] { take_steps(edges, found.walks.data(), spare.data()); });

        // The graph was copied back, but must keep the host's pointers. No mirror may be left.
        const umem::zero_copy_decision zero_copy = omp_.zero_copy();
        const bool right = found == expected && edges.steps_taken == steps &&
                           edges.sources == sources.data() && edges.totals == found.totals.data() &&
                           omp_.is_present(&edges) == zero_copy.on;
        print(right ? "right" : "WRONG", found, zero_copy.reason.c_str());
        return right;
    }

private:
    void take_steps(graph& edges, cl_uint* walks, cl_uint* spare) {
        for (cl_uint step = 0; step < steps; ++step) {
            extend(edges, walks, spare);
            std::swap(walks, spare);
            omp_.target_update({section(map::from, walks, hubs)});
            start_walks_at_hubs(walks);
            omp_.target_update({section(map::to, walks, hubs)});
        }
    }

    /// Like a library routine, it maps all that it needs. Nested in a region that has done so
    /// already, its maps must copy nothing, since the host's arrays are stale.
    void extend(graph& edges, const cl_uint* walks, cl_uint* longer) {
        const clauses of_graph{whole(map::tofrom, edges),
                               attached(map::to, edges.sources, vertices * degree),
                               attached(map::tofrom, edges.totals, vertices)};
        const clauses of_walks{section(map::to, walks, vertices),
                               section(map::from, longer, vertices)};
        omp_.target_data(of_graph, [&] {
            omp_.target(of_walks, extend_walks_, vertices, &edges, walks, longer);
        });
    }

    example::kernel extend_walks_;
    mini_omp::runtime omp_;
};

} // namespace

int main() try {
    const auto gpu = umem::open_default<umem::opencl>(example::wanted_device()).value();
    std::printf("An OpenMP-style runtime on %s\n", example::device_name(gpu.id).c_str());

    const counts sources = random_sources();
    const answer expected = count_on_host(sources);
    print("expected", expected, "on the host");

    // `force` turns zero-copy on wherever it can work, and otherwise falls back to mirrors.
    bool right = true;
    for (const auto mode : {umem::zero_copy_mode::forbid, umem::zero_copy_mode::force}) {
        right = device_counter(gpu, mode).agrees(sources, expected) && right;
    }
    return right ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
