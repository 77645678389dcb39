#include "base/array.h"

#include "base/pages.h"

namespace vt {

void* array_grow_storage(void* data, usize count, usize* capacity, usize needed, usize item_size, usize alignment) {
    const usize grown = max(needed, max<usize>(2 * *capacity, 8));
    usize size;
    if (!checked_mul(grown, item_size, &size) || size > PTRDIFF_MAX) return nullptr;
    void* storage;
    if (alignment <= alignof(max_align_t)) {
        storage = realloc(data, size);
    } else if ((storage = aligned_alloc(alignment, size)) && data) {
        memcpy(storage, data, count * item_size);
        free(data);
    }
    if (!storage) return nullptr;
    pages_advise_huge(static_cast<u8*>(storage), size);
    *capacity = grown;
    return storage;
}

} // namespace vt
