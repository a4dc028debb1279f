"""What is found in a simulated patient, and which of it is written down."""

from math import sqrt
from random import Random
from statistics import NormalDist

from kb.examples.rheumatology.clinic import ANYONE, Clinic, Ladder
from kb.examples.rheumatology.patients import JUVENILE, RHEUMATOID, Patient, age_range

ADULT_ONSET = 16
AGE_SPREAD = 17
LONGEST = "over a year"
_NORMAL = NormalDist()


def recorded_answers(clinic: Clinic, patient: Patient, random: Random) -> dict[str, str]:
    reached = _steps_reached(clinic, patient, random)
    answers = {code: _answer(clinic, code, step, random) for code, step in reached.items()}
    onset = _age_at_onset(patient, answers["duration"], random)
    if patient.age - onset > 1:
        answers["duration"] = LONGEST
    blank = {code for code in answers if random.random() < clinic.difficulty.unanswered}
    for order in clinic.orders:
        if random.random() >= (order.prompted if any(reached[code] for code in order.prompts) else order.otherwise):
            blank.update(order.tests)
    person = {"age": str(patient.age), "sex": "female" if patient.is_woman else "male", "age_at_onset": str(onset)}
    return person | {code: answer for code, answer in answers.items() if code not in blank}


def _steps_reached(clinic: Clinic, patient: Patient, random: Random) -> dict[str, int]:
    """A Gaussian copula: findings that share a factor go together, and each keeps its own rate."""
    shown = _presentation(clinic, patient, random)
    factors = {factor: random.gauss(0, 1) for factor in dict.fromkeys(clinic.factor_of.values())}
    factors["age"] = (patient.age - clinic.size.mean_age) / AGE_SPREAD
    overlap, reached = clinic.difficulty.overlap, {}
    for code, ladder in clinic.ladders.items():
        tendency = random.gauss(0, 1)
        if code in clinic.factor_of:
            tendency = overlap * factors[clinic.factor_of[code]] + sqrt(1 - overlap**2) * tendency
        reached[code] = _step(ladder, shown, _NORMAL.cdf(-tendency))
    for code, (implied, answer) in clinic.implies.items():
        if reached[code]:
            reached[implied] = max(reached[implied], clinic.ladders[implied].steps.index(answer))
    return reached


def _presentation(clinic: Clinic, patient: Patient, random: Random) -> dict[str, float]:
    """The diagnoses that the patient looks like, and how strongly."""
    difficulty = clinic.difficulty
    shown = {code: 1 if definite else difficulty.possible_strength for code, definite in patient.diagnoses.items()}
    if random.random() < difficulty.mimics:
        others = [code for code in clinic.diagnoses if code not in shown and patient.age in age_range(clinic, [code])]
        counts = [clinic.diagnoses[code].definite + clinic.diagnoses[code].possible for code in others]
        if others:
            shown[random.choices(others, counts)[0]] = difficulty.mimic_strength
    return shown


def _step(ladder: Ladder, shown: dict[str, float], chance: float) -> int:
    """Of the diagnoses that bear on a finding, the one that makes it likeliest decides."""
    step = 0
    for at, usual in enumerate(ladder.rates[ANYONE]):
        rates = [
            usual + part * (ladder.rates[code][at] - usual) for code, part in shown.items() if code in ladder.rates
        ]
        step += chance < max(rates, default=usual)
    return step


def _answer(clinic: Clinic, code: str, step: int, random: Random) -> str:
    steps = clinic.ladders[code].steps
    if code not in clinic.numbers:
        return steps[step]
    _, highest, places = clinic.numbers[code]
    edges = [round(float(edge) * 10**places) for edge in (*steps, str(highest))]
    return f"{random.randrange(edges[step], edges[step + 1]) / 10**places:.{places}f}"


def _age_at_onset(patient: Patient, duration: str, random: Random) -> int:
    if duration == LONGEST:
        years = 1 + int(random.expovariate(1 / 4))
    else:
        years = int(duration == "3 to 12 months" and random.random() < 0.5)
    onset = max(patient.age - years, min(patient.age // 2 + 1, patient.age - 1))
    if JUVENILE in patient.diagnoses and onset >= ADULT_ONSET:
        return random.randrange(8, ADULT_ONSET)
    return max(onset, ADULT_ONSET) if RHEUMATOID in patient.diagnoses else onset
