pythia_unit_tests(checkup USES pythia_checkup)

# Processes to examine, here and in tests/commands/test_doctor.py.
function(patient name source)
  cmake_parse_arguments(arg "" "" "COMPILE;LINK" ${ARGN})
  add_executable(${name} patients/${source})
  target_compile_options(${name} PRIVATE -fno-sanitize=all -g -fPIE ${arg_COMPILE})
  target_link_options(${name} PRIVATE -fno-sanitize=all -pthread ${arg_LINK})
  add_dependencies(checkup_patients ${name})
endfunction()

add_custom_target(checkup_patients)
patient(patient patient.c)
patient(patient_stripped patient.c LINK -s)
patient(patient_static patient.c LINK -static)
patient(patient_static_pie patient.c LINK -static-pie)
patient(patient_go_section patient.c COMPILE -DGO_SECTION LINK -s)
patient(patient_go_note patient.c COMPILE -DGO_NOTE LINK -s)

set(bare -fno-stack-protector)
patient(patient_32_bit bare.c COMPILE ${bare} -m32 LINK -nostdlib -static -m32)
patient(patient_no_glibc bare.c COMPILE ${bare} LINK -nostdlib -pie)
patient(patient_old_glibc bare.c COMPILE ${bare} LINK -nostdlib -pie -rdynamic
        LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/patients/old_glibc.map)

add_library(patient_library MODULE patients/library.c)
target_compile_options(patient_library PRIVATE -fno-sanitize=all)
target_link_options(patient_library PRIVATE -fno-sanitize=all)
add_dependencies(checkup_patients patient_library)

add_dependencies(checkup_process patient)
target_compile_definitions(checkup_process PRIVATE PATIENT="$<TARGET_FILE:patient>")
