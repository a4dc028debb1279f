"""Numbers and charts, as every page shows them."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt

from evaluation import charts, tables
from kb.actions.edits import stamp

register = template.Library()
register.filter("figure", tables.figure)
register.filter("percent", tables.percent)
register.filter("count", tables.count)
register.filter("ratio", tables.ratio)
register.filter("stamp", stamp)


@register.filter
def signed(value: float, digits: int = 3) -> str:
    return f"{value:+z.{digits}f}".replace("-", "−")


@register.filter
def probability(value: float) -> str:
    """Never rounded to certainty."""
    if not 0.01 <= value <= 0.99:
        return "<1%" if value < 0.01 else ">99%"
    return f"{value:.0%}"


@register.simple_tag
def chart(name: str, *arguments: object) -> str:
    svg: str = getattr(charts, f"{name}_plot")(*arguments)
    return mark_safe(svg)


@register.filter
def range_below(cell: str) -> str:
    """A figure's interval goes under it, to keep a table narrow."""
    value, _, interval = cell.partition(" (")
    return format_html("{}<small>{}</small>", value, interval.rstrip(")")) if " to " in interval else cell


@register.filter
def factor(value: float | None) -> str:
    return tables.NOTHING if value is None else f"× {tables.ratio(max(value, 1e-6))}" if value else "excluded"


@register.filter
def markdown(text: str) -> str:
    """HTML in it stays text, and it has no images, which could come from another host."""
    html: str = MarkdownIt("js-default").disable("image").render(text)
    return mark_safe(html)


@register.filter
def probabilities(ends: list[float]) -> str:
    return " to ".join(dict.fromkeys(map(probability, ends)))
