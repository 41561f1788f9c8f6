/* Sizes, offsets and the bytes of values. */
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

struct padded { char a; int b; char c; long d; short e; };
struct __attribute__((packed)) frame { uint8_t kind; uint32_t length; uint16_t sum; };
#pragma pack(push, 2)
struct halved { char a; long b; };
#pragma pack(pop)
struct aligned { char a; char b __attribute__((aligned(8))); };
struct bits { unsigned a : 4; unsigned b : 30; char c; int d : 3; long : 0; char e; };
struct message { uint16_t length; uint8_t data[]; };
enum __attribute__((packed)) small { ONE = 1 };
typedef union { float f; uint32_t u; struct { uint32_t fraction : 23, exponent : 8, sign : 1; }; } number;

int main(void) {
  assert(sizeof(struct padded) == 32 && offsetof(struct padded, d) == 16 && _Alignof(struct padded) == 8);
  assert(sizeof(struct frame) == 7 && sizeof(struct halved) == 10 && sizeof(struct aligned) == 16);
  assert(sizeof(struct bits) == 20 && offsetof(struct bits, c) == 8 && offsetof(struct bits, e) == 16);
  assert(sizeof(struct message) == 2 && sizeof(enum small) == 1 && (size_t)&((struct padded *)0)->e == 24);

  number n = {-1.5f};
  assert(n.u == 0xbfc00000 && n.sign == 1 && n.exponent == 127);
  n.exponent++;
  assert(n.f == -3.0f);
  struct bits bits = {.a = 15, .d = 3};
  assert(++bits.a == 0 && (bits.d += 1) == -4 && bits.a - 1 < 0);

  _Alignas(4) uint8_t wire[8] = {7, 1, 2, 0, 0, 0xcd, 0xab};
  struct frame *frame = (struct frame *)wire;
  assert(frame->kind == 7 && frame->length == 0x201 && frame->sum == 0xabcd);
  assert(((struct message *)wire)->data[3] == 0xcd);
  struct frame copy = *frame;
  ((uint8_t *)&copy)[1] = 0xff;
  assert(copy.length == 0x2ff && frame->length == 0x201);
}
