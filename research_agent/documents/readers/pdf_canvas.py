"""What a PDF page shows once it is drawn: not what is cropped, clipped, switched off, covered or of no colour."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pdfminer.encodingdb import EncodingDB
from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdftypes import PDFStream, dict_value, list_value, resolve1
from pdfminer.psparser import literal_name
from pdfminer.utils import Matrix, apply_matrix_pt, apply_matrix_rect, mult_matrix

from research_agent.documents.readers.pdf_lines import DESCENT, Box, Glyph
from research_agent.documents.readers.pdf_strokes import Bands
from research_agent.documents.readers.symbols import as_drawn, is_symbol_font

UNKNOWN = "\ufffd"
_STRING_OR_PATH = re.compile(
    rb"(\((?:[^()\\]|\\.|\([^()]*+\))*+\))|(?<=\s)((?:(?:[-.\d]++\s++){2,6}+(?:[mlcvy]|re)\s++(?:h\s++)?)++)", re.DOTALL
)
_MAX_PATHS = 5000  # in one stream; the rest are taken to be a drawing
_MAX_PATH_WORDS = 3000
_STAND_INS = ("OpenSymbol", "StandardSymbolsPS", "StandardSymL")  # for Symbol; they have no Latin letters
_THIN = 2.5  # points
_UNREADABLY_SMALL = 0.5
_EVERYWHERE = Box(-math.inf, -math.inf, math.inf, math.inf)
_WHITE = (1.0, 1.0, 1.0)
_Colour = tuple[float, ...] | None  # None for a picture, a pattern or anything else that is not known


@dataclass(frozen=True)
class _Pen:
    clip: Box
    is_shaped: bool = False  # the real clip is not the whole of its box
    alpha: float = 1
    is_blended: bool = False


class _Fill(NamedTuple):
    box: Box
    colour: _Colour
    glyphs_before: int


class Canvas(PDFTextDevice):
    def __init__(self, resources: PDFResourceManager, layers_off: set[int]) -> None:
        super().__init__(resources)
        self.layers_off = layers_off
        self.page = _EVERYWHERE
        self.matrix: Matrix = (1, 0, 0, 1, 0, 0)
        self.pen = _Pen(_EVERYWHERE)
        self.marked_off: list[bool] = []
        self.strokes: list[Box] = []
        self.picture_share = 0.0
        self.fills: list[_Fill] = []
        self.glyphs: list[Glyph] = []
        self._colours: list[_Colour] = []
        self._invisible: list[Glyph] = []
        self._outer_pens: list[_Pen] = []
        self._render_mode = 0
        self._ink: _Colour = None

    def begin_page(self, page: Any, ctm: Matrix) -> None:
        self.matrix = ctm
        self.page = Box(*apply_matrix_rect(ctm, page.mediabox))
        cropped = self.page.within(Box(*apply_matrix_rect(ctm, page.cropbox)))
        self.page = cropped if cropped.area else self.page
        self.pen = _Pen(self.page)

    def seen_glyphs(self) -> tuple[list[Glyph], bool]:
        """The glyphs that can be seen, and whether they are instead the invisible text that a scanner added."""
        bands = Bands(self.glyphs if self.fills else [])
        grounds: list[_Colour] = [_WHITE] * len(self.glyphs)
        covered = set()
        for box, colour, glyphs_before in self.fills:
            for n in bands.inside(box):
                if n >= glyphs_before or colour is None:
                    grounds[n] = colour
                elif box.within(own := Box(*self.glyphs[n][1:5])).area >= 0.7 * own.area:
                    covered.add(n)
        inks = zip(self.glyphs, self._colours, grounds, strict=True)
        seen = [glyph for n, (glyph, ink, ground) in enumerate(inks) if n not in covered and _differ(ink, ground)]
        if self.picture_share > 0.5 and len(self._invisible) > len(seen):
            return self._invisible + seen, True
        return seen, False

    def begin_figure(self, name: str, bbox: Any, matrix: Matrix) -> None:
        assert self.ctm
        self._outer_pens.append(self.pen)
        box = Box(*apply_matrix_rect(mult_matrix(matrix, self.ctm), tuple(map(resolve1, bbox))))
        self.pen = replace(self.pen, clip=self.pen.clip.within(box))

    def end_figure(self, name: str) -> None:
        self.pen = self._outer_pens.pop()

    def render_image(self, name: str, stream: PDFStream) -> None:
        self.picture_share += self.pen.clip.area / (self.page.area or 1)
        self.tint(self.pen.clip)

    def tint(self, box: Box, colour: _Colour = None) -> None:
        if not any(self.marked_off) and len(self.fills) < 4 * _MAX_PATHS:
            self.fills.append(_Fill(box.within(self.pen.clip), colour, len(self.glyphs)))

    def paint_path(self, graphicstate: Any, stroke: bool, fill: bool, evenodd: bool, path: Any) -> None:
        shapes = self.shapes(path)
        for points in [] if any(self.marked_off) else shapes:
            box = _around(points)
            if stroke:
                sides = (_around(pair) for pair in itertools.pairwise(points))
                self.strokes += [side for side in sides if _thickness(side) < 0.5]
            if fill and _thickness(box) < _THIN:
                self.strokes.append(box)
            elif fill:
                is_solid = self.pen.alpha == 1 and not self.pen.is_shaped and len(shapes) == 1 and _is_box(points)
                self.tint(box, self._colour(graphicstate) if is_solid else None)

    def clip(self, path: Any) -> None:
        if shapes := self.shapes(path):
            box = _around([point for points in shapes for point in points])
            is_shaped = self.pen.is_shaped or len(shapes) > 1 or not _is_box(shapes[0])
            self.pen = replace(self.pen, clip=self.pen.clip.within(box), is_shaped=is_shaped)

    def shapes(self, path: Any) -> list[list[tuple[float, float]]]:
        assert self.ctm
        shapes: list[list[tuple[float, float]]] = []
        for operator, *numbers in path:
            if operator == "m" or not shapes:
                shapes.append([])
            points = [apply_matrix_pt(self.ctm, point) for point in zip(numbers[::2], numbers[1::2], strict=True)]
            shapes[-1] += shapes[-1][:1] if operator == "h" else points
        return [points for points in shapes if len(points) > 1]

    def render_string(self, textstate: Any, seq: Any, ncs: Any, graphicstate: Any) -> None:
        self._render_mode = textstate.render
        self._ink = self._colour(graphicstate) if textstate.render == 0 else None
        super().render_string(textstate, seq, ncs, graphicstate)

    def render_char(
        self,
        matrix: Matrix,
        font: Any,
        fontsize: float,
        scaling: float,
        rise: float,
        cid: int,
        ncs: Any,
        graphicstate: Any,
    ) -> float:
        text, width = _character(font, cid), font.char_width(cid)
        if not width and is_symbol_font(str(font.fontname)):  # pdfminer looked for the width of a Latin letter
            width = font.widths.get(text, 550) / 1000
        advance: float = width * fontsize * scaling
        if font.is_vertical():
            across, down = font.char_disp(cid)
            left = -fontsize * (0.5 if across is None else across / 1000)
            top = rise + fontsize * (1 - down / 1000)
            outline = (left, top + advance, left + fontsize, top)
        else:
            outline = (0, rise - DESCENT * fontsize, advance, rise + (1 - DESCENT) * fontsize)
        glyph = _placed(text, outline, matrix, len(self.glyphs))
        glyph = glyph._replace(is_vertical=True) if font.is_vertical() else glyph
        is_tiny = max(glyph.height, glyph.right - glyph.left) < _UNREADABLY_SMALL and font.hscale == 0.001
        if self.pen.clip.holds(*glyph.centre) and not is_tiny and not any(self.marked_off):
            if self._render_mode == 3 or (self.pen.alpha == 0 and self._render_mode == 0):
                self._invisible.append(glyph._replace(order=len(self._invisible)))
            else:
                self.glyphs.append(glyph)
                self._colours.append(self._ink)
        return advance

    def _colour(self, state: Any) -> _Colour:
        # pdfminer does not hand colours down into a figure.
        if (
            self.pen.is_blended
            or self._outer_pens
            or not state.ncs.name.startswith(("DeviceC", "DeviceG", "DeviceR", "ICC"))
        ):
            return None
        parts = state.ncolor if isinstance(state.ncolor, tuple) else (state.ncolor,) * 3
        if not all(isinstance(part, int | float) for part in parts):
            return None
        return tuple((1 - part) * (1 - parts[3]) for part in parts[:3]) if len(parts) == 4 else parts


def _placed(text: str, outline: tuple[float, float, float, float], matrix: Matrix, order: float) -> Glyph:
    """The glyph that `outline` becomes on the page. One at an odd angle keeps its own width and height."""
    a, b, c, d, e, f = matrix
    left, bottom, right, top = a * outline[0] + e, d * outline[1] + f, a * outline[2] + e, d * outline[3] + f
    if not (b or c) and left <= right and bottom <= top:  # as nearly all are
        return Glyph(text, left, bottom, right, top, order)
    box = Box(*apply_matrix_rect(matrix, outline))
    sign = -1 if outline[2] < outline[0] else 1
    angle = math.degrees(math.atan2(sign * b, sign * a))
    turn = round(angle / 90) * 90
    if abs(angle - turn) > 5:
        turn = round(angle)
        x, y = (box.left + box.right) / 2, (box.bottom + box.top) / 2
        across, up = abs(outline[2] - outline[0]) * math.hypot(a, b), abs(outline[3] - outline[1]) * math.hypot(c, d)
        box = Box(x - across / 2, y - up / 2, x + across / 2, y + up / 2)
    return Glyph(text, *box, order, turn % 360)


class Painter(PDFPageInterpreter):
    """Adds the operators that pdfminer passes over."""

    device: Canvas

    def init_state(self, ctm: Matrix) -> None:
        super().init_state(ctm)
        self._pens: list[_Pen] = []

    def execute(self, streams: Sequence[object]) -> None:
        """Most of the time on a page with a chart goes to parsing its lines and curves, so cut those first."""
        for stream in map(resolve1, streams):
            if isinstance(stream, PDFStream):
                stream.data = _simplified(stream.get_data())
        super().execute(streams)

    def do_crowded(self) -> None:
        self.device.fills.append(_Fill(_EVERYWHERE, None, 0))

    def do_q(self) -> None:
        super().do_q()
        self._pens.append(self.device.pen)

    def do_Q(self) -> None:
        super().do_Q()
        if self._pens:
            self.device.pen = self._pens.pop()

    def do_W(self) -> None:
        self.device.clip(self.curpath)

    do_W_a = do_W

    def do_F(self) -> None:
        self.do_f()

    def do_sh(self, name: object) -> None:
        self.device.tint(_EVERYWHERE)

    def do_gs(self, name: Any) -> None:
        state, pen = dict_value(self._resource("ExtGState", name)), self.device.pen
        modes = [literal_name(resolve1(state[key])) for key in ("BM", "SMask") if key in state]
        is_blended = pen.is_blended or any(mode not in ("Normal", "Compatible", "None") for mode in modes)
        self.device.pen = replace(pen, alpha=resolve1(state.get("ca", pen.alpha)), is_blended=is_blended)

    def do_BMC(self, tag: Any) -> None:
        self.device.marked_off.append(False)

    def do_BDC(self, tag: Any, props: Any) -> None:
        self.device.marked_off.append(literal_name(tag) == "OC" and self._is_off(self._resource("Properties", props)))

    def do_EMC(self) -> None:
        del self.device.marked_off[-1:]

    def do_Do(self, xobjid_arg: Any) -> None:
        figure = resolve1(self._resource("XObject", xobjid_arg))
        if not (isinstance(figure, PDFStream) and self._is_off(figure.get("OC"))):
            super().do_Do(xobjid_arg)
            self.device.set_ctm(self.ctm)

    def _resource(self, kind: str, name: Any) -> Any:
        return dict_value(dict_value(self.resources).get(kind)).get(literal_name(name))

    def _is_off(self, layer: Any) -> bool:
        members = dict_value(layer).get("OCGs", layer)
        layers = list_value(members) or [members]
        return all(getattr(each, "objid", None) in self.device.layers_off for each in layers)


def _simplified(content: bytes) -> bytes:
    """Straight paths stay. Any other becomes its diagonal, or nothing if it is only outlined."""
    count = itertools.count()

    def shorter(found: re.Match[bytes]) -> bytes:
        if found[1]:
            return found[1]
        words = found[2].split()
        numbers = [word for word in words if not word.isalpha()]
        xs, ys = numbers[::2], numbers[1::2]
        bends = sum(a != b and c != d for (a, b), (c, d) in zip(*map(itertools.pairwise, (xs, ys)), strict=False))
        is_curved = not {b"c", b"v", b"y"}.isdisjoint(words)
        is_straight = b"re" in words or (not is_curved and bends < words.count(b"m"))
        if not is_straight and content[found.end() : found.end() + 1] in b"Ss":
            return b""
        if (n := next(count)) >= _MAX_PATHS or len(words) > _MAX_PATH_WORDS:
            return b"crowded " if n <= _MAX_PATHS else b""
        if is_straight:
            return found[2]
        try:
            across, up = list(map(float, xs)), list(map(float, ys))
        except ValueError:
            return b""
        return b"%f %f m %f %f l " % (min(across), min(up), max(across), max(up))

    return _STRING_OR_PATH.sub(shorter, content)


def _character(font: Any, cid: int) -> str:
    try:
        text = str(font.to_unichr(cid))
    except PDFUnicodeNotDefined:
        text = UNKNOWN
    name = str(font.fontname)
    if text.isascii() and text.isalpha() and name.endswith(_STAND_INS):
        return as_drawn(text, "Symbol")
    if not is_symbol_font(name):
        return UNKNOWN if text == "\x00" else text
    # Where the font does not say what it draws, pdfminer has guessed at Latin letters.
    if not font.is_multibyte() and not font.unicode_map and _is_latin_guess(font, cid):
        return as_drawn(chr(cid), name)
    return as_drawn(text, name) if text.isascii() or "\uf020" <= text <= "\uf0ff" else text


def _is_latin_guess(font: Any, cid: int) -> bool:
    return bool(font.cid2unicode.get(cid) in (None, EncodingDB.std2unicode.get(cid), EncodingDB.win2unicode.get(cid)))


def _differ(ink: _Colour, ground: _Colour) -> bool:
    return ink is None or ground is None or any(abs(a - b) > 0.02 for a, b in zip(ink, ground, strict=False))


def _around(points: Sequence[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _thickness(box: Box) -> float:
    return min(box.right - box.left, box.top - box.bottom)


def _is_box(points: list[tuple[float, float]]) -> bool:
    return len(points) in (4, 5, 6) and all(_thickness(_around(pair)) < 0.1 for pair in itertools.pairwise(points))
