hlod_library(hlod_analysis hlod_ir absl::btree absl::flat_hash_set)
