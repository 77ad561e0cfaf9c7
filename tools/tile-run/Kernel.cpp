//===- Kernel.cpp - Calling compiled code on arrays -----------------------===//

#include "Kernel.h"

#include "TileIR/Compiler/CommandLine.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>
#include <csignal>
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

namespace {
struct Unmap {
  void operator()(char *start) const { munmap(start, bytes); }
  size_t bytes;
};

/// The memory of one call.
class Frame {
public:
  explicit Frame(const Kernel &kernel) : kernel(kernel) {}
  Frame(const Frame &) = delete;
  ~Frame();

  llvm::Error allocate(ArrayRef<Array> inputs);
  llvm::Error write(ArrayRef<Array> inputs, bool onlyIfWritten);
  llvm::Error call();
  Expected<std::vector<Array>> read();
  void freeResults();

private:
  /// A block, and its copy on the GPU.
  struct Mirror {
    char *host, *device;
    size_t bytes;
  };

  MutableArrayRef<Descriptor> getResults() {
    return MutableArrayRef(views).take_back(kernel.signature.results.size());
  }
  Expected<char *> addBlock(int64_t bytes);
  ArrayView getHostView(Descriptor &view) const;
  Expected<Array> readResult(Descriptor &view, Type type) const;

  const Kernel &kernel;
  /// Of the arguments, and then of the results.
  std::vector<Descriptor> views;
  std::vector<void *> slots;
  std::vector<std::unique_ptr<char, Unmap>> blocks;
  std::vector<ArrayRef<char>> margins;
  std::vector<Mirror> mirrors;
  /// For each argument, how far its device address is from its host address.
  DenseMap<const Descriptor *, int64_t> shifts;
};
} // namespace

/// Dynamic strides are row-major, outside of all that the static ones reach.
static void layOut(Descriptor &view, Type type, ArrayRef<int64_t> shape) {
  llvm::copy(shape.take_front(view.sizes().size()), view.sizes().begin());
  SmallVector<int64_t> known =
      getArgumentArrayType(type).getStridesAndOffset().first;
  int64_t span = 1;
  for (auto [size, stride] : llvm::zip(view.sizes(), known))
    if (ShapedType::isStatic(stride))
      span += std::max<int64_t>(size - 1, 0) * std::abs(stride);
  for (auto [size, stride, given] :
       llvm::reverse(llvm::zip(view.sizes(), view.strides(), known))) {
    stride = ShapedType::isStatic(given) ? given : span;
    span *= ShapedType::isStatic(given) ? 1 : size;
  }
}

static SmallVector<int64_t> getByteStrides(const ArrayView &view) {
  return llvm::map_to_vector(view.strides, [&](int64_t stride) -> int64_t {
    return stride * (view.type.bits / 8);
  });
}

static Expected<Array> readArray(const ArrayView &view, Type type) {
  Expected<Array> array = Array::create(getNumberType(type), view.shape);
  if (array) {
    array->gather(static_cast<char *>(view.first), getByteStrides(view));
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
  for (auto [parameter, argument, input] :
       llvm::zip(kernel.function.arguments, kernel.signature.arguments, inputs))
    layOut(views.emplace_back(parameter), argument.type, input.shape);
  for (const Parameter &result : kernel.function.results)
    views.emplace_back(result);

  // Each view lies in the block of its owner, with its base `start` bytes in.
  SmallVector<size_t> owners = llvm::to_vector(llvm::seq(views.size()));
  SmallVector<int64_t> starts(views.size());
  for (auto [first, second, offset] : kernel.overlaps) {
    owners[second] = owners[first];
    starts[second] = starts[first] + offset * views[first].getElementBytes();
  }

  for (size_t owner : llvm::seq(views.size())) {
    int64_t begin = 0, end = 0;
    for (auto [view, ownedBy, start] : llvm::zip(views, owners, starts)) {
      if (ownedBy == owner) {
        begin = std::min(begin, start + view.getByteRange().first);
        end = std::max(end, start + view.getByteRange().second);
      }
    }
    size_t bytes = end - begin + 2 * kMarginBytes + kAlignment;
    Expected<char *> block = addBlock(bytes);
    if (!block)
      return block.takeError();
    auto base = llvm::bit_cast<char *>(llvm::alignAddr(
        *block + (kMarginBytes - begin), llvm::Align(kAlignment)));
    margins.emplace_back(base + begin - kMarginBytes, kMarginBytes);
    margins.emplace_back(base + end, kMarginBytes);
    int64_t shift = 0;
    if (kernel.gpu && views[owner].parameter->isMemRef) {
      Expected<char *> device = kernel.gpu->allocate(bytes);
      if (!device)
        return device.takeError();
      mirrors.push_back({*block, *device, bytes});
      shift =
          llvm::bit_cast<int64_t>(*device) - llvm::bit_cast<int64_t>(*block);
    }
    for (auto [view, ownedBy, start] : llvm::zip(views, owners, starts)) {
      if (ownedBy == owner) {
        view.setBase(base + start + shift);
        shifts[&view] = shift;
      }
    }
  }
  for (Descriptor &view : views)
    slots.push_back(view.getSlot());
  return llvm::Error::success();
}

Frame::~Frame() {
  for (const Mirror &mirror : mirrors)
    kernel.gpu->free(mirror.device);
}

ArrayView Frame::getHostView(Descriptor &view) const {
  ArrayView result = view.getView();
  result.first = static_cast<char *>(result.first) - shifts.at(&view);
  return result;
}

llvm::Error Frame::write(ArrayRef<Array> inputs, bool onlyIfWritten) {
  for (auto [view, input, argument] :
       llvm::zip(views, inputs, kernel.signature.arguments))
    if (!onlyIfWritten || argument.mayBeWritten)
      input.scatter(static_cast<char *>(getHostView(view).first),
                    getByteStrides(view.getView()));
  for (auto [host, device, bytes] : mirrors)
    if (llvm::Error error = kernel.gpu->copy(device, host, bytes))
      return error;
  return llvm::Error::success();
}

Expected<Array> Frame::readResult(Descriptor &view, Type type) const {
  ArrayView result = view.getView();
  if (!kernel.gpu || !view.parameter->isMemRef)
    return readArray(result, type);
  auto [begin, end] = view.getByteRange();
  int64_t before = 0;
  for (auto [size, stride] : llvm::zip(result.shape, getByteStrides(result)))
    before += stride < 0 && end > begin ? (1 - size) * stride : 0;
  std::vector<char> bytes(end - begin);
  if (!bytes.empty())
    if (llvm::Error error = kernel.gpu->copy(
            bytes.data(), static_cast<char *>(result.first) - before,
            bytes.size()))
      return error;
  result.first = bytes.data() + before;
  return readArray(result, type);
}

void Frame::freeResults() {
  if (!kernel.gpu)
    return tileir::freeResults(getResults());
  SetVector<void *> buffers;
  for (const Descriptor &result : getResults())
    if (void *buffer = result.getAllocation(); buffer && buffers.insert(buffer))
      kernel.gpu->free(buffer);
}

llvm::Error Frame::call() {
  auto status =
      static_cast<Status>(kernel.function.entry(slots.data(), nullptr));
  if (status == Status::Success)
    return llvm::Error::success();
  return createStringError("'" + kernel.signature.name +
                           "' returned the status: " + describe(status));
}

Expected<std::vector<Array>> Frame::read() {
  for (auto [host, device, bytes] : mirrors)
    if (llvm::Error error = kernel.gpu->copy(host, device, bytes))
      return error;
  for (auto [position, margin] : llvm::enumerate(margins))
    if (llvm::count(margin, kMarginByte) != kMarginBytes)
      return createStringError(formatv("'{0}' wrote outside argument {1}",
                                       kernel.signature.name, position / 2));

  std::vector<Array> outputs;
  auto types = llvm::map_to_vector(kernel.signature.arguments,
                                   std::mem_fn(&Argument::type));
  llvm::append_range(types, kernel.signature.results);
  for (auto [view, type] : llvm::zip(views, types)) {
    Expected<Array> array = outputs.size() < kernel.signature.arguments.size()
                                ? readArray(getHostView(view), type)
                                : readResult(view, type);
    if (!array)
      return array.takeError();
    outputs.push_back(std::move(*array));
  }
  std::rotate(outputs.begin(), outputs.end() - getResults().size(),
              outputs.end());
  return outputs;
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
  if (llvm::Error error = frame.write(inputs, /*onlyIfWritten=*/false))
    return error;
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
    if (llvm::Error error = frame.write(inputs, /*onlyIfWritten=*/isWarm))
      return error;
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

static LogicalResult checkOverlaps(const Signature &signature,
                                   ArrayRef<Overlap> overlaps) {
  for (const Overlap &overlap : overlaps) {
    for (size_t position : {overlap.first, overlap.second}) {
      if (position >= signature.arguments.size() ||
          !isa<MemRefType>(signature.arguments[position].type))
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
  std::optional<Gpu> gpu;
  if (!options.chip.empty() && !options.simulate)
    if (llvm::Error error = Gpu::open().moveInto(gpu))
      return report(std::move(error));
  options.packedEntries = true;
  FailureOr<Compiled> compiled =
      tileir::compile(module, options, Emit::SharedLibrary);
  if (failed(compiled))
    return failure();
  Expected<Signature> signature = findEntry(compiled->signatures, entry);
  if (!signature)
    return report(signature.takeError());
  if (failed(checkOverlaps(*signature, overlaps)))
    return failure();
  Expected<Executable> executable = Executable::load(*compiled);
  if (!executable)
    return reportLoadError(module, executable.takeError());
  Expected<const Function *> function = executable->lookup(signature->name);
  if (!function)
    return emitError(signature->loc, llvm::toString(function.takeError()));
  return Kernel{*signature, **function, SmallVector<Overlap>(overlaps), gpu};
}
