from django.urls import include, path

from kb.views import checks, derived, files, overview, rules, snapshots, weight_editor, weights

app_name = "kb"
pages = [
    path("", overview.overview, name="overview"),
    path("history/", overview.history, name="history"),
    path("progress/<slug:kind>/<int:number>/", overview.progress, name="progress"),
    path("import/<slug:what>/", files.import_file, name="import"),
    path("export/<slug:what>.<slug:ending>", files.export_file, name="export"),
    path("impact/", overview.draft_impact, name="draft_impact"),
    path("weights/", weights.heat_map, name="weights"),
    path("weights/diagnosis/<slug:diagnosis>/", weights.by_diagnosis, name="diagnosis_weights"),
    path("weights/finding/<slug:finding>/", weights.by_finding, name="finding_weights"),
    path("weights/finding/<slug:finding>/bands/", weights.bands, name="bands"),
    path("weights/editor/", weight_editor.editor, name="weight_editor"),
    path("weights/preview/", weight_editor.preview, name="weight_preview"),
    path("weights/save/", weight_editor.save, name="save_weight"),
    path("revert/<slug:edit>/", weight_editor.revert, name="revert"),
    path("rules/", rules.rules, name="rules"),
    path("rules/preview/", rules.preview, name="rule_preview"),
    path("rules/excluded.csv", rules.excluded_cases, name="excluded_cases"),
    path("derived/", derived.listing, name="derived"),
    path("derived/new/", derived.edit, name="new_derived"),
    path("derived/preview/", derived.preview, name="derived_preview"),
    path("derived/finding/<slug:finding>/", derived.edit, name="derived"),
    path("checks/", checks.checks, name="checks"),
    path("checks/edit/", checks.edit, name="edit_check"),
    path("review/", checks.review_list, name="review"),
    path("snapshots/", snapshots.timeline, name="snapshots"),
    path("snapshots/take/", snapshots.take, name="take_snapshot"),
    path("snapshots/<int:number>/", snapshots.report, name="snapshot"),
    path("snapshots/<int:number>/publish/", snapshots.publish, name="publish"),
    path("snapshots/<int:number>/document.json", snapshots.document, name="document"),
]
urlpatterns = [path("<slug:code>/", include(pages))]
