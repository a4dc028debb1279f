"""A whole consult request, through the page and through the API, on simulated cases."""

import numpy as np
from django.contrib.auth.models import User

from benchmarks.case_sets import PAPER_CASES, as_frame, simulated
from benchmarks.installation import administrator, heading, knowledge_base, report, request, work
from consult.models import Token
from kb.actions.publishing import publish
from kb.actions.snapshots import take_snapshot
from kb.models import KnowledgeBase


def go_live(kb: KnowledgeBase) -> None:
    snapshot = take_snapshot(kb, user=None)
    work()
    publish(snapshot, user=None)


def partial_records(findings: int, diagnoses: int, count: int) -> list[dict[str, object]]:
    """From none of the answers to all of them."""
    case_set, random = simulated(count, findings, diagnoses, seed=2), np.random.default_rng(0)
    answers = np.where(random.random((count, findings)) < random.random((count, 1)), case_set.cases.answers, np.nan)
    return [
        {str(k): v for k, v in row.dropna().items()} for _, row in as_frame(case_set.vocabulary, answers).iterrows()
    ]


def consulting(kb: KnowledgeBase, findings: int, diagnoses: int, repeats: int) -> None:
    records, token = partial_records(findings, diagnoses, 1000), Token.issue(User.objects.get(), "benchmark")

    def page(turn: int) -> None:
        request(
            f"/consult/{kb.code}/1/result/", {f"answer-{k}": v for k, v in records[turn].items()}, expect="Likeliest"
        )

    def api(path: str, body: dict[str, object]) -> None:
        address, headers = f"/api/knowledge-bases/{kb.code}/{path}", {"Authorization": f"Bearer {token}"}
        if administrator().post(address, body, content_type="application/json", headers=headers).status_code != 200:
            raise RuntimeError(f"{address} refused the request.")

    report("An answer on the consult page", page, repeats)
    report("A consultation through the API", lambda turn: api("consultation", {"answers": records[turn]}), repeats)
    report("1,000 predictions through the API", lambda turn: api("predictions", {"patients": records}), 5)
    report("Opening the consult page", lambda turn: request(f"/consult/{kb.code}/"), 10)


def main() -> None:
    for cases, findings, diagnoses in ((PAPER_CASES, 74, 15), (3000, 500, 100)):
        go_live(kb := knowledge_base(cases, findings, diagnoses))
        heading(f"{findings} findings, {diagnoses} diagnoses")
        consulting(kb, findings, diagnoses, 100)


if __name__ == "__main__":
    main()
