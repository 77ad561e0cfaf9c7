// RUN: tile-run %s | FileCheck %s
// RUN: mlir-opt %s --load-dialect-plugin=%plugin \
// RUN:   --pass-pipeline='builtin.module(tile-cpu-pipeline{cpu=x86-64-v3 fast-math})' \
// RUN:   | FileCheck %s --check-prefix=PLUGIN
// PLUGIN: llvm.func @_mlir_ciface_main(){{.*}}target_cpu = "x86-64-v3"

func.func @main() {
  // CHECK: ( ( 1, 2.5 ), ( -3, 4 ) )
  %matrix = arith.constant dense<[[1.0, 2.5], [-3.0, 4.0]]> : vector<2x2xf32>
  vector.print %matrix : vector<2x2xf32>
  // CHECK: -7
  %number = arith.constant -7 : i8
  vector.print %number : i8
  // CHECK: 0.5
  %half = arith.constant 0.5 : f16
  vector.print %half : f16
  // CHECK: 100%s
  vector.print str "100%s\n"
  return
}
