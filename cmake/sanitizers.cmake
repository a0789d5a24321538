# Instruments every target. These builds run once per change, so compile time counts as much as run
# time: only the folders where tests spend their time are optimized.

set(flags_address -fsanitize=address,undefined -fno-sanitize-recover=all)
set(flags_thread -fsanitize=thread)
set(flags_fuzzer ${flags_address} -fsanitize=fuzzer-no-link)
set(flags ${flags_${HLOD_SANITIZER}})
if(NOT flags)
  message(FATAL_ERROR "HLOD_SANITIZER must be address, thread or fuzzer")
endif()

if(HLOD_SANITIZER STREQUAL fuzzer)
  set(optimized ".*")
elseif(HLOD_SANITIZER STREQUAL address)
  set(optimized "hlod_support|hlod_ir|hlod_analysis|hlod_protocol")
else()
  set(optimized "hlod_support|hlod_protocol")
endif()

foreach(target ${all_targets})
  get_target_property(type ${target} TYPE)
  if(type MATCHES "INTERFACE_LIBRARY|UTILITY")
    continue()
  endif()
  target_compile_definitions(${target} PRIVATE HLOD_SANITIZED)
  target_compile_options(${target} PRIVATE ${flags} -gline-tables-only -fno-omit-frame-pointer)
  if(target MATCHES "^(${optimized})$")
    target_compile_options(${target} PRIVATE -O1)
  else()
    target_compile_options(${target} PRIVATE -O0)
  endif()

  target_link_options(${target} PRIVATE ${flags} -fuse-ld=lld)
  if(type STREQUAL EXECUTABLE)
    # The tests start thousands of processes, and each would relocate the sanitizers' tables.
    target_link_options(${target} PRIVATE -no-pie)
  endif()
  # A plugin gets the sanitizer's runtime from the program that loads it.
  get_target_property(link_options ${target} LINK_OPTIONS)
  list(REMOVE_ITEM link_options LINKER:--no-undefined)
  set_target_properties(${target} PROPERTIES LINK_OPTIONS "${link_options}")
endforeach()
