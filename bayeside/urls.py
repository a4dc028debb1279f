from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from consult import api
from consult.tokens import tokens

# Here rather than at start-up, so that commands do not wait for the admin to load.
admin.autodiscover()

handler404 = api.not_found

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("kb/", include("kb.urls")),
    path("api/", api.urls),
    path("tokens/", tokens, name="tokens"),
    path("consult/", include("consult.urls")),
]
