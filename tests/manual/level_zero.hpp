// The context of the manual's Level Zero fragments.
#pragma once

#include <umem/level_zero.hpp>

namespace manual {

using backend = umem::level_zero;

extern ze_context_handle_t context;
extern ze_device_handle_t device_handle;
extern ze_command_list_handle_t immediate_list;
extern ze_kernel_handle_t kernel;
extern ze_group_count_t groups;

} // namespace manual

#include "context.hpp"
