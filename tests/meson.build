catch2 = dependency('catch2', version: '>=2.13', include_type: 'system', required: get_option('tests'))

if not catch2.found()
  catch2_dep = disabler()
elif catch2.version().version_compare('>=3')
  catch2_dep = declare_dependency(
    compile_args: '-DUMEM_CATCH2_V3',
    include_directories: include_directories('.'),
    dependencies: [dependency('catch2-with-main', include_type: 'system'), catch2],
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
    dependencies: catch2,
  )
endif

# The demo uses the strict layer too, so this does not depend on Catch2.
subdir('drivers')

if not catch2.found()
  subdir_done()
endif

# Every header must compile alone. `meson compile headers-alone` checks that.
header_sources = []
foreach header : run_command(files('../scripts/lib/list-headers'), check: true).stdout().split()
  header_sources += configure_file(
    input: 'header_alone.cpp.in',
    output: 'alone_' + header.underscorify() + '.cpp',
    configuration: {'HEADER': header},
  )
endforeach
static_library(
  'headers-alone',
  header_sources,
  dependencies: [umem_dep, support_dep],
  override_options: ['optimization=0', 'debug=false', 'unity=off'],
  build_by_default: false,
)

subdir('suite')
