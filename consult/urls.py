from django.urls import path

from consult import reference, views

app_name = "consult"
urlpatterns = [
    path("", views.index, name="index"),
    path("<slug:code>/", views.consult, name="page"),
    path("<slug:code>/<int:number>/result/", views.result, name="result"),
    path("<slug:code>/<int:number>/feedback/", views.feedback, name="feedback"),
    path("<slug:code>/pages/", reference.contents, name="contents"),
    # With no closing slash, a page's link to "12" leads to page 12.
    path("<slug:code>/pages/<int:number>", reference.reference, name="reference"),
]
