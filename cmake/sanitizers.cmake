# Instruments every target. These builds run once per change, so compile time counts as much as run
# time: headers are precompiled, and only the folders where tests spend their time are optimized.

set(flags_address -fsanitize=address,undefined -fno-sanitize-recover=all)
set(flags_thread -fsanitize=thread)
set(flags_fuzzer ${flags_address} -fsanitize=fuzzer-no-link)
set(flags ${flags_${HLOD_SANITIZER}})
if(NOT flags)
  message(FATAL_ERROR "HLOD_SANITIZER must be address, thread or fuzzer")
endif()

set(standard_headers <algorithm> <array> <functional> <map> <memory> <optional> <span> <string>
    <unordered_map> <variant> <vector>)
set(core_headers ${standard_headers} <absl/container/flat_hash_map.h>
    <absl/container/flat_hash_set.h> <absl/container/inlined_vector.h> <absl/strings/str_cat.h>
    <absl/strings/str_format.h> <absl/strings/str_join.h>)

foreach(target ${all_targets})
  get_target_property(type ${target} TYPE)
  if(type MATCHES "INTERFACE_LIBRARY|UTILITY")
    continue()
  endif()
  target_compile_options(${target} PRIVATE ${flags} -gline-tables-only -fno-omit-frame-pointer
                         "SHELL:-Xclang -fno-pch-timestamp")
  target_link_options(${target} PRIVATE ${flags} -fuse-ld=lld)
  # A plugin gets the sanitizer's runtime from the program that loads it.
  get_target_property(link_options ${target} LINK_OPTIONS)
  list(REMOVE_ITEM link_options LINKER:--no-undefined)
  set_target_properties(${target} PROPERTIES LINK_OPTIONS "${link_options}")
  if(target MATCHES "^hlod_(ir|analysis)$" OR HLOD_SANITIZER STREQUAL fuzzer)
    target_compile_options(${target} PRIVATE -O1)
  else()
    target_compile_options(${target} PRIVATE -O0)
  endif()

  # A precompiled header costs as much as it saves on three sources.
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources source_count)
  if(target MATCHES "_test$")
    if(first_test)
      target_precompile_headers(${target} REUSE_FROM ${first_test})
    else()
      set(first_test ${target})
      target_precompile_headers(${target} PRIVATE ${core_headers} <gtest/gtest.h>)
    endif()
  elseif(source_count LESS 4)
    continue()
  elseif(target MATCHES "^hlod_(daemon|protocol)$")
    target_precompile_headers(${target} PRIVATE ${core_headers} <filesystem> <nlohmann/json.hpp>)
  elseif(type STREQUAL STATIC_LIBRARY)
    target_precompile_headers(${target} PRIVATE ${core_headers})
  else()
    target_precompile_headers(${target} PRIVATE ${standard_headers})
  endif()
endforeach()
