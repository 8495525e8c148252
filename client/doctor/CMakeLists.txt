target_sources(hostfit_client PRIVATE
  board_rules.cpp
  card_rules.cpp
  commands.cpp
  device_rules.cpp
  diagnosis.cpp
  driver_rules.cpp
  hardware_knowledge.cpp
  machine_rules.cpp
  output.cpp
  patient.cpp
  windows/rules.cpp
  wording.cpp)
