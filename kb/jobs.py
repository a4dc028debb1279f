"""Background work. Every job only brings something up to date, so doing one twice is harmless."""

import logging
import threading
from collections.abc import Callable, Collection
from datetime import timedelta

from django.db import Error, InterfaceError, OperationalError, connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from inference.errors import Refusal
from inference.progress import Progress
from kb.contrasts import keep_impact, keep_parts
from kb.evaluations import bring_up_to_date
from kb.learning import draft_knowledge
from kb.models import Job, KnowledgeBase, Upload
from kb.validations import prepare, version_of

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 0.5
# A running job that has been silent this long has lost its worker, and is taken up again.
ABANDONED_AFTER = timedelta(seconds=15)
MOST_ATTEMPTS = 3
AFTER_CASES = (Job.Kind.EVALUATE, Job.Kind.LEARN, Job.Kind.VALIDATE)  # what follows from them
UPLOADS_KEPT = timedelta(hours=2)


def _upload(job: Job, progress: Progress) -> None:
    # Imported here, since the actions themselves ask for jobs.
    from kb.actions.uploads import import_confirmed, preview_unread

    (import_confirmed if job.kind == Job.Kind.IMPORT else preview_unread)(job.kb, progress)


def _validate(job: Job, progress: Progress) -> None:
    snapshot = job.kb.snapshots.filter(number=job.number).first()
    prepare(version := version_of(job.kb, snapshot), progress)
    keep_impact(version_of(job.kb) if snapshot else version)
    if snapshot:
        keep_parts(snapshot, version, progress)


def forget_old_uploads() -> None:
    """A file that was previewed and never imported holds patients' data too."""
    old = Upload.objects.filter(time__lt=timezone.now() - UPLOADS_KEPT)
    old = old.exclude(kb__in=Job.objects.filter(kind=Job.Kind.IMPORT).exclude(state=Job.State.FAILED).values("kb"))
    if old.exists():
        old.only("pk").delete()


# In the order in which waiting jobs are taken.
WORK: dict[str, Callable[[Job, Progress], object]] = {
    Job.Kind.PREVIEW: _upload,
    Job.Kind.EVALUATE: lambda job, progress: bring_up_to_date(job.kb, progress=progress),
    Job.Kind.IMPORT: _upload,
    Job.Kind.LEARN: lambda job, progress: draft_knowledge(job.kb, progress),
    Job.Kind.VALIDATE: _validate,
}


def request(kb: KnowledgeBase, *kinds: str, number: int = 0) -> None:
    """Call this inside the write that makes the work necessary, so that a crash cannot lose it."""
    kb.jobs.filter(kind__in=kinds, number=number, state=Job.State.FAILED).delete()
    Job.objects.bulk_create([Job(kb=kb, kind=kind, number=number) for kind in kinds], ignore_conflicts=True)


def pending(kb: KnowledgeBase, kind: str, number: int = 0) -> Job | None:
    return kb.jobs.filter(kind=kind, number=number).order_by("pk").first()


def awaited(kb: KnowledgeBase, kind: str, number: int = 0) -> Job:
    """The job that a page is waiting for, asked for now if there is none."""
    if job := pending(kb, kind, number):
        return job
    request(kb, kind, number=number)
    return Job(kb=kb, kind=kind, number=number)


def run_next(kinds: Collection[str] = WORK) -> bool:
    """Do one job. False if there was none."""
    due = _due().filter(kind__in=kinds).order_by("pk")
    for job in sorted(due, key=lambda job: (list(WORK).index(job.kind), job.number > 0)):  # drafts first
        if claimed := _claim(job):
            _run(claimed)
            return True
    return False


def _due() -> QuerySet[Job]:
    # By the database's clock, since those of several machines differ.
    alive = Q(state=Job.State.RUNNING, heartbeat__gte=Now() - ABANDONED_AFTER)
    # A job waits for its running twin, which may leave it nothing to do.
    twins = Job.objects.filter(alive, kb=OuterRef("kb"), kind=OuterRef("kind"), number=OuterRef("number"))
    return Job.objects.exclude(state=Job.State.FAILED).exclude(Exists(twins))


@transaction.atomic
def _claim(job: Job) -> Job | None:
    """Never during a write, which may be counting on this very job to see what it is about to commit."""
    if not KnowledgeBase.objects.locked(skip=True).filter(pk=job.kb_id):
        return None
    if not _due().filter(pk=job.pk).update(state=Job.State.RUNNING, heartbeat=Now(), attempts=F("attempts") + 1):
        return None
    return Job.objects.select_related("kb").get(pk=job.pk)


def _run(job: Job) -> None:
    row, finished = Job.objects.filter(pk=job.pk), threading.Event()

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            try:
                row.update(heartbeat=Now(), progress=job.progress)
            except Error:
                connection.close()
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        if job.attempts > MOST_ATTEMPTS:
            raise Refusal(f"Its worker stopped {MOST_ATTEMPTS} times. The machine may have too little memory.")
        WORK[job.kind](job, lambda done: setattr(job, "progress", done))
    except OperationalError, InterfaceError:
        if job.attempts < MOST_ATTEMPTS:
            raise  # the database is away or busy, so the job is taken up again
        row.update(state=Job.State.FAILED, error="The database is full, busy or out of reach.")
    except Exception as error:
        if not isinstance(error, Refusal):
            logger.exception("%s %s failed", job, job.kb.code)
        row.update(state=Job.State.FAILED, error=str(error) or type(error).__name__)
    else:
        job.kb.jobs.filter(Q(pk=job.pk) | Q(kind=job.kind, number=job.number, state=Job.State.FAILED)).delete()
    finally:
        finished.set()
