"""Who may do what. A role is a group by name; its permissions live here, so an upgrade needs no migration."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

# None stands for the command line, whose user holds the database anyway.
Actor = User | None


def _all_of(*models: str, app: str = "kb") -> set[str]:
    return {f"{app}.{verb}_{model}" for model in models for verb in ("view", "add", "change", "delete")}


_CLINICIAN = {"kb.consult"}
_EXPERT = (
    _CLINICIAN
    | _all_of("finding", "answer", "diagnosis", "edit")
    | {"kb.view_knowledgebase", "kb.change_knowledgebase", "kb.view_snapshot", "kb.add_snapshot"}
)
_ENGINEER = _EXPERT | _all_of("case") | {"kb.add_knowledgebase", "kb.compare", "kb.publish"}
_HELD_OUT = {"kb.open_held_out"}

ADMINISTRATOR = "Administrator"
ROLES = {
    "Clinician": _CLINICIAN,
    "Expert": _EXPERT,
    "Knowledge engineer": _ENGINEER,
    # Given on its own, since whoever has seen the held-out patients can tune to them.
    "Held-out access": _HELD_OUT,
    ADMINISTRATOR: _ENGINEER | _HELD_OUT | _all_of("knowledgebase") | _all_of("user", app="auth"),
}


_ONCE_FOR_EACH_ROLE = """
SELECT u.*, g.name AS role FROM auth_user u
LEFT JOIN auth_user_groups m ON m.user_id = u.id LEFT JOIN auth_group g ON g.id = m.group_id WHERE u.id = %s
"""


class RoleBackend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        """With their roles, in one query, since every request needs both."""
        rows: list[Any] = list(User.objects.raw(_ONCE_FOR_EACH_ROLE, [user_id]))
        if not (rows and self.user_can_authenticate(rows[0])):
            return None
        rows[0].roles = [row.role for row in rows]
        user: User = rows[0]
        return user

    def get_user_permissions(self, user_obj: Any, obj: Any = None) -> set[str]:
        """Only roles give any, which saves every request a query."""
        return set()

    def get_group_permissions(self, user_obj: Any, obj: Any = None) -> set[str]:
        if not user_obj.is_active or obj is not None:
            return set()
        roles = getattr(user_obj, "roles", None) or user_obj.groups.values_list("name", flat=True)
        return set().union(*(ROLES.get(name, ()) for name in roles))


def may(user: Actor, permission: str) -> bool:
    return user is None or user.has_perm(permission)


def require(user: Actor, permission: str) -> None:
    if not may(user, permission):
        raise PermissionDenied


def name_of(user: Actor) -> str:
    return "command line" if user is None else user.get_username()
