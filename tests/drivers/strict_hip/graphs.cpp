#include "graphs.hpp"

#include "streams.hpp"

#include <algorithm>

namespace strict_hip {
namespace {

struct graph_tables {
    simulator::handle_table<hipGraph_t, const graph> captured;
    simulator::handle_table<hipGraphExec_t, const graph> executable;
};

graph_tables& graphs() {
    return strict::immortal<graph_tables>();
}

bool is_chain(const graph& nodes) {
    for (std::size_t index = 1; index < nodes.size(); ++index) {
        if (!nodes[index].after.contains(index - 1)) {
            return false;
        }
    }
    return true;
}

/// Gives each node a queue of its own, so that only the graph's edges order them.
void launch_branches(const graph& nodes, stream& target) {
    const simulator::command_ptr start = submit(target, simulator::marker{});
    std::vector<simulator::command_ptr> launched;
    for (const graph_node& node : nodes) {
        simulator::ordering order{.waits = {start}};
        for (const std::size_t earlier : node.after) {
            order.waits.push_back(launched[earlier]);
        }
        simulator::queue branch{target.queue.where(), simulator::queue_order::in_order};
        launched.push_back(branch.submit(this_thread().call, node.what, order));
    }
    submit(target, simulator::marker{}, launched);
}

hipError_t launch_graph(const graph& nodes, stream& target) {
    const auto is_valid = [&](const graph_node& node) {
        return simulator::validate(this_thread().call, target.queue.where(), node.what);
    };
    if (!std::ranges::all_of(nodes, is_valid)) {
        return hipErrorInvalidValue;
    }
    if (const hipError_t error = require_no_capture(target); error != hipSuccess) {
        return error;
    }
    if (is_chain(nodes)) {
        std::ranges::for_each(nodes, [&](const graph_node& node) { submit(target, node.what); });
    } else {
        launch_branches(nodes, target);
    }
    return hipSuccess;
}

hipError_t instantiate(hipGraphExec_t* made, hipGraph_t handle) {
    const auto nodes = graphs().captured.find(this_thread().call, handle);
    return nodes && made ? answer(made, graphs().executable.add(nodes)) : hipErrorInvalidValue;
}

} // namespace

hipGraph_t add_graph(graph nodes) {
    return graphs().captured.add(std::make_shared<const graph>(std::move(nodes)));
}

} // namespace strict_hip

using namespace strict_hip;

hipError_t hipGraphInstantiate(hipGraphExec_t* made, hipGraph_t handle, hipGraphNode_t* /*culprit*/,
                               char* /*log*/, size_t /*log_size*/) {
    return enter(__func__, [&] { return instantiate(made, handle); });
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* made, hipGraph_t handle,
                                        unsigned long long flags) {
    return enter(__func__,
                 [&] { return flags == 0 ? instantiate(made, handle) : hipErrorNotSupported; });
}

// Only counts, since no other function here takes a node.
hipError_t hipGraphGetNodes(hipGraph_t handle, hipGraphNode_t* listed, size_t* count) {
    return enter(__func__, [&] {
        const auto nodes = graphs().captured.find(this_thread().call, handle);
        if (!nodes) {
            return hipErrorInvalidValue;
        }
        return listed == nullptr ? answer(count, nodes->size()) : hipErrorNotSupported;
    });
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t handle) {
    return enter_stream(__func__, handle, [&](stream& target) {
        const auto nodes = graphs().executable.find(this_thread().call, executable);
        return nodes ? launch_graph(*nodes, target) : hipErrorInvalidValue;
    });
}

hipError_t hipGraphDestroy(hipGraph_t handle) {
    return enter(__func__, call_kind::infallible, [&] {
        return take(graphs().captured, handle) ? hipSuccess : hipErrorInvalidValue;
    });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
    return enter(__func__, call_kind::infallible, [&] {
        return take(graphs().executable, executable) ? hipSuccess : hipErrorInvalidValue;
    });
}
