#include "tools/launch/declarations.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace warplint::tools {
namespace {

using Lines = std::vector<std::string>;

constexpr const char* deviceCode = R"(typedef char __nv_bool;
struct Size;
# 3 "a.cu"
typedef unsigned long __uint64_t;
typedef __uint64_t uint64_t;
struct Base {
int m;};
struct Size { struct Base __b_4Base;
long k;
unsigned int bits: 3;
unsigned int more: 5;
union  {
int u;
float v;};
char mode;
enum Plain pl;
void (*fp)(int, int);
int (*pa)[3];
struct Size *next;
__nv_bool flag;char __nv_no_debug_dummy_end_padding_0[7];} __attribute__((__aligned__(16)));
struct Packed {
char c;
int i[2];} __attribute__((__packed__));
struct Stage {
short tile[4][8] __attribute__((__aligned__(128)));
uint64_t full[2];char __nv_no_debug_dummy_end_padding_0[48];};
__global__ __var_used__ extern void k(int *, struct Size);
extern  __shared__ double dyn[];
static  __shared__  __var_used__ struct float4 _ZZ1kE1t[4][5] __attribute__((__aligned__(16)));
static  __shared__  __var_used__ struct Stage _ZZ1kE6stages[2];
static  __shared__  __var_used__ struct Missing _ZZ1kE4lost[2];
__launch_bounds__(128) __global__ __var_used__ void k(
# 9 "a.cu"
int *__restrict__ a, 
struct Size size, 
struct Missing lost, 
struct uint3 u, 
struct Packed p,  int __T25, 
const unsigned long long n){
}
__global__ __var_used__ void none(void){
}
)";

TEST(Declarations, LaysOutArguments) {
  const Declarations found = readDeclarations(deviceCode);
  Lines fields;
  for (const ArgumentField& field : found.arguments.at("k"))
    fields.push_back(field.name + " " + std::to_string(field.position) + "+" +
                     std::to_string(field.offset) + ":" + std::to_string(field.bytes));
  EXPECT_EQ(fields, (Lines{"a 0+0:8", "size.m 1+0:4", "size.k 1+8:8", "size.mode 1+24:1",
                           "size.pl 1+28:4", "size.fp 1+32:8", "size.pa 1+40:8", "size.next 1+48:8",
                           "size.flag 1+56:1", "u.x 3+0:4", "u.y 3+4:4", "u.z 3+8:4", "p.c 4+0:1",
                           "p.i[0] 4+1:4", "p.i[1] 4+5:4", "param_5 5+0:4", "n 6+0:8"}));
  EXPECT_TRUE(found.arguments.at("none").empty());
}

TEST(Declarations, LaysOutSharedVariables) {
  Lines parts;
  for (const auto& [symbol, variable] : readDeclarations(deviceCode).sharedVariables)
    for (const SharedElements& part : variable) {
      std::string& text = parts.emplace_back(part.path + " at " + std::to_string(part.offset));
      for (const auto [count, stride] : part.dimensions)
        text += " " + std::to_string(count) + "*" + std::to_string(stride);
    }
  EXPECT_EQ(parts, (Lines{"t[][] at 0 4*80 5*16", "stages[].tile[][] at 0 2*128 4*16 8*2",
                          "stages[].full[] at 64 2*128 2*8", "dyn[] at 0 0*8"}));
}

TEST(Declarations, ReadsEveryPrefixOfItsInput) {
  const std::string whole = deviceCode;
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_LE(readDeclarations(whole.substr(0, size)).arguments.size(), 3U);
}

} // namespace
} // namespace warplint::tools
