"""Consulting a knowledge base of 500 findings and 100 diagnoses."""

from benchmarks.case_sets import as_case_file, simulated
from benchmarks.installation import administrator, call_api, go_live, partial_records, request, timed
from kb.actions.importing import import_cases
from kb.files.choices import Choices
from kb.models import KnowledgeBase


def main(seed: int) -> None:
    administrator()
    case_set, kb = simulated(3570, 500, 100, seed=seed), KnowledgeBase(code="wide", name="Wide", simulated=True)
    import_cases(kb, as_case_file(case_set, 3000), "simulated.csv", user=None, choices=Choices(create=True))
    go_live(kb)
    records = partial_records(case_set.vocabulary, case_set.cases.answers[-1000:])

    def answer(turn: int) -> None:
        request("/consult/wide/1/result/", {f"answer-{k}": v for k, v in records[turn].items()}, "Likeliest")

    times = {
        "Opening the consult page": timed(lambda turn: request("/consult/wide/"), 5),
        "An answer on it": timed(answer, 100),
        "1,000 predictions through the API": timed(lambda turn: call_api("wide/predictions", {"patients": records}), 5),
    }
    print("| 500 findings, 100 diagnoses | Milliseconds |\n|---|--:|")
    print("\n".join(f"| {name} | {cell} |" for name, cell in times.items()))
