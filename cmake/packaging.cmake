# The product: what `./dev build` builds.

hlod_targets_in(${PROJECT_SOURCE_DIR}/plugins plugin_targets)
hlod_targets_in(${PROJECT_SOURCE_DIR}/daemon daemon_targets)
add_custom_target(product)
add_dependencies(product ${daemon_targets} ${plugin_targets})
