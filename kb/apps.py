from django.apps import AppConfig
from django.contrib.admin.apps import SimpleAdminConfig


class KbConfig(AppConfig):
    default = True
    name = "kb"
    verbose_name = "Knowledge"


class AdminConfig(SimpleAdminConfig):
    default = False
    default_site = "kb.site.Site"
