"""The process that turns one page of a PDF or an image into text."""

import functools
import io
import math
import statistics
from typing import Any

from PIL import Image, ImageOps

from research_agent.documents.readers import limits
from research_agent.documents.readers.ocr import IMAGE_FORMATS
from research_agent.documents.readers.ocr_layout import Found, recognised_text
from research_agent.documents.readers.workers import Message, serve

_LONGEST_PIXELS = 2000  # the engine scales a larger picture down to this
_SURE = 0.9


@functools.cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # The models come with the package, so nothing is downloaded.
    return RapidOCR(params={"Global.use_cls": False, "Global.text_score": 0.0})


def _picture(data: bytes, page: int) -> Image.Image:
    if b"%PDF-" in data[:1024]:
        import pypdfium2

        with pypdfium2.PdfDocument(data) as document:
            sheet = document[page - 1]
            return Image.Image.convert(sheet.render(scale=_LONGEST_PIXELS / max(sheet.get_size())).to_pil(), "RGB")
    with Image.open(io.BytesIO(data), formats=IMAGE_FORMATS) as image:
        image.seek(page - 1)
        if image.width * image.height > limits.MAX_IMAGE_PIXELS:
            raise ValueError(image.size)
        clear = ImageOps.exif_transpose(image).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", clear.size, "white"), clear).convert("RGB")


def _find(picture: Image.Image) -> tuple[float, list[Found]]:
    """How sure the engine is on the whole, and the lines that it is fairly sure of."""
    result = _engine()(picture)
    lines = (
        list(zip(result.boxes.tolist(), result.txts, result.scores, strict=True))
        if getattr(result, "txts", None)
        else []
    )
    if not lines:
        return 1, []
    found = [Found(text if score >= 0.5 else "\ufffd", corners) for corners, text, score in lines if text.strip()]
    sureness = statistics.fmean([score for *_, score in lines], [math.dist(box[0], box[2]) for box, *_ in lines])
    return sureness, found if sureness >= 0.5 else []


def _answer(data: bytes, page: int) -> Message:
    try:
        picture = _picture(data, page)
        darkest, lightest = picture.convert("L").getextrema()
        if darkest == lightest:
            return {"text": ""}
        sureness, found = _find(picture)
        for turn in (180, 90, 270):  # a page that was scanned upside down or sideways
            if sureness < _SURE:
                other = _find(picture.rotate(turn, expand=True))
                sureness, found = other if other[1] and other[0] > sureness + 0.05 else (sureness, found)
        return {"text": recognised_text(found)}
    except Exception:  # of every kind, from three libraries
        return {"error": "failed"}


if __name__ == "__main__":
    serve(_answer)
