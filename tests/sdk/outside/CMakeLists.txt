# Someone else's project. test_install.py adds the manual's example, as C and as C++.
cmake_minimum_required(VERSION 3.20)
project(outside C CXX)

find_package(Pythia 0.1 REQUIRED)
add_executable(from_c example.c)
add_executable(from_cxx example.cpp)
target_link_libraries(from_c PRIVATE Pythia::pythia)
target_link_libraries(from_cxx PRIVATE Pythia::pythia)
