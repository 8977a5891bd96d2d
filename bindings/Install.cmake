# The Julia package and the Rust crates, as sources. From here they find the library of their own tree.
install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/julia ${CMAKE_CURRENT_LIST_DIR}/rust DESTINATION share/polykern
        COMPONENT development PATTERN target EXCLUDE PATTERN Manifest.toml EXCLUDE PATTERN .gitignore EXCLUDE)
