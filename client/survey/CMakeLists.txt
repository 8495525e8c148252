target_sources(hostfit_client PRIVATE boinc_cards.cpp commands.cpp slot.cpp ${HOSTFIT_OS}/guest.cpp)
