//===- ThreadBuilder.cpp - Code for one thread ----------------------------===//

#include "ThreadBuilder.h"

#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tileir;

SmallVector<Value> Registers::read(ArrayRef<int64_t> indices) const {
  return llvm::map_to_vector(indices, [&](int64_t index) { return at(index); });
}

void Registers::write(ArrayRef<int64_t> indices, ValueRange elements) {
  for (auto [index, element] : llvm::zip_equal(indices, elements))
    at(index) = element;
}

SmallVector<int64_t> Registers::getIndices() const {
  return llvm::map_to_vector(llvm::seq<int64_t>(values.size()),
                             [&](int64_t n) { return depositBits(n, bits); });
}

ThreadBuilder::ThreadBuilder(gpu::LaunchOp kernel)
    : ImplicitLocOpBuilder(
          atBlockBegin(kernel.getLoc(), &kernel.getBody().front())),
      threads(getWorkers(kernel)), warp(getWarpNumber(*this)) {
  // A block seldom has a second turn. If LLVM could hoist addresses out of the
  // loops on blocks, those for a kernel's end would hold registers throughout.
  for (ForOp loop : collectOps<ForOp>(kernel))
    if (loop.isOnGpuBlocks() && holdsTileOps(loop))
      setInsertionPointToStart(loop.getBody());
  thread = arith::AndIOp::create(*this, pin(getThreadNumber(*this)).front(),
                                 getInt(threads - 1));
}

Value ThreadBuilder::getInt(int64_t number, Type type) {
  return arith::ConstantOp::create(*this, getIntegerAttr(type, number));
}

Value ThreadBuilder::weigh(ArrayRef<int64_t> weights, Type type) {
  // What only the warp decides can stay in the registers that lanes share.
  bool isUniform = llvm::all_of(weights.take_front(kLaneBits),
                                [](int64_t weight) { return weight == 0; });
  if (isUniform)
    weights = weights.drop_front(kLaneBits);
  Value sum = getInt(0, type);
  for (size_t first = 0, end = 1; first < weights.size(); first = end++) {
    if (weights[first] == 0)
      continue;
    while (end < weights.size() && weights[end] == 2 * weights[end - 1])
      ++end;
    Value field = arith::AndIOp::create(
        *this,
        createOrFold<arith::ShRUIOp>(isUniform ? warp : thread, getInt(first)),
        getInt((1 << (end - first)) - 1));
    if (type != field.getType())
      field = arith::ExtUIOp::create(*this, type, field);
    sum = createOrFold<arith::AddIOp>(
        createOrFold<arith::MulIOp>(field, getInt(weights[first], type)), sum);
  }
  return sum;
}

Value ThreadBuilder::weigh(ArrayRef<int> threadBits, ArrayRef<int64_t> ofBit,
                           Type type) {
  return weigh(
      llvm::map_to_vector(
          threadBits, [&](int bit) { return bit == kNoBit ? 0 : ofBit[bit]; }),
      type);
}

Value ThreadBuilder::getCoordinate(const Distribution &distribution,
                                   ArrayRef<int> bits) {
  SmallVector<int64_t> ofBit(distribution.numBits);
  for (auto [position, bit] : llvm::enumerate(bits))
    ofBit[bit] = int64_t(1) << position;
  return weigh(distribution.threadBits, ofBit, getI32Type());
}

Value ThreadBuilder::hasBit(int position) {
  return arith::CmpIOp::create(
      *this, arith::CmpIPredicate::ne,
      arith::AndIOp::create(*this, thread, getInt(1 << position)), getInt(0));
}

Value ThreadBuilder::isFirstHolder(const Distribution &distribution) {
  int64_t mask = 0;
  for (auto [position, bit] : llvm::enumerate(distribution.threadBits))
    mask |= int64_t(bit == kNoBit) << position;
  if (mask == 0)
    return nullptr;
  return arith::CmpIOp::create(
      *this, arith::CmpIPredicate::eq,
      arith::AndIOp::create(*this, thread, getInt(mask)), getInt(0));
}

static unsigned getWidth(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getNumElements() * vector.getElementTypeBitWidth();
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

Value ThreadBuilder::toBits(Value number) {
  Type bits = getIntegerType(getWidth(number.getType()));
  if (number.getType().isIndex())
    return arith::IndexCastOp::create(*this, bits, number);
  return createOrFold<arith::BitcastOp>(bits, number);
}

Value ThreadBuilder::fromBits(Value bits, Type type) {
  if (type.isIndex())
    return arith::IndexCastOp::create(*this, type, bits);
  return bits.getType() == type ? bits
                                : createOrFold<arith::BitcastOp>(type, bits);
}

VectorType ThreadBuilder::getPackedType(Type element, int64_t count) {
  bool isNative = element.isF16() || element.isF32() || element.isF64();
  return VectorType::get(count, isNative ? element
                                         : getIntegerType(getWidth(element)));
}

Value ThreadBuilder::pack(ValueRange elements) {
  VectorType type = getPackedType(elements.front().getType(), elements.size());
  return createOrFold<vector::FromElementsOp>(
      type, llvm::map_to_vector(elements, [&](Value element) {
        return element.getType() == type.getElementType() ? element
                                                          : toBits(element);
      }));
}

Value ThreadBuilder::pack(ValueRange elements, Type type) {
  return createOrFold<LLVM::BitcastOp>(type, pack(elements));
}

SmallVector<Value> ThreadBuilder::unpack(Value packed, Type element) {
  Value vector = createOrFold<LLVM::BitcastOp>(
      getPackedType(element, getWidth(packed.getType()) / getWidth(element)),
      packed);
  return llvm::map_to_vector(
      vector::ToElementsOp::create(*this, vector).getResults(),
      [&](Value bits) { return fromBits(bits, element); });
}

Value ThreadBuilder::exchange(Value value, int64_t laneMask) {
  constexpr unsigned wordWidth = 32;
  auto resize = [&](Value bits, unsigned width) -> Value {
    unsigned own = getWidth(bits.getType());
    if (own < width)
      return arith::ExtUIOp::create(*this, getIntegerType(width), bits);
    return own == width
               ? bits
               : arith::TruncIOp::create(*this, getIntegerType(width), bits);
  };
  unsigned width = getWidth(value.getType());
  Value bits = toBits(value), result = getInt(0, bits.getType());
  for (unsigned done = 0; done < width; done += wordWidth) {
    Value shift = getInt(done, bits.getType());
    Value word = NVVM::ShflOp::create(
        *this, getI32Type(), getInt(-1),
        resize(createOrFold<arith::ShRUIOp>(bits, shift), wordWidth),
        getInt(laneMask), getInt(31), NVVM::ShflKind::bfly, UnitAttr());
    result = createOrFold<arith::OrIOp>(
        createOrFold<arith::ShLIOp>(resize(word, width), shift), result);
  }
  return fromBits(result, value.getType());
}

Type ThreadBuilder::getAggregateType(ValueRange members) {
  if (members.size() == 1)
    return members.front().getType();
  return LLVM::LLVMStructType::getLiteral(getContext(),
                                          llvm::to_vector(members.getTypes()));
}

SmallVector<Value> ThreadBuilder::getMembers(Value aggregate) {
  auto type = dyn_cast<LLVM::LLVMStructType>(aggregate.getType());
  if (!type)
    return {aggregate};
  return llvm::map_to_vector(llvm::seq<int64_t>(type.getBody().size()),
                             [&](int64_t position) -> Value {
                               return LLVM::ExtractValueOp::create(
                                   *this, aggregate, position);
                             });
}

static std::string getConstraint(Value operand) {
  return operand.getType().isF32()         ? "f"
         : operand.getType().isInteger(64) ? "l"
                                           : "r";
}

SmallVector<Value> ThreadBuilder::buildAssembly(StringRef text, ValueRange tied,
                                                ValueRange inputs) {
  SmallVector<std::string> constraints;
  for (Value operand : tied)
    constraints.push_back("=" + getConstraint(operand));
  for (size_t position : llvm::seq(tied.size()))
    constraints.push_back(std::to_string(position));
  llvm::append_range(constraints, llvm::map_range(inputs, getConstraint));
  auto assembly = LLVM::InlineAsmOp::create(
      *this, getAggregateType(tied),
      llvm::to_vector(llvm::concat<Value>(tied, inputs)), text,
      llvm::join(constraints, ","), /*has_side_effects=*/true,
      /*is_align_stack=*/false, LLVM::tailcallkind::TailCallKind::None,
      /*asm_dialect=*/nullptr, /*operand_attrs=*/nullptr);
  return getMembers(assembly.getRes());
}

Value ThreadBuilder::choose(Value condition, function_ref<Value()> compute,
                            function_ref<Value()> otherwise) {
  if (!condition)
    return compute();
  Value fallback = otherwise();
  auto branch = scf::IfOp::create(*this, fallback.getType(), condition,
                                  /*withElseRegion=*/true);
  InsertionGuard restore(*this);
  setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(*this, compute());
  setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(*this, fallback);
  return branch.getResult(0);
}

Value ThreadBuilder::both(Value lhs, Value rhs) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  return arith::AndIOp::create(*this, lhs, rhs);
}

//===----------------------------------------------------------------------===//
// Converting within warps
//===----------------------------------------------------------------------===//

/// Gives bit `position` of the thread's number the index bit `wanted`, which is
/// a register bit or `kNoBit`. What it had becomes a register bit.
static Registers reassign(ThreadBuilder &b, const Registers &source,
                          int position, int wanted) {
  int had = source.distribution.threadBits[position];
  Distribution distribution = source.distribution;
  distribution.threadBits[position] = wanted;
  Registers result(distribution);
  int64_t hadBit = depositBits(1, had), wantedBit = depositBits(1, wanted);
  Value isUpper = b.hasBit(position);
  auto select = [&](Value upper, Value lower) {
    return b.createOrFold<arith::SelectOp>(isUpper, upper, lower);
  };
  for (int64_t index : result.getIndices()) {
    if (index & hadBit)
      continue;
    Value low = source.at(index), high = source.at(index | wantedBit);
    Value kept = result.at(index) = select(high, low);
    if (had == kNoBit)
      continue;
    // Each lane sends the element that its partner is to have.
    Value received = b.exchange(select(low, high), 1 << position);
    result.at(index) = select(received, kept);
    result.at(index | hadBit) = select(kept, received);
  }
  return result;
}

Registers tileir::convertInWarps(ThreadBuilder &b, Registers source,
                                 const Distribution &target) {
  for (auto [position, wanted] : llvm::enumerate(target.threadBits)) {
    ArrayRef<int> current = source.distribution.threadBits;
    if (current[position] == wanted)
      continue;
    if (const int *holder = llvm::find(current, wanted);
        wanted != kNoBit && holder != current.end())
      source = reassign(b, source, holder - current.begin(), kNoBit);
    source = reassign(b, source, position, wanted);
  }
  return source;
}
