"""A figure on a sheet of its own, with all that a reader needs: title, key, caption and basis."""

import textwrap
from dataclasses import dataclass, field

from .chart import RIGHT_PX, Figure, KeyEntry, Panel
from .shapes import TEXT_PX, Colour, Placed, Shape, Text, printable, short

WIDTH_PX = 680  # 180 mm, the width of a journal's page
SIMULATED = "Simulated data"
_MARGIN_PX, _MARK_PX = 8, 26
_INNER_PX = WIDTH_PX - 2 * _MARGIN_PX
_LETTER_EM = 0.58  # generous, as the reader's own font draws the text
_LINE_EM = 1.35


@dataclass
class Sheet:
    title: str
    height: float = _MARGIN_PX
    parts: list[Placed] = field(default_factory=list)

    def write(self, text: str, colour: Colour = Colour.INK, size: float = TEXT_PX) -> None:
        for line in textwrap.wrap(printable(text), int(_INNER_PX / (_LETTER_EM * size))):
            shape = Text(0, size, line, colour=colour, size=size)
            self.parts.append(Placed(_MARGIN_PX, self.height, _INNER_PX, [shape]))
            self.height += _LINE_EM * size

    def add_key(self, key: list[KeyEntry]) -> None:
        left = float(_MARGIN_PX)
        for entry in key:
            width = _MARK_PX + _LETTER_EM * TEXT_PX * (len(entry.label) + 1)
            if left + width > WIDTH_PX:
                left, self.height = _MARGIN_PX, self.height + _LINE_EM * TEXT_PX
            shapes: list[Shape] = [entry.shape(12), Text(1, 16, entry.label, dx=2)]
            self.parts.append(Placed(left, self.height, _MARK_PX, shapes))
            left += width
        self.height += 24 if key else 4

    def add_row(self, panels: list[Panel], columns: int) -> None:
        cell = _INNER_PX / columns
        for column, panel in enumerate(panels):
            left, width = (
                _MARGIN_PX + column * cell + panel.left_px,
                cell - panel.left_px - RIGHT_PX,
            )
            title = Text(0, -8, short(panel.title, int(width / (_LETTER_EM * TEXT_PX))))
            self.parts.append(Placed(left, self.height + 22, width, [title, *panel.shapes]))
        self.height += 24 + max(panel.height for panel in panels)


def lay_out(figure: Figure, *, simulated: bool) -> Sheet:
    sheet = Sheet(figure.title)
    sheet.write(figure.title, size=14)
    if simulated:
        sheet.write(SIMULATED, Colour.ORANGE)
    sheet.add_key(list(figure.key))
    panels = list(figure.panels)
    columns = 1 if figure.stacked else min(2, len(panels))
    for first in range(0, len(panels), columns):
        sheet.add_row(panels[first : first + columns], columns)
    sheet.height += 6
    sheet.write(f"{figure.basis} {figure.caption}", Colour.MUTED, size=11)
    sheet.height += _MARGIN_PX
    return sheet
