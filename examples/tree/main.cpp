// Builds a tree of pointers on the host and searches it on the device, then changes it on the host
// and searches again. Nothing is flattened or copied by hand: both sides use the same addresses.
#include "../common/opencl_program.hpp"
#include "search_tree.hpp"

#include <cstdio>
#include <exception>
#include <map>
#include <random>
#include <vector>

namespace {

constexpr cl_uint key_count = 1 << 16;

// Item i looks for the key i. No node has the value 0.
constexpr const char* source = R"(
    struct node {
        uint key;
        uint value;
        global const struct node* left;
        global const struct node* right;
    };

    kernel void search(global const struct node* at, global uint* found) {
        const uint key = get_global_id(0);
        while (at && at->key != key)
            at = key < at->key ? at->left : at->right;
        found[key] = at ? at->value : 0;
    })";

using values = std::vector<cl_uint, umem::allocator<cl_uint, umem::opencl>>;

void search_every_key(const umem::queue<umem::opencl>& queue, const example::kernel& search,
                      const example::search_tree& tree, values& found) {
    umem::sync_guard guard{queue}; // The tree's destructor needs the heap, even after a failure.
    // OpenCL must be told of the memory that a kernel reaches through stored pointers.
    const auto launch = [&](umem::indirect_pointers slabs) {
        return search.launch_reaching(slabs, queue.native(), found.size(), tree.root(),
                                      found.data());
    };
    // With no use list: one that named only the root would leave the other nodes' slabs behind.
    queue.submit(launch).value();
    guard.finish().value();
}

bool judge(const char* title, const values& found, const std::map<cl_uint, cl_uint>& expected) {
    std::size_t wrong = 0;
    for (cl_uint key = 0; key < key_count; ++key) {
        const auto entry = expected.find(key);
        wrong += found[key] != (entry == expected.end() ? 0 : entry->second) ? 1U : 0U;
    }
    std::printf("  %-15s %zu nodes, %u searches, %zu wrong\n", title, expected.size(), key_count,
                wrong);
    return wrong == 0;
}

} // namespace

int main() try {
    const auto gpu = umem::open_default<umem::opencl>(example::wanted_device()).value();
    const auto heap = umem::make_heap<umem::CoarseGrainMapped>(gpu.device).value();
    const example::kernel search{gpu.context, gpu.id, source, "search"};
    std::printf("A search tree on %s\n", example::device_name(gpu.id).c_str());

    example::search_tree tree{heap};
    values found(key_count, heap);
    std::map<cl_uint, cl_uint> expected;

    std::mt19937 random;
    const auto any_key = [&] { return static_cast<cl_uint>(random() % key_count); };
    cl_uint last_value = 0;
    const auto set_any_key = [&] {
        const cl_uint key = any_key();
        tree.insert_or_assign(key, ++last_value);
        expected.insert_or_assign(key, last_value);
    };

    for (cl_uint count = 0; count < key_count / 2; ++count) {
        set_any_key();
    }
    search_every_key(gpu.queue, search, tree, found);
    const bool right_as_built = judge("As built:", found, expected);

    // Plain stores relink the nodes that the device has just read, and new nodes reuse freed ones.
    for (cl_uint count = 0; count < key_count / 2; ++count) {
        const cl_uint key = any_key();
        tree.erase(key);
        expected.erase(key);
        set_any_key();
    }
    search_every_key(gpu.queue, search, tree, found);
    const bool right_as_changed = judge("After changes:", found, expected);

    return right_as_built && right_as_changed ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
