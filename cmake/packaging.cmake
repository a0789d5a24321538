# The product: what `./dev build` builds, `cmake --install` installs and CPack packs.
#
# hlod finds its plugins and the SDK relative to itself, so the layout under a prefix is fixed, and
# a prefix may be moved.

add_custom_target(product)
add_dependencies(product hlod hlod_plugins)

# Like the SDK, the CMake package is usable from the build tree too.
include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/lib/cmake/hlod)
configure_file(integrations/cmake/hlodConfig.cmake ${package}/hlodConfig.cmake COPYONLY)
write_basic_package_version_file(${package}/hlodConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

hlod_targets_in(${PROJECT_SOURCE_DIR}/plugins bundled_plugins)
list(FILTER bundled_plugins INCLUDE REGEX "^plugin_")
install(TARGETS hlod DESTINATION bin)
install(TARGETS ${bundled_plugins} DESTINATION lib/hlod/plugins)
install(DIRECTORY ${package} DESTINATION lib/cmake)
# In the source tree, the SDK's tables are links to those of ir/core.
install(DIRECTORY plugins/sdk/include/hlod DESTINATION include PATTERN "*.def" EXCLUDE)
install(DIRECTORY ir/core/ DESTINATION include/hlod FILES_MATCHING PATTERN "*.def")
install(DIRECTORY integrations/bazel integrations/example DESTINATION share/hlod)
install(DIRECTORY docs/ DESTINATION share/doc/hlod OPTIONAL)
install(FILES LICENSE DESTINATION share/doc/hlod RENAME copyright)

# share/hlod/bazel is a Bazel repository, which can declare only files below itself.
set(links ${PROJECT_BINARY_DIR}/bazel-links)
file(MAKE_DIRECTORY ${links}/bin ${links}/lib)
file(CREATE_LINK ../../../../bin/hlod ${links}/bin/hlod SYMBOLIC)
file(CREATE_LINK ../../../../lib/hlod ${links}/lib/hlod SYMBOLIC)
install(DIRECTORY ${links}/ DESTINATION share/hlod/bazel)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hlod authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Incremental compiler daemon for XLA's HLO")
set(CPACK_PACKAGE_DESCRIPTION
    "Checks, analyses and rewrites HLO text from a shell, an editor or a build system.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++ | c++-compiler")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS graphviz)
include(CPack)
