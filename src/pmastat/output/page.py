"""Self-contained HTML pages."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from pmastat import __version__
from pmastat.output.terminal import percent
from pmastat.output.view import View

TEMPLATES = Environment(
    loader=PackageLoader("pmastat.output"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["version"] = __version__
MAX_PAGE_CELLS = 200_000


def view_html(view: View) -> str:
    """A page with a view's notes, figure and rows."""
    frame = view.frame()
    shown = frame.head(MAX_PAGE_CELLS // frame.shape[1])
    percentages = [name for name in shown.columns if name in view.percent]
    shown = shown.assign(**{name: shown[name].map(percent) for name in percentages})
    shown = shown.rename(columns={name: f"{name} (%)" for name in percentages})
    return TEMPLATES.get_template("view.html").render(
        title=view.title,
        notes=view.notes,
        image=_image(view),
        table=shown.to_html(index=False, border=0, na_rep="", float_format="{:.4g}".format),
        hidden_rows=len(frame) - len(shown),
    )


def _image(view: View) -> str | None:
    if view.figure is None:
        return None
    from pmastat.output.plots.saving import image_address  # loads Matplotlib

    return image_address(view.figure())
