/*
 * scan_layout.c
 *		Scans the columns of a Layout, which each process rebuilds from the plan.
 */
#include "pg/source.h"

#include "access/parallel.h"

#include "tvc/units.h"

typedef struct CollectScan
{
	RecordReader *reader;
	Collection collection;
} CollectScan;

static void
write_field(Writer *out, Field field)
{
	write_text(out, field.column);
	write_varint(out, field.type);
	write_varint(out, field.may_be_null);
	write_varint(out, field.null_is_nan);
	write_varint(out, field.keeps_case);
}

static Field
read_field(Reader *in)
{
	Field field = {read_text(in)};

	field.type = (FieldType) read_varint(in);
	field.may_be_null = read_varint(in) != 0;
	field.null_is_nan = read_varint(in) != 0;
	field.keeps_case = read_varint(in) != 0;
	return field;
}

static void
write_slots(Writer *out, SlotList slots)
{
	write_varint(out, slots.count);
	for (const Slot *slot = slots.items; slot < slots.items + slots.count; slot++)
	{
		write_varint(out, slot->field);
		write_varint(out, slot->variable.transform);
		write_varint(out, slot->is_term);
	}
}

static SlotList
read_slots(Reader *in, FieldList fields)
{
	size_t count = read_varint(in);
	Slot *slots = NEW_ARRAY(Slot, count);

	for (size_t i = 0; i < count; i++)
	{
		size_t field = read_varint(in);
		Transform transform = (Transform) read_varint(in);

		slots[i] = (Slot){{fields.items[field].column, transform, i}, field, read_varint(in) != 0};
	}
	return (SlotList){slots, count, count};
}

size_t *
columns_read_by(const Layout *layout, size_t *count)
{
	bool *is_read = NEW_ZEROS(bool, layout->input.count);
	size_t *columns = NEW_ARRAY(size_t, layout->input.count);

	for (size_t i = 0; i < layout->fields.count; i++)
		is_read[input_find(layout->input, layout->fields.items[i].column)] = true;
	*count = 0;
	for (size_t column = 0; column < layout->input.count; column++)
		if (is_read[column])
			columns[(*count)++] = column;
	return columns;
}

void *
source_scan_layout(const Source *source, const ScanKind *kind, const Layout *layout, Text more)
{
	Writer plan = writer_create();
	size_t count;
	const size_t *columns = columns_read_by(layout, &count);

	write_text(&plan, more);
	write_varint(&plan, layout->fields.count);
	for (size_t i = 0; i < layout->fields.count; i++)
		write_field(&plan, layout->fields.items[i]);
	write_slots(&plan, layout->numbers);
	write_slots(&plan, layout->labels);
	write_varint(&plan, layout->weight_slot);
	write_varint(&plan, layout->trials_slot);
	write_varint(&plan, layout->successes_slot);
	write_varint(&plan, layout->key_field);
	write_varint(&plan, layout->key_size);
	return source_scan(source, kind, columns, count, writer_text(&plan));
}

Layout *
scan_layout(const ScanCall *call, RecordReader **reader, Text *more)
{
	Reader in = reader_of(call->plan, "scan");
	Layout *layout = layout_create(row_columns(call->columns));

	*more = read_text(&in);
	for (size_t left = read_varint(&in); left > 0; left--)
		field_list_add(&layout->fields, read_field(&in));
	layout->numbers = read_slots(&in, layout->fields);
	layout->labels = read_slots(&in, layout->fields);
	layout->weight_slot = read_varint(&in);
	layout->trials_slot = read_varint(&in);
	layout->successes_slot = read_varint(&in);
	layout->key_field = read_varint(&in);
	layout->key_size = read_varint(&in);
	layout_seal(layout, call->identity);
	layout->format->is_exported = IsParallelWorker();
	*reader = record_reader_create(layout->fields.items, layout->fields.count);
	record_reader_bind(*reader, call->columns);
	return layout;
}

static void *
start_collecting(const ScanCall *call)
{
	CollectScan *scan = NEW(CollectScan);
	Text nothing;

	collection_start(&scan->collection, scan_layout(call, &scan->reader, &nothing));
	return scan;
}

static void
collect_row(void *state, const NullableDatum *row)
{
	CollectScan *scan = state;

	collection_add(&scan->collection, record_read_columns(scan->reader, row));
}

static void
collect_unit_row(void *state, const NullableDatum *row)
{
	CollectScan *scan = state;

	units_add(&scan->collection, record_read_columns(scan->reader, row));
}

static void
export_rows(void *state, Writer *out)
{
	collection_export(&((CollectScan *) state)->collection, out);
}

static void
import_rows(void *state, Reader *in)
{
	collection_import(&((CollectScan *) state)->collection, in);
}

static const ScanKind collect_scan = {"rows", start_collecting, collect_row, export_rows,
									  import_rows};
REGISTER_SCAN_KIND(collect_scan)

static const ScanKind unit_scan = {"rows by unit", start_collecting, collect_unit_row, export_rows,
								   import_rows};
REGISTER_SCAN_KIND(unit_scan)

static Collection *
collect(const Source *source, const ScanKind *kind, Layout *layout)
{
	CollectScan *scan = source_scan_layout(source, kind, layout, NO_TEXT);

	layout->format = scan->collection.layout->format;
	scan->collection.layout = layout;
	return &scan->collection;
}

Collection *
source_collect(const Source *source, Layout *layout)
{
	return collect(source, &collect_scan, layout);
}

Collection *
source_collect_units(const Source *source, Layout *layout)
{
	return collect(source, &unit_scan, layout);
}
