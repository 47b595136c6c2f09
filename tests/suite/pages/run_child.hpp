// Runs a case of umem-pages-child, which lies beside this program.
#pragma once

#include "../../catch.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace suite::pages {

inline std::string beside_this_program(const char* name) {
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

struct child_outcome {
    int status = 0; ///< As from waitpid.
    std::string output;
    std::string errors;
};

/// Reads all of a file, and closes it.
inline std::string take_text(int file) {
    std::ostringstream text;
    text << std::ifstream("/proc/self/fd/" + std::to_string(file)).rdbuf();
    close(file);
    return text.str();
}

inline child_outcome run_child(std::vector<std::string> words) {
    words.insert(words.begin(), beside_this_program("umem-pages-child"));
    std::vector<char*> command(words.size() + 1);
    for (std::size_t index = 0; index < words.size(); ++index) {
        command[index] = words[index].data();
    }
    const int output = memfd_create("output", MFD_CLOEXEC);
    const int errors = memfd_create("errors", MFD_CLOEXEC);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
    pid_t child = 0;
    const int refusal = posix_spawn(&child, command[0], &files, nullptr, command.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    REQUIRE(refusal == 0);

    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    return {status, take_text(output), take_text(errors)};
}

inline void check_child_passes(const std::vector<std::string>& words) {
    const child_outcome outcome = run_child(words);
    CAPTURE(words, outcome.errors);
    CHECK(outcome.status == 0);
}

/// It must die of `signal`, and print on stderr all that it has announced, which is at least
/// `text`.
inline void check_child_dies(const std::vector<std::string>& words, int signal,
                             const std::string& text) {
    const child_outcome outcome = run_child(words);
    CAPTURE(words, outcome.status, outcome.errors);
    REQUIRE(WIFSIGNALED(outcome.status));
    CHECK(WTERMSIG(outcome.status) == signal);

    const std::string prefix = "expect: ";
    CHECK_THAT(outcome.output, contains_text(prefix + text));
    std::istringstream lines(outcome.output);
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with(prefix)) {
            CHECK_THAT(outcome.errors, contains_text(line.substr(prefix.size())));
        }
    }
}

} // namespace suite::pages
