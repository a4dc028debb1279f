"""Making and revoking API tokens."""

from django.http import HttpResponse
from django.views.decorators.cache import never_cache

from consult.models import Token
from kb.roles import require
from kb.views.base import Request, page


@never_cache
def tokens(request: Request) -> HttpResponse:
    """People see their own. An administrator sees everyone's, to be able to revoke one that has leaked."""
    require(request.user, "kb.consult")
    visible = Token.objects.all() if request.user.has_perm("auth.change_user") else request.user.tokens.all()
    secret = ""
    if (revoked := request.POST.get("revoke", "")).isdecimal():
        visible.filter(pk=revoked).delete()
    elif name := request.POST.get("name", "").strip():
        secret = Token.issue(request.user, name)
    return page(request, "consult/tokens.html", "API tokens", tokens=visible.select_related("user"), secret=secret)
