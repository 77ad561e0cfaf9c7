//===- tile-run.cpp - Compile, run, check and time a function -------------===//

#include "Check.h"
#include "Inputs.h"
#include "TileIR/Compiler/CommandLine.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tileir;
using llvm::createStringError;
using llvm::Expected;
using llvm::formatv;
namespace cl = llvm::cl;

static const cl::cat category(getToolCategory());
static cl::opt<std::string>
    entry("entry", cl::desc("The function to run, if several are public"),
          cl::value_desc("name"), category);
static cl::list<std::string>
    inputTexts("input",
               cl::desc("For each argument in turn: a .npy file, a number, a "
                        "shape such as 64x32, or 'random'"),
               cl::value_desc("value"), category);
static cl::list<std::string>
    outputPaths("output",
                cl::desc("For each result in turn, then each argument that is "
                         "written: a .npy file"),
                cl::value_desc("file"), category);
static cl::opt<unsigned>
    defaultSize("size", cl::desc("The dynamic sizes that no input gives"),
                cl::init(37), category);
static cl::opt<uint64_t> seed("seed", cl::desc("The seed of the random inputs"),
                              cl::init(1), category);
static cl::list<std::string>
    overlapTexts("overlap",
                 cl::desc("Start argument J in argument I, N elements in"),
                 cl::value_desc("I:J[:N]"), category);
static cl::opt<bool> shouldCheck("check",
                                 cl::desc("Compare with the loops as written"),
                                 category);
static cl::opt<bool> shouldBench("bench", cl::desc("Time repeated runs"),
                                 category);
static cl::opt<bool>
    shouldProfile("profile",
                  cl::desc("With --simulate, count bank conflicts and sectors"),
                  category);
static cl::opt<unsigned>
    runs("runs", cl::desc("How many to time; by default a second's worth"),
         category);

static Expected<SmallVector<Overlap>> parseOverlaps() {
  SmallVector<Overlap> overlaps;
  for (StringRef text : overlapTexts) {
    auto [first, rest] = text.split(':');
    auto [second, offsetText] = rest.split(':');
    Overlap &overlap = overlaps.emplace_back();
    int32_t offset = 0;
    if (first.getAsInteger(10, overlap.first) ||
        second.getAsInteger(10, overlap.second) ||
        overlap.first == overlap.second ||
        (!offsetText.empty() && offsetText.getAsInteger(10, offset)))
      return createStringError(
          "--overlap takes I:J or I:J:N, for two arguments, not '" + text +
          "'");
    overlap.offset = offset;
  }
  return overlaps;
}

/// The positions of the results and of the arguments that may be written, in
/// what `Kernel::run` returns.
static SmallVector<size_t> getOutputPositions(const Signature &signature) {
  SmallVector<size_t> positions =
      llvm::to_vector(llvm::seq(signature.results.size()));
  for (auto [position, argument] : llvm::enumerate(signature.arguments))
    if (argument.mayBeWritten)
      positions.push_back(signature.results.size() + position);
  return positions;
}

static void printStart(StringRef name, const Array &array) {
  constexpr int64_t shown = 8;
  llvm::outs() << name << " (" << formatShape(array.shape) << "):";
  for (int64_t position : llvm::seq(std::min(array.size(), shown)))
    llvm::outs() << " " << array.format(position);
  llvm::outs() << (array.size() > shown ? " ...\n" : "\n");
}

static LogicalResult checkOutputs(ModuleOp module,
                                  const CompileOptions &options,
                                  const Kernel &kernel, ArrayRef<Array> inputs,
                                  ArrayRef<Array> outputs) {
  CompileOptions asWritten;
  asWritten.cpu = options.cpu;
  asWritten.reference = true;
  OwningOpRef<ModuleOp> laidOut = module.clone();
  kernel.signature.recordLayoutsOn(
      laidOut->lookupSymbol<func::FuncOp>(kernel.signature.name));
  FailureOr<Kernel> reference =
      Kernel::compile(*laidOut, asWritten, entry, kernel.overlaps);
  double looseEpsilon =
      getLooseEpsilon(module.lookupSymbol(kernel.signature.name), options);
  if (failed(reference) ||
      failed(report(check(outputs, *reference, inputs, looseEpsilon))))
    return failure();
  llvm::outs() << kernel.signature.name << ": check passed, "
               << (looseEpsilon > 0 ? "within tolerance\n" : "bit for bit\n");
  return success();
}

static llvm::Error bench(const Kernel &kernel, ArrayRef<Array> inputs) {
  Expected<std::vector<double>> seconds = kernel.time(inputs, runs);
  if (!seconds)
    return seconds.takeError();
  llvm::outs() << formatv("{0}: median {1:f4} ms, best {2:f4} ms, {3} runs\n",
                          kernel.signature.name,
                          1e3 * (*seconds)[seconds->size() / 2],
                          1e3 * seconds->front(), seconds->size());
  return llvm::Error::success();
}

static LogicalResult run(ModuleOp module, const CompileOptions &options) {
  if (shouldProfile && (!options.simulate || shouldBench))
    return report(
        createStringError("--profile needs --simulate, and no --bench"));
  if (shouldProfile)
    setenv("TILEIR_SIMULATOR_PROFILE", "1", /*overwrite=*/true);
  Expected<SmallVector<Overlap>> overlaps = parseOverlaps();
  if (!overlaps)
    return report(overlaps.takeError());
  FailureOr<Kernel> kernel = Kernel::compile(module, options, entry, *overlaps);
  if (failed(kernel))
    return failure();
  SmallVector<size_t> positions = getOutputPositions(kernel->signature);
  if (outputPaths.size() > positions.size())
    return report(createStringError(formatv(
        "{0} output files were given for {1} results and written arguments",
        outputPaths.size(), positions.size())));

  Expected<std::vector<Array>> inputs =
      makeInputs(kernel->signature, inputTexts, defaultSize, seed);
  if (!inputs)
    return report(inputs.takeError());
  Expected<std::vector<Array>> outputs = kernel->run(*inputs);
  if (!outputs)
    return report(outputs.takeError());
  if ((shouldCheck &&
       failed(checkOutputs(module, options, *kernel, *inputs, *outputs))) ||
      (shouldBench && failed(report(bench(*kernel, *inputs)))))
    return failure();

  if (!shouldCheck && !shouldBench && !shouldProfile && outputPaths.empty())
    for (size_t position : positions)
      printStart(kernel->describeOutput(position), (*outputs)[position]);
  SmallVector<OutputFile> files;
  for (auto [path, position] : llvm::zip(outputPaths, positions))
    files.push_back({path, writeNpy((*outputs)[position])});
  return report(writeFiles(files));
}

int main(int argc, char **argv) {
  return runTool(
      argc, argv,
      "Compiles a function, and runs it on .npy files or random inputs\n", run);
}
