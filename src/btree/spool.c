/*
 * spool.c
 *	  Index entries as rows of a sort.
 *
 * Equal keys must end up in TID order.  The sort is stable, so entries that
 * come in that order need no key for it, until they meet another process's.
 */
#include "postgres.h"

#include "access/itup.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"

#include "btree/spool.h"
#include "settings.h"

RunsortKeyDef
runsort_spool_key(Relation index, int column)
{
	int16 options = index->rd_indoption[column];

	return (RunsortKeyDef) {
		.column = column,
		.opfamily = index->rd_opfamily[column],
		.type = index->rd_opcintype[column],
		.collation = index->rd_indcollation[column],
		.descending = (options & INDOPTION_DESC) != 0,
		.nulls_first = (options & INDOPTION_NULLS_FIRST) != 0,
	};
}

static Runsort *
create_sort(Relation index, bool by_locator)
{
	int natts = IndexRelationGetNumberOfAttributes(index);
	TupleDesc desc = CreateTemplateTupleDesc(natts + 1);
	RunsortKeyDef keys[RUNSORT_SPOOL_MAX_COLUMNS];
	int nkeys = IndexRelationGetNumberOfKeyAttributes(index);

	for (int attnum = 1; attnum <= natts; attnum++)
		TupleDescCopyEntry(desc, (AttrNumber) attnum, RelationGetDescr(index),
						   (AttrNumber) attnum);
	TupleDescInitBuiltinEntry(desc, (AttrNumber) (natts + 1), "locator",
							  INT8OID, -1, 0);

	for (int column = 0; column < nkeys; column++)
		keys[column] = runsort_spool_key(index, column);
	if (by_locator)
		keys[nkeys++] = (RunsortKeyDef) {.column = natts,
										 .opfamily = INTEGER_BTREE_FAM_OID,
										 .type = INT8OID};

	return runsort_create(desc, keys, nkeys);
}

void
runsort_spool_begin(RunsortSpool *spool, Relation heap, Relation index,
					const RunsortSpoolShare *share)
{
	RunsortOptions options = runsort_settings_options(share->memory_kb);
	bool parallel = share->participants > 1;

	*spool = (RunsortSpool) {
		.sort = create_sort(index, parallel || !share->tid_order),
		.index_desc = RelationGetDescr(index),
	};
	for (int column = 0; column < spool->index_desc->natts; column++)
	{
		if (TupleDescAttr(spool->index_desc, column)->attlen == -1)
			spool->varlenas[spool->nvarlenas++] = column;
	}

	options.expected_rows =
		Max(heap->rd_rel->reltuples, 0) / share->participants;
	options.presorted_keys = parallel && share->tid_order ? 1 : 0;
	options.fileset = share->fileset;
	options.participant = share->participant;
	runsort_begin(spool->sort, &options);
}

/*
 * Core decides which values are fetched and compressed, and which rows are too
 * large.  Doing that during the scan shares the work among the workers, and
 * raises the error for the row that core would name.
 */
void
runsort_spool_put_large(RunsortSpool *spool, Datum *values, bool *isnull)
{
	IndexTuple tuple = index_form_tuple(spool->index_desc, values, isnull);

	index_deform_tuple(tuple, spool->index_desc, values, isnull);
	runsort_put(spool->sort, values, isnull);
	pfree(tuple);
}

void
runsort_spool_end(RunsortSpool *spool)
{
	runsort_end(spool->sort);
	runsort_destroy(spool->sort);
}
