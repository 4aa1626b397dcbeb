"""The text properties of an XMP packet."""

from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_PREFIXES = {
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://ns.adobe.com/lightroom/1.0/": "lr",
    "http://www.digikam.org/ns/1.0/": "digiKam",
    "http://ns.adobe.com/exif/1.0/": "exif",
    "http://ns.adobe.com/photoshop/1.0/": "photoshop",
    "http://ns.adobe.com/xap/1.0/": "xmp",
    "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/": "Iptc4xmpCore",
}


def read_xmp(packet: bytes) -> dict[str, list[str]]:
    """Each property's values, under its usual prefix whichever the packet uses.

    Raises:
        SyntaxError, ValueError, LookupError: If the packet is not XML, or defines entities.

    Example:
        >>> read_xmp(b'''<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        ...     <r:Description xmlns:d="http://purl.org/dc/elements/1.1/" d:title="Rex"/>
        ... </r:RDF>''')
        {'dc:title': ['Rex']}
    """
    if packet.startswith(b"<"):
        packet = packet.rstrip(b"\0 \r\n")  # editors pad it, to rewrite it in place
    properties: dict[str, list[str]] = {}
    # Only the top level: deeper descriptions are about faces, history or source files.
    for graph in fromstring(packet.lstrip()).iter(f"{_RDF}RDF"):
        for description in graph.iterfind(f"{_RDF}Description"):
            found = [(tag, [text]) for tag, text in description.items()]
            for tag, texts in found + [(child.tag, _texts(child)) for child in description]:
                namespace, _, name = tag.lstrip("{").partition("}")
                texts = [text.strip() for text in texts if text.strip()]
                if namespace in _PREFIXES and texts:
                    properties.setdefault(f"{_PREFIXES[namespace]}:{name}", []).extend(texts)
    return properties


def _texts(element: Element) -> list[str]:
    """A list's items; of translations, the English one first and then the default."""
    items = element.findall(f"*/{_RDF}li") or [element]
    if element.find(f"{_RDF}Alt") is not None:
        items.sort(key=lambda item: {"en": 0, "x-": 1}.get(item.get(_LANGUAGE, "")[:2].lower(), 2))
    return [item.text or "" for item in items]
