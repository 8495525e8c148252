#include "support/encoding.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "common/readings.hpp"
#include "harness/files.hpp"
#include "harness/paths.hpp"
#include "hostfit/common/scheduler_request.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace hostfit::test {
namespace {

using testing::HasSubstr;

enum class ByteOrder { little, big };

std::string saved_as_utf16(std::u16string_view text, ByteOrder order = ByteOrder::little) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + std::u16string(text)) {
    const auto low = static_cast<char>(unit % 256);
    const auto high = static_cast<char>(unit / 256);
    bytes += order == ByteOrder::little ? std::string{low, high} : std::string{high, low};
  }
  return bytes;
}

std::string declaring(const std::string& encoding, const std::string& model) {
  return "<?xml version='1.0' encoding='" + encoding + "' ?>\n" +
         host_info_with("<p_model>" + model + "</p_model>");
}

std::string model_in(const std::string& file) { return read_host(file, "host").cpu.model; }

std::string model_written_as(const std::string& value) {
  return model_in(host_info_with("<p_model>" + value + "</p_model>"));
}

TEST(Utf16, GivesTheCleanFilesResultInEveryFormatOfAHost) {
  for (const char* seed :
       {"tests/data/exchanges/client-8.3.0/success/1-request.xml", "fuzz/seeds/clinfo/text",
        "fuzz/seeds/clinfo/json", "fuzz/seeds/clinfo/raw"}) {
    const std::string clean = contents_of(source_path(seed));
    const Host host = read_host(clean, "host");
    for (const std::string& text : {clean, write_host_json(host)}) {
      for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
        const std::string saved = saved_as_utf16(std::u16string(text.begin(), text.end()), order);
        EXPECT_EQ(read_host(saved, "host"), read_host(text, "host")) << seed;
      }
    }
  }
}

TEST(Utf16, OverrulesADeclarationAndKeepsEveryCharacter) {
  EXPECT_EQ(model_in(saved_as_utf16(u"<?xml version='1.0' encoding='ISO-8859-1'?>"
                                    u"<host_info><p_model>é显😀</p_model></host_info>")),
            "é显😀");
  EXPECT_EQ(parse_json(saved_as_utf16(u"[\"é\"]"), "file"), Json::array({"é"}));
  const TempDir folder;
  EXPECT_EQ(read_text_file(folder.write("key", saved_as_utf16(u"secret\r\n")), 100), "secret\r\n");
}

TEST(Utf16, FaultsAreNamedWithTheirLine) {
  EXPECT_THAT(error_for(saved_as_utf16(u"<host_info>\n<p_ncpus>x</p_ncpus></host_info>")),
              HasSubstr("host:2: <p_ncpus> holds"));
  EXPECT_THAT(error_for(saved_as_utf16(u"<host_info>\n\n") + "x"),
              HasSubstr("host:3: is marked as UTF-16LE, but"));
  EXPECT_THAT(error_for(saved_as_utf16(u"<host_info/>").substr(2)),
              HasSubstr("UTF-16 without a byte-order mark"));
}

TEST(DeclaredEncoding, IsObeyedOnce) {
  EXPECT_EQ(model_in(declaring("ISO-8859-1", "\xE9")), "é");
  EXPECT_EQ(model_in(declaring("iso8859-15", "\xA4")), "€");
  EXPECT_EQ(model_in(declaring("Windows-1252", "\x80")), "€");
  EXPECT_EQ(model_in(declaring("GB2312", "\xCF\xD4")), "显");
  EXPECT_EQ(model_in(declaring("utf-8", "é")), "é");
  EXPECT_EQ(model_in(declaring("utf-16", "é")), "é");
  EXPECT_EQ(model_in("\xEF\xBB\xBF" + declaring("ISO-8859-1", "é")), "é");
  EXPECT_EQ(error_for(declaring("UTF-7", "")),
            "host:1: declares the encoding \"UTF-7\", which is not supported; save it as UTF-8");
  EXPECT_THAT(error_for(declaring("windows-1252", "\x81")), HasSubstr("host:2: is marked as"));
}

TEST(StreamDecoder, JoinsCharactersThatPiecesCut) {
  const std::string bytes = saved_as_utf16(u"<hosts>é😀显😀</hosts>");
  for (std::size_t piece = 2; piece < 9; ++piece) {
    StreamDecoder decoder;
    std::string text;
    for (std::size_t at = 0; at < bytes.size() + piece; at += piece) {
      const std::size_t from = text.size();
      text += bytes.substr(std::min(at, bytes.size()), piece);
      decoder.decode(text, from);
    }
    EXPECT_EQ(without_bom(text), "<hosts>é😀显😀</hosts>") << piece;
  }
}

TEST(StreamDecoder, KeepsTheTextBeforeAFault) {
  StreamDecoder decoder;
  std::string text = saved_as_utf16(u"<hosts>") + "x";
  decoder.decode(text, 0);
  EXPECT_THROW(decoder.decode(text, text.size()), InputError);
  EXPECT_EQ(without_bom(text), "<hosts>");
}

TEST(NumericReference, IsACharacterUnlessBoincWroteItsBytes) {
  EXPECT_EQ(model_written_as("&#233;&#233; &#8364; &#xE9; &#X20ac; &#128512;"), "éé € é € 😀");
  EXPECT_EQ(model_written_as("&#195;&#169; &#226;&#130;&#172; &#240;&#159;&#152;&#128;"), "é € 😀");
  EXPECT_EQ(model_written_as("&#255;&#195;&#169;&#195;&#65; &#xC3;&#xA9;"), "ÿéÃA Ã©");
  const std::string no_characters = "&#0; &#xD800; &#1114112; &#; &#x; &#12";
  EXPECT_EQ(model_written_as(no_characters), no_characters);
}

TEST(Comment, InsideAValueIsLeftOut) {
  EXPECT_EQ(model_written_as("<!-- a -->Xeon<!-- <b> --> E5 <![CDATA[<&amp;>]]>"),
            "Xeon E5 <&amp;>");
  const SchedulerRequest request = read_scheduler_request(
      "<scheduler_request><authenticator>ab<!-- -->cd</authenticator><hostid>1<!-- -->2</hostid>"
      "<platform_name>x86_64<!-- -->-pc</platform_name>"
      "<host_info><p_ncpus>1<!-- -->6</p_ncpus></host_info>"
      "<result><name>r</name><stderr_out>a <!-- b --> c</stderr_out></result></scheduler_request>",
      "request");
  EXPECT_EQ(request.authenticator, "abcd");
  EXPECT_EQ(request.host_id, 12);
  EXPECT_EQ(request.host.platforms, std::vector<std::string>{"x86_64-pc"});
  EXPECT_EQ(request.host.cpu.count, 16U);
  EXPECT_EQ(request.results.at(0).stderr_out, "a <!-- b --> c");
}

TEST(NoBreakSpace, IsASpaceInAHostsFacts) {
  for (const std::string space : {"\u00A0", "\u202F", "&#160;", "&#194;&#160;"}) {
    const std::string file = replaced(
        host_info_with("<p_features>sse2~avx2</p_features><p_ncpus>~4~</p_ncpus>"), "~", space);
    EXPECT_EQ(read_host("\u00A0" + file, "host").cpu, (Cpu{.features = "sse2 avx2", .count = 4}));
  }
  EXPECT_EQ(read_host(R"({"cpu": {"features": "sse2\u00a0avx2"}})", "host").cpu.features,
            "sse2 avx2");
}

TEST(PastedHost, MayKeepItsFencesAndWriteACountAsAReal) {
  EXPECT_EQ(read_host("```json\r\n{\"cpu\": {\"count\": 16.0}}\r\n```\r\n", "host").cpu.count, 16U);
  EXPECT_EQ(model_in("```\n" + host_info_with("<p_model>Xeon</p_model>") + "\n```"), "Xeon");
  EXPECT_THAT(error_for("```\n{\"cpu\": {\"count\": 1.5}}\n```"),
              HasSubstr("host:2: /cpu/count is 1.5, which is not a whole number"));
}

TEST(Output, HoldsNoControlThatATerminalObeys) {
  const Json text = "a\u009B2J\x7F\x1B©";
  EXPECT_EQ(to_json_line(text), R"("a\u009b2J\u007f\u001b©")");
  EXPECT_EQ(parse_json(to_json_indented(text), "file"), text);
  EXPECT_EQ(printable("\u009B\x9B\x1B\n显©"), R"(\x9b\x9b\x1b 显©)");
  EXPECT_EQ(in_quotes(repeated("显", 30)), '"' + repeated("显", 26) + "...\"");
}

}  // namespace
}  // namespace hostfit::test
