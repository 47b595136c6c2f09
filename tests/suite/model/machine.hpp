// What the model must know of a device to tell a legal program from an illegal one.
#pragma once

#include <string>
#include <vector>

namespace suite::model {

/// One way of making a heap.
struct heap_sort {
    std::string label;
    bool changes_hands = false;
    bool for_host = true;
    bool for_kernels = true;
};

struct table_sort {
    std::string label{};
    bool zero_copy = false;
};

struct machine {
    std::vector<heap_sort> heaps;
    std::vector<table_sort> tables;
    bool ranges_change_hands = false;
    bool limits_slabs = false; ///< A test can lower the largest allocation, and umem sees that.
    bool copies_block = false; ///< A copy, fill or hint may wait for its queue.
    bool frees_block = false;  ///< A trim or an unregistration may wait for every queue.
    /// Where queues share hardware, one gate can hold up others' work. Programs with more threads
    /// than this have no gates.
    std::size_t most_threads_with_gates = 0;
};

} // namespace suite::model
