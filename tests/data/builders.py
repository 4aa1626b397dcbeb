"""Files as cameras and photo editors write them."""

import io
import struct
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
}


def scene(width=96, height=64):
    """Four quarters of different colour and brightness, so that any turn or flip shows."""
    quarters = np.array([[(220, 30, 30), (30, 200, 30)], [(20, 20, 160), (240, 240, 90)]], np.uint8)
    return Image.fromarray(quarters).resize((width, height), Image.Resampling.NEAREST)


def looks_like(picture, expected):
    assert (picture.mode, picture.size) == ("RGB", expected.size)
    return np.abs(np.asarray(picture, int) - np.asarray(expected.convert("RGB"))).mean() < 6


def encoded(picture, format="JPEG", **options):
    buffer = io.BytesIO()
    picture.save(buffer, format, **options)
    return buffer.getvalue()


def exif(tags, exposure=None):
    block = Image.Exif()
    block.update(tags)
    if exposure:
        block[0x8769] = exposure
    return block.tobytes()


def xmp(**properties):
    """A packet. `dc_subject=[...]` is a list, a dict holds translations, a string is plain."""
    body = ""
    for name, value in properties.items():
        if isinstance(value, dict):
            items = (f'<rdf:li xml:lang="{key}">{escape(v)}</rdf:li>' for key, v in value.items())
            value = f"<rdf:Alt>{''.join(items)}</rdf:Alt>"
        elif isinstance(value, list):
            value = f"<rdf:Bag>{''.join(f'<rdf:li>{escape(v)}</rdf:li>' for v in value)}</rdf:Bag>"
        tag = name.replace("_", ":")
        body += f"<rdf:Description><{tag}>{value}</{tag}></rdf:Description>"
    namespaces = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    return (
        '<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
        f'<rdf:RDF {namespaces}>{body}</rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
    ).encode()


def jpeg(path, iptc=(), **options):
    """A JPEG with `iptc`, pairs of a dataset's number and its bytes."""
    data = encoded(scene(), **options)
    if iptc:
        records = b"".join(struct.pack(">BBBH", 0x1C, 2, n, len(text)) + text for n, text in iptc)
        block = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(records)) + records
        data = data[:2] + b"\xff\xed" + struct.pack(">H", len(block) + 2) + block + data[2:]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def dng(preview=None, orientation=1, packet=b"", bitmap=False):
    """A grey 128 × 96 sensor image, behind a JPEG or bitmap `preview` if one is given."""
    blob = bytearray(b"II*\0\0\0\0\0")

    def store(data):
        blob.extend(data + b"\0" * (len(data) % 2))
        return len(blob) - len(data) - len(data) % 2

    def directory(tags):
        entries = b""
        for tag, value in sorted(tags.items()):
            if isinstance(value, bytes):
                kind, count, data = 2 if value.endswith(b"\0\0\0\0\0") else 1, len(value), value
            elif isinstance(value, tuple):
                kind, count, data = 3, len(value), struct.pack(f"<{len(value)}H", *value)
            else:
                kind, count, data = 4, 1, struct.pack("<I", value)
            data = struct.pack("<I", store(data)) if len(data) > 4 else data.ljust(4, b"\0")
            entries += struct.pack("<HHI", tag, kind, count) + data
        return store(struct.pack("<H", len(tags)) + entries + b"\0\0\0\0")

    def strip(data, width, height):
        return {256: width, 257: height, 273: store(data), 278: height, 279: len(data)}

    camera = {271: b"Maker\0\0\0\0\0", 272: b"Model\0\0\0\0\0", 274: (orientation,)}
    camera |= {306: b"2021:05:06 07:08:09\0\0\0\0\0", 50706: bytes([1, 4, 0, 0])}
    camera |= {700: packet} if packet else {}
    first = strip(np.full((96, 128), 20000, "<u2").tobytes(), 128, 96)
    first |= {254: 0, 258: (16,), 259: (1,), 262: (32803,), 277: (1,)}
    first |= {33421: (2, 2), 33422: bytes([0, 1, 1, 2])}
    if preview:
        sensor = directory(first)
        first = strip(preview.tobytes() if bitmap else encoded(preview), *preview.size)
        first |= {254: 1, 258: (8, 8, 8), 277: (3,), 330: sensor}
        first |= {259: (1,), 262: (2,)} if bitmap else {259: (7,), 262: (6,)}
    blob[4:8] = struct.pack("<I", directory(first | camera))
    return bytes(blob)
