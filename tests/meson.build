catch2 = dependency('catch2', version: '>=2.13', include_type: 'system', required: get_option('tests'))

if not catch2.found()
  catch2_dep = disabler()
elif catch2.version().version_compare('>=3')
  catch2_dep = declare_dependency(
    compile_args: '-DUMEM_CATCH2_V3',
    include_directories: include_directories('.'),
    dependencies: [dependency('catch2-with-main', include_type: 'system'), catch2, cpp23_dep],
  )
else
  # Optimising Catch2 itself would cost a minute and gain nothing.
  catch2_main = static_library(
    'catch2-main',
    'catch_main.cpp',
    dependencies: catch2,
    override_options: ['optimization=0', 'debug=false', 'unity=off'],
  )
  catch2_dep = declare_dependency(
    include_directories: include_directories('.'),
    link_with: catch2_main,
    dependencies: [catch2, cpp23_dep],
  )
endif

# The demo uses the strict layer too, so this does not depend on Catch2.
subdir('drivers')

if is_variable('umem_info') and opencl_dep.found() and level_zero_dep.found() and is_variable('strict_hip')
  subdir('info')
endif

if not catch2.found()
  subdir_done()
endif

# Every public header must compile alone, with no flags but its own vendor's. The target headers-alone
# checks that.
headers_alone = []
foreach group, vendor_dep : {
  'neutral': declare_dependency(),
  'opencl': opencl_dep,
  'level_zero': level_zero_headers_dep,
  'hip': hip_dep.found() ? hip_support_dep : hip_dep,
}
  listed = run_command(files('../scripts/lib/list-headers'), group, check: true).stdout().split()
  if not vendor_dep.found() or listed.length() == 0
    continue
  endif
  header_sources = []
  foreach header : listed
    header_sources += configure_file(
      input: 'header_alone.cpp.in',
      output: 'alone_' + header.underscorify() + '.cpp',
      configuration: {'HEADER': header},
    )
  endforeach
  headers_alone += static_library(
    'headers-alone-' + group,
    header_sources,
    dependencies: [umem_dep, vendor_dep],
    override_options: ['optimization=0', 'debug=false', 'unity=off'],
    build_by_default: false,
  )
endforeach
alias_target('headers-alone', headers_alone)

subdir('compile')
subdir('lock_free')
subdir('suite')
subdir('soak')
