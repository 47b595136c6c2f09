// Writes what a device does as a Chrome trace, which Perfetto opens.
#pragma once

#include <umem/detail/observe/json_array_file.hpp>
#include <umem/detail/observe/quote.hpp>
#include <umem/detail/on_exit.hpp>
#include <umem/detail/threads.hpp>
#include <umem/detail/unless_forked.hpp>
#include <umem/device.hpp>
#include <umem/observer.hpp>

#include <memory>
#include <mutex>
#include <string>

namespace umem {

/// The observer that `start_trace` attaches. It holds under 100 KiB, however long it runs.
/// Thread-safe.
///
/// The file is valid JSON after every write, so that of a program that crashed still opens.
class trace_writer final : public observer {
public:
    /// Writes what is buffered. It also reports the first write that failed, which ended the trace.
    result<void> flush() {
        const std::lock_guard lock(mutex_);
        file_.value.flush();
        return detail::public_call("trace_writer::flush", [&] { return file_.value.status(); });
    }

    void notice(const observation& seen) noexcept override {
        const std::lock_guard lock(mutex_);
        if (!has_started_) {
            return;
        }
        now_ = clock::now();
        thread_ = thread_number();
        add_event(seen);
        if (changes_bytes(seen.what)) {
            add_counters(*seen.heap);
        }
        if (seen.what == activity::shutdown) {
            file_.value.close();
        } else if (seen.what == activity::begin_driver_wait || now_ - written_at_ > max_delay) {
            file_.value.flush(); // So that the trace of a hang shows the wait.
            written_at_ = now_;
        }
    }

private:
    template <backend Backend>
    friend result<std::shared_ptr<trace_writer>> start_trace(const device<Backend>& traced,
                                                             const std::string& path);

    using clock = std::chrono::steady_clock;

    static constexpr std::chrono::milliseconds max_delay{100};

    // An event quotes at most three texts.
    static_assert(4 * 6 * detail::max_quoted_bytes <= detail::json_array_file::max_item_bytes);

    trace_writer() = default;

    result<void> open(const std::string& path) {
        const std::lock_guard lock(mutex_);
        UMEM_TRY(file_.value.open(path));
        has_started_ = true;
        begin_item("M") += R"(,"name":"process_name","args":{"name":"umem"}})";
        file_.value.flush();
        return file_.value.status();
    }

    static bool changes_bytes(activity what) {
        return what == activity::make_heap || what == activity::drop_heap ||
               what == activity::allocate || what == activity::free ||
               what == activity::driver_allocate || what == activity::driver_free;
    }

    /// On Linux, the number that debuggers and profilers show.
    static std::size_t thread_number() {
#if defined(__linux__) && defined(_GNU_SOURCE)
        return static_cast<std::size_t>(gettid());
#else
        return std::hash<std::thread::id>{}(std::this_thread::get_id()) % INT32_MAX;
#endif
    }

    template <class... Parts>
    static void add(std::string& item, Parts... parts) {
        (detail::append(item, parts), ...);
    }

    static void add_name(std::string& item, const observed_heap& heap) {
        add(item, "\"heap ", heap.number, heap.label.empty() ? "" : " ");
        detail::append_escaped(item, heap.label);
        item += '"';
    }

    std::string& begin_item(const char* phase) {
        const auto elapsed = std::chrono::nanoseconds(now_ - started_at_).count();
        std::string& item = file_.value.new_item();
        add(item, R"({"ph":")", phase, R"(","pid":1,"tid":)", thread_, R"(,"ts":)", elapsed / 1000,
            1000 + (elapsed % 1000));
        item[item.size() - 4] = '.'; // In place of the 1 that keeps the fraction's zeros.
        return item;
    }

    void add_event(const observation& seen) {
        const activity what = seen.what;
        const bool begins = what == activity::begin_wait || what == activity::begin_driver_wait;
        if (!begins && what != activity::end_wait && what != activity::end_driver_wait) {
            add_instant(seen);
            return;
        }
        const bool outer = what == activity::begin_wait || what == activity::end_wait;
        add(begin_item(begins ? "B" : "E"), R"(,"name":")", outer ? "wait" : "driver_wait", "\"}");
    }

    void add_instant(const observation& seen) {
        std::string& item = begin_item("i");
        add(item, R"(,"s":"t","name":")", name_of(seen.what), R"(","args":{)");
        const auto key = [&](const char* name) -> std::string& {
            add(item, item.back() == '{' ? "\"" : ",\"", name, "\":");
            return item;
        };
        if (seen.heap != nullptr) {
            add_name(key("heap"), *seen.heap);
        }
        if (seen.address != nullptr) {
            add(key("address"), "\"", seen.address, "\"");
        }
        if (seen.bytes != 0) {
            add(key("bytes"), seen.bytes);
        }
        if (seen.queue != 0) {
            add(key("queue"), seen.queue);
        }
        if (seen.what == activity::label) {
            detail::append_quoted(key("label"), seen.label);
        }
        if (seen.where.line() != 0) {
            detail::append_quoted(key("file"), seen.where.file_name());
            add(key("line"), seen.where.line());
        }
        item += "}}";
    }

    void add_counters(const observed_heap& heap) {
        std::string& item = begin_item("C");
        add_name(item += R"(,"name":)", heap);
        add(item, R"(,"args":{"live":)", heap.live_bytes, R"(,"reserved":)", heap.reserved_bytes,
            "}}");
    }

    std::mutex mutex_;
    detail::unless_forked<detail::json_array_file> file_; // A child must not write the batch too.
    bool has_started_ = false;
    std::size_t thread_ = thread_number();
    clock::time_point started_at_ = clock::now();
    clock::time_point now_ = started_at_;
    clock::time_point written_at_ = started_at_;
};

/// Traces the device to a new file at `path`, until it shuts down. Call it before the device's
/// first heap is made. The device keeps the writer, so the caller need not.
template <backend Backend>
result<std::shared_ptr<trace_writer>> start_trace(const device<Backend>& traced,
                                                  const std::string& path) {
    return detail::public_call("start_trace", [&]() -> result<std::shared_ptr<trace_writer>> {
        std::shared_ptr<trace_writer> writer(new trace_writer);
        UMEM_TRY(traced.observe(writer)); // First, since opening empties the file.
        detail::on_exit undo([&] { static_cast<void>(traced.stop_observing(*writer)); });
        UMEM_TRY(writer->open(path));
        undo.cancel();
        return writer;
    });
}

} // namespace umem
