/* Initialisers with designators, and with braces left out. */
#include <assert.h>

struct inner { int a[2]; char name[4]; };
struct outer { int first; struct inner inner[2]; union { int i; char c; }; struct { int x, y; }; };
static const struct outer flat = {1, 2, 3, "abc", {{4}, {'d'}}, 5, 6, 7};
static struct outer named = {.y = 1, .inner[1].a[1] = 2, 'x', 'y', .c = 3, .inner[0].a[0] = 9, .inner[0] = {.name = "z"}};
static int sized[] = {1, [5] = 2, 3, [1] = 4}, rows[][2] = {1, 2, 3};
static char exact[3] = "abc", text[] = {"a\n\x41\101" "b"}, words[][3] = {"a", "bc"};
static const char *const names[] = {"zero", "one"};
static int *address = &sized[5] + 1, tentative, tentative;
enum colour { RED = -1, GREEN, BLUE = 1 << 4, LAST };

int main(void) {
  assert(flat.inner[0].a[1] == 3 && flat.inner[0].name[2] == 'c' && flat.inner[1].a[1] == 0);
  assert(flat.inner[1].name[0] == 'd' && flat.i == 5 && flat.y == 7);
  assert(named.y == 1 && named.inner[1].a[1] == 2 && named.inner[1].name[1] == 'y' && named.i == 3);
  assert(named.inner[0].a[0] == 0 && named.inner[0].name[0] == 'z');
  assert(sizeof sized == 7 * sizeof(int) && sized[1] == 4 && *address == 3 && sizeof rows == 4 * sizeof(int));
  assert(exact[2] == 'c' && sizeof text == 6 && text[1] == 10 && text[2] == text[3] && sizeof words == 6);
  assert(names[1][2] == 'e' && !tentative && GREEN == 0 && LAST == 17 && (enum colour)-1 < 0);
  for (int i = 0; i < 2; i++) {
    struct inner fresh = {{i}}, copies[] = {fresh, flat.inner[0]};
    assert(fresh.a[1] == 0 && copies[0].a[0] == i && copies[1].name[1] == 'b');
    fresh.a[1] = 7;
    int *literal = (int[]){i, 8};
    assert(literal[0]++ == i && literal[1] == 8);
  }
}
