// The output arguments of a clGet*Info call.
#pragma once

#include "opencl_api.hpp"

#include <cstddef>
#include <cstring>
#include <string>

namespace strict {

struct query {
    std::size_t capacity;
    void* value;
    std::size_t* size_out;

    [[nodiscard]] cl_int answer_bytes(const void* bytes, std::size_t size) const {
        if (value != nullptr) {
            if (capacity < size) {
                return CL_INVALID_VALUE;
            }
            std::memcpy(value, bytes, size);
        }
        if (size_out != nullptr) {
            *size_out = size;
        }
        return CL_SUCCESS;
    }

    template <class T>
    [[nodiscard]] cl_int answer(T result) const {
        return answer_bytes(static_cast<const void*>(&result), sizeof result);
    }

    [[nodiscard]] cl_int answer_text(const std::string& text) const {
        return answer_bytes(text.c_str(), text.size() + 1);
    }
};

} // namespace strict
