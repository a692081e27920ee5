/*
 * encoding.c
 *		Converts between the database's text and the core's UTF-8.
 */
#include "pg/pg.h"

#include "mb/pg_wchar.h"

Datum
bytes_datum(Text bytes)
{
	bytea *result = palloc(VARHDRSZ + bytes.length);

	SET_VARSIZE(result, VARHDRSZ + bytes.length);
	if (bytes.length > 0)
		memcpy(VARDATA(result), bytes.bytes, bytes.length);
	return PointerGetDatum(result);
}

Text
from_server(Text text)
{
	const char *converted = pg_server_to_any(text.bytes, (int) text.length, PG_UTF8);

	return converted == text.bytes ? text : text_of(converted);
}

char *
to_server(Text text)
{
	return pg_any_to_server(text_copy(text).bytes, (int) text.length, PG_UTF8);
}

Text
text_from_datum(Datum datum)
{
	return from_server(bytes_of(datum));
}

Datum
text_datum(Text text)
{
	return bytes_datum(GetDatabaseEncoding() == PG_UTF8 ? text : text_of(to_server(text)));
}
