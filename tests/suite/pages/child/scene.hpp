// What the child's cases share. A case that returns exits with 0.
#pragma once

#include "../../queue_keeper.hpp"
#include "../../taking_turns.hpp"
#include "../touch.hpp"

#include <functional>
#include <iostream>
#include <map>
#include <source_location>
#include <span>
#include <stdexcept>
#include <string>

namespace suite::pages::child {

using arguments = std::span<char*>;
/// From a case's name to its body, which gets the rest of the command line.
using case_table = std::map<std::string, std::function<void(arguments)>>;

case_table mistakes();
case_table failures();
case_table foreign_faults();
case_table library_cases();

inline void require(bool holds, const std::string& claim) {
    if (!holds) {
        throw std::runtime_error("expected that " + claim);
    }
}

/// Tells the parent of text that must appear on stderr.
inline void announce(const auto&... parts) {
    std::cout << "expect: ";
    (std::cout << ... << parts) << '\n' << std::flush;
}

/// The report must give the caller's next line, after `words`.
inline void announce_next_line(const char* words,
                               std::source_location here = std::source_location::current()) {
    announce(words, here.file_name(), ':', here.line() + 1, ',');
}

inline const umem::heap_options first_touch{.remap = umem::remap::on_touch};

struct scene {
    explicit scene(const umem::heap_options& options)
        : heap(coarse_heap::make(gpu, options).value()) {}

    [[nodiscard]] status launch_add(int* value) const {
        return the_session().launch(main.native(), "add", 1, {}, value, 1);
    }

    /// Sixteen pieces, after a kernel has made the first int 2 and a wait.
    [[nodiscard]] int* stepped_block() const {
        auto* const block = static_cast<int*>(heap.allocate(16 * piece_bytes).value());
        store(block, 1);
        main.submit({umem::read_write(block)}, [&] { return launch_add(block); }).value();
        main.finish().value();
        return block;
    }

    /// Whether a new block closes at the wait, and comes back at a touch.
    [[nodiscard]] bool remaps_on_touch() const {
        const int* const block = stepped_block();
        return !is_readable(block) && load(block) == 2;
    }

    device gpu = adopt_device(the_session().arguments()).value();
    queue main = queue_keeper(the_session()).adopt_new(gpu);
    coarse_heap heap;
};

} // namespace suite::pages::child
