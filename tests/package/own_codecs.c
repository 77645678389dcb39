/* Stands for a program's own codecs. If the library's names leaked, linking would fail or it would call these. */
#include <stdlib.h>

void jpeg_std_error(void) { abort(); }
void jpeg_read_header(void) { abort(); }
void stbi_load_from_memory(void) { abort(); }
void stbtt_InitFont(void) { abort(); }
void ZSTD_decompress(void) { abort(); }
void WebPGetInfo(void) { abort(); }
void libdeflate_alloc_decompressor(void) { abort(); }
