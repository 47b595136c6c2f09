# The targets, for find_package and FetchContent alike. They are imported either way, so a project
# that exports its own targets need not export these. SCOPE is GLOBAL or nothing.
function(umem_add_targets include_dir source_dir) # [SCOPE]
  if(TARGET umem::umem)
    return()
  endif()

  add_library(umem::umem INTERFACE IMPORTED ${ARGN})
  target_include_directories(umem::umem INTERFACE "${include_dir}")
  target_compile_features(umem::umem INTERFACE cxx_std_20)
  target_link_libraries(umem::umem INTERFACE Threads::Threads)

  # The source is compiled in the target that links this, and so with that target's driver flags.
  foreach(backend opencl level_zero hip)
    set(separate umem::separate_${backend})
    add_library(${separate} INTERFACE IMPORTED ${ARGN})
    target_sources(${separate} INTERFACE "${source_dir}/${backend}.cpp")
    target_compile_definitions(${separate} INTERFACE UMEM_SEPARATE_COMPILATION)
    target_link_libraries(${separate} INTERFACE umem::umem)
  endforeach()
endfunction()
