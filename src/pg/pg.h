/*
 * pg.h
 *		Included first by every file in pg/.  Holds the differences between
 *		PostgreSQL 15 to 18, and the conversions of text.
 */
#ifndef ATTRIB_PG_PG_H
#define ATTRIB_PG_PG_H

#include "postgres.h"

#include "fmgr.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "base/host.h"

/* The argument is absent from this overload, or NULL: either means its default. */
#define ARG_IS_DEFAULT(n) ((n) >= PG_NARGS() || PG_ARGISNULL(n))
#define ARG_OR_NULL(n) (ARG_IS_DEFAULT(n) ? (NullableDatum){0, true} : fcinfo->args[n])

/* The bytes of a varlena, detoasted if need be. */
static inline Text
bytes_of(Datum datum)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);

	if (UNLIKELY(VARATT_IS_EXTERNAL(value) || VARATT_IS_COMPRESSED(value)))
		value = pg_detoast_datum_packed(value);
	return (Text){VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

extern Datum bytes_datum(Text bytes);

/* The core speaks UTF-8, whatever the database's encoding. */
extern Text from_server(Text text);
extern char *to_server(Text text);
extern Text text_from_datum(Datum datum);
extern Datum text_datum(Text text);

extern int attrib_work_mem; /* in kB */

/* Keeps the temporary files of this process and its workers until `context` is released. */
extern void temp_files_keep(MemoryContext context);
extern void temp_files_register_cleanup(void);

#endif
