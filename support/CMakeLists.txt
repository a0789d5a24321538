hlod_library(hlod_support absl::flat_hash_map absl::flat_hash_set absl::btree absl::inlined_vector
             absl::strings absl::str_format Threads::Threads)
target_compile_definitions(hlod_support PRIVATE HLOD_VERSION="${PROJECT_VERSION}")
