// Counts the live allocations of the library that it is linked into, and makes
// both fresh and freed memory read as NaNs.

#include <malloc.h>

#include <string.h>

// The names are those of the linker's --wrap.
void *__real_malloc(size_t size);
void __real_free(void *pointer);

_Atomic long liveAllocations;

void *__wrap_malloc(size_t size) {
  ++liveAllocations;
  return memset(__real_malloc(size), 0xff, size);
}

void __wrap_free(void *pointer) {
  --liveAllocations;
  memset(pointer, 0xff, malloc_usable_size(pointer));
  __real_free(pointer);
}
