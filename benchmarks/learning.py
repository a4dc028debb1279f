"""Time and memory of learning, on simulated cases from the paper's size upwards."""

import time
import tracemalloc

from benchmarks.case_sets import PAPER_CASES, simulated

SIZES = [(PAPER_CASES, 74, 15), (10_000, 74, 15), (30_000, 74, 15), (100_000, 74, 15), (5_000, 500, 100)]


def main(seed: int) -> None:
    print("| Cases | Findings | Diagnoses | Seconds | Peak memory, MB |\n|--:|--:|--:|--:|--:|")
    for cases, findings, diagnoses in SIZES:
        case_set = simulated(cases, findings, diagnoses, seed=seed)
        tracemalloc.start()
        case_set.learned(case_set.cases)
        peak = tracemalloc.get_traced_memory()[1] + case_set.cases.answers.nbytes
        tracemalloc.stop()
        start = time.perf_counter()
        case_set.learned(case_set.cases)
        print(
            f"| {cases:,} | {findings} | {diagnoses} | {time.perf_counter() - start:.1f} | {peak / 1e6:.0f} |",
            flush=True,
        )
