// The host memory that umem spends on each live block.
#include "benchmarks.hpp"
#include "new_counter.hpp"
#include "pool_table.hpp"

#include <common/churn_plan.hpp>
#include <common/umem_setup.hpp>

namespace bench {
namespace {

constexpr double limit_bytes = 32;

struct metadata_case {
    std::string name;
    std::size_t blocks;
    size_range sizes;
};

readings measure(const metadata_case& each) {
    const churn_plan plan = plan_churn(scaled(each.blocks), each.sizes, 0);
    umem_setup<> setup;
    std::ptrdiff_t total = 0;
    {
        const new_counter counter;
        for (const std::size_t bytes : plan.first_sizes) {
            // The blocks end with the heap.
            static_cast<void>(setup.heap.allocate(bytes).value());
        }
        total = counter.bytes();
    }

    const double per_block =
        static_cast<double>(total) / static_cast<double>(plan.first_sizes.size());
    readings figures{{"umem_bytes", per_block}};
    std::string sizes = format_bytes(each.sizes.smallest);
    if (each.sizes.largest != each.sizes.smallest) {
        sizes += " to " + format_bytes(each.sizes.largest);
    }
    add_pool_row("host metadata, " + format_count(each.blocks) + " live of " + sizes, figures,
                 {{format_bytes(per_block) + " a block", "at most " + format_bytes(limit_bytes),
                   per_block <= limit_bytes}},
                 "_bytes");
    add_note("Metadata is all that an empty heap takes from operator new as it fills, with "
             "malloc's own overhead. The peers keep theirs where this cannot see it.");
    return figures;
}

} // namespace

void add_metadata_benchmarks() {
    for (const metadata_case& each : std::vector<metadata_case>{
             {"64B", 1'000'000, {64, 64}},
             {"4KiB", 100'000, {4 * kib, 4 * kib}},
             {"64KiB", 8192, {64 * kib, 64 * kib}},
             {"1MiB", 1024, {mib, mib}},
             {"mixed", 50'000, {64, 64 * kib}},
         }) {
        add_benchmark("metadata/" + each.name, [each] { return measure(each); });
    }
}

} // namespace bench
