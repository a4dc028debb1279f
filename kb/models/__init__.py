from kb.models.cases import Case
from kb.models.edits import Override, PriorOverride, Rule
from kb.models.history import Change
from kb.models.knowledge_base import KnowledgeBase
from kb.models.snapshots import Evaluation, Learning, Publication, Snapshot
from kb.models.vocabulary import Answer, Diagnosis, Finding
from kb.models.work import Job, Upload

__all__ = [
    "Answer",
    "Case",
    "Change",
    "Diagnosis",
    "Evaluation",
    "Finding",
    "Job",
    "KnowledgeBase",
    "Learning",
    "Override",
    "PriorOverride",
    "Publication",
    "Rule",
    "Snapshot",
    "Upload",
]
