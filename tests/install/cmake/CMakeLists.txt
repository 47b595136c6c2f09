# A user's project. It asks for no C++ standard and no threads, which umem's targets must bring.
cmake_minimum_required(VERSION 4.4)
project(user CXX)

if(UMEM_URL)
  include(FetchContent)
  FetchContent_Declare(umem GIT_REPOSITORY "${UMEM_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(umem)
else()
  foreach(refused 0.0.9 0.1.99 0.2 1.0 0.0...<0.1 0.2...1.0)
    find_package(umem ${refused} QUIET)
    if(umem_FOUND)
      message(FATAL_ERROR "umem ${umem_VERSION} was taken for ${refused}")
    endif()
  endforeach()
  find_package(umem 0.0...<1 REQUIRED)
  find_package(umem ${EXPECTED_VERSION} EXACT REQUIRED)
  find_package(umem 0.1 REQUIRED)
endif()
find_package(OpenCL REQUIRED)

if(NOT umem_VERSION STREQUAL EXPECTED_VERSION)
  message(FATAL_ERROR "umem_VERSION is '${umem_VERSION}'")
endif()
get_target_property(links umem::umem INTERFACE_LINK_LIBRARIES)
if(NOT Threads::Threads IN_LIST links)
  message(FATAL_ERROR "umem::umem does not link threads")
endif()

add_executable(separate EXCLUDE_FROM_ALL round_trip.cpp)
target_link_libraries(separate PRIVATE umem::separate_opencl OpenCL::OpenCL)

# To save time, this links an implementation that was compiled before.
add_executable(reusing EXCLUDE_FROM_ALL round_trip.cpp)
target_compile_definitions(reusing PRIVATE UMEM_SEPARATE_COMPILATION)
target_link_libraries(reusing PRIVATE "${IMPLEMENTATION}" umem::umem OpenCL::OpenCL)

add_executable(bystander EXCLUDE_FROM_ALL round_trip.cpp)
