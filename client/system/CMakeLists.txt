target_sources(hostfit_client PRIVATE boinc.cpp boinc_files.cpp questions.cpp inspection.cpp system.cpp
               variables.cpp)

# Each system's folder has a part that asks the machine, built only there, and a part that reads the
# answers, built everywhere.
add_subdirectory(linux)
add_subdirectory(windows)
