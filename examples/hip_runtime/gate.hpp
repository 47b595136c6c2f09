#pragma once

#include "runtime.hpp"

#include <chrono>
#include <memory>
#include <semaphore>
#include <stdexcept>
#include <thread>

/// Stalls a stream, so that a program can tell what waits for it from what does not.
class gate {
public:
    gate(mini_hip::runtime& hip, mini_hip::stream on) {
        hip.launch_host_func(on, [opened = opened_] {
            if (!opened->try_acquire_for(std::chrono::seconds(30))) {
                throw std::runtime_error("the host waited for a stream that it should not have");
            }
        });
    }

    gate(const gate&) = delete;
    gate& operator=(const gate&) = delete;

    /// Opens it, once work that wrongly ignores it has had time to run.
    ~gate() {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        opened_->release();
    }

private:
    std::shared_ptr<std::binary_semaphore> opened_ = std::make_shared<std::binary_semaphore>(0);
};
