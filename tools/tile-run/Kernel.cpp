//===- Kernel.cpp - Calling compiled code on arrays -----------------------===//

#include "Kernel.h"

#include "TileIR/Compiler/CommandLine.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>
#include <csignal>
#include <set>
#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::tileir;
using llvm::createStringError;
using llvm::Expected;
using llvm::formatv;

/// Arrays lie between margins of this byte, which a kernel must leave alone.
constexpr char kMarginByte = -1;
constexpr int64_t kMarginBytes = 256;
/// Past the margins nothing may be touched, so our own heap is out of reach.
constexpr int64_t kFenceBytes = 16 << 20;
constexpr int64_t kAlignment = 64;
/// What upstream's lowering gives a global as its allocated pointer.
constexpr int64_t kNotAllocated = 0xdeadbeef;

/// The fields of a memref descriptor, which goes on with sizes and strides.
enum Field { Allocated, Aligned, Offset, Sizes };

namespace {
/// Where the numbers of an argument or result are. A scalar or a vector is
/// treated as a memref of it, but passed by the address of its elements.
struct View {
  explicit View(Type type)
      : isMemRef(isa<MemRefType>(type)), type(getArgumentArrayType(type)),
        elementBytes(getStorageBytes(this->type.getElementType())),
        descriptor(Sizes + 2 * this->type.getRank()) {}

  MutableArrayRef<int64_t> sizes() {
    return MutableArrayRef(descriptor).slice(Sizes, type.getRank());
  }
  MutableArrayRef<int64_t> strides() {
    return MutableArrayRef(descriptor).take_back(type.getRank());
  }
  char *getBase() const { return llvm::bit_cast<char *>(descriptor[Aligned]); }
  char *getFirst() const {
    return getBase() + descriptor[Offset] * elementBytes;
  }
  void *getSlot() {
    return isMemRef ? static_cast<void *>(descriptor.data()) : getBase();
  }

  void layOut(ArrayRef<int64_t> shape);
  std::pair<int64_t, int64_t> getByteRange();
  SmallVector<int64_t> getByteStrides();
  Expected<Array> read();

  bool isMemRef;
  MemRefType type;
  int64_t elementBytes;
  std::vector<int64_t> descriptor;
};

struct Unmap {
  void operator()(char *start) const { munmap(start, bytes); }
  size_t bytes;
};

/// The memory of one call.
class Frame {
public:
  explicit Frame(const Kernel &kernel) : kernel(kernel) {}

  llvm::Error allocate(ArrayRef<Array> inputs);
  void write(ArrayRef<Array> inputs, bool onlyIfWritten);
  llvm::Error call();
  Expected<std::vector<Array>> read();
  void freeResults();

private:
  Expected<char *> addBlock(int64_t bytes);
  MutableArrayRef<View> getResults() {
    return MutableArrayRef(views).take_back(kernel.signature.results.size());
  }

  const Kernel &kernel;
  /// Of the arguments, and then of the results.
  std::vector<View> views;
  std::vector<void *> slots;
  std::vector<std::unique_ptr<char, Unmap>> blocks;
  std::vector<ArrayRef<char>> margins;
};
} // namespace

/// Dynamic strides are row-major, outside of all that the static ones reach.
void View::layOut(ArrayRef<int64_t> shape) {
  llvm::copy(shape.take_front(type.getRank()), sizes().begin());
  auto [known, offset] = type.getStridesAndOffset();
  descriptor[Offset] = ShapedType::isStatic(offset) ? offset : 0;
  int64_t span = 1;
  for (auto [size, stride] : llvm::zip(sizes(), known))
    if (ShapedType::isStatic(stride))
      span += std::max<int64_t>(size - 1, 0) * std::abs(stride);
  for (auto [size, stride, given] :
       llvm::reverse(llvm::zip(sizes(), strides(), known))) {
    stride = ShapedType::isStatic(given) ? given : span;
    span *= ShapedType::isStatic(given) ? 1 : size;
  }
}

/// The bytes that the elements lie in, from the base.
std::pair<int64_t, int64_t> View::getByteRange() {
  if (llvm::is_contained(sizes(), 0))
    return {0, 0};
  int64_t begin = descriptor[Offset], end = begin + 1;
  for (auto [size, stride] : llvm::zip(sizes(), strides()))
    (stride < 0 ? begin : end) += (size - 1) * stride;
  return {begin * elementBytes, end * elementBytes};
}

SmallVector<int64_t> View::getByteStrides() {
  SmallVector<int64_t> result;
  for (int64_t stride : strides())
    result.push_back(stride * elementBytes);
  auto vector = dyn_cast<VectorType>(type.getElementType());
  for (; vector && vector.getRank() > 1;
       result.push_back(getStorageBytes(vector)))
    vector = VectorType::Builder(vector).dropDim(0);
  if (vector && vector.getRank() == 1)
    result.push_back(getStorageBytes(vector.getElementType()));
  return result;
}

Expected<Array> View::read() {
  SmallVector<int64_t> shape = getNumberShape(type);
  llvm::copy(sizes(), shape.begin());
  Expected<Array> array = Array::create(getNumberType(type), shape);
  if (array) {
    array->gather(getFirst(), getByteStrides());
    array->clearPadding();
  }
  return array;
}

/// Memory between two fences, full of the margins' byte.
Expected<char *> Frame::addBlock(int64_t bytes) {
  Type byteType = IntegerType::get(kernel.signature.loc.getContext(), 8);
  if (llvm::Error error = Array::measure(byteType, bytes).takeError())
    return error;
  size_t fenced = bytes + 2 * kFenceBytes;
  void *start =
      mmap(nullptr, fenced, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start != MAP_FAILED) {
    blocks.emplace_back(static_cast<char *>(start), Unmap{fenced});
    char *block = blocks.back().get() + kFenceBytes;
    if (mprotect(block, bytes, PROT_READ | PROT_WRITE) == 0)
      return static_cast<char *>(std::memset(block, kMarginByte, bytes));
  }
  return createStringError("there is no memory for the arguments");
}

llvm::Error Frame::allocate(ArrayRef<Array> inputs) {
  for (auto [argument, input] : llvm::zip(kernel.signature.arguments, inputs))
    views.emplace_back(argument.type).layOut(input.shape);
  for (Type type : kernel.signature.results)
    if (View &view = views.emplace_back(type); !view.isMemRef)
      view.layOut(view.type.getShape());

  // Each view lies in the block of its owner, with its base `start` bytes in.
  SmallVector<size_t> owners = llvm::to_vector(llvm::seq(views.size()));
  SmallVector<int64_t> starts(views.size());
  for (auto [first, second, offset] : kernel.overlaps) {
    owners[second] = owners[first];
    starts[second] = starts[first] + offset * views[first].elementBytes;
  }

  for (size_t owner : llvm::seq(views.size())) {
    int64_t begin = 0, end = 0;
    for (auto [view, ownedBy, start] : llvm::zip(views, owners, starts)) {
      if (ownedBy == owner) {
        begin = std::min(begin, start + view.getByteRange().first);
        end = std::max(end, start + view.getByteRange().second);
      }
    }
    Expected<char *> block =
        addBlock(end - begin + 2 * kMarginBytes + kAlignment);
    if (!block)
      return block.takeError();
    auto base = llvm::bit_cast<char *>(llvm::alignAddr(
        *block + (kMarginBytes - begin), llvm::Align(kAlignment)));
    margins.emplace_back(base + begin - kMarginBytes, kMarginBytes);
    margins.emplace_back(base + end, kMarginBytes);
    for (auto [view, ownedBy, start] : llvm::zip(views, owners, starts))
      if (ownedBy == owner)
        view.descriptor[Aligned] = llvm::bit_cast<int64_t>(base + start);
  }
  for (View &view : views)
    slots.push_back(view.getSlot());
  return llvm::Error::success();
}

void Frame::write(ArrayRef<Array> inputs, bool onlyIfWritten) {
  for (auto [view, input, argument] :
       llvm::zip(views, inputs, kernel.signature.arguments))
    if (!onlyIfWritten || argument.mayBeWritten)
      input.scatter(view.getFirst(), view.getByteStrides());
}

llvm::Error Frame::call() {
  auto status = static_cast<Status>(kernel.function(slots.data()));
  if (status == Status::Success)
    return llvm::Error::success();
  return createStringError("'" + kernel.signature.name +
                           "' returned the status: " + describe(status));
}

Expected<std::vector<Array>> Frame::read() {
  for (auto [position, margin] : llvm::enumerate(margins))
    if (llvm::count(margin, kMarginByte) != kMarginBytes)
      return createStringError(formatv("'{0}' wrote outside argument {1}",
                                       kernel.signature.name, position / 2));

  std::vector<Array> outputs;
  for (View &view : views) {
    Expected<Array> array = view.read();
    if (!array)
      return array.takeError();
    outputs.push_back(std::move(*array));
  }
  std::rotate(outputs.begin(), outputs.end() - getResults().size(),
              outputs.end());
  return outputs;
}

/// A result may be an argument, whose allocated pointer is null, or be
/// repeated.
void Frame::freeResults() {
  std::set<int64_t> buffers;
  for (View &view : getResults())
    buffers.insert(view.descriptor[Allocated]);
  buffers.erase(kNotAllocated);
  for (int64_t buffer : buffers)
    std::free(llvm::bit_cast<void *>(buffer));
}

static void exitOnCrash(int signal) {
  StringRef message = signal == SIGFPE
                          ? "error: the kernel divided an integer by zero\n"
                          : "error: the kernel crashed; are its indices in "
                            "bounds for these inputs?\n";
  std::ignore = ::write(STDERR_FILENO, message.data(), message.size());
  std::_Exit(1);
}

/// Until the result is destroyed, a crash is the kernel's and not ours.
static auto blameKernelForCrashes() {
  static constexpr std::array signals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  std::array<struct sigaction, signals.size()> previous;
  struct sigaction action = {};
  action.sa_handler = exitOnCrash;
  action.sa_flags = SA_ONSTACK;
  for (auto [signal, saved] : llvm::zip(signals, previous))
    sigaction(signal, &action, &saved);
  return llvm::scope_exit([previous] {
    for (auto [signal, saved] : llvm::zip(signals, previous))
      sigaction(signal, &saved, nullptr);
  });
}

Expected<std::vector<Array>> Kernel::run(ArrayRef<Array> inputs) const {
  Frame frame(*this);
  if (llvm::Error error = frame.allocate(inputs))
    return error;
  frame.write(inputs, /*onlyIfWritten=*/false);
  auto blame = blameKernelForCrashes();
  if (llvm::Error error = frame.call())
    return error;
  Expected<std::vector<Array>> outputs = frame.read();
  frame.freeResults();
  return outputs;
}

Expected<std::vector<double>> Kernel::time(ArrayRef<Array> inputs,
                                           unsigned runs) const {
  using Clock = std::chrono::steady_clock;
  constexpr size_t minRuns = 5, maxRuns = 10000;
  Frame frame(*this);
  if (llvm::Error error = frame.allocate(inputs))
    return error;

  auto blame = blameKernelForCrashes();
  std::vector<double> seconds;
  Clock::time_point deadline = Clock::now() + std::chrono::seconds(1);
  auto isDone = [&] {
    if (runs > 0)
      return seconds.size() >= runs;
    return seconds.size() >= (Clock::now() < deadline ? maxRuns : minRuns);
  };
  for (bool isWarm = false; !isDone(); isWarm = true) {
    frame.write(inputs, /*onlyIfWritten=*/isWarm);
    Clock::time_point start = Clock::now();
    if (llvm::Error error = frame.call())
      return error;
    std::chrono::duration<double> elapsed = Clock::now() - start;
    frame.freeResults();
    if (isWarm)
      seconds.push_back(elapsed.count());
  }
  llvm::sort(seconds);
  return seconds;
}

std::string Kernel::describeOutput(size_t position) const {
  size_t results = signature.results.size();
  return position < results ? formatv("result {0}", position).str()
                            : formatv("argument {0}", position - results).str();
}

static Expected<Signature> findEntry(ArrayRef<Signature> signatures,
                                     StringRef entry) {
  if (signatures.empty())
    return createStringError("the module has no public function");
  for (const Signature &signature : signatures)
    if (entry.empty() ? signatures.size() == 1 : signature.name == entry)
      return signature;
  auto names =
      llvm::map_range(signatures, [](const Signature &s) { return s.name; });
  return createStringError("--entry must name one of the public functions: " +
                           llvm::join(names, ", "));
}

/// LLVM packs a vector of narrow lanes, which `View` cannot describe.
static bool holdsPackedVectors(Type type) {
  Type number = getNumberType(type);
  return isa<VectorType>(getArgumentArrayType(type).getElementType()) &&
         !number.isIndex() &&
         number.getIntOrFloatBitWidth() != 8 * getStorageBytes(number);
}

static LogicalResult checkCallable(const Signature &signature,
                                   ArrayRef<Overlap> overlaps) {
  auto types =
      llvm::map_to_vector(signature.arguments, [](const Argument &argument) {
        return argument.type;
      });
  if (!signature.isPlain() || llvm::any_of(types, holdsPackedVectors) ||
      llvm::any_of(signature.results, holdsPackedVectors))
    return emitError(
        signature.loc,
        "only functions of numbers, and of ranked arrays of them, can be run");
  for (const Overlap &overlap : overlaps) {
    for (size_t position : {overlap.first, overlap.second}) {
      if (position >= types.size() || !isa<MemRefType>(types[position]))
        return emitError(signature.loc,
                         "--overlap: there is no array at position ")
               << position;
      if (signature.arguments[position].isNoAlias)
        return emitError(signature.loc, "--overlap: argument ")
               << position << " is marked llvm.noalias";
    }
  }
  return success();
}

/// Points at the declaration, if the loader's complaint is of a missing symbol.
static LogicalResult reportLoadError(ModuleOp module, llvm::Error error) {
  std::string message = llvm::toString(std::move(error));
  StringRef name = StringRef(message).split("undefined symbol: ").second;
  name.consume_front("_mlir_ciface_");
  if (Operation *declaration = module.lookupSymbol(name))
    return emitError(declaration->getLoc(), "cannot run this: '")
           << name << "' is defined neither here nor in the C library";
  return report(createStringError(message));
}

FailureOr<Kernel> Kernel::compile(ModuleOp module, CompileOptions options,
                                  StringRef entry, ArrayRef<Overlap> overlaps) {
  options.packedEntries = true;
  FailureOr<Compiled> compiled =
      tileir::compile(module, options, Emit::SharedLibrary);
  if (failed(compiled))
    return failure();
  Expected<Signature> signature = findEntry(compiled->signatures, entry);
  if (!signature)
    return report(signature.takeError());
  if (failed(checkCallable(*signature, overlaps)))
    return failure();
  Expected<Library> library = Library::load(compiled->bytes);
  if (!library)
    return reportLoadError(module, library.takeError());
  return Kernel{
      *signature,
      library->lookup<int32_t(void **)>(signature->getPackedEntryName()),
      SmallVector<Overlap>(overlaps)};
}
