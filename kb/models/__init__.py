from kb.models.cases import Case
from kb.models.edits import Edit
from kb.models.feedback import Feedback
from kb.models.history import Change
from kb.models.installation import Backup, Secret
from kb.models.knowledge_base import KnowledgeBase
from kb.models.snapshots import Contrast, Evaluation, Learning, Publication, Review, Snapshot, Validation
from kb.models.vocabulary import Answer, Diagnosis, Finding
from kb.models.work import Job, Undo, Upload

__all__ = [
    "Answer",
    "Backup",
    "Case",
    "Change",
    "Contrast",
    "Diagnosis",
    "Edit",
    "Evaluation",
    "Feedback",
    "Finding",
    "Job",
    "KnowledgeBase",
    "Learning",
    "Publication",
    "Review",
    "Secret",
    "Snapshot",
    "Undo",
    "Upload",
    "Validation",
]
