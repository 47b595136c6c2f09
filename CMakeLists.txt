# For FetchContent and add_subdirectory. It builds nothing. umem itself is built with Meson.
cmake_minimum_required(VERSION 4.4)

file(STRINGS include/umem/version.hpp umem_version REGEX "^#define UMEM_VERSION_[A-Z]+ [0-9]+$")
string(REGEX MATCHALL "[0-9]+" umem_version "${umem_version}")
list(JOIN umem_version . umem_version)
project(umem LANGUAGES CXX)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  message(FATAL_ERROR "Install umem with Meson, which installs its CMake package too:\n"
                      "  meson setup build && meson install -C build")
endif()

# Not through project(), which would also become the version of a parent that has none.
set(umem_VERSION "${umem_version}" CACHE INTERNAL "umem's version")

find_package(Threads REQUIRED)
include(packaging/umem-targets.cmake)
umem_add_targets("${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src" GLOBAL)
