/*
 * scan.c
 *		Reads a source's rows into a fit's state, through the aggregate attrib.scan_agg.
 *
 * The leader adds its rows, and imports its workers' states, straight into a
 * state that was started outside the query, and so outlives it.  Workers learn
 * what to do from a shared segment.  The aggregate's first argument is a *ticket*:
 * the handle of that and a secret, so calling it by hand can start nothing.
 */
#include "pg/source.h"

#include "access/htup_details.h"
#include "access/parallel.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "storage/dsm.h"
#include "storage/proc.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/progress.h"
#include "pg/tasks.h"

#define MOST_SCAN_KINDS 16
#define ROWS_PER_REPORT 4096

/* More columns than a function has arguments travel as one record. */
#define MOST_PLAIN_COLUMNS (FUNC_MAX_ARGS - 3)

/*
 * A last argument, which nothing reads.  postgres_fdw sends an extension's aggregates
 * to a server that has it too, but never one that has a collation of ours.
 */
#define STAY_LOCAL "''::pg_catalog.text COLLATE pg_catalog.\"C\""

#if PG_VERSION_NUM >= 160000
#define FORCE_PARALLEL "debug_parallel_query"
#else
#define FORCE_PARALLEL "force_parallel_mode"
#endif

/* The segment starts with this.  The kind's name, the columns and the plan follow. */
typedef struct OrderHeader
{
	uint64_t ticket;
	int leader;
	size_t length;
} OrderHeader;

typedef struct SourceScan
{
	struct SourceScan *outer; /* a source may call another fit */
	uint64_t ticket;
	const ScanKind *kind;
	void *state;
	TupleDesc columns;
	Datum *values; /* these three serve to unpack a record; else NULL */
	bool *nulls;
	NullableDatum *row;
	unsigned unreported;
} SourceScan;

static const ScanKind *kinds[MOST_SCAN_KINDS];
static size_t kind_count;
static SourceScan *running; /* in the leader */

void
scan_kind_register(const ScanKind *kind)
{
	if (kind_count < MOST_SCAN_KINDS)
		kinds[kind_count++] = kind;
}

static const ScanKind *
scan_kind_named(Text name)
{
	for (size_t i = 0; i < kind_count; i++)
		if (text_equal(text_of(kinds[i]->name), name))
			return kinds[i];
	FAIL(PROBLEM_INTERNAL, formatted("scan kind %s is not registered", quoted(name)));
}

static Text
write_order(const Source *source, const ScanKind *kind, const size_t *columns, size_t count,
			Text plan)
{
	Writer out = writer_create();

	write_text(&out, text_of(kind->name));
	write_text(&out, plan);
	write_varint(&out, count);
	for (size_t i = 0; i < count; i++)
	{
		Form_pg_attribute column = TupleDescAttr(source->columns, columns[i]);

		write_text(&out, text_of(NameStr(column->attname)));
		write_varint(&out, column->atttypid);
		write_varint(&out, column->attcollation);
	}
	return writer_text(&out);
}

static void
read_columns(Reader *in, ScanCall *call)
{
	int count = (int) read_varint(in);
	Argument *arguments = NEW_ARRAY(Argument, count);

	call->columns = CreateTemplateTupleDesc(count);
	call->arguments = arguments;
	for (int i = 0; i < count; i++)
	{
		Text name = text_copy(read_text(in));
		Oid type = (Oid) read_varint(in);
		Oid collation = (Oid) read_varint(in);

		TupleDescInitEntry(call->columns, (AttrNumber) (i + 1), name.bytes, type, -1, 0);
		TupleDescInitEntryCollation(call->columns, (AttrNumber) (i + 1), collation);
		arguments[i] = (Argument){formatted("column %s", quoted(from_server(name))),
								  getBaseType(type), collation};
	}
}

static SourceScan *
scan_start(Text order)
{
	static uint32_t scans_started;
	Reader in = reader_of(order, "scan");
	SourceScan *scan = NEW(SourceScan);
	ScanCall *call = NEW(ScanCall);

	scan->kind = scan_kind_named(read_text(&in));
	call->plan = text_copy(read_text(&in));
	call->identity = (uint64_t) MyProcPid << 32 | scans_started++;
	read_columns(&in, call);
	scan->columns = call->columns;
	if (scan->columns->natts > MOST_PLAIN_COLUMNS)
	{
		scan->values = NEW_ARRAY(Datum, scan->columns->natts);
		scan->nulls = NEW_ARRAY(bool, scan->columns->natts);
		scan->row = NEW_ARRAY(NullableDatum, scan->columns->natts);
	}
	scan->state = scan->kind->start(call);
	return scan;
}

static dsm_segment *
publish_order(Text order)
{
	dsm_segment *segment = dsm_create(sizeof(OrderHeader) + order.length, 0);
	OrderHeader *header = dsm_segment_address(segment);
	uint32_t secret;

	if (!pg_strong_random(&secret, sizeof secret))
		elog(ERROR, "could not generate a random number");
	*header = (OrderHeader){(uint64_t) secret << 32 | dsm_segment_handle(segment), MyProcPid,
							order.length};
	memcpy(header + 1, order.bytes, order.length);
	return segment;
}

static _Noreturn void
reject_direct_call(void)
{
	FAIL(PROBLEM_UNSUPPORTED, "scan_agg cannot be called directly",
		 .hint = "It reads the source of a fit, such as fit_tvc.");
}

static Text
fetch_order(uint64_t ticket)
{
	dsm_handle handle = (dsm_handle) ticket;
	dsm_segment *segment = dsm_find_mapping(handle) ? NULL : dsm_attach(handle);
	const OrderHeader *header = segment ? dsm_segment_address(segment) : NULL;

	if (!header || dsm_segment_map_length(segment) < sizeof *header || header->ticket != ticket ||
		header->leader != MyProc->lockGroupLeader->pid)
		reject_direct_call();

	Text order = text_copy((Text){(const char *) (header + 1), header->length});

	dsm_detach(segment);
	return order;
}

static const char *
scan_query(const Source *source, TupleDesc columns)
{
	bool as_record = columns->natts > MOST_PLAIN_COLUMNS;
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfo(&sql, "SELECT attrib.scan_agg($1, %s", as_record ? "ROW(" : "");
	for (int i = 0; i < columns->natts; i++)
		appendStringInfo(&sql, "%ssource.%s", i > 0 ? ", " : "",
						 quote_identifier(NameStr(TupleDescAttr(columns, i)->attname)));
	appendStringInfo(&sql, "%s, " STAY_LOCAL ") FROM %s source", as_record ? ")" : "", source->sql);
	return sql.data;
}

void
set_for_now(const char *setting, const char *value)
{
	set_config_option(setting, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

/* The ticket stays a parameter, since anyone can have the constants of a plan printed. */
static void
run_query(const char *sql, uint64_t ticket)
{
	SPIExecuteOptions options = {.params = makeParamList(1), .read_only = true};
	int level = NewGUCNestLevel();

	options.params->params[0] = (ParamExternData){UInt64GetDatum(ticket), .ptype = INT8OID};

	/* That setting would finish the aggregate in a worker, whose rows would never reach us. */
	set_for_now(FORCE_PARALLEL, "off");
	if (attrib_workers >= 0)
		set_for_now("max_parallel_workers_per_gather", psprintf("%d", attrib_workers));
	SPI_connect();
	if (SPI_execute_extended(sql, &options) != SPI_OK_SELECT)
		elog(ERROR, "could not scan the source");
	SPI_finish();
	AtEOXact_GUC(true, level);
}

void *
source_scan(const Source *source, const ScanKind *kind, const size_t *columns, size_t column_count,
			Text plan)
{
	Text order = write_order(source, kind, columns, column_count, plan);

	temp_files_keep(CurrentMemoryContext);

	SourceScan *scan = scan_start(order);
	dsm_segment *segment = publish_order(order);
	bool was_read_only = XactReadOnly;

	progress_stage("reading rows", 0);
	scan->ticket = ((const OrderHeader *) dsm_segment_address(segment))->ticket;
	scan->outer = running;
	running = scan;
	PG_TRY();
	{
		/*
		 * SPI's read-only mode gives the caller's snapshot, but lets a volatile function write.
		 * From PostgreSQL 16, transaction_read_only cannot be saved and restored as a setting.
		 */
		XactReadOnly = true;
		run_query(scan_query(source, scan->columns), scan->ticket);
	}
	PG_FINALLY();
	{
		XactReadOnly = was_read_only;
		running = scan->outer;
	}
	PG_END_TRY();
	dsm_detach(segment);
	return scan->state;
}

/* The leader expects its own share of the rows, which is what a parallel plan estimates. */
static SourceScan *
join_scan(FunctionCallInfo fcinfo)
{
	MemoryContext context;

	if (AggCheckCallContext(fcinfo, &context) != AGG_CONTEXT_AGGREGATE || PG_ARGISNULL(1))
		reject_direct_call();
	if (IsParallelWorker())
	{
		MemoryContext outer = MemoryContextSwitchTo(context);
		SourceScan *scan = scan_start(fetch_order((uint64_t) PG_GETARG_INT64(1)));

		MemoryContextSwitchTo(outer);
		return scan;
	}
	if (!running || running->ticket != (uint64_t) PG_GETARG_INT64(1))
		reject_direct_call();
	progress_expect((uint64_t) outerPlan(((PlanState *) fcinfo->context)->plan)->plan_rows);
	return running;
}

static const NullableDatum *
unpack_record(SourceScan *scan, Datum record)
{
	HeapTupleHeader header = DatumGetHeapTupleHeader(record);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};

	heap_deform_tuple(&tuple, scan->columns, scan->values, scan->nulls);
	for (int i = 0; i < scan->columns->natts; i++)
		scan->row[i] = (NullableDatum){scan->values[i], scan->nulls[i]};
	return scan->row;
}

PG_FUNCTION_INFO_V1(attrib_scan_add);
Datum
attrib_scan_add(PG_FUNCTION_ARGS)
{
	SourceScan *scan = PG_ARGISNULL(0) ? join_scan(fcinfo) : (SourceScan *) PG_GETARG_POINTER(0);

	scan->kind->add(scan->state,
					scan->row ? unpack_record(scan, PG_GETARG_DATUM(2)) : fcinfo->args + 2);
	if (UNLIKELY(++scan->unreported == ROWS_PER_REPORT))
	{
		progress_add(ROWS_PER_REPORT);
		scan->unreported = 0;
	}
	PG_RETURN_POINTER(scan);
}

/* The leader's rows are already where they belong. */
PG_FUNCTION_INFO_V1(attrib_scan_serialize);
Datum
attrib_scan_serialize(PG_FUNCTION_ARGS)
{
	SourceScan *scan = (SourceScan *) PG_GETARG_POINTER(0);
	Writer out = writer_create();

	if (scan != running)
		scan->kind->export(scan->state, &out);
	return bytes_datum(writer_text(&out));
}

/* Only join_scan() makes states, so any that arrives here belongs to the running scan. */
PG_FUNCTION_INFO_V1(attrib_scan_combine);
Datum
attrib_scan_combine(PG_FUNCTION_ARGS)
{
	Text bytes = PG_ARGISNULL(1) ? NO_TEXT : bytes_of(PG_GETARG_DATUM(1));

	if (bytes.length > 0)
	{
		Reader in = reader_of(bytes, "aggregate state");

		if (!running)
			reject_direct_call();
		running->kind->import(running->state, &in);
	}
	PG_RETURN_NULL();
}

PG_FUNCTION_INFO_V1(attrib_scan_final);
Datum
attrib_scan_final(PG_FUNCTION_ARGS)
{
	PG_RETURN_VOID();
}
