set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Assertions stay on in every build: they guard invariants and cost little.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2 -g)
endif()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wvla
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)

if(PYTHIA_WERROR)
  add_compile_options(-Werror)
endif()

# -Og compiles in half the time of -O1. What is initialised, GCC can tell only when it optimises.
if(PYTHIA_SANITIZE)
  add_compile_options(-Og -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer $<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  add_link_options(-fsanitize=address,undefined)
endif()

if(PYTHIA_FUZZ)
  add_compile_options(-gline-tables-only -fsanitize=fuzzer-no-link)
endif()
