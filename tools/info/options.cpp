#include "options.hpp"

#include <umem/detail/text.hpp>

#include <charconv>
#include <map>

namespace info {

const char* const help_text = R"(Usage: umem-info [OPTION...]

Lists each device, which of umem's policies work on it and why not, and whether
AutoZeroCopy would use host memory in place.

  --check          run the lost-store case, without umem and with each policy
  --bench          measure the policies and recommend one, in a few seconds a device
  --size MIB       the size of --bench's large block, from 1 to 4096 (default: 64)
  --backend NAME   only opencl, level_zero or hip
  --device NAME    only devices with this number, or with this in their name or
                   their platform's; also gpu, cpu or pocl
  --json           print JSON instead of tables
  --version        print umem's version
  -h, --help       print this

Letter case, spaces, - and _ do not matter in a name. Progress goes to standard error.

Exit status: 0 if all is well, 1 if umem lost a store, 2 for a wrong command line,
3 if a check or a measurement could not be run.
)";

namespace {

std::size_t parse_mebibytes(std::string text) {
    constexpr std::size_t most = 4096;
    text.erase(0, text.find_first_not_of(' '));
    text.erase(text.find_last_not_of(' ') + 1);
    std::size_t count = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, count).ptr != end || count == 0 || count > most) {
        throw usage_error("--size takes a whole number of MiB from 1 to " + std::to_string(most) +
                          ", not \"" + text + "\"");
    }
    return count << 20U;
}

} // namespace

options parse_options(std::span<char* const> arguments) {
    options chosen;
    std::string size;
    const std::map<std::string, bool*> flags{
        {"-h", &chosen.help},     {"--help", &chosen.help},   {"--version", &chosen.version},
        {"--json", &chosen.json}, {"--check", &chosen.check}, {"--bench", &chosen.bench}};
    const std::map<std::string, std::string*> values{
        {"--backend", &chosen.backend}, {"--device", &chosen.device}, {"--size", &size}};

    for (auto next = arguments.begin(); next != arguments.end();) {
        const std::string argument = *next++;
        if (flags.contains(argument)) {
            *flags.at(argument) = true;
            continue;
        }
        const std::string name = argument.substr(0, argument.find('='));
        if (!values.contains(name)) {
            throw usage_error(flags.contains(name)
                                  ? name + " takes no value"
                                  : "unknown argument \"" + argument + "\"; try --help");
        }
        std::string& value = *values.at(name);
        if (!value.empty()) {
            throw usage_error(name + " is given twice");
        }
        if (name != argument) {
            value = argument.substr(name.size() + 1);
        } else if (next != arguments.end() && !std::string_view(*next).starts_with("--")) {
            value = *next++;
        }
        if (umem::detail::folded(value).empty()) {
            throw usage_error(name + " needs a value");
        }
    }
    if (!size.empty()) {
        chosen.large_bytes = parse_mebibytes(size);
        if (!chosen.bench) {
            throw usage_error("--size is only for --bench");
        }
    }
    return chosen;
}

} // namespace info
