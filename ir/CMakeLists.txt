hlod_library(hlod_ir absl::flat_hash_map absl::inlined_vector absl::strings absl::str_format
             Threads::Threads)
