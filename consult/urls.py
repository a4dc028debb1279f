from django.urls import path

from consult import views

app_name = "consult"
urlpatterns = [
    path("", views.index, name="index"),
    path("<slug:code>/", views.consult, name="page"),
    path("<slug:code>/<int:number>/result/", views.result, name="result"),
]
