//===- tile-layout.cpp - A calculator for layouts -------------------------===//

#include "TileIR/Layout/Hardware.h"
#include "TileIR/Layout/Picture.h"
#include "TileIR/Layout/Text.h"
#include "TileIR/Layout/Try.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace mlir::tileir::layout;

static cl::OptionCategory category("Options");
static cl::opt<std::string> expression(cl::Positional, cl::desc("<expression>"),
                                       cl::cat(category));
static cl::opt<std::string>
    batch("batch", cl::value_desc("file"), cl::cat(category),
          cl::desc("Print one line for each line of a file; - is the input"));
static cl::opt<bool> show("show", cl::cat(category),
                          cl::desc("Draw the layout in the terminal"));
static cl::opt<std::string> svg("svg", cl::value_desc("file"),
                                cl::cat(category),
                                cl::desc("Draw the layout in an SVG file"));
static cl::list<int64_t> shape("shape", cl::CommaSeparated,
                               cl::value_desc("rows,columns"),
                               cl::cat(category),
                               cl::desc("The shape to draw the layout in"));
static cl::opt<std::string>
    banks("banks", cl::value_desc("type"), cl::cat(category),
          cl::desc("Draw the shared-memory banks of elements of this type"));

static Error runBatch() {
  auto file = MemoryBuffer::getFileOrSTDIN(batch);
  if (!file)
    return createFileError(batch, file.getError());
  for (StringRef line, rest = (*file)->getBuffer(); !rest.empty();) {
    std::tie(line, rest) = rest.split('\n');
    if (Expected<Object> result = evaluate(line))
      outs() << *result << '\n';
    else
      outs() << "error: " << toString(result.takeError()) << '\n';
  }
  return Error::success();
}

static Expected<Picture> draw(const Object &result) {
  if (!result.getLayout())
    return fail("only a layout can be drawn");
  std::optional<int64_t> bits;
  if (banks.getNumOccurrences())
    bits = TILEIR_TRY(getElementBits(banks));
  return describe(*result.getLayout(), shape, bits);
}

static Error run() {
  bool draws = show || svg.getNumOccurrences();
  if (expression.getNumOccurrences() == batch.getNumOccurrences())
    return fail("expected either an expression or --batch; see --help");
  if (!draws && (!shape.empty() || banks.getNumOccurrences()))
    return fail("--shape and --banks go with --show or --svg");
  if (batch.getNumOccurrences())
    return draws ? fail("a batch cannot be drawn") : runBatch();

  Object result = TILEIR_TRY(evaluate(expression));
  std::optional<Picture> picture;
  if (draws)
    picture = TILEIR_TRY(draw(result));
  if (svg.getNumOccurrences())
    TILEIR_CHECK(writeToOutput(svg, [&](raw_ostream &os) {
      printSvg(*picture, os);
      return Error::success();
    }));
  if (svg != "-")
    outs() << result << '\n';
  if (show)
    printGrid(*picture, outs());
  return Error::success();
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(
      argc, argv,
      "A calculator for layouts; docs/layouts.md lists its functions.\n\n"
      "  tile-layout 'tile(S[4,4], S[2,2], [2,2], [4,4])' --show\n");

  Error error = run();
  if (!error)
    return 0;
  handleAllErrors(
      std::move(error),
      [](const TextError &fault) {
        errs() << "error: " << fault.message() << '\n';
        // Programs get one line; people also get a pointer.
        if (errs().is_displayed())
          (errs() << "  " << expression << '\n').indent(fault.position + 2)
              << "^\n";
      },
      [](const ErrorInfoBase &fault) {
        errs() << "error: " << fault.message() << '\n';
      });
  return 1;
}
