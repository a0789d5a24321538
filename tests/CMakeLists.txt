find_package(GTest REQUIRED)

# Tests spend their time in the product, so optimizing them only slows the build.
add_compile_options(-O0)

add_subdirectory(support)
add_subdirectory(fuzz)

# One program per folder under unit/.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(suite ${suites})
  hlod_units(${CMAKE_CURRENT_SOURCE_DIR}/unit/${suite} units)
  add_executable(${suite}_test ${units})
  target_link_libraries(${suite}_test hlod_test_support hlod_cli GTest::gtest_main)
  add_test(NAME ${suite} COMMAND ${suite}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

add_executable(print_time EXCLUDE_FROM_ALL bench/print_time.cc)
target_link_libraries(print_time hlod_cli)
add_executable(json_time EXCLUDE_FROM_ALL bench/json_time.cc)
target_link_libraries(json_time hlod_protocol)
add_executable(evaluate_time EXCLUDE_FROM_ALL bench/evaluate_time.cc)
target_link_libraries(evaluate_time hlod_ir)
# The linker takes a program's own copy of an inline function, and so would time unoptimized code.
foreach(program print_time json_time evaluate_time)
  target_compile_options(${program} PRIVATE -O2)
endforeach()
