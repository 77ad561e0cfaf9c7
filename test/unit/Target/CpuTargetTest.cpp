#include "TileIR/Target/CpuTarget.h"

#include <gtest/gtest.h>

using mlir::tileir::CpuTarget;

static CpuTarget get(llvm::StringRef name) {
  return llvm::cantFail(CpuTarget::get(name));
}

TEST(CpuTarget, KnowsVectorUnits) {
  EXPECT_EQ(get("x86-64").vectorBits, 128U);
  EXPECT_FALSE(get("x86-64").hasFma);
  EXPECT_EQ(get("haswell").vectorBits, 256U);
  EXPECT_EQ(get("haswell").vectorRegisters, 16U);
  EXPECT_TRUE(get("x86-64-v3").hasFma);
  EXPECT_EQ(get("sapphirerapids").vectorBits, 512U);
  EXPECT_TRUE(get("x86-64-v4").hasMaskRegisters);
  EXPECT_EQ(get("neoverse-v2").vectorBits, 128U);
  EXPECT_EQ(get("neoverse-v2").vectorRegisters, 32U);
}

TEST(CpuTarget, InfersTheTriple) {
  EXPECT_EQ(get("znver4").triple, "x86_64-unknown-linux-gnu");
  EXPECT_EQ(get("cortex-a72").triple, "aarch64-unknown-linux-gnu");
}

TEST(CpuTarget, DefaultsToTheHost) {
  EXPECT_EQ(get("").features, get("native").features);
  EXPECT_GE(get("").cores, 1U);
  EXPECT_LT(get("").l1Bytes, get("").l2Bytes);
}

TEST(CpuTarget, RefusesOtherNames) {
  for (const char *name : {"pentium3", "z80"})
    EXPECT_NE(llvm::toString(CpuTarget::get(name).takeError()).find(name),
              std::string::npos);
}
