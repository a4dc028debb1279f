from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import escape
from unfold.widgets import UnfoldAdminTextInputWidget, UnfoldBooleanSwitchWidget

from inference.cases import DEFINITE, POSSIBLE
from inference.vocabulary import Vocabulary
from kb.actions.cases import delete_cases, note_held_out_access, save_case
from kb.admin.base import KbFilter, KbRowAdmin
from kb.answer_form import PREFIX, answer_fields, given_answers, initial_answers, sections
from kb.case_sets import case_sets, visible_cases
from kb.draft import vocabulary_of
from kb.files.diagnosis_cells import diagnoses_cell
from kb.models import Case
from kb.models.cases import LEARNING
from kb.navigation import list_url

DIAGNOSIS = "diagnosis-"
CERTAINTIES = {"definite": DEFINITE, "possible": POSSIBLE}


def _radios(label: str, choices: dict[str, str], **kwargs: Any) -> forms.ChoiceField:
    widget = forms.RadioSelect(attrs={"class": "choices"})
    return forms.ChoiceField(
        label=label, choices=list(choices.items()), widget=widget, required=False, initial="", **kwargs
    )


class CaseForm(forms.ModelForm[Case]):
    """The admin adds a field for each finding and diagnosis."""

    vocabulary: Vocabulary
    undiagnosed = _radios("If none is ticked", {"": "Not stated", "none": "None of these", "unknown": "Not yet known"})
    reason = forms.CharField(required=False, widget=UnfoldAdminTextInputWidget, help_text="Kept in the history.")

    class Meta:
        model = Case
        fields = ["case_id", "for_prevalence"]
        widgets = {"for_prevalence": UnfoldBooleanSwitchWidget}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        case, self.initial = self.instance, dict(self.initial)
        self.initial |= initial_answers(self.vocabulary, case.answers)
        made = {
            code: sure for code, sure in (case.diagnoses or {}).items() if code in self.vocabulary.diagnosis_by_code
        }
        self.initial |= {
            DIAGNOSIS + code: "definite" if sure == DEFINITE else "possible" for code, sure in made.items()
        }
        if case.pk:
            self.initial |= {
                "set": case.case_set,
                "undiagnosed": "" if made else "unknown" if case.diagnoses is None else "none",
            }

    def clean(self) -> None:
        data, case, vocabulary = self.cleaned_data, self.instance, self.vocabulary
        ticked = {code: CERTAINTIES[c] for code in vocabulary.diagnosis_by_code if (c := data.get(DIAGNOSIS + code))}
        if not ticked and not data.get("undiagnosed"):
            self.add_error("undiagnosed", "Tick a diagnosis, or say why there is none.")
        # What the draft no longer asks stays in the case for the snapshots that do, as does a merged answer's code.
        kept = {code: sure for code, sure in (case.diagnoses or {}).items() if code not in vocabulary.diagnosis_by_code}
        case.diagnoses = kept | ticked if ticked or data.get("undiagnosed") == "none" else None
        answers = (field for field in self if field.name.startswith(PREFIX))
        changed = {f.name: data.get(f.name) for f in answers if f.field.has_changed(f.initial, f.data)}
        case.answers = {code: old for code, old in case.answers.items() if PREFIX + code not in changed}
        case.answers |= given_answers(changed)
        case.case_set = data.get("set", "")


class CaseSetFilter(admin.SimpleListFilter):
    title, parameter_name = "set", "set"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        names = case_sets(request.kb) if request.user.has_perm("kb.open_held_out") else [LEARNING]
        return [(name, name) for name in names]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Case]) -> QuerySet[Case]:
        return queryset.filter(case_set=self.value()) if self.value() else queryset


@admin.register(Case)
class CaseAdmin(KbRowAdmin):
    list_display = ["case_id", "case_set", "diagnosed", "answered", "for_prevalence"]
    list_filter = [KbFilter, CaseSetFilter, "for_prevalence"]
    search_fields = ["case_id"]
    ordering = ["case_id", "kb_id"]
    list_per_page = 50
    change_form_template = "kb/case_form.html"

    @admin.display(description="Diagnoses")
    def diagnosed(self, case: Case) -> str:
        return diagnoses_cell(case.diagnoses)

    @admin.display(description="Answers")
    def answered(self, case: Case) -> int:
        return len(case.answers)

    def get_queryset(self, request: Any) -> QuerySet[Case]:
        return visible_cases(request.user)

    def get_object(self, request: Any, *args: Any, **kwargs: Any) -> Case | None:
        case: Case | None = super().get_object(request, *args, **kwargs)
        if case and case.case_set != LEARNING:
            note_held_out_access(case.kb, request.user, f"Case {case}", case)
        return case

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["case_id"] if obj else []

    def get_fieldsets(self, request: Any, obj: Case | None = None) -> list[Any]:
        vocabulary = vocabulary_of(request.kb)
        return [
            (None, {"fields": ["case_id", "set", "for_prevalence", *(["reason"] if obj else [])]}),
            ("Diagnoses", {"fields": [*(DIAGNOSIS + d.code for d in vocabulary.shown_diagnoses), "undiagnosed"]}),
            *((name, {"fields": [PREFIX + f.code for f in asked]}) for name, asked in sections(vocabulary).items()),
        ]

    def get_form(self, request: Any, obj: Case | None = None, change: bool = False, **kwargs: Any) -> Any:
        vocabulary = vocabulary_of(request.kb)
        fields = answer_fields(vocabulary)
        for finding in vocabulary.asked_findings:
            fields[PREFIX + finding.code].help_text = escape(finding.help_text)
        for diagnosis in vocabulary.diagnoses:
            fields[DIAGNOSIS + diagnosis.code] = _radios(
                str(diagnosis), {"": "No"} | {c: c.title() for c in CERTAINTIES}
            )
        sets = {name: name.capitalize() for name in case_sets(request.kb)}
        if obj and not request.user.has_perm("kb.open_held_out"):
            sets = {LEARNING: sets[LEARNING]}
        fields["set"] = _radios("Set", sets if obj else {"": "Chosen by its id"} | sets)
        form = type("CaseForm", (CaseForm,), {"vocabulary": vocabulary, **fields})
        return super().get_form(request, obj, change, form=form, **kwargs)

    def save_model(self, request: Any, obj: Any, form: Any, change: bool) -> None:
        obj.kb = request.kb
        save_case(obj, user=request.user, reason=form.cleaned_data.get("reason", ""))

    def response_add(self, request: Any, obj: Case, post_url_continue: str | None = None) -> Any:
        may_reopen = visible_cases(request.user).filter(pk=obj.pk).exists()
        return super().response_add(request, obj, None if may_reopen else list_url(obj.kb, "case"))

    def delete_queryset(self, request: Any, queryset: QuerySet[Case]) -> None:
        delete_cases(request.kb, queryset, user=request.user)
