"""Fills in the HTML templates. Every value is escaped, so that users' text stays text."""

from typing import Any


def render(template: str, **values: Any) -> bytes:
    import jinja2  # prediction starts sooner without it

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bernie.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(f"{template}.html.jinja").render(values)
    # A path that is not valid Unicode must not cost a finished run its report.
    return page.encode("utf-8", "backslashreplace")
