/*
 * driver.c
 *	  Running libFuzzer inside a backend.
 *
 * libFuzzer never returns: it ends the process, with status 0 if it found
 * nothing.  So the backend is a single-user one, of a cluster made for it.
 */
#include "postgres.h"

#include <signal.h>

#include "catalog/pg_type.h"
#include "fmgr.h"
#include "nodes/pg_list.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "fuzz.h"

PG_MODULE_MAGIC;

extern int LLVMFuzzerRunDriver(int *argc, char ***argv,
							   int (*callback)(const uint8 *data, size_t size));

static void (*target)(FuzzInput *input);
static MemoryContext input_context;

/* What fuzz_exact_copy() has allocated for this input. */
static List *copies = NIL;

/*
 * A copy that ends where its allocation does.  It comes from malloc, since
 * AddressSanitizer cannot see the end of a palloc'd chunk.
 */
void *
fuzz_exact_copy(const void *data, Size size, Size misalignment)
{
	char *copy = malloc(misalignment + size);

	if (copy == NULL)
		elog(ERROR, "out of memory");
	copies = lappend(copies, copy);
	return memcpy(copy + misalignment, data, size);
}

static int
run_input(const uint8 *data, size_t size)
{
	FuzzInput input = {data, size};
	MemoryContext caller = MemoryContextSwitchTo(input_context);
	ListCell *cell;

	PG_TRY();
	{
		target(&input);
	}
	PG_CATCH();
	{
		/* libFuzzer catches the signal, and saves the input. */
		EmitErrorReport();
		abort();
	}
	PG_END_TRY();

	foreach(cell, copies)
		free(lfirst(cell));
	copies = NIL;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(input_context);
	return 0;
}

/* fuzz(VARIADIC arguments text[]): a target's name, then libFuzzer's options.
 */
PG_FUNCTION_INFO_V1(fuzz);
Datum
fuzz(PG_FUNCTION_ARGS)
{
	Datum *arguments;
	int argc;
	char **argv;

	deconstruct_array(PG_GETARG_ARRAYTYPE_P(0), TEXTOID, -1, false,
					  TYPALIGN_INT, &arguments, NULL, &argc);
	argv = palloc0((argc + 1) * sizeof(char *));
	for (int i = 0; i < argc; i++)
		argv[i] = TextDatumGetCString(arguments[i]);

	if (argc == 0)
		elog(ERROR, "no target was given");
	target = strcmp(argv[0], "heap") == 0 ? fuzz_heap : fuzz_codecs;
	if (target == fuzz_codecs)
		fuzz_codecs_prepare(argv[0]);

	input_context = AllocSetContextCreate(
		CurrentMemoryContext, "fuzzer's input", ALLOCSET_DEFAULT_SIZES);

	/* libFuzzer takes only those signals that have no handler. */
	signal(SIGALRM, SIG_DFL);
	signal(SIGFPE, SIG_DFL);
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	PG_RETURN_INT32(LLVMFuzzerRunDriver(&argc, &argv, run_input));
}
