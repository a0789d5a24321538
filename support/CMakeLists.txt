# libarchive's static library takes only the filters that compression.cc asks for.
foreach(name archive z lzma zstd)
  find_library(HLOD_LIB_${name} lib${name}.a REQUIRED)
  list(APPEND compression ${HLOD_LIB_${name}})
endforeach()
hlod_library(hlod_support absl::flat_hash_map absl::flat_hash_set absl::btree absl::inlined_vector
             absl::strings absl::str_format Threads::Threads ${compression})
target_compile_definitions(hlod_support PRIVATE HLOD_VERSION="${PROJECT_VERSION}")
