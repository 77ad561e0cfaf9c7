// Uses the C API as a C program would, on good and bad input, and from threads.

#include "mlir-c/Pass.h"
#include "tileir-c/Compiler.h"
#include "tileir-c/Layout.h"
#include "tileir-c/Registration.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT mlirStringRefCreateFromCString

static const char *source = "func.func @scale(%a: f32, %x: memref<?xf32>) {\n"
                            "  %c0 = arith.constant 0 : index\n"
                            "  %n = memref.dim %x, %c0 : memref<?xf32>\n"
                            "  tile.for %i to %n {\n"
                            "    %v = memref.load %x[%i] : memref<?xf32>\n"
                            "    %w = arith.mulf %a, %v : f32\n"
                            "    memref.store %w, %x[%i] : memref<?xf32>\n"
                            "  }\n"
                            "  return\n"
                            "}\n";

static void print(MlirStringRef text, void *unused) {
  fwrite(text.data, 1, text.length, stdout);
}

static void printLine(MlirStringRef text, void *prefix) {
  printf("%s%.*s\n", (const char *)prefix, (int)text.length, text.data);
}

static const TileirErrorHandler errors = {printLine, "failed: "};
static const TileirOptions defaults;

static void testLayouts(MlirContext context) {
  // CHECK: S[(2,4,2,4):(32,4,16,1)] has 64 elements, and 46 is at 54
  TileirLayout tiled =
      tileirLayoutCreate(TEXT("tile(S[4,4], S[2,2], [2,2], [4,4])"), errors);
  int64_t address = 0;
  tileirLayoutApply(tiled, 46, TEXT("m"), &address, errors);
  tileirLayoutPrint(tiled, print, NULL);
  printf(" has %d elements, and 46 is at %d\n", (int)tileirLayoutGetSize(tiled),
         (int)address);
  // CHECK-NEXT: value: 8
  tileirLayoutEvaluate(TEXT("span(S[4:2] + 1)"), printLine, "value: ", errors);

  // CHECK-NEXT: #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]> round trip 1
  int64_t shape[] = {8, 8};
  MlirAttribute memory =
      tileirLayoutMemoryAttrGet(context, 2, shape, tiled, errors);
  TileirLayout copy = tileirLayoutCreateFromAttribute(memory);
  mlirAttributePrint(memory, print, NULL);
  printf(" round trip %d\n", tileirLayoutEqual(tiled, copy));
  // CHECK-NEXT: #layout.map<S[(2,4,2,4):(32,4,16,1)]>
  mlirAttributePrint(tileirLayoutMapAttrGet(context, tiled, errors), print,
                     NULL);
  printf("\n");

  // CHECK-NEXT: failed: {{.*}}extent must be positive
  TileirLayout null = tileirLayoutCreate(TEXT("S[0]"), errors);
  // CHECK-NEXT: failed: the layout is null
  tileirLayoutApply(null, 0, TEXT("m"), &address, errors);
  // CHECK-NEXT: failed: {{.*}}64
  tileirLayoutApply(tiled, 64, TEXT("m"), &address, errors);
  // CHECK-NEXT: failed: {{.*}}nowhere
  tileirLayoutApply(tiled, 0, TEXT("nowhere"), &address, errors);
  // CHECK-NEXT: failed: {{.*}}64
  tileirLayoutMemoryAttrGet(context, 1, shape, tiled, errors);
  tileirLayoutDestroy(null);
  tileirLayoutDestroy(copy);
  tileirLayoutDestroy(tiled);
}

static void testModule(MlirContext context) {
  // CHECK: int tileir_scale(
  MlirModule module = mlirModuleCreateParse(context, TEXT(source));
  tileirCompile((TileirSource){module}, defaults, TEXT("header"), print, NULL,
                errors);
  // CHECK: llvm.func @tileir_scale
  MlirPassManager passes = mlirPassManagerCreate(context);
  mlirOpPassManagerAddPipeline(mlirPassManagerGetAsOpPassManager(passes),
                               TEXT("tile-cpu-pipeline"), print, NULL);
  mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module));
  mlirOperationPrint(mlirModuleGetOperation(module), print, NULL);
  mlirPassManagerDestroy(passes);
  mlirModuleDestroy(module);
}

static void expectFailure(const char *text, TileirOptions options,
                          const char *emit) {
  if (mlirLogicalResultIsSuccess(
          tileirCompile((TileirSource){.bytes = TEXT(text)}, options,
                        TEXT(emit), NULL, NULL, errors)))
    exit(1);
}

static void testBadInput(void) {
  // CHECK: failed: <source>:1:1: error:
  expectFailure("nonsense", defaults, "obj");
  // CHECK: failed: {{.*}}error:
  expectFailure("ML\xefR\x0d truncated bytecode", defaults, "obj");
  // CHECK: failed: cannot emit 'exe', only: so, obj,
  expectFailure(source, defaults, "exe");
  // CHECK: failed: {{.*}}z80
  expectFailure(source, (TileirOptions){.cpu = TEXT("z80")}, "obj");
  // CHECK: failed: {{.*}}sm_1
  expectFailure(source, (TileirOptions){.target = TEXT("sm_1")}, "ptx");
  // CHECK: failed: {{.*}}no transform.named_sequence
  expectFailure(source, (TileirOptions){.schedule = TEXT("module {}")}, "obj");

  // CHECK: failed: brackets nest more than 1000 deep
  static char deep[100000] = "module attributes {a.b = ";
  memset(deep + strlen(deep), '[', sizeof deep - strlen(deep) - 1);
  expectFailure(deep, defaults, "obj");

  // LLVM ends the process when it has no instruction for an intrinsic.
  // CHECK: failed: error: the compiler crashed on this input
  expectFailure("func.func @f() -> i32 {\n"
                "  %0 = llvm.call_intrinsic \"llvm.nvvm.read.ptx.sreg.tid.x\"()"
                " : () -> i32\n"
                "  return %0 : i32\n"
                "}",
                defaults, "obj");
}

static void *compileAndScale(void *value) {
  TileirExecutable executable = tileirExecutableCreate(
      (TileirSource){.bytes = TEXT(source)}, defaults, TEXT(""), errors);
  int (*scale)(float, float *, int64_t) =
      (int (*)(float, float *, int64_t))tileirExecutableLookup(
          executable, TEXT("tileir_scale"));
  tileirExecutableDestroy(executable);
  scale(3, value, 1);
  return NULL;
}

static void testThreads(void) {
  pthread_t threads[4];
  float values[] = {1, 2, 3, 4};
  for (int i = 0; i < 4; ++i)
    pthread_create(&threads[i], NULL, compileAndScale, &values[i]);
  for (int i = 0; i < 4; ++i)
    pthread_join(threads[i], NULL);
  // CHECK: scaled: 3 6 9 12
  printf("scaled: %g %g %g %g\n", values[0], values[1], values[2], values[3]);
}

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  tileirRegisterAllDialects(registry);
  tileirRegisterAllPasses();
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__tile__(), context);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__layout__(), context);
  testLayouts(context);
  testModule(context);
  testBadInput();
  testThreads();
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  return 0;
}
