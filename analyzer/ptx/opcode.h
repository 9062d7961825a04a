// An instruction's name, taken apart: what it does, on which types, in which spaces.
#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>

namespace warplint::ptx {

enum class Op : std::uint8_t {
  // Computed from registers alone.
  Mov,
  Add,
  Sub,
  Mul,
  Mad,
  Div,
  Rem,
  Min,
  Max,
  Abs,
  Neg,
  Not,
  Cnot,
  And,
  Or,
  Xor,
  Lop3,
  Shl,
  Shr,
  Shf,
  Bfe,
  Bfi,
  Bmsk,
  Prmt,
  Popc,
  Clz,
  Bfind,
  Brev,
  Szext,
  Fns,
  Sad,
  Mad24,
  Dp4a,
  Dp2a,
  AddWithCarry,
  SubWithCarry,
  MadWithCarry,
  Pack,
  Sqrt,
  Rcp,
  Rsqrt,
  Ex2,
  Lg2,
  Sin,
  Cos,
  Tanh,
  Copysign,
  Testp,
  Slct,
  Setp,
  Set,
  Selp,
  Cvt,
  Cvta,
  Isspacep,
  Mapa,
  Getctarank,
  QueryCancel,
  /// Has no effect but its result. That is data, unless the opcode is `Unknown`.
  Opaque,

  // Between the lanes of a warp.
  Shfl,
  Vote,
  Match,
  Redux,
  Elect,
  Activemask,

  // Control.
  Bra,
  Brx,
  Call,
  Ret,
  Exit,
  Trap,
  Nop,

  // Memory, in any space.
  Ld,
  St,
  Atom,
  Red,

  // Shared and tensor memory.
  Ldmatrix,
  Stmatrix,
  WmmaLoad,
  WmmaStore,
  StBulk,
  CpAsync,
  TensormapReplace,
  Tcgen05Ld,
  Tcgen05St,
  Tcgen05Mma,
  Tcgen05Cp,
  Tcgen05Shift,
  Wgmma,

  // What only orders accesses.
  CpAsyncCommit,
  CpAsyncWait,
  CpAsyncWaitAll,
  BulkCommit,
  BulkWait,
  WgmmaFence,
  WgmmaCommit,
  WgmmaWait,
  Tcgen05WaitLd,
  Tcgen05WaitSt,
  Tcgen05FenceBefore,
  Tcgen05FenceAfter,
  Fence,
  ProxyFence,
  TensormapFence,
  InitFence,

  // What can block a warp, or release one.
  BarSync,
  BarArrive,
  BarRed,
  BarWarp,
  ClusterArrive,
  ClusterWait,
  MbarrierInit,
  MbarrierInval,
  MbarrierArrive,
  MbarrierArriveDrop,
  MbarrierExpect,
  MbarrierComplete,
  MbarrierWait,
  CpAsyncArrive,
  StAsync,
  RedAsync,
  BulkCopy,
  BulkTensor,
  TryCancel,
  TensormapPublish,
  Tcgen05Alloc,
  Tcgen05Dealloc,
  Tcgen05Commit,
  SetMaxRegisters,

  /// Not in the table, or with a qualifier that is not.
  Unknown,
};

constexpr bool isComputation(Op op) {
  return op <= Op::Opaque;
}
constexpr bool isLaneExchange(Op op) {
  return op >= Op::Shfl && op <= Op::Activemask;
}
constexpr bool isPlainMemory(Op op) {
  return op >= Op::Ld && op <= Op::Red;
}
/// Touches shared or tensor memory, and can neither block a warp nor release one.
constexpr bool isOnChipAccess(Op op) {
  return op >= Op::Ldmatrix && op <= Op::Wgmma;
}
/// Decides what runs next, or does nothing at all.
constexpr bool isControl(Op op) {
  return op >= Op::Bra && op <= Op::Nop;
}
/// Does more than compute and branch: it touches memory, or synchronises.
constexpr bool isEvent(Op op) {
  return op >= Op::Ld;
}
/// Concerns synchronisation or on-chip memory whatever its operands are, unlike a plain access.
constexpr bool isSyncEvent(Op op) {
  return isEvent(op) && !isPlainMemory(op);
}

constexpr bool isSignalling(Op op) {
  return op >= Op::BarSync && op <= Op::SetMaxRegisters;
}

enum class Space : std::uint8_t { Generic, Global, Shared, SharedCluster, Local, Param, Const };

constexpr bool isShared(Space space) {
  return space == Space::Shared || space == Space::SharedCluster;
}

struct Type {
  /// `Exotic` covers the narrow floats, and several floats packed into one register.
  enum class Kind : std::uint8_t { None, Bits, Unsigned, Signed, Float, Exotic, Predicate };
  /// Of a float. Values are not computed in an `Other`.
  enum class Format : std::uint8_t { Other, E4m3, E5m2, Half, Bfloat, Tf32, Single, Double };

  Kind kind = Kind::None;
  /// Of all its parts together.
  std::uint8_t bits = 0;
  Format format = Format::Other;
  /// How many values are packed into it.
  std::uint8_t parts = 1;

  Type part() const { return {kind, static_cast<std::uint8_t>(bits / parts), format}; }
  bool isInexact() const { return kind == Kind::Float || kind == Kind::Exotic; }
  unsigned bytes() const { return (bits + 7) / 8; }
};

/// The qualifiers that change what the analysis does.
enum class Qualifier : std::uint8_t {
  // Comparisons; the unsigned spellings map to these, and the unordered ones add `Nan`.
  Eq,
  Ne,
  Lt,
  Le,
  Gt,
  Ge,
  Num,
  Nan,
  // Operations of `atom`, `red`, `redux`, `setp` and `bar.red`.
  And,
  Or,
  Xor,
  Min,
  Max,
  Inc,
  Dec,
  Exch,
  Cas,
  Popc,
  // Arithmetic.
  Hi,
  Wide,
  Sat,
  Relu,
  Left,
  Clamp,
  Shiftamt,
  RoundNearest,
  RoundDown,
  RoundUp,
  RoundZero,
  RoundAway,
  Integral,
  FlushToZero,
  SatFinite,
  PropagateNan,
  XorSign,
  Abs,
  CarryOut,
  To,
  // Modes of `prmt`.
  ForwardExtract,
  BackwardExtract,
  Replicate8,
  Replicate16,
  ClampLeft,
  ClampRight,
  // The classes that `testp` accepts, besides `Nan`.
  Normal,
  Subnormal,
  Infinite,
  // Between lanes.
  Up,
  Down,
  Bfly,
  Any,
  Uni,
  Ballot,
  Sync,
  Aligned,
  // Memory order.
  Volatile,
  Relaxed,
  Acquire,
  Release,
  AcqRel,
  CtaScope,
  WideScope,
  SyncRestrict,
  // Asynchronous work.
  ExpectTx,
  NoInc,
  Multicast,
  PairOfCtas,
  Irregular,
  IsCanceled,
  FirstY,
  FirstZ,
  // Matrices.
  Sparse,
  WeightStationary,
  Packed16,
  ColumnMajor,
  Transposed,
  OperandA,
  OperandB,
  KindF16,
  KindTf32,
  KindF8,
  KindMxf8,
  KindMxf4,
  OnlyReadsOfA,
  // Fields of a tensor map.
  BoxDim,
  ElementStride,
  ElemType,
  Rank,
  Count,
};

/// `mMnNkK`; or, for tensor memory, `M` lanes by `N` bits, `K` times.
struct Shape {
  std::uint16_t m = 0;
  std::uint16_t n = 0;
  std::uint16_t k = 0;
};

struct Opcode {
  std::string_view spelling;
  Op op = Op::Unknown;
  /// Its first operand is a result.
  bool hasResult = false;
  std::uint8_t leastOperands = 0;
  /// Off if a qualifier or a type is not known, so that a computation's result is not either.
  bool isUnderstood = true;
  /// The parser adds the carry flag as its last operand; with `CarryOut`, also as a second result.
  bool takesCarry = false;
  /// The first two that it names; `source` repeats `type` if there is only one.
  Type type;
  Type source;
  Space space = Space::Generic;
  Space sourceSpace = Space::Generic;
  /// From `.vN` or `.xN`.
  std::uint8_t count = 1;
  Shape shape;
  std::bitset<static_cast<std::size_t>(Qualifier::Count)> qualifiers;

  bool has(Qualifier qualifier) const { return qualifiers[static_cast<std::size_t>(qualifier)]; }
};

Opcode decodeOpcode(std::string_view spelling);

/// `name` has no dot. The kind is `None` if it is no type.
Type decodeType(std::string_view name);

} // namespace warplint::ptx
