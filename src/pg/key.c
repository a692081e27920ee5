/*
 * key.c
 *		Canonical forms of keys.
 *
 * A type's own hash is no identity: that of bigint folds to 32 bits, and that
 * of numeric ignores the sign.  So we spell out the types whose equal values
 * can differ in their bytes, and take the bytes of all others.
 */
#include "pg/key.h"

#include "access/htup_details.h"
#include "catalog/pg_collation.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
#include "utils/rangetypes.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "base/bytes.h"

typedef enum KeyForm
{
	FORM_BYTES,
	FORM_PADDED,       /* char(n) */
	FORM_LOOSE_STRING, /* citext, and nondeterministic collations */
	FORM_FLOAT,
	FORM_NUMERIC,
	FORM_INTERVAL,
	FORM_JSONB,
	FORM_ARRAY,
	FORM_RANGE,
	FORM_RECORD
} KeyForm;

struct KeyType
{
	KeyForm form;
	TypeCacheEntry *entry;
	Oid collation;
	bool is_string;
	KeyType *element; /* of an array or range */
	TupleDesc row;    /* of the last record met */
	KeyType **fields;
	MemoryContext context;
};

static void write_canonical(Writer *out, KeyType *type, Datum datum, bool is_null);

static KeyForm
form_of(const TypeCacheEntry *entry, Oid collation)
{
	Oid type = entry->type_id;

	if (TypeCategory(type) == TYPCATEGORY_STRING)
	{
		bool is_core =
			type == TEXTOID || type == VARCHAROID || type == BPCHAROID || type == NAMEOID;

		if (OidIsValid(entry->hash_extended_proc) &&
			(!is_core || !get_collation_isdeterministic(collation)))
			return FORM_LOOSE_STRING;
		return type == BPCHAROID ? FORM_PADDED : FORM_BYTES;
	}
	if (type == FLOAT4OID || type == FLOAT8OID)
		return FORM_FLOAT;
	if (type == NUMERICOID)
		return FORM_NUMERIC;
	if (type == INTERVALOID)
		return FORM_INTERVAL;
	if (type == JSONBOID)
		return FORM_JSONB;
	if (type_is_array(type))
		return FORM_ARRAY;
	if (type_is_range(type))
		return FORM_RANGE;
	return type_is_rowtype(type) ? FORM_RECORD : FORM_BYTES;
}

static KeyType *
describe_type(Oid type, Oid collation)
{
	KeyType *key = NEW(KeyType);

	check_stack_depth();
	key->entry = lookup_type_cache(getBaseType(type), TYPECACHE_EQ_OPR | TYPECACHE_RANGE_INFO |
														  TYPECACHE_HASH_EXTENDED_PROC_FINFO);
	key->collation = OidIsValid(collation) ? collation : DEFAULT_COLLATION_OID;
	key->form = form_of(key->entry, key->collation);
	key->is_string =
		TypeCategory(key->entry->type_id) == TYPCATEGORY_STRING && key->entry->typlen == -1;
	key->context = CurrentMemoryContext;
	if (key->form == FORM_ARRAY)
		key->element = describe_type(get_element_type(key->entry->type_id), collation);
	if (key->form == FORM_RANGE)
		key->element = describe_type(key->entry->rngelemtype->type_id, key->entry->rng_collation);
	return key;
}

KeyReader
key_reader_create(const Argument *argument)
{
	KeyType *type = describe_type(argument->type, argument->collation);
	const TypeCacheEntry *entry = type->entry;

	if (!OidIsValid(entry->eq_opr) && argument->type != UNKNOWNOID)
		reject_type(argument, "A key needs a type with equality; ::text casts any other.");
	if (type->form == FORM_BYTES && entry->typbyval && entry->typlen > 0 && entry->typlen <= 8)
		return (KeyReader){KEY_INTEGER, 8, UINT64_MAX >> (64 - 8 * entry->typlen), false, type};
	return (KeyReader){type->form == FORM_BYTES && entry->typlen == -1 ? KEY_VARLENA : KEY_OTHER,
					   16, 0, type->is_string || type->form == FORM_RECORD, type};
}

/* These types hash a canonical string, so two seeds give two independent halves. */
static void
write_loose_string(Writer *out, KeyType *type, Datum datum)
{
	for (uint64 seed = 1; seed <= 2; seed++)
		write_fixed(out, DatumGetUInt64(FunctionCall2Coll(&type->entry->hash_extended_proc_finfo,
														  type->collation, datum,
														  UInt64GetDatum(hash_mix(seed)))));
}

static void
write_interval(Writer *out, const Interval *span)
{
	int64 days = host_day_number(span->time, NULL);

	write_fixed(out, (uint64) ((int64) span->month * DAYS_PER_MONTH + span->day + days));
	write_fixed(out, (uint64) span->time - (uint64) days * ONE_DAY);
}

static void
write_jsonb(Writer *out, Jsonb *json)
{
	JsonbIterator *parts = JsonbIteratorInit(&json->root);
	JsonbValue part;

	write_varint(out, JB_ROOT_IS_SCALAR(json));
	for (JsonbIteratorToken token; (token = JsonbIteratorNext(&parts, &part, false)) != WJB_DONE;)
	{
		write_varint(out, token);
		if (token != WJB_KEY && token != WJB_VALUE && token != WJB_ELEM)
			continue;
		write_varint(out, part.type);
		if (part.type == jbvString)
			write_text(out, (Text){part.val.string.val, part.val.string.len});
		else if (part.type == jbvNumeric)
			write_text(out, text_of(numeric_normalize(part.val.numeric)));
		else if (part.type == jbvBool)
			write_varint(out, part.val.boolean);
	}
}

static void
write_array(Writer *out, const KeyType *type, ArrayType *array)
{
	const TypeCacheEntry *element = type->element->entry;
	Datum *items;
	bool *nulls;
	int count;

	write_varint(out, ARR_NDIM(array));
	write_bytes(out, ARR_DIMS(array), 2 * sizeof(int) * ARR_NDIM(array)); /* and lower bounds */
	deconstruct_array(array, ARR_ELEMTYPE(array), element->typlen, element->typbyval,
					  element->typalign, &items, &nulls, &count);
	for (int i = 0; i < count; i++)
		write_canonical(out, type->element, items[i], nulls[i]);
}

static void
write_range(Writer *out, const KeyType *type, const RangeType *range)
{
	RangeBound bounds[2];
	bool is_empty;

	range_deserialize(type->entry, range, &bounds[0], &bounds[1], &is_empty);
	write_varint(out, is_empty);
	for (int i = 0; i < 2 && !is_empty; i++)
	{
		write_varint(out, bounds[i].inclusive);
		write_canonical(out, type->element, bounds[i].val, bounds[i].infinite);
	}
}

static void
describe_fields(KeyType *type, HeapTupleHeader record)
{
	MemoryContext outer = MemoryContextSwitchTo(type->context);
	TupleDesc row = lookup_rowtype_tupdesc_copy(HeapTupleHeaderGetTypeId(record),
												HeapTupleHeaderGetTypMod(record));

	type->fields = NEW_ZEROS(KeyType *, row->natts);
	for (int i = 0; i < row->natts; i++)
	{
		Form_pg_attribute field = TupleDescAttr(row, i);

		if (!field->attisdropped)
			type->fields[i] = describe_type(field->atttypid, field->attcollation);
	}
	type->row = row;
	MemoryContextSwitchTo(outer);
}

/* Returns the values; a dropped column's is NULL. */
static Datum *
read_fields(KeyType *type, Datum datum, bool **nulls)
{
	HeapTupleHeader record = DatumGetHeapTupleHeader(datum);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(record), .t_data = record};

	if (!type->row || type->row->tdtypeid != HeapTupleHeaderGetTypeId(record) ||
		type->row->tdtypmod != HeapTupleHeaderGetTypMod(record))
		describe_fields(type, record);

	Datum *values = NEW_ARRAY(Datum, type->row->natts);

	*nulls = NEW_ARRAY(bool, type->row->natts);
	heap_deform_tuple(&tuple, type->row, values, *nulls);
	for (int i = 0; i < type->row->natts; i++)
		(*nulls)[i] |= !type->fields[i];
	return values;
}

static void
write_record(Writer *out, KeyType *type, Datum record)
{
	bool *nulls;
	const Datum *values = read_fields(type, record, &nulls);

	for (int i = 0; i < type->row->natts; i++)
		write_canonical(out, type->fields[i], values[i], nulls[i]);
}

static bool
is_blank(KeyType *type, Datum datum)
{
	if (type->form != FORM_RECORD)
		return type->is_string && text_trim(bytes_of(datum)).length == 0;

	bool *nulls;
	const Datum *values = read_fields(type, datum, &nulls);

	check_stack_depth();
	for (int i = 0; i < type->row->natts; i++)
		if (!nulls[i] && !is_blank(type->fields[i], values[i]))
			return false;
	return true;
}

bool
key_is_blank(const KeyReader *reader, Datum datum)
{
	return is_blank(reader->type, datum);
}

static void
write_canonical(Writer *out, KeyType *type, Datum datum, bool is_null)
{
	Text bytes;
	double number;

	check_stack_depth();
	write_varint(out, is_null);
	if (is_null)
		return;
	switch (type->form)
	{
		case FORM_BYTES:
			write_text(out, datum_bytes(&datum, type->entry->typlen, type->entry->typbyval));
			break;
		case FORM_PADDED:
			bytes = bytes_of(datum);
			bytes.length = (size_t) bpchartruelen((char *) bytes.bytes, (int) bytes.length);
			write_text(out, bytes);
			break;
		case FORM_LOOSE_STRING:
			write_loose_string(out, type, datum);
			break;
		case FORM_FLOAT:
			number = type->entry->typlen == 4 ? DatumGetFloat4(datum) : DatumGetFloat8(datum);
			write_double(out, isnan(number) ? NAN : number + 0.0); /* -0 + 0 is 0 */
			break;
		case FORM_NUMERIC:
			write_text(out, text_of(numeric_normalize(DatumGetNumeric(datum))));
			break;
		case FORM_INTERVAL:
			write_interval(out, DatumGetIntervalP(datum));
			break;
		case FORM_JSONB:
			write_jsonb(out, DatumGetJsonbP(datum));
			break;
		case FORM_ARRAY:
			write_array(out, type, DatumGetArrayTypeP(datum));
			break;
		case FORM_RANGE:
			write_range(out, type, DatumGetRangeTypeP(datum));
			break;
		case FORM_RECORD:
			write_record(out, type, datum);
			break;
	}
}

XXH128_hash_t
hash_canonical_form(const KeyReader *reader, Datum datum)
{
	KeyType *type = reader->type;
	Text bytes;

	if (type->form == FORM_BYTES)
		bytes = datum_bytes(&datum, type->entry->typlen, false);
	else
	{
		Writer out = writer_create();

		write_canonical(&out, type, datum, false);
		bytes = writer_text(&out);
	}
	return XXH3_128bits(bytes.bytes, bytes.length);
}
