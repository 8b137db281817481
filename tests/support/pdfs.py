"""Small PDFs, written by hand so that a test decides where each line stands."""

import zlib

_CID_FONT = (
    "<< /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-{} /DescendantFonts [<< /Subtype /CIDFontType0 "
    "/BaseFont /HeiseiMin-W3 /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> "
    "/FontDescriptor << /FontBBox [0 -120 1000 880] >> /W [1 632 500] >>] >>"
)
_FONTS = (
    "/E << /Subtype /Type1 /BaseFont /Courier >> /S << /Subtype /Type1 /BaseFont /Symbol >> "
    f"/H {_CID_FONT.format('H')} /V {_CID_FONT.format('V')}"
)


def page(*lines, vertical=False):
    """The drawing commands for these lines, one after the other."""
    commands = []
    for n, line in enumerate(lines):
        font = "V" if vertical else "E" if line.isascii() else "H"
        x, y = (500 - 15 * n, 700) if vertical else (50, 700 - 15 * n)
        code = line.encode("ascii" if font == "E" else "utf_16_be").hex()
        commands.append(f"BT /{font} 10 Tf {x} {y} Td <{code}> Tj ET")
    return "\n".join(commands).encode()


def text(x, y, words, size=10, font="H"):
    """In the font H, a Japanese character is `size` wide and an ASCII one half of that."""
    code = words.encode("utf_16_be" if font in "HV" else "latin_1").hex()
    return f"BT /{font} {size} Tf {x} {y} Td <{code}> Tj ET\n".encode()


def pdf(*pages, trailer="", packed=False, entries="", resources="", catalog=""):
    """A PDF of these pages' commands; `packed` says that they are deflated already. `entries` are each page's."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>".encode(),
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>".encode(),
    ]
    for n, commands in enumerate(pages):
        stream = commands if packed else zlib.compress(commands)
        settings = f"/MediaBox [0 0 600 800] /Resources << /Font << {_FONTS} >> {resources} >> {entries}"
        objects.append(f"<< /Type /Page /Parent 2 0 R {settings} /Contents {4 + 2 * n} 0 R >>".encode())
        objects.append(b"<< /Filter /FlateDecode /Length %d >>\nstream\n%b\nendstream" % (len(stream), stream))
    data, table = bytearray(b"%PDF-1.4\n"), b""
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    size = len(objects) + 1
    ending = f"trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{len(data)}\n%%EOF\n"
    return bytes(data) + b"xref\n0 %d\n0000000000 65535 f \n" % size + table + ending.encode()
