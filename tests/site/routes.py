"""Every route, who may use it, and an ordinary request for it."""

from dataclasses import dataclass

ADMINISTRATOR = {"administrator", "superuser"}
TRUSTED = ADMINISTRATOR | {"engineer with held-out access"}
ENGINEER = TRUSTED | {"engineer"}
EXPERT = ENGINEER | {"expert"}
CLINICIAN = EXPERT | {"clinician"}
LOGGED_IN = CLINICIAN | {"no role", "held-out access alone"}
ANYONE = LOGGED_IN | {"stranger"}
NOBODY = set()


@dataclass(frozen=True)
class Visit:
    route: str
    allowed: set
    address: str
    posted: dict | None = None


def _kb(route, allowed, address=None, posted=None):
    return Visit(f"kb/<slug:code>/{route}", allowed, f"/kb/clinic/{address or route}", posted)


def _snapshot(ending, allowed, posted=None):
    return _kb(f"snapshots/<int:number>/{ending}", allowed, f"snapshots/{{live}}/{ending}", posted)


def _plain(route, allowed, posted=None):
    return Visit(route, allowed, f"/{route}", posted)


def _model(path, key, allowed, adds, deletes):
    for ending, who in (("", LOGGED_IN), ("change/", allowed), ("history/", allowed), ("delete/", deletes)):
        # With no ending it only leads on to the change page.
        yield Visit(f"admin/{path}/<path:object_id>/{ending}", who, f"/admin/{path}/{{{key}}}/{ending}")
    yield Visit(f"admin/{path}/add/", adds, f"/admin/{path}/add/?_changelist_filters=kb%3Dclinic")


def _api(route, allowed, posted=None):
    address = f"/api/knowledge-bases/clinic/{route.replace('<int:number>', '{live}')}"
    return Visit(f"api/knowledge-bases/<code>/{route}", allowed, address, posted)


FILES = dict.fromkeys(["findings", "answers", "diagnoses", "overrides", "rules", "literature"], EXPERT)
WEIGHT = {"finding": "fever", "answer": "yes", "diagnosis": "gout", "value": "2", "reason": "Why"}
RULE = {"text": "if age_at_onset < 50 then exclude ra", "reason": "Why"}
ANSWERS = {"answer-fever": "yes", "answer-age_at_onset": "40", "answer-extra1": "plain", "focus": "ra"}
COMPARE = "snapshots/compare/<int:a>/<int:b>/"
VISITS = [
    _plain("", LOGGED_IN),
    _plain("admin/", LOGGED_IN),
    _plain("admin/login/", ANYONE),
    _plain("admin/logout/", LOGGED_IN, {}),
    _plain("admin/password_change/", LOGGED_IN),
    _plain("admin/password_change/done/", LOGGED_IN),
    _plain("admin/jsi18n/", LOGGED_IN),
    Visit("admin/^(?P<app_label>kb|auth)/$", LOGGED_IN, "/admin/kb/"),
    Visit("admin/(?P<url>.*)$", NOBODY, "/admin/nothing/"),
    _plain("admin/kb/knowledgebase/", LOGGED_IN),
    *_model("kb/knowledgebase", "kb", EXPERT, ENGINEER, ADMINISTRATOR),
    *_model("kb/finding", "finding", EXPERT, EXPERT, EXPERT),
    *_model("kb/diagnosis", "diagnosis", EXPERT, EXPERT, EXPERT),
    *_model("kb/case", "case", ENGINEER, ENGINEER, ENGINEER),
    *_model("kb/case", "held_out", TRUSTED, ENGINEER, TRUSTED),
    *_model("auth/user", "user", ADMINISTRATOR, ADMINISTRATOR, ADMINISTRATOR),
    *(Visit(f"admin/kb/{name}/", EXPERT, f"/admin/kb/{name}/?kb=clinic") for name in ("finding", "diagnosis")),
    Visit("admin/kb/case/", ENGINEER, "/admin/kb/case/?kb=clinic"),
    _plain("admin/auth/user/", ADMINISTRATOR),
    Visit("admin/auth/user/<id>/password/", ADMINISTRATOR, "/admin/auth/user/{user}/password/"),
    *(_kb(route, EXPERT) for route in ("", "history/", "impact/", "weights/", "review/", "snapshots/", "feedback/")),
    *(_kb(route, EXPERT) for route in ("literature/", "literature/edit/", "rules/", "derived/", "derived/new/")),
    *(_kb(route, EXPERT) for route in ("checks/", "checks/edit/", "pages/", "pages/edit/", "outcomes/")),
    _kb("progress/<slug:kind>/<int:number>/", EXPERT, "progress/learn/0/"),
    _kb("import/cases/", ENGINEER),
    _kb("import/cases/<uuid:upload>/", ENGINEER, "import/cases/{upload}/"),
    _kb("import/cases/undo/", ENGINEER, posted={}),
    _kb("import/cases/empty.xlsx", EXPERT),
    *(_kb("import/<slug:what>/", who, f"import/{what}/") for what, who in FILES.items()),
    *(
        _kb("export/<slug:what>.<slug:ending>", who, f"export/{what}.{ending}")
        for what, who in (FILES | {"cases": ENGINEER}).items()
        for ending in ("csv", "xlsx")
    ),
    _kb("cases/<int:pk>/erase/", ENGINEER, "cases/{case}/erase/"),
    _kb("cases/<int:pk>/erase/", TRUSTED, "cases/{held_out}/erase/"),
    _kb("weights/diagnosis/<slug:diagnosis>/", EXPERT, "weights/diagnosis/ra/"),
    *(_kb("weights/finding/<slug:finding>/", EXPERT, f"weights/finding/{f}/") for f in ("age_at_onset", "extra1")),
    _kb("weights/finding/<slug:finding>/bands/", EXPERT, "weights/finding/age_at_onset/bands/", {"edges": "16"}),
    _kb("weights/editor/", EXPERT, "weights/editor/?finding=fever&answer=yes&diagnosis=ra"),
    _kb("weights/preview/", EXPERT, posted=WEIGHT),
    _kb("weights/save/", EXPERT, posted=WEIGHT),
    _kb("revert/<slug:edit>/", EXPERT, "revert/{edit}/", {}),
    _kb("rules/", EXPERT, posted=RULE),
    _kb("rules/preview/", EXPERT, posted=RULE),
    _kb("rules/excluded.csv", EXPERT, "rules/excluded.csv?text=if+not+fever+then+exclude+ra"),
    _kb("derived/preview/", EXPERT, posted={"name": "Hot", "formula": "fever", "criteria_for": "ra"}),
    _kb("derived/finding/<slug:finding>/", EXPERT, "derived/finding/criteria1/"),
    _kb("checks/from-feedback/<int:feedback>/", EXPERT, "checks/from-feedback/{feedback}/"),
    _kb("pages/edit/", EXPERT, "pages/edit/?number=1"),
    _kb("pages/preview/", EXPERT, posted={"number": "1", "title": "Title"}),
    _kb("outcomes/from-cases/", EXPERT, posted={"diagnosis": "ra"}),
    _kb("feedback/<int:pk>/close/", EXPERT, "feedback/{feedback}/close/", {}),
    _kb("snapshots/take/", EXPERT, posted={}),
    *(_snapshot(ending, EXPERT) for ending in ("", "report.html", "tables.csv", "document.json")),
    _kb("snapshots/<int:number>/charts/<slug:diagnosis>/", EXPERT, "snapshots/{live}/charts/ra/"),
    _snapshot("predictions.csv", TRUSTED),
    _snapshot("review/", EXPERT, {"note": "No"}),
    _snapshot("restore/", EXPERT, {}),
    _kb("snapshots/<int:number>/publish/", ENGINEER, "snapshots/1/publish/"),
    _kb("snapshots/compare/", ENGINEER, "snapshots/compare/?a=1&b=2"),
    _kb(COMPARE, ENGINEER, "snapshots/compare/1/{live}/"),
    _kb(f"{COMPARE}edits/", ENGINEER, "snapshots/compare/1/{live}/edits/"),
    _kb(f"{COMPARE}case/<int:pk>/", ENGINEER, "snapshots/compare/1/{live}/case/{case}/"),
    _kb(f"{COMPARE}case/<int:pk>/", TRUSTED, "snapshots/compare/1/{live}/case/{held_out}/"),
    _plain("tokens/", CLINICIAN),
    _plain("consult/", CLINICIAN),
    Visit("consult/<slug:code>/", CLINICIAN, "/consult/clinic/"),
    Visit("consult/<slug:code>/<int:number>/result/", CLINICIAN, "/consult/clinic/{live}/result/", ANSWERS),
    Visit("consult/<slug:code>/<int:number>/result/", EXPERT, "/consult/clinic/1/result/", ANSWERS),
    Visit(
        "consult/<slug:code>/<int:number>/feedback/", CLINICIAN, "/consult/clinic/{live}/feedback/", {"comment": "Hm"}
    ),
    Visit("consult/<slug:code>/pages/", CLINICIAN, "/consult/clinic/pages/"),
    Visit("consult/<slug:code>/pages/<int:number>", CLINICIAN, "/consult/clinic/pages/1"),
    _plain("api/", NOBODY),
    _plain("api/docs", LOGGED_IN),
    _plain("api/openapi.json", LOGGED_IN),
    _plain("api/knowledge-bases", CLINICIAN),
    _api("questions", CLINICIAN),
    _api("consultation", CLINICIAN, {"answers": {"fever": "yes"}}),
    _api("predictions", CLINICIAN, {"patients": [{"fever": "yes"}]}),
    _api("predictions", EXPERT, {"patients": [{"fever": "yes"}], "snapshot": 1}),
    *(_api(route, EXPERT) for route in ("snapshots", "snapshots/<int:number>", "snapshots/<int:number>/evaluation")),
]


def send(client, visit, blanks, posted=None):
    address, posted = visit.address.format(**blanks), visit.posted if posted is None else posted
    if posted is None:
        return client.get(address)
    return client.post(address, posted, **({"content_type": "application/json"} if "/api/" in address else {}))
