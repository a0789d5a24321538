# Without libFuzzer each target still builds, as a program that replays the files it is given.
if(HLOD_SANITIZER STREQUAL fuzzer)
  set(driver -fsanitize=fuzzer)
else()
  add_library(fuzz_replay OBJECT replay.cc)
  target_link_libraries(fuzz_replay PRIVATE hlod_daemon)
  set(driver fuzz_replay)
endif()

foreach(name text edits frames npy)
  add_executable(fuzz_${name} ${name}.cc)
  target_link_libraries(fuzz_${name} PRIVATE ${driver} hlod_test_support hlod_daemon)
  # Beside hlod, where the bundled plugins are found.
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endforeach()
