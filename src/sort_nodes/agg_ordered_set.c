/*
 * agg_ordered_set.c
 *	  Finishing percentile_cont, percentile_disc and mode.
 *
 * Core's final functions read a tuplesort of their own, so they cannot be given
 * our rows.  These follow their definitions in orderedsetaggs.c, down to the
 * order of the floating-point operations.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"

#include "sort_nodes/agg_input.h"
#include "sort_nodes/agg_ordered_set.h"

/* A percentile lies "weight" of the way from one row's value to the next's. */
typedef struct Percentile
{
	int64 row; /* from 0 */
	double weight;
	int index; /* among the results */
} Percentile;

static inline Form_pg_attribute
value_attribute(const RunsortAggGroup *group)
{
	return TupleDescAttr(group->input->desc, 0);
}

static inline Datum
copy_value(const RunsortAggGroup *group, Datum value)
{
	if (value_attribute(group)->attbyval)
		return value;
	return datumCopy(value, false, value_attribute(group)->attlen);
}

static Datum
next_value(RunsortAggGroup *group)
{
	Datum value;
	bool isnull;

	if (!runsort_get(group->sort, true, &value, &isnull))
		elog(ERROR, "missing row in ordered-set aggregate");
	return copy_value(group, value);
}

static Percentile
locate(double fraction, int64 rows, bool continuous, int index)
{
	double place;

	if (!(fraction >= 0 && fraction <= 1))
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("percentile value %g is not between 0 and 1", fraction));

	if (!continuous)
	{
		place = ceil(fraction * (double) rows);
		return (Percentile) {Max((int64) place, 1) - 1, 0, index};
	}
	place = fraction * (double) (rows - 1);
	return (Percentile) {(int64) floor(place), place - floor(place), index};
}

static Datum
interpolate(Oid type, Datum low, Datum high, double weight)
{
	Datum part;

	if (type == FLOAT8OID)
		return Float8GetDatum(DatumGetFloat8(low) +
							  weight *
								  (DatumGetFloat8(high) - DatumGetFloat8(low)));

	part = DirectFunctionCall2(interval_mul,
							   DirectFunctionCall2(interval_mi, high, low),
							   Float8GetDatum(weight));
	return DirectFunctionCall2(interval_pl, part, low);
}

/* Work out percentiles that are in the order of their rows, in one pass. */
static void
evaluate(RunsortAggGroup *group, const Percentile *percentiles, int count,
		 Datum *results)
{
	int64 rows_read = 0;
	Datum last_two[2] = {0}; /* by the parity of the row */

	for (const Percentile *p = percentiles; p < percentiles + count; p++)
	{
		bool between_rows = p->weight > 0;
		Datum value;

		if (p->row > rows_read)
		{
			runsort_skip(group->sort, p->row - rows_read);
			rows_read = p->row;
		}
		for (; rows_read <= p->row + between_rows; rows_read++)
			last_two[rows_read % 2] = next_value(group);

		value = last_two[p->row % 2];
		if (between_rows)
			value = interpolate(value_attribute(group)->atttypid, value,
								last_two[(p->row + 1) % 2], p->weight);
		results[p->index] = value;
	}
}

static int
compare_rows(const void *a, const void *b)
{
	int64 left = ((const Percentile *) a)->row;
	int64 right = ((const Percentile *) b)->row;

	return (left > right) - (left < right);
}

/*
 * Core's expression for a single percentile, which compilers fuse into one
 * rounding on Arm.  Inlined, it would share locate()'s rounded product.
 */
static pg_noinline double
single_weight(double fraction, int64 rows, int64 row)
{
	return fraction * (double) (rows - 1) - (double) row;
}

static Datum
one_percentile(RunsortAggGroup *group, Datum fraction, bool continuous)
{
	Percentile percentile =
		locate(DatumGetFloat8(fraction), group->rows, continuous, 0);
	Datum result;

	if (percentile.weight > 0)
		percentile.weight = single_weight(DatumGetFloat8(fraction), group->rows,
										  percentile.row);
	evaluate(group, &percentile, 1, &result);
	return result;
}

/* The result has the shape and the NULLs of the array of fractions. */
static Datum
many_percentiles(RunsortAggGroup *group, Datum fractions, bool continuous)
{
	Form_pg_attribute attribute = value_attribute(group);
	ArrayType *array = DatumGetArrayTypeP(fractions);
	Percentile *percentiles;
	Datum *elements;
	bool *nulls;
	int nelements;
	int count = 0;

	deconstruct_array(array, FLOAT8OID, sizeof(float8), FLOAT8PASSBYVAL,
					  TYPALIGN_DOUBLE, &elements, &nulls, &nelements);

	percentiles = palloc(nelements * sizeof(Percentile));
	for (int i = 0; i < nelements; i++)
	{
		if (!nulls[i])
			percentiles[count++] =
				locate(DatumGetFloat8(elements[i]), group->rows, continuous, i);
	}
	qsort(percentiles, count, sizeof(Percentile), compare_rows);
	evaluate(group, percentiles, count, elements);

	return PointerGetDatum(construct_md_array(
		elements, nulls, ARR_NDIM(array), ARR_DIMS(array), ARR_LBOUND(array),
		attribute->atttypid, attribute->attlen, attribute->attbyval,
		attribute->attalign));
}

static Datum
percentile_final(FunctionCallInfo fcinfo,
				 Datum (*compute)(RunsortAggGroup *, Datum, bool),
				 bool continuous)
{
	RunsortAggFinal *final = fcinfo->flinfo->fn_extra;
	RunsortAggGroup *group;

	if (PG_ARGISNULL(1))
		PG_RETURN_NULL();

	group = runsort_agg_input_read(final->input);
	if (group != NULL)
		return compute(group, PG_GETARG_DATUM(1), continuous);

	/* The state is still NULL, so core's function sees an empty group too. */
	return runsort_aggregate_call_original(&final->original, fcinfo);
}

static Datum
discrete_final(PG_FUNCTION_ARGS)
{
	return percentile_final(fcinfo, one_percentile, false);
}

static Datum
discrete_array_final(PG_FUNCTION_ARGS)
{
	return percentile_final(fcinfo, many_percentiles, false);
}

static Datum
continuous_final(PG_FUNCTION_ARGS)
{
	return percentile_final(fcinfo, one_percentile, true);
}

static Datum
continuous_array_final(PG_FUNCTION_ARGS)
{
	return percentile_final(fcinfo, many_percentiles, true);
}

/* Some equal values, and a copy of the first. */
typedef struct Stretch
{
	Datum value;
	int64 length;
} Stretch;

static inline void
keep_longer(const RunsortAggGroup *group, Stretch *best, Stretch other)
{
	Stretch loser = other.length > best->length ? *best : other;

	if (other.length > best->length)
		*best = other;
	if (loser.length > 0 && !value_attribute(group)->attbyval)
		pfree(DatumGetPointer(loser.value));
}

/* The first value of the first of the longest stretches of equal ones. */
static Datum
most_frequent_final(PG_FUNCTION_ARGS)
{
	RunsortAggInput *input =
		((RunsortAggFinal *) fcinfo->flinfo->fn_extra)->input;
	RunsortAggGroup *group = runsort_agg_input_read(input);
	RunsortBlock *row = &input->block;
	Stretch best = {0};
	Stretch last = {0};

	if (group == NULL)
		PG_RETURN_NULL();

	runsort_mark_groups(group->sort, 1);
	while (runsort_block_next(row, group->sort))
	{
		if (*row->relation == RUNSORT_NEW_GROUP)
		{
			keep_longer(group, &best, last);
			last = (Stretch) {copy_value(group, row->values[0])};
		}
		last.length++;
	}
	keep_longer(group, &best, last);
	return best.value;
}

PGFunction
runsort_agg_ordered_set_final(Oid original, Oid type)
{
	switch (original)
	{
		case F_PERCENTILE_DISC_FINAL:
			return discrete_final;
		case F_PERCENTILE_DISC_MULTI_FINAL:
			return discrete_array_final;
		case F_PERCENTILE_CONT_FLOAT8_FINAL:
			return type == FLOAT8OID ? continuous_final : NULL;
		case F_PERCENTILE_CONT_INTERVAL_FINAL:
			return type == INTERVALOID ? continuous_final : NULL;
		case F_PERCENTILE_CONT_FLOAT8_MULTI_FINAL:
			return type == FLOAT8OID ? continuous_array_final : NULL;
		case F_PERCENTILE_CONT_INTERVAL_MULTI_FINAL:
			return type == INTERVALOID ? continuous_array_final : NULL;
		case F_MODE_FINAL:
			return most_frequent_final;
		default:
			return NULL;
	}
}
