"""The workbench's previews and pages, on simulated cases."""

from benchmarks.case_sets import PAPER_CASES
from benchmarks.installation import heading, knowledge_base, report, request
from kb.models import KnowledgeBase


def previews(kb: KnowledgeBase, repeats: int) -> None:
    def preview(page: str, **typed: str) -> None:
        request(f"/kb/{kb.code}/{page}/preview/", typed, expect="95% interval")

    def weight(turn: int) -> None:
        cell = {"finding": f"finding_{2 + turn % 6 + 8 * (turn % 9):03}", "answer": ["yes", "no"][turn % 2]}
        preview("weights", diagnosis=f"diagnosis_{turn % 15:03}", value=str(2 + turn), **cell)

    def rule(turn: int) -> None:
        preview("rules", text=f"if finding_000 < {30 + 7 * turn % 50} then exclude diagnosis_{turn % 15:03}")

    report("Preview of an override", weight, repeats)
    report("Preview of a rule", rule, repeats)
    report(
        "Preview of a prior", lambda turn: preview("weights", diagnosis="diagnosis_003", value=str(1 + turn)), repeats
    )
    for page in ("weights", "weights/diagnosis/diagnosis_001", "weights/finding/finding_000", "review"):
        report(f"Page {page}", lambda turn: request(f"/kb/{kb.code}/{page}/"), 10)  # noqa: B023


def main() -> None:
    for cases, repeats in ((PAPER_CASES, 60), (100_000, 20)):
        kb = knowledge_base(cases)
        heading(f"{cases:,} learning cases")
        previews(kb, repeats)


if __name__ == "__main__":
    main()
