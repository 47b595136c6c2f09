// The kernels of kernels.cl, for the simulator.
#pragma once

#include <simulator/kernel.hpp>

#include <atomic>
#include <cstdint>
#include <thread>

namespace support {
namespace twins {

inline void add(simulator::invocation& call) {
    for (int& value : call.write(call.argument<int*>(0), call.items())) {
        value += call.argument<int>(1);
    }
}

inline void note(simulator::invocation& call) {
    int* place = call.argument<int*>(1) + call.argument<int>(2);
    call.write(place).front() = call.read(call.argument<int*>(0)).front();
}

inline void note_and_add(simulator::invocation& call) {
    note(call);
    call.write(call.argument<int*>(0)).front() += call.argument<int>(3);
}

inline void carry(simulator::invocation& call) {
    const auto bytes = static_cast<std::size_t>(call.argument<int>(2));
    const auto from = call.read(call.argument<std::uint8_t*>(1), bytes);
    const auto to = call.write(call.argument<std::uint8_t*>(0), bytes);
    const int amount = call.argument<int>(3);
    for (std::size_t at = 0; at < bytes; ++at) {
        to[at] = static_cast<std::uint8_t>(from[at] + amount);
    }
}

inline void walk(simulator::invocation& call) {
    struct node {
        node* next;
        std::int64_t value;
    };
    std::int64_t& sum = call.write(call.argument<std::int64_t*>(1)).front();
    sum = 0;
    for (node* address = call.argument<node*>(0); address != nullptr;) {
        node& at = call.write(address).front();
        sum += at.value;
        at.value *= 2;
        address = at.next;
    }
}

inline void answer(simulator::invocation& call) {
    const std::atomic_ref ball(call.atomic(call.argument<int*>(0)));
    for (int seen = ball; seen >= 0; seen = ball) {
        if (seen % 2 == 1) {
            ++ball;
        }
        std::this_thread::yield();
    }
}

} // namespace twins

inline void register_twins() {
    constexpr simulator::parameter pointer = simulator::pointer_parameter;
    constexpr simulator::parameter number = simulator::value_parameter<int>;
    simulator::register_kernel({"add", {pointer, number}, twins::add});
    simulator::register_kernel({"note", {pointer, pointer, number}, twins::note});
    simulator::register_kernel(
        {"note_and_add", {pointer, pointer, number, number}, twins::note_and_add});
    constexpr simulator::parameter address = simulator::value_parameter<std::uintptr_t>;
    simulator::register_kernel({"carry", {pointer, pointer, number, number}, twins::carry});
    simulator::register_kernel({"carry_at", {address, address, number, number}, twins::carry});
    simulator::register_kernel({"walk", {pointer, pointer}, twins::walk});
    simulator::register_kernel({"answer", {pointer}, twins::answer});
}

} // namespace support
