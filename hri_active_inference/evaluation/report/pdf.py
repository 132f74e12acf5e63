"""Sheets as a PDF of vectors and text, with its font embedded."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from matplotlib import get_data_path
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

from .shapes import Dot, Placed, Stroke, Text, printable
from .sheet import WIDTH_PX, Sheet

_POINTS_PER_PX = 0.75
_ANCHORS = {"start": 0.0, "middle": 0.5, "end": 1.0}


@cache
def _font() -> str:
    """DejaVu has Greek and Cyrillic, which PDF's standard fonts lack."""
    file = Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    pdfmetrics.registerFont(ttfonts.TTFont(file.stem, str(file)))
    return file.stem


def write_pdf(sheets: Sequence[Sheet], path: Path) -> None:
    """A page for each sheet. The same sheets give the same bytes."""
    # Compression would write its bytes as text again, in Python, and take longer than the drawing.
    canvas = Canvas(str(path), invariant=True, initialFontName=_font(), pageCompression=False)
    canvas.setTitle(printable(sheets[0].title))
    for sheet in sheets:
        canvas.setPageSize((WIDTH_PX * _POINTS_PER_PX, sheet.height * _POINTS_PER_PX))
        canvas.scale(_POINTS_PER_PX, _POINTS_PER_PX)
        canvas.setLineJoin(1)
        for part in sheet.parts:
            _draw(canvas, part, sheet.height - part.top)
        canvas.showPage()
    canvas.save()


def _draw(canvas: Canvas, part: Placed, top: float) -> None:
    for shape in part.shapes:
        if isinstance(shape, Stroke):
            _stroke(canvas, shape, part, top)
            continue
        x, y = part.left + shape.x * part.width, top - shape.y
        canvas.setFillColor(shape.colour.value)
        if isinstance(shape, Dot):
            canvas.setStrokeColor(shape.colour.value)
            canvas.setLineWidth(1)
            canvas.circle(x, y, shape.radius, stroke=shape.hollow, fill=not shape.hollow)
        else:
            _text(canvas, shape, x + shape.dx, y)


def _stroke(canvas: Canvas, stroke: Stroke, part: Placed, top: float) -> None:
    x, y = part.left + stroke.x * part.width, top - stroke.y
    if path := stroke.spelt("%.1f %.1f m ", "%.1f %.1f l ", x, y):
        canvas.saveState()
        canvas.setStrokeColor(stroke.colour.value)
        canvas.setLineWidth(stroke.width)
        canvas.setLineCap(0 if stroke.style == "bar" else 1)
        if stroke.style == "dotted":
            canvas.setDash(1, 4)
        canvas.addLiteral(path + "S")
        canvas.restoreState()


def _text(canvas: Canvas, shape: Text, x: float, y: float) -> None:
    text = printable(shape.text)
    back = _ANCHORS[shape.anchor] * canvas.stringWidth(text, _font(), shape.size)
    line = canvas.beginText()
    line.setFont(_font(), shape.size)
    line.setTextTransform(
        *((0, 1, -1, 0, x, y - back) if shape.upright else (1, 0, 0, 1, x - back, y))
    )
    line.textOut(text)
    canvas.drawText(line)
