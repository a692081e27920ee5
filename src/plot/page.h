/*
 * page.h
 *		Writes an HTML page that needs no script and no network.
 */
#ifndef ATTRIB_PLOT_PAGE_H
#define ATTRIB_PLOT_PAGE_H

#include "base/table.h"

extern Writer page_begin(Text title);
extern Text page_end(Writer *page);

/* `tag` may carry attributes, and `text` is escaped. */
extern void page_element(Writer *page, const char *tag, Text text);

/* Leaves out the columns that are NULL, or of one class, throughout. */
extern void page_table(Writer *page, const char *heading, const Table *table);

#endif
