#pragma once

#include "benchmarks.hpp"
#include <common/echo.hpp>

namespace bench {

/// A heap, and the three steps of a round trip through one of its buffers.
class buffer_echoes : public umem_setup<> {
public:
    explicit buffer_echoes(const umem::heap_options& chosen = {}) : umem_setup<>{{}, chosen} {}

    [[nodiscard]] word_buffer make(std::size_t bytes) const {
        return heap.make_buffer<cl_uint>(bytes / sizeof(cl_uint)).value();
    }

    static void write(const word_buffer& words, cl_uint token) {
        words.host(umem::access::discard).value()[0] = token;
    }

    void launch(const word_buffer& words) const {
        queue
            .submit({umem::read_write(words)},
                    [&] { return echo_.launch(native_queue.get(), words.device_data()); })
            .value();
    }

    static void check(const word_buffer& words, cl_uint token) {
        expect(words.host(umem::access::read).value()[1] == ~token,
               "a store was lost between the host and the kernel");
    }

    void trip(const word_buffer& words) {
        write(words, ++last_token_);
        launch(words);
        check(words, last_token_);
    }

private:
    echo_kernel echo_{session()};
    cl_uint last_token_ = 0;
};

} // namespace bench
