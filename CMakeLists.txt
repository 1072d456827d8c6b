cmake_minimum_required(VERSION 3.20)
project(pythia VERSION 0.1.0 LANGUAGES C CXX ASM)

option(PYTHIA_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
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

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
