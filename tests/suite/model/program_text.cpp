#include "program.hpp"

#include <array>
#include <sstream>
#include <string_view>

namespace suite::model {
namespace {

/// In the order of `verb`. `field_text` explains the letters.
constexpr std::array<std::string_view, static_cast<std::size_t>(verb::shutdown) + 1> calls{
    "$T = $h.allocate($z)",
    "$T = $h.allocate_on($q, $z)",
    "$T = ordinary_memory($z)",
    "$T = $h.make_buffer($z)",
    "$T = $h.make_buffer_over($F)",
    "free($T)",
    "free_on($q, $T)",
    "$h.register_range($T)",
    "unregister_range($T)",
    "store($t, $b, value $v$d)",
    "load($t, $b)",
    "$T.write_back()",
    "$q.submit($n$i$d: $t = $f + $v, $b$e)",
    "$q.host_task($n: $t = $f + $v, $b)",
    "$q.copy($t, $f, $b$r)",
    "$q.copy_and_finish($t, $f, $b)",
    "copier.copy($q, $t, $f, $b)",
    "$q.fill($t, $b, value $v, pattern of $p)",
    "$q.migrate($t, $b)",
    "$q.submit({}, nothing)",
    "event$s = $q.record()",
    "$q.wait_for(event$s)",
    "$q.submit({}, gate$s)",
    "gate$s.open()",
    "$q.finish()",
    "sync_guard{$q}",
    "drain($q); $q.already_waited()",
    "$q.finish_without_remap()",
    "device.finish()",
    "device.finish_using($T)",
    "event$s.wait()",
    "event$s.wait_without_remap()",
    "until done: event$s.status()",
    "until done: event$s.status_without_remap()",
    "event$s.status()",
    "$T = table.enter($q, $F$c)",
    "table.enter($q, the array of $t, $b$c$a)",
    "table.exit($q, the array of $t, $b$c$a$x)",
    "table.update($q, the array of $t, $b, to)",
    "table.update($q, the array of $t, $b, from)",
    "$h.reserve($z)",
    "$h.trim()",
    "drop(event$s)",
    "drop($h)",
    "drop($q)",
    "$q.detach()",
    "drop(device)",
    "device.shutdown()",
};

std::string numbered(const char* name, std::size_t number) {
    return name + std::to_string(number);
}

std::string shape_text(const shape& size) {
    return std::to_string(size.bytes) + " bytes" +
           (size.alignment != 0 ? numbered(", aligned to ", size.alignment) : "") +
           (size.window_start != 0 ? numbered(", used from ", size.window_start) : "");
}

std::string field_text(const step& shown, char letter) {
    constexpr std::array namings{"objects named", "heaps named", "no list"};
    switch (letter) {
    case 'T':
        return numbered("x", shown.to.object);
    case 'F':
        return numbered("x", shown.from.object);
    case 't':
        return field_text(shown, 'T') + numbered("+", shown.to.offset);
    case 'f':
        return field_text(shown, 'F') + numbered("+", shown.from.offset);
    case 'h':
        return numbered("heap", shown.heap);
    case 'q':
        return numbered("queue", shown.queue);
    case 's':
        return std::to_string(shown.signal);
    case 'z':
        return shape_text(shown.size);
    case 'b':
        return std::to_string(shown.bytes) + " bytes";
    case 'v':
        return std::to_string(shown.value);
    case 'p':
        return std::to_string(shown.pattern);
    case 'r':
        return shown.rows > 1 ? numbered(", rows ", shown.rows) : "";
    case 'n':
        return namings.at(static_cast<std::size_t>(shown.names));
    case 'i':
        return shown.indirect ? ", indirect" : "";
    case 'd':
        return shown.discards ? ", discard" : "";
    case 'e':
        return (shown.frees ? numbered("; free x", shown.from.object) : "") +
               (shown.fails ? "; fail" : "");
    case 'c':
        return !shown.copies ? ", alloc" : shown.what == verb::exit ? ", from" : ", to";
    case 'a':
        return shown.always ? " | always" : "";
    default:
        return shown.removes ? " | remove" : "";
    }
}

void describe_setting(std::ostream& out, const program& shown, const machine& on) {
    constexpr std::array schedules{"threads", "eager", "late", "random"};
    out << "schedule: " << schedules.at(static_cast<std::size_t>(shown.schedule))
        << (shown.small_slabs ? ", small slabs" : "") << "\ntable: " << on.tables[shown.table].label
        << '\n';
    for (std::size_t index = 0; index < shown.out_of_order.size(); ++index) {
        out << "queue" << index
            << (shown.out_of_order[index] ? ": out of order\n" : ": in order\n");
    }
    for (std::size_t index = 0; index < shown.heaps.size(); ++index) {
        const heap_choice& heap = shown.heaps[index];
        out << "heap" << index << ": " << on.heaps[heap.sort].label
            << (on.heaps[heap.sort].changes_hands ? " (changes hands)" : "")
            << (heap.named_only ? ", named_only" : "") << (heap.on_touch ? ", on_touch" : "")
            << (heap.caches ? "" : ", max_cached_bytes 0")
            << (heap.most_slabs != 0 ? numbered(", max_bytes ", heap.most_slabs * least_slab) : "")
            << '\n';
    }
}

} // namespace

std::string describe(const program& shown, const machine& on) {
    std::ostringstream out;
    describe_setting(out, shown, on);
    for (std::size_t index = 0; index < shown.steps.size(); ++index) {
        const step& next = shown.steps[index];
        out << index << ". ";
        if (shown.threads > 1) {
            out << "thread " << next.thread << (next.joins ? ", after all the above: " : ": ");
        }
        const std::string_view call = calls.at(static_cast<std::size_t>(next.what));
        for (std::size_t at = 0; at < call.size(); ++at) {
            out << (call[at] == '$' ? field_text(next, call[++at]) : std::string(1, call[at]));
        }
        out << '\n';
    }
    return out.str();
}

} // namespace suite::model
