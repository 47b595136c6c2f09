// The heaps that launches are timed on.
#pragma once

#include <common/churn_plan.hpp>
#include <common/table.hpp>
#include <common/umem_setup.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace bench {

struct heap_shape {
    std::string name;  ///< For --benchmark_filter.
    std::string label; ///< For the table.
    std::size_t blocks;
    size_range sizes;
    std::size_t churn_steps = 0; ///< Random blocks replaced afterwards.
    std::size_t survivors = 0;   ///< If not zero, all but this many are then freed.
};

inline heap_shape equal_blocks(std::size_t count, std::size_t bytes) {
    std::string size = format_bytes(bytes);
    const std::string label = format_count(count) + " × " + size;
    std::erase(size, ' ');
    return {std::to_string(count) + "x" + size, label, count, {bytes, bytes}};
}

struct live_block {
    void* pointer;
    std::size_t bytes;
};

/// Takes the heap through the shape's history and returns what is left alive.
inline std::vector<live_block> populate(umem_setup<>& setup, const heap_shape& shape) {
    const churn_plan plan =
        plan_churn(scaled(shape.blocks), shape.sizes, scaled(shape.churn_steps));
    const auto allocate = [&](std::size_t bytes) {
        return live_block{setup.heap.allocate(bytes).value(), bytes};
    };

    std::vector<live_block> blocks;
    blocks.reserve(plan.first_sizes.size());
    for (const std::size_t bytes : plan.first_sizes) {
        blocks.push_back(allocate(bytes));
    }
    for (const churn_step& step : plan.steps) {
        setup.heap.deallocate(blocks[step.slot].pointer).value();
        blocks[step.slot] = allocate(step.bytes);
    }
    if (shape.survivors == 0) {
        return blocks;
    }

    std::vector<live_block> survivors;
    const std::size_t spacing = blocks.size() / shape.survivors;
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        if (index % spacing == spacing / 2) {
            survivors.push_back(blocks[index]);
        } else {
            setup.heap.deallocate(blocks[index].pointer).value();
        }
    }
    return survivors;
}

} // namespace bench
