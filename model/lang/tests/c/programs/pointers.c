/* Pointers into objects, to functions, and through bytes and numbers. */
#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct node { int value; struct node *next; };
struct shape { int (*area)(const struct shape *); };
struct square { struct shape shape; int side; };
struct either { int is_text; union { const char *text; long number; }; };

static int square_area(const struct shape *shape) { const struct square *square = (const struct square *)shape; return square->side * square->side; }
static void push(struct node **list, struct node *node) { node->next = *list; *list = node; }
static int *larger(int *a, int *b) { return *a > *b ? a : b; }
static int halves(const void *data) { return ((const uint16_t *)data)[0] + ((const uint16_t *)data)[1]; }
static struct node made(int value) { return (struct node){value}; }

int main(void) {
  struct node nodes[3] = {{1}, {2}, {3}}, *list = NULL;
  for (struct node *node = nodes; node < nodes + 3; node++) push(&list, node);
  assert(list->next->value == 2 && list - nodes == 2 && !list->next->next->next && made(4).value == 4);
  struct node *owner = (struct node *)((char *)&nodes[1].next - offsetof(struct node, next));
  assert(owner == &nodes[1] && owner->value == 2);

  int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, (*row)[3] = grid, x = 1, y = 2;
  assert(row[1][2] == 6 && *(*(row + 1) - 0) == 4 && 1[*row] == 2 && (&grid[1][2])[-1] == 5);
  *larger(&x, &y) = 7;
  assert(x == 1 && y == 7);

  struct square square = {{square_area}, 3};
  struct shape *shape = &square.shape;
  size_t (*measure)(const char *) = strlen;
  assert(shape->area(shape) == 9 && (**shape->area)(shape) == 9 && measure("abc") == 3 && measure == strlen);

  struct either either = {1, {"text"}};
  uintptr_t number = (uintptr_t)&grid[0][0];
  assert(either.text[1] == 'e' && number % sizeof(int) == 0 && *(int *)(number + sizeof(int)) == 2);
  int *original = &y, *copy;
  for (size_t i = 0; i < sizeof copy; i++) ((char *)&copy)[i] = ((char *)&original)[i];
  uint32_t both = 0x00020003;
  assert(*copy == 7 && halves(&both) == 5);
}
