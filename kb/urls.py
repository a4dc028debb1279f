from django.urls import include, path

from kb.views import files, overview, rules, snapshots, weights

app_name = "kb"
pages = [
    path("", overview.overview, name="overview"),
    path("history/", overview.history, name="history"),
    path("progress/<slug:kind>/", overview.progress, name="progress"),
    path("import/<slug:what>/", files.import_file, name="import"),
    path("export/<slug:what>.<slug:ending>", files.export_file, name="export"),
    path("weights/", weights.weights, name="weights"),
    path("weights/diagnosis/<slug:diagnosis>/", weights.weights, name="weights"),
    path("weights/diagnosis/<slug:diagnosis>/edit/", weights.edit, name="edit_weight"),
    path("rules/", rules.rules, name="rules"),
    path("rules/<int:pk>/remove/", rules.remove, name="remove_rule"),
    path("snapshots/", snapshots.timeline, name="snapshots"),
    path("snapshots/take/", snapshots.take, name="take_snapshot"),
    path("snapshots/<int:number>/", snapshots.report, name="snapshot"),
    path("snapshots/<int:number>/publish/", snapshots.publish, name="publish"),
    path("snapshots/<int:number>/document.json", snapshots.document, name="document"),
]
urlpatterns = [path("<slug:code>/", include(pages))]
