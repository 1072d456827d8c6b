pythia_module(inject USES pythia_audit pythia_binary pythia_wire)

# A target can be read on any processor. The rest needs x86_64/.
get_target_property(sources pythia_inject SOURCES)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(FILTER sources EXCLUDE REGEX "/unsupported\\.c$")
else()
  list(FILTER sources INCLUDE REGEX
       "/(frame_tables|mapped_file|maps|proc|site|target[a-z_]*|trail[a-z_]*|unsupported)\\.c$")
endif()
set_target_properties(pythia_inject PROPERTIES SOURCES "${sources}")
