#pragma once

#include <umem/detail/errors.hpp>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace umem::detail {

/// A file that holds a whole JSON array after every write: each batch of items overwrites the
/// closing bracket and brings a new one. A pipe gets its bracket at the end. Once it is open it
/// allocates nothing, except for an error's message.
class json_array_file {
public:
    static constexpr std::size_t max_item_bytes = 32 * 1024;

    json_array_file() = default;
    json_array_file(const json_array_file&) = delete;
    json_array_file& operator=(const json_array_file&) = delete;
    ~json_array_file() { close(); }

    result<void> open(const std::string& path) {
        path_ = path;
        batch_.reserve(batch_bytes + max_item_bytes);
        if (path.find('\0') != std::string::npos) {
            failure_ = EINVAL;
            return status();
        }
        file_ = std::fopen(path.c_str(), "wb");
        if (file_ == nullptr) {
            note_failure();
            return status();
        }
        std::setvbuf(file_, nullptr, _IONBF, 0);
        can_seek_ = std::fseek(file_, 0, SEEK_SET) == 0;
        batch_ = "[";
        flush();
        return status();
    }

    /// The caller appends one item to this.
    std::string& new_item() {
        if (batch_.size() >= batch_bytes) {
            flush();
        }
        batch_ += std::exchange(has_items_, true) ? ",\n" : "\n";
        return batch_;
    }

    void flush() noexcept {
        if (file_ != nullptr && failure_ == 0 && !batch_.empty()) {
            batch_ += can_seek_ ? ending : "";
            write_batch();
        }
        batch_.clear();
    }

    void close() noexcept {
        if (file_ == nullptr) {
            return;
        }
        batch_ += can_seek_ ? "" : ending;
        flush();
        if (std::fclose(std::exchange(file_, nullptr)) != 0) {
            note_failure();
        }
    }

    /// The first failure, after which nothing more was written.
    [[nodiscard]] result<void> status() const {
        if (failure_ == 0) {
            return {};
        }
        return fail(errc::io_failure, "cannot write \"", path_.c_str(),
                    "\": ", std::generic_category().message(failure_));
    }

private:
    static constexpr std::size_t batch_bytes = 64 * 1024;
    static constexpr std::string_view ending = "\n]\n";

    void note_failure() {
        if (failure_ == 0) {
            failure_ = errno != 0 ? errno : EIO;
        }
    }

    bool step_back(std::size_t bytes) {
        return std::fseek(file_, -static_cast<long>(bytes), SEEK_CUR) == 0;
    }

    void write_batch() {
        const std::size_t written = std::fwrite(batch_.data(), 1, batch_.size(), file_);
        if (written == batch_.size()) {
            if (can_seek_ && !step_back(ending.size())) {
                note_failure();
            }
            return;
        }
        note_failure();
        // A full disk still lets the part that was written be blanked out.
        if (can_seek_ && step_back(written)) {
            batch_ = ending;
            batch_.resize(std::max(written, ending.size()), ' ');
            static_cast<void>(std::fwrite(batch_.data(), 1, batch_.size(), file_));
        }
    }

    std::string path_;
    std::string batch_;
    std::FILE* file_ = nullptr;
    int failure_ = 0;
    bool can_seek_ = false;
    bool has_items_ = false;
};

} // namespace umem::detail
