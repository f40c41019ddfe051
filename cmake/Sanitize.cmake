# One build for both the tests and libFuzzer, under AddressSanitizer and UndefinedBehaviorSanitizer.

# The checks left out are those that AddressSanitizer repeats, or that take long to compile and seldom find anything.
add_compile_options(
  -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=null,object-size,vptr,function -fno-sanitize-recover=all
  -fno-sanitize-coverage=stack-depth,indirect-calls -fsanitize-address-use-after-return=never -fno-omit-frame-pointer
  -gline-tables-only)
# Clang blames the caller of std::stable_sort for what GCC 12's library does inside it, and cannot vectorise a loop
# that has checks in it.
add_compile_options(-Wno-deprecated-declarations -Wno-pass-failed)
# The standard library then checks indices, which can be wrong and still lie inside an allocation.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
# With a shared runtime, libraries have no undefined symbols, and tests can replace operator new.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                OUTPUT_VARIABLE runtime COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET runtime PARENT_PATH runtime_folder)
add_link_options(-fsanitize=address,undefined -shared-libsan LINKER:-rpath,${runtime_folder} -fuse-ld=mold)

# Counting the branches of a loop over pixels would slow the fuzzers and teach them little.
set(TESSERA_SANITIZE_KERNELS -fno-sanitize=fuzzer-no-link,pointer-overflow,alignment)
set(TESSERA_SANITIZE_TESTS -fno-sanitize=fuzzer-no-link,undefined)
