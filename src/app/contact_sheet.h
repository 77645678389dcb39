// Many thumbnails on one picture, each with a caption.
#pragma once

#include "app/options.h"
#include "base/array.h"

namespace vt {

struct ContactSheet;

// `thumbnail` is the size of the pictures to come, and `columns` may be 0 for a sheet about as wide as it is high.
// Cells shrink as far as they must to keep the sheet to a size that viewers open. Null on failure.
ContactSheet* contact_sheet_create(usize cells, Size thumbnail, u32 columns, Error* error);
void contact_sheet_destroy(ContactSheet* sheet);

// Any thread may fill any cell. `rgba` is sRGB with straight alpha, or null to mark a file that failed.
void contact_sheet_put(ContactSheet* sheet, usize cell, const u8* rgba, Str caption);

struct SheetPixels {
    Size size;
    const u8* rgba; // opaque; lasts as long as the sheet
};
SheetPixels contact_sheet_pixels(const ContactSheet* sheet);

} // namespace vt
