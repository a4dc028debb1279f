from kb import jobs
from kb.actions.edits import save_edits
from kb.draft import authored_of
from kb.learning import draft_knowledge
from kb.proposals import ratio_proposal, rule_proposal


def work():
    while jobs.run_next():
        pass


def add_rule(kb, text, user=None):
    save_edits(kb, rule_proposal(authored_of(kb), text), user=user, reason="A reason")


def override(kb, finding, answer, diagnosis, ratio, user=None):
    save_edits(kb, ratio_proposal(draft_knowledge(kb), finding, answer, diagnosis, ratio), user=user, reason="A reason")
