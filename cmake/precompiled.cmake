# The headers that nearly every unit of the program reads, compiled once. They are named as on the
# include path, so that checkouts share a ccache.

set(headers algorithm array atomic charconv chrono cmath deque filesystem functional map memory
            numeric optional set span string variant vector
            absl/container/flat_hash_map.h absl/container/flat_hash_set.h
            absl/container/inlined_vector.h absl/container/node_hash_map.h
            absl/functional/function_ref.h absl/strings/ascii.h absl/strings/numbers.h
            absl/strings/str_cat.h absl/strings/str_format.h absl/strings/str_join.h
            absl/strings/str_replace.h absl/strings/str_split.h
            ir/core/attribute_views.h ir/core/module.h)
list(TRANSFORM headers REPLACE ".+" "<\\0>")

file(CONFIGURE OUTPUT units/precompiled.cc CONTENT "")
add_library(hlod_precompiled OBJECT ${PROJECT_BINARY_DIR}/units/precompiled.cc)
target_link_libraries(hlod_precompiled PRIVATE absl::base)
target_precompile_headers(hlod_precompiled PRIVATE ${headers})

foreach(library ir analysis host daemon cli)
  target_precompile_headers(hlod_${library} REUSE_FROM hlod_precompiled)
endforeach()
