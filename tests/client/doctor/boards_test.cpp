#include "client/doctor/staged_machine.hpp"

namespace hostfit::client {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// An ARM board with PoCL, and no PCI bus.
class ArmBoard : public StagedMachine {
 protected:
  ArmBoard() { add_pocl(); }

  void load(const std::string& driver) const {
    root.write("sys/bus/platform/drivers/" + driver + "/bind", "");
  }

  void add_board_gpu(const std::string& driver, bool has_render_node = true) const {
    load(driver);
    const std::string device = "sys/bus/platform/drivers/" + driver + "/fb000000.gpu";
    root.write(device + "/driver", "");
    if (!has_render_node) return;
    root.write(device + "/drm/renderD128/dev", "");
    root.write("dev/dri/renderD128", "");
  }

  RawDriver& add_rusticl() { return add_driver("rusticl.icd", "libRusticlOpenCL.so.1", "rusticl"); }
};

TEST_F(ArmBoard, KernelDriverThatTookNoDeviceIsNoGpu) {
  load("panfrost");
  EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(ArmBoard, UnusedGpuIsNoProblemButItsDriverIsNamed) {
  add_board_gpu("v3d");
  EXPECT_THAT(verdicts(), ElementsAre("info no_driver"));
  EXPECT_THAT(words_of(Code::no_driver), HasSubstr("VideoCore"));
  EXPECT_THAT(words_of(Code::no_driver), HasSubstr("RUSTICL_ENABLE=v3d"));
  EXPECT_THAT(words_of(Code::no_driver), HasSubstr("apt install mesa-opencl-icd"));
}

TEST_F(ArmBoard, RusticlIsToldMesasNameForTheGpuAndThenThatItIsTooOld) {
  add_board_gpu("adreno", false);
  add_rusticl();
  EXPECT_THAT(words_of(Code::rusticl_disabled), HasSubstr("export RUSTICL_ENABLE=freedreno"));
  given["environment RUSTICL_ENABLE"] = "freedreno";
  EXPECT_THAT(words_of(Code::card_not_offered), HasSubstr("newer Mesa"));
}

TEST_F(ArmBoard, GpuThatADriverOffersDrawsNoFinding) {
  add_board_gpu("panthor");
  add_gpu(add_rusticl(), "Arm", "Mali-G610 (Panfrost)");
  EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(ArmBoard, MakersKernelDriverNeedsTheMakersLibraryAndItsNode) {
  add_board_gpu("mali", false);
  add_rusticl();
  EXPECT_THAT(words_of(Code::no_driver), HasSubstr("board maker's OpenCL library"));

  add_driver("mali.icd", "libmali.so.1", "ARM Platform");
  given["open /dev/mali0"] = "EACCES";
  given["mode /dev/mali0"] = "denies video";
  EXPECT_THAT(verdicts(), testing::Contains("error no_permission"));
  EXPECT_THAT(words_of(Code::no_permission), HasSubstr("/dev/mali0"));
  EXPECT_THAT(words_of(Code::no_permission), HasSubstr("usermod -aG video"));
}

TEST_F(ArmBoard, GpuThatCannotComputeIsNoProblem) {
  add_board_gpu("lima");
  EXPECT_THAT(verdicts(), ElementsAre("info hardware_too_old"));
}

TEST_F(ArmBoard, JetsonIsNotSentLookingForAnOpenclDriver) {
  drivers.clear();
  add_board_gpu("gk20a", false);
  EXPECT_THAT(verdicts(), ElementsAre("info no_driver", "info no_opencl"));
  EXPECT_THAT(words_of(Code::no_driver), HasSubstr("Only CUDA apps"));
  EXPECT_THAT(words_of(Code::no_opencl), Not(HasSubstr("no GPU")));
}

}  // namespace
}  // namespace hostfit::client
