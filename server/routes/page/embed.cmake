# Writes the C++ source OUTPUT, which holds each of the text files NAMES of FOLDER.
set(entries "")
foreach(name IN LISTS NAMES)
  file(READ ${FOLDER}/${name} text)
  string(SHA256 digest "${text}")
  string(SUBSTRING ${digest} 0 16 digest)
  string(APPEND entries "    {\"${name}\", \"${digest}\", R\"embedded(${text})embedded\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"routes/page/assets.hpp\"

namespace hostfit::server::web {

std::span<const EmbeddedFile> embedded_files() {
  static const EmbeddedFile files[] = {
${entries}  };
  return files;
}

}  // namespace hostfit::server::web
")
