/*
 * vqsort.cpp
 *	  The one C++ file.  It throws nothing and never calls the server.
 */
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/highway.h>
#include <hwy/targets.h>

#include "engine/batch/vqsort.h"

/*
 * Below SSSE3, older versions abort and newer ones are no faster than scalar
 * code.  Before 1.3 the Arm targets could sort wrongly.
 */
#if HWY_ARCH_X86_64
static constexpr int64_t usable_targets = (HWY_SSSE3 << 1) - 1;
#elif HWY_ARCH_ARM_A64 && (HWY_MAJOR > 1 || HWY_MINOR >= 3)
static constexpr int64_t usable_targets = ~(HWY_SCALAR | HWY_EMU128);
#else
static constexpr int64_t usable_targets = 0;
#endif

/*
 * Where the length of SVE's vectors is not fixed at compile time, Highway 1.4
 * falls back on a heapsort.  Such CPUs have NEON too.
 */
static constexpr int64_t slow_targets = HWY_SVE | HWY_SVE2;

const char *
runsort_vqsort_choose_target(bool at_most_avx2)
{
	/* The lower its bit, the better a target. */
	hwy::DisableTargets(slow_targets | (at_most_avx2 ? HWY_AVX2 - 1 : 0));

	int64_t targets = hwy::SupportedTargets() & usable_targets;

	return targets != 0 ? hwy::TargetName(targets & -targets) : nullptr;
}

void
runsort_vqsort(uint64_t *keys, size_t count)
{
	static const hwy::Sorter sorter;

	sorter(keys, count, hwy::SortAscending());
}
