target_sources(hostfit_server PRIVATE project.cpp project_files.cpp undefined_classes.cpp
               version_folder.cpp)
