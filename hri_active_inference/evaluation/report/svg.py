"""Shapes as SVG: inside the page, where they stretch and take its colours, or as a file."""

from collections.abc import Callable, Iterable

from markupsafe import Markup, escape

from .shapes import Colour, Dot, Placed, Shape, Stroke, Text, printable
from .sheet import WIDTH_PX, Sheet

_STRETCHED = 2000  # steps across a panel in the page
_ENDS = {"line": "", "dotted": ' stroke-dasharray="1 4"', "bar": ' stroke-linecap="butt"'}
_LINES = 'fill="none" stroke-linecap="round" stroke-linejoin="round"'

Paint = Callable[[str, Colour], str]  # an attribute that fills or strokes in a colour


def in_page(shapes: Iterable[Shape], height: float) -> Markup:
    def paint(what: str, colour: Colour) -> str:
        return f'class="{what} {colour.name.lower()}"'

    lines, others = [], []
    for shape in shapes:
        if isinstance(shape, Stroke):
            path = shape.spelt("M%.0f %.1f", " %.0f %.1f", shape.x * _STRETCHED, shape.y)
            lines.append(_path(shape, path, paint))
        else:
            others.append(_point(shape, f"{100 * shape.x:.2f}%", paint))
    return Markup(
        f'<svg width="100%" height="{height:g}"><svg viewBox="0 0 {_STRETCHED} {height:g}" '
        f'preserveAspectRatio="none" {_LINES}>{"".join(lines)}</svg>{"".join(others)}</svg>'
    )


def as_file(sheet: Sheet) -> str:
    height = round(sheet.height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH_PX}" height="{height}" '
        f'viewBox="0 0 {WIDTH_PX} {height}" font-family="Helvetica, Arial, sans-serif">\n'
        f"<title>{escape(printable(sheet.title))}</title>\n"
        f'<rect width="{WIDTH_PX}" height="{height}" fill="#fff"/>\n'
        f"{''.join(map(_group, sheet.parts))}</svg>\n"
    )


def _group(part: Placed) -> str:
    def paint(what: str, colour: Colour) -> str:
        return f'{what}="{colour.value}"'

    elements = [
        _path(s, s.spelt("M%.1f %.1f", " %.1f %.1f", s.x * part.width, s.y), paint)
        if isinstance(s, Stroke)
        else _point(s, f"{s.x * part.width:.1f}", paint)
        for s in part.shapes
    ]
    at = f"translate({part.left:.1f} {part.top:.1f})"
    return f'<g transform="{at}" {_LINES}>{"".join(elements)}</g>\n'


def _path(stroke: Stroke, path: str, paint: Paint) -> str:
    look = f'{paint("stroke", stroke.colour)} stroke-width="{stroke.width:g}"{_ENDS[stroke.style]}'
    return f'<path d="{path}" {look}/>' if path else ""


def _point(shape: Dot | Text, x: str, paint: Paint) -> str:
    if isinstance(shape, Dot):
        look = paint("stroke" if shape.hollow else "fill", shape.colour)
        return f'<circle cx="{x}" cy="{shape.y:.1f}" r="{shape.radius:g}" {look}/>'
    at = f'x="{x}" y="{shape.y:.1f}" dx="{shape.dx:g}"'
    if shape.upright:
        at = f'transform="translate({shape.dx:g} {shape.y:.1f}) rotate(-90)"'
    look = f'text-anchor="{shape.anchor}" font-size="{shape.size:g}" {paint("fill", shape.colour)}'
    return f"<text {at} {look}>{escape(printable(shape.text))}</text>"
