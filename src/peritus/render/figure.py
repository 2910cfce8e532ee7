"""A matplotlib figure that carries the house style with it, and leaves the user's own settings alone."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from threading import RLock
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogFormatter, LogitFormatter, NullFormatter

from peritus.render.layout import FittedLayout
from peritus.render.style import COLOURS, FAINT, INK, MUTED, WIDTH

STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.formatter.useoffset": False,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.7,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    # A fixed height spares matplotlib measuring every tick label to place each title.
    "axes.titley": 1.0,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.hspace": 0.05,
    "figure.constrained_layout.wspace": 0.05,
    "font.sans-serif": ["DejaVu Sans", "Helvetica Neue", "Arial"],
    "font.size": 8.5,
    "grid.color": FAINT,
    "grid.linewidth": 0.7,
    "legend.columnspacing": 1.5,
    "legend.frameon": False,
    "legend.handlelength": 2.5,
    "legend.handletextpad": 0.5,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "savefig.dpi": 200,
    "svg.fonttype": "none",
    "svg.hashsalt": "peritus",
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.color": MUTED,
    "ytick.labelcolor": INK,
}
UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
    "png": {},
}
"""Metadata that keeps each format the same from run to run."""
MOST_VECTOR_POINTS = 1500
"""A mark with more points than this is stored as an image, which keeps a page small and quick."""

# matplotlib keeps its settings in one global table, so threads take turns.
_turn = RLock()


@contextmanager
def _house_style() -> Iterator[None]:
    with _turn, mpl.rc_context():
        # Saving enters this three times over, and matplotlib checks every setting that it is given.
        if mpl.rcParams["svg.hashsalt"] != STYLE["svg.hashsalt"]:
            mpl.rcdefaults()
            mpl.rcParams.update(STYLE)
        yield


class HouseFigure(Figure):
    """Ticks and their labels are made only when a figure is shown, so the style applies then too."""

    pdf_font_type = 42
    """TrueType, whose text can be edited. Type 3 is needed to hold any other kind of font."""

    @classmethod
    def drawn_by(cls, draw: Callable[[HouseFigure], None]) -> HouseFigure:
        with _house_style():
            figure = cls(figsize=(WIDTH, 3.6), layout=FittedLayout())
            draw(figure)
            for axes in figure.axes:
                _label_in_plain_numbers(axes)
                _rasterize_crowds(axes)
        return figure

    def draw(self, renderer: RendererBase) -> None:
        with _house_style():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _house_style(), mpl.rc_context({"pdf.fonttype": self.pdf_font_type}):
            super().savefig(*arguments, **options)

    def as_bytes(self, ending: str) -> bytes:
        """The figure as an SVG, PDF or PNG file, the same on every run."""
        file = BytesIO()
        with _house_style(), warnings.catch_warnings():
            # In SVG the reader's fonts supply what matplotlib's lack. Otherwise `standalone` has said so.
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            # Left to itself, matplotlib would draw everything once just to lay it out.
            if layout := self.get_layout_engine():
                layout.execute(self)
            self.set_layout_engine(None)
            try:
                self.savefig(file, format=ending, metadata=UNDATED[ending])
            finally:
                self.set_layout_engine(layout)
        return file.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.as_bytes("png"), {"width": round(100 * self.get_figwidth())}


def _label_in_plain_numbers(axes: Axes) -> None:
    """Logarithmic axes label themselves in mathtext, which is switched off."""
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(axis.get_major_formatter(), LogFormatter | LogitFormatter):
            axis.set_major_formatter(lambda value, _: f"{value:,.6g}")
        if isinstance(axis.get_minor_formatter(), LogFormatter | LogitFormatter):
            axis.set_minor_formatter(NullFormatter())


def _rasterize_crowds(axes: Axes) -> None:
    for line in axes.lines:
        if len(line.get_xydata()) > MOST_VECTOR_POINTS:  # type: ignore[arg-type]
            line.set_rasterized(True)
    for marks in axes.collections:
        if max(len(marks.get_offsets()), len(marks.get_paths())) > MOST_VECTOR_POINTS:  # type: ignore[arg-type]
            marks.set_rasterized(True)
