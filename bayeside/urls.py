from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

# Here rather than at start-up, so that commands do not wait for the admin to load.
admin.autodiscover()

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("kb/", include("kb.urls")),
    path("consult/", include("consult.urls")),
]
