"""Who comes to the simulated clinic: diagnoses, age and sex, dealt out so that the published totals hold exactly."""

from dataclasses import dataclass
from random import Random
from statistics import fmean

from kb.examples.rheumatology.clinic import Clinic

JUVENILE, RHEUMATOID, BACTERIAL = "juvenile_arthritis", "rheumatoid_arthritis", "bacterial_arthritis"
# A diagnosis that is only possible is usually raised beside another.
POSSIBLE_ADDED = 3


@dataclass
class Patient:
    diagnoses: dict[str, bool]  # whether each is definite
    age: int = 0
    is_woman: bool = False


def consecutive_patients(clinic: Clinic, random: Random) -> list[Patient]:
    patients = _diagnosed(clinic, random)
    for patient in patients:
        patient.age = _age(clinic, patient, random)
    _settle_ages(clinic, patients, random)

    def leaning(patient: Patient) -> float:
        share, chance = fmean(clinic.diagnoses[code].women for code in patient.diagnoses), random.random()
        return share / (1 - share) * chance / (1 - chance)

    for patient in sorted(patients, key=leaning, reverse=True)[: clinic.size.women]:
        patient.is_woman = True
    random.shuffle(patients)
    return patients


def sought_out_patients(clinic: Clinic, random: Random) -> list[Patient]:
    patients = [Patient({BACTERIAL: True}) for _ in range(clinic.size.sought_out)]
    for patient in patients:
        patient.age = _age(clinic, patient, random)
        patient.is_woman = random.random() < clinic.diagnoses[BACTERIAL].women
    return patients


def age_range(clinic: Clinic, codes: list[str]) -> range:
    ages = [clinic.diagnoses[code].age for code in codes]
    return range(max(age[2] for age in ages), min(age[3] for age in ages) + 1)


def _diagnosed(clinic: Clinic, random: Random) -> list[Patient]:
    def lateness(made: tuple[str, bool]) -> float:
        return random.expovariate(1) * clinic.diagnoses[made[0]].added * (1 if made[1] else POSSIBLE_ADDED)

    made = [
        (code, at < profile.definite)
        for code, profile in clinic.diagnoses.items()
        for at in range(profile.definite + profile.possible)
    ]
    made.sort(key=lateness)
    patients = [Patient(dict([one])) for one in made[: clinic.size.patients]]
    added = made[clinic.size.patients :]
    random.shuffle(added)
    for at, (code, is_definite) in enumerate(added):
        # Second diagnoses first, until enough patients have several. What is left makes third ones.
        has = 1 if at < clinic.size.several_diagnoses else 2
        patient = random.choice(patients)
        while len(patient.diagnoses) != has or random.random() >= _affinity(clinic, patient, code, is_definite):
            patient = random.choice(patients)
        patient.diagnoses[code] = is_definite
    return patients


def _affinity(clinic: Clinic, patient: Patient, code: str, is_definite: bool) -> float:
    """The chance that this patient is given this diagnosis too."""
    codes = [*patient.diagnoses, code]
    if code in patient.diagnoses or {JUVENILE, RHEUMATOID} <= set(codes) or len(age_range(clinic, codes)) < 20:
        return 0
    rivals = [definite for other, definite in patient.diagnoses.items() if clinic.diagnoses[other].arthritis]
    if not clinic.diagnoses[code].arthritis:
        return 0.3 if rivals else 1
    if is_definite:
        return 0 if any(rivals) else 1
    return 1 if "nonspecific_arthritis" in patient.diagnoses else 0.1


def _age(clinic: Clinic, patient: Patient, random: Random) -> int:
    # The product of the diagnoses' bell curves, so that the most age-bound of them has most say.
    curves = [clinic.diagnoses[code].age for code in patient.diagnoses]
    weights = [curve[1] ** -2.0 for curve in curves]
    mean, allowed = fmean([curve[0] for curve in curves], weights), age_range(clinic, list(patient.diagnoses))
    while (age := round(random.gauss(mean, fmean(weights) ** -0.5))) not in allowed:
        pass
    return age


def _settle_ages(clinic: Clinic, patients: list[Patient], random: Random) -> None:
    """Move ages a little, to give the published range and mean."""
    size = clinic.size
    by_age = sorted(patients, key=lambda patient: patient.age)
    youngest = next(p for p in by_age if size.youngest in age_range(clinic, list(p.diagnoses)))
    oldest = next(p for p in reversed(by_age) if size.oldest in age_range(clinic, list(p.diagnoses)))
    youngest.age, oldest.age = size.youngest, size.oldest
    others = [patient for patient in patients if patient is not youngest and patient is not oldest]
    missing = size.mean_age * len(patients) - sum(patient.age for patient in patients)
    while missing:
        patient, step = random.choice(others), 1 if missing > 0 else -1
        if patient.age + step in age_range(clinic, list(patient.diagnoses)):
            patient.age += step
            missing -= step
