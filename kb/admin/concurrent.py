"""Keeping a form that was opened a while ago from undoing a colleague's work."""

from typing import Any

from django import forms


class KeepsColleaguesEdits(forms.BaseForm):
    """Each field posts the value that it was opened with, beside the one it has now."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.show_hidden_initial = not field.widget.is_hidden

    def full_clean(self) -> None:
        clashes = self._reconcile() if self.is_bound else {}
        super().full_clean()
        for name, theirs in clashes.items():
            self.add_error(
                name, f"A colleague has just changed this to “{theirs}”. Save again to replace it with yours."
            )

    def _reconcile(self) -> dict[str, str]:
        """A field that only the colleague changed takes their value. One that both changed is a clash."""
        self.data, clashes = self.data.copy(), {}  # type: ignore[attr-defined]
        for bound in self:
            field, theirs = bound.field, bound.initial
            if bound.html_initial_name not in self.data or field.disabled:
                continue
            opened = self.data[bound.html_initial_name]
            if not field.has_changed(theirs, opened):
                continue
            current = "" if theirs is None else str(theirs)
            if _same(field, opened, bound.data):
                self.data[bound.html_name] = current
            elif field.has_changed(theirs, bound.data):
                clashes[bound.name] = current
            self.data[bound.html_initial_name] = current
        return clashes


def _same(field: forms.Field, one: Any, other: Any) -> bool:
    try:
        return bool(field.to_python(one) == field.to_python(other))
    except forms.ValidationError:
        return False
