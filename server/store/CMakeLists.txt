pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET GLOBAL sqlite3)
pkg_check_modules(MARIADB REQUIRED IMPORTED_TARGET GLOBAL libmariadb)

target_sources(hostfit_store PRIVATE check_in.cpp commands.cpp deletion.cpp import_hosts.cpp
               labels.cpp mariadb.cpp mariadb_url.cpp pool.cpp queries.cpp rows.cpp schema.cpp
               sql.cpp sqlite.cpp store.cpp)
target_link_libraries(hostfit_store PRIVATE hostfit_protocol PkgConfig::SQLITE PkgConfig::MARIADB)
