/*
 * value.c
 *		Input, output and caching for the types whose values have an envelope.
 */
#include "pg/value.h"

#include "common/base64.h"
#include "libpq/pqformat.h"
#include "utils/memutils.h"

static Datum
checked_value(Text bytes, const ValueType *type)
{
	Arena *scratch = arena_create();
	Arena *outer = arena_enter(scratch);

	value_check(bytes, type);
	arena_enter(outer);
	arena_destroy(scratch);
	return bytes_datum(bytes);
}

Datum
value_input(FunctionCallInfo fcinfo, const ValueType *type)
{
	return checked_value(value_from_text(text_of(PG_GETARG_CSTRING(0)), type), type);
}

Datum
value_receive(FunctionCallInfo fcinfo, const ValueType *type)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	int size = message->len - message->cursor;

	return checked_value((Text){pq_getmsgbytes(message, size), (size_t) size}, type);
}

PG_FUNCTION_INFO_V1(attrib_value_out);
Datum
attrib_value_out(PG_FUNCTION_ARGS)
{
	Text bytes = bytes_of(PG_GETARG_DATUM(0));
	int room = (int) ((bytes.length + 2) / 3 * 4);
	char *text = palloc(room + 1);

	text[pg_b64_encode((const void *) bytes.bytes, (int) bytes.length, text, room)] = '\0';
	PG_RETURN_CSTRING(text);
}

PG_FUNCTION_INFO_V1(attrib_value_send);
Datum
attrib_value_send(PG_FUNCTION_ARGS)
{
	return bytes_datum(bytes_of(PG_GETARG_DATUM(0)));
}

/* Without detoasting more than the envelope. */
static bool
has_envelope(Datum value, const char *envelope)
{
	Pointer stored = DatumGetPointer(value);

	if (VARATT_IS_EXTERNAL(stored) || VARATT_IS_COMPRESSED(stored))
		value = PointerGetDatum(PG_DETOAST_DATUM_SLICE(value, 0, ENVELOPE_SIZE));

	Text bytes = bytes_of(value);

	return bytes.length >= ENVELOPE_SIZE && memcmp(bytes.bytes, envelope, ENVELOPE_SIZE) == 0;
}

void *
value_cached(ValueCache *cache, MemoryContext parent, Datum value,
			 void *(*derive)(Text bytes, void *argument), void *argument)
{
	Pointer stored = DatumGetPointer(value);
	bool on_disk = VARATT_IS_EXTERNAL_ONDISK(stored);

	if (cache->derived && on_disk && memcmp(stored, cache->toast_pointer, TOAST_POINTER_SIZE) == 0)
		return cache->derived;
	if (!cache->derived || !has_envelope(value, cache->envelope))
	{
		cache->derived = NULL;
		memset(cache->toast_pointer, 0, TOAST_POINTER_SIZE);
		if (!cache->context)
			cache->context = AllocSetContextCreate(parent, "attrib value", ALLOCSET_DEFAULT_SIZES);
		MemoryContextReset(cache->context);

		MemoryContext outer = MemoryContextSwitchTo(cache->context);
		Text bytes = bytes_of(PointerGetDatum(PG_DETOAST_DATUM_COPY(value)));

		memcpy(cache->envelope, bytes.bytes, Min(bytes.length, ENVELOPE_SIZE));
		cache->derived = derive(bytes, argument);
		MemoryContextSwitchTo(outer);
	}
	if (on_disk)
		memcpy(cache->toast_pointer, stored, TOAST_POINTER_SIZE);
	return cache->derived;
}
