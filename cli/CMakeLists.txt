hlod_library(hlod_cli hlod_daemon)

add_executable(hlod driver/main.cc)
target_link_libraries(hlod PRIVATE hlod_cli)
# The build id tells one hlod from another, for the daemon and the cache.
target_link_options(hlod PRIVATE LINKER:--build-id)
set_target_properties(hlod PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
