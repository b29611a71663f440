"""Self-contained HTML, from templates."""

from pathlib import Path
from typing import Any

import jinja2

from .text import printable, without_folders


def render(template: Path, **values: Any) -> str:
    """Fill a template, which may use `page.html` and `parts.html`. Every value is escaped."""
    loader = jinja2.FileSystemLoader([template.parent, Path(__file__).parent])
    pages = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(printable=printable, without_folders=without_folders)
    return pages.get_template(template.name).render(values)
