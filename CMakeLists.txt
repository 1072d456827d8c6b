cmake_minimum_required(VERSION 3.20)
project(pythia VERSION 0.1.0 LANGUAGES C CXX ASM)

option(PYTHIA_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PYTHIA_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(PYTHIA_FUZZ "Build for libFuzzer, with clang and PYTHIA_SANITIZE" OFF)
option(PYTHIA_WEB "Build the web page into the program, which takes Node.js and npm" ON)
option(PYTHIA_WERROR "Treat compiler warnings as errors" OFF)

include(GNUInstallDirs)
include(CTest)
include(cmake/Compiler.cmake)
include(cmake/Modules.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

if(PYTHIA_WEB)
  add_subdirectory(web)
endif()

# Each folder is a library that names the folders it may use; see docs/architecture.md.
file(GLOB folders CONFIGURE_DEPENDS src/*/CMakeLists.txt examples/*/CMakeLists.txt
     bench/CMakeLists.txt)
foreach(list_file IN LISTS folders)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

add_subdirectory(packaging)

# From base it spreads to all of Pythia's own process, and not to the programs that are traced.
if(PYTHIA_SANITIZE_THREADS)
  target_compile_options(pythia_base PUBLIC -O1 -g1 -fsanitize=thread
    $<$<C_COMPILER_ID:GNU>:-Wno-tsan>) # our fences order what other processes see
  target_link_options(pythia_base PUBLIC -fsanitize=thread)
endif()

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
