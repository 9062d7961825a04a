#include "analyzer/ptx/opcode.h"

#include "analyzer/ptx/mnemonics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace warplint::ptx {
namespace {

struct NamedQualifier {
  std::string_view name;
  Qualifier qualifier;
};

using Q = Qualifier;
/// A name may have several rows.
constexpr NamedQualifier namedQualifiers[] = {
    {"eq", Q::Eq},
    {"equ", Q::Eq},
    {"equ", Q::Nan},
    {"ne", Q::Ne},
    {"neu", Q::Ne},
    {"neu", Q::Nan},
    {"lt", Q::Lt},
    {"ltu", Q::Lt},
    {"ltu", Q::Nan},
    {"lo", Q::Lt},
    {"le", Q::Le},
    {"leu", Q::Le},
    {"leu", Q::Nan},
    {"ls", Q::Le},
    {"gt", Q::Gt},
    {"gtu", Q::Gt},
    {"gtu", Q::Nan},
    {"ge", Q::Ge},
    {"geu", Q::Ge},
    {"geu", Q::Nan},
    {"hs", Q::Ge},
    {"num", Q::Num},
    {"nan", Q::Nan},
    {"and", Q::And},
    {"or", Q::Or},
    {"xor", Q::Xor},
    {"min", Q::Min},
    {"max", Q::Max},
    {"inc", Q::Inc},
    {"dec", Q::Dec},
    {"exch", Q::Exch},
    {"cas", Q::Cas},
    {"popc", Q::Popc},
    {"hi", Q::Hi},
    {"wide", Q::Wide},
    {"sat", Q::Sat},
    {"relu", Q::Relu},
    {"l", Q::Left},
    {"clamp", Q::Clamp},
    {"shiftamt", Q::Shiftamt},
    {"rn", Q::RoundNearest},
    {"rm", Q::RoundDown},
    {"rp", Q::RoundUp},
    {"rz", Q::RoundZero},
    {"rna", Q::RoundAway},
    {"rni", Q::RoundNearest},
    {"rni", Q::Integral},
    {"rmi", Q::RoundDown},
    {"rmi", Q::Integral},
    {"rpi", Q::RoundUp},
    {"rpi", Q::Integral},
    {"rzi", Q::RoundZero},
    {"rzi", Q::Integral},
    {"ftz", Q::FlushToZero},
    {"satfinite", Q::SatFinite},
    {"NaN", Q::PropagateNan},
    {"xorsign", Q::XorSign},
    {"abs", Q::Abs},
    {"cc", Q::CarryOut},
    {"f4e", Q::ForwardExtract},
    {"b4e", Q::BackwardExtract},
    {"rc8", Q::Replicate8},
    {"rc16", Q::Replicate16},
    {"ecl", Q::ClampLeft},
    {"ecr", Q::ClampRight},
    {"normal", Q::Normal},
    {"subnormal", Q::Subnormal},
    {"infinite", Q::Infinite},
    {"finite", Q::Normal},
    {"finite", Q::Subnormal},
    {"number", Q::Normal},
    {"number", Q::Subnormal},
    {"number", Q::Infinite},
    {"notanumber", Q::Nan},
    {"to", Q::To},
    {"up", Q::Up},
    {"down", Q::Down},
    {"bfly", Q::Bfly},
    {"any", Q::Any},
    {"uni", Q::Uni},
    {"ballot", Q::Ballot},
    {"sync", Q::Sync},
    {"aligned", Q::Aligned},
    {"volatile", Q::Volatile},
    {"relaxed", Q::Relaxed},
    {"acquire", Q::Acquire},
    {"release", Q::Release},
    {"acq_rel", Q::AcqRel},
    {"sc", Q::AcqRel},
    {"cta", Q::CtaScope},
    {"cluster", Q::WideScope},
    {"gpu", Q::WideScope},
    {"gl", Q::WideScope},
    {"sys", Q::WideScope},
    {"sync_restrict::shared::cta", Q::SyncRestrict},
    {"sync_restrict::shared::cluster", Q::SyncRestrict},
    {"expect_tx", Q::ExpectTx},
    {"noinc", Q::NoInc},
    {"multicast::cluster", Q::Multicast},
    {"multicast::cluster::16b", Q::Multicast},
    {"multicast::cluster::32b", Q::Multicast},
    {"multicast::cluster::all", Q::Multicast},
    {"cta_group::2", Q::PairOfCtas},
    {"im2col", Q::Irregular},
    {"im2col::w", Q::Irregular},
    {"im2col::w::128", Q::Irregular},
    {"im2col_no_offs", Q::Irregular},
    {"im2col_no_offs::w", Q::Irregular},
    {"tile::gather4", Q::Irregular},
    {"tile::scatter4", Q::Irregular},
    {"is_canceled", Q::IsCanceled},
    {"get_first_ctaid::y", Q::FirstY},
    {"get_first_ctaid::z", Q::FirstZ},
    {"sp", Q::Sparse},
    {"sp::ordered_metadata", Q::Sparse},
    {"ws", Q::WeightStationary},
    {"pack::16b", Q::Packed16},
    {"unpack::16b", Q::Packed16},
    {"trans", Q::Transposed},
    {"col", Q::ColumnMajor},
    {"a", Q::OperandA},
    {"b", Q::OperandB},
    {"kind::f16", Q::KindF16},
    {"kind::tf32", Q::KindTf32},
    {"kind::ti16", Q::KindF16},
    {"kind::f8f6f4", Q::KindF8},
    {"kind::mxf8f6f4", Q::KindMxf8},
    {"kind::mxf4", Q::KindMxf4},
    {"kind::mxf4nvf4", Q::KindMxf4},
    {"sync_restrict::shared::read::mma::a", Q::OnlyReadsOfA},
    {"box_dim", Q::BoxDim},
    {"element_stride", Q::ElementStride},
    {"elemtype", Q::ElemType},
    {"rank", Q::Rank},
};

/// Known, and of no consequence for ordering.
constexpr std::string_view plainQualifiers[] = {
    "weak",
    "r",
    "wrap",
    "approx",
    "full",
    "get_first_ctaid",
    "get_first_ctaid::x",
    "add",
    "idx",
    "all",
    "parity",
    "bulk_group",
    "block_scale",
    "mmio",
    "nc",
    "ca",
    "cg",
    "cs",
    "lu",
    "cv",
    "wb",
    "wt",
    "noftz",
    "unified",
    "noComplete",
    "read",
    "async",
    "tile",
    "1d",
    "2d",
    "3d",
    "4d",
    "5d",
    "row",
    "c",
    "d",
    "cp_mask",
    "cta_group::1",
    "mbarrier::complete_tx::bytes",
    "mbarrier::arrive::one",
    "tensormap::generic",
    "ashift",
    "block16",
    "block32",
    "warpx4",
    "warpx2::02_13",
    "warpx2::01_23",
    "b8x16",
    "b6x16_p32",
    "b4x16_p64",
    "b1024",
    "red",
    "global_address",
    "global_dim",
    "global_stride",
    "interleave_layout",
    "swizzle_mode",
    "swizzle_atomicity",
    "fill_mode",
    "kind::i8",
    "layout::v0",
    "layout::v1",
    "phase_type::primary",
    "phase_type::conditional",
    "mbarrier::report::disabled",
    "ignore_oob",
    "override::global_address",
    "override::global_dim",
    "override::global_dim_stride",
    "exclusive",
    "spcompress",
    "sp::2:4",
    "proxy::readonly",
    "alloc_small",
    "alloc_large",
    "alloc_same",
};
constexpr std::string_view plainPrefixes[] = {"L1::", "L2::", "collector::", "scale_vec::"};

std::optional<Space> decodeSpace(std::string_view name) {
  constexpr std::pair<std::string_view, Space> spaces[] = {
      {"global", Space::Global},      {"shared", Space::Shared},
      {"shared::cta", Space::Shared}, {"shared::cluster", Space::SharedCluster},
      {"local", Space::Local},        {"param", Space::Param},
      {"param::entry", Space::Param}, {"param::func", Space::Param},
      {"const", Space::Const}};
  for (const auto& [spelling, space] : spaces)
    if (spelling == name)
      return space;
  return std::nullopt;
}

/// `m64n128k16`, `m8n8`, `32x32b` or `16x32bx2`.
std::optional<Shape> decodeShape(llvm::StringRef text) {
  Shape shape;
  const auto number = [&](std::uint16_t& field) { return !text.consumeInteger(10, field); };
  if (text.consume_front("m")) {
    if (!number(shape.m) || !text.consume_front("n") || !number(shape.n))
      return std::nullopt;
    if (text.consume_front("k"))
      number(shape.k);
  } else {
    if (!number(shape.m) || !text.consume_front("x") || !number(shape.n) ||
        !text.consume_front("b"))
      return std::nullopt;
    shape.k = text.consume_front("x2") ? 2 : 1;
  }
  return text.empty() ? std::optional(shape) : std::nullopt;
}

std::optional<std::uint8_t> decodeCount(llvm::StringRef text) {
  std::uint8_t count = 0;
  if (!(text.consume_front("v") || text.consume_front("x")) || text.getAsInteger(10, count))
    return std::nullopt;
  return count ? std::optional(count) : std::nullopt;
}

class QualifierDecoder {
public:
  explicit QualifierDecoder(Opcode& opcode) : opcode_(opcode) {}

  /// False if the qualifier is not known.
  bool decode(std::string_view name) {
    if (const Type type = decodeType(name); type.kind != Type::Kind::None) {
      if (types_ == 0)
        opcode_.type = type;
      if (types_++ < 2)
        opcode_.source = type;
      return true;
    }
    if (const auto space = decodeSpace(name)) {
      (spaces_++ == 0 ? opcode_.space : opcode_.sourceSpace) = *space;
      return true;
    }
    bool isNamed = false;
    for (const NamedQualifier& named : namedQualifiers)
      if (named.name == name) {
        opcode_.qualifiers.set(static_cast<std::size_t>(named.qualifier));
        isNamed = true;
      }
    if (isNamed)
      return true;
    if (const auto count = decodeCount(name)) {
      opcode_.count = *count;
      return true;
    }
    if (const auto shape = decodeShape(name)) {
      opcode_.shape = *shape;
      return true;
    }
    return llvm::is_contained(plainQualifiers, name) ||
           llvm::any_of(plainPrefixes, [&](auto prefix) { return name.starts_with(prefix); });
  }

  unsigned types() const { return types_; }

private:
  Opcode& opcode_;
  unsigned types_ = 0;
  unsigned spaces_ = 0;
};

Op withCarry(Op op) {
  switch (op) {
  case Op::Add: return Op::AddWithCarry;
  case Op::Sub: return Op::SubWithCarry;
  case Op::Mad: return Op::MadWithCarry;
  default: return op;
  }
}

/// Whether an unknown qualifier could change how the instruction orders or touches shared memory.
bool qualifiersMatter(const Opcode& opcode) {
  if (isPlainMemory(opcode.op))
    return opcode.space == Space::Generic || isShared(opcode.space);
  return isSyncEvent(opcode.op) || isLaneExchange(opcode.op);
}

} // namespace

Type decodeType(std::string_view name) {
  using Kind = Type::Kind;
  using Format = Type::Format;
  constexpr std::pair<std::string_view, Type> special[] = {
      {"pred", {Kind::Predicate, 1}},
      {"f32", {Kind::Float, 32, Format::Single}},
      {"f64", {Kind::Float, 64, Format::Double}},
      {"f16", {Kind::Exotic, 16, Format::Half}},
      {"bf16", {Kind::Exotic, 16, Format::Bfloat}},
      {"tf32", {Kind::Exotic, 32, Format::Tf32}},
      {"e4m3", {Kind::Exotic, 8, Format::E4m3}},
      {"e5m2", {Kind::Exotic, 8, Format::E5m2}},
      {"e2m3", {Kind::Exotic, 8}},
      {"e3m2", {Kind::Exotic, 8}},
      {"e2m1", {Kind::Exotic, 4}},
      {"ue8m0", {Kind::Exotic, 8}},
      {"ue4m3", {Kind::Exotic, 8}},
      {"ue5m3", {Kind::Exotic, 8}},
      {"s2f6", {Kind::Exotic, 8}}};
  constexpr std::size_t longestName = 8;
  if (name.size() <= longestName && (name.ends_with("x2") || name.ends_with("x4"))) {
    const auto parts = static_cast<std::uint8_t>(name.back() - '0');
    const Type part = decodeType(name.substr(0, name.size() - 2));
    if (part.kind == Kind::None || part.parts > 1 || part.bits > 32 / (parts / 2))
      return {};
    return {part.isInexact() ? Kind::Exotic : part.kind,
            static_cast<std::uint8_t>(part.bits * parts), part.format, parts};
  }
  llvm::StringRef text = name;
  const Kind kind = text.consume_front("b")   ? Kind::Bits
                    : text.consume_front("u") ? Kind::Unsigned
                    : text.consume_front("s") ? Kind::Signed
                                              : Kind::None;
  std::uint8_t bits = 0;
  if (kind != Kind::None && !text.getAsInteger(10, bits) && std::has_single_bit(bits))
    return {kind, bits};
  for (const auto& [spelling, type] : special)
    if (spelling == name)
      return type;
  return {};
}

Opcode decodeOpcode(std::string_view spelling) {
  Opcode opcode{.spelling = spelling};
  const Mnemonic* mnemonic = findMnemonic(spelling);
  if (mnemonic) {
    opcode.op = mnemonic->op;
    opcode.hasResult = mnemonic->hasResult;
    opcode.leastOperands = mnemonic->leastOperands;
  }
  const std::size_t nameEnd = mnemonic ? mnemonic->name.size() : spelling.find('.');
  llvm::StringRef rest = llvm::StringRef(spelling).substr(nameEnd).ltrim(". \t");
  QualifierDecoder decoder(opcode);
  bool allKnown = true;
  while (!rest.empty()) {
    const auto [name, tail] = rest.split('.');
    allKnown &= decoder.decode(name.rtrim());
    rest = tail;
  }
  if (spelling.starts_with("bar.") && opcode.op != Op::BarWarp)
    opcode.qualifiers.set(static_cast<std::size_t>(Qualifier::Aligned));
  opcode.takesCarry = opcode.op >= Op::AddWithCarry && opcode.op <= Op::MadWithCarry;
  if (opcode.has(Qualifier::CarryOut))
    opcode.op = withCarry(opcode.op);
  if (!allKnown && qualifiersMatter(opcode))
    opcode.op = Op::Unknown;
  // Only `cvt.pack` has a third type that says nothing new.
  opcode.isUnderstood = allKnown && (decoder.types() <= 2 || opcode.op == Op::Pack);
  // A register of 128 bits is held as a vector of two halves.
  if ((opcode.op == Op::Ld || opcode.op == Op::St) && opcode.type.bits == 128) {
    opcode.type.bits = opcode.source.bits = 64;
    opcode.count = 2;
  }
  return opcode;
}

} // namespace warplint::ptx
