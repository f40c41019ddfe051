# cmake -DLIBRARY=FILE -DTO=FOLDER -P CarryLibrary.cmake copies a shared library, and those it needs that are not the
# system's.
file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${LIBRARY} RESOLVED_DEPENDENCIES_VAR needed POST_EXCLUDE_REGEXES "^(/usr)?/lib")
file(COPY ${LIBRARY} ${needed} DESTINATION ${TO} FOLLOW_SYMLINK_CHAIN)
