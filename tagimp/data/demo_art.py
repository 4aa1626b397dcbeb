"""The demo's drawings: things on a 100 × 100 grid, and scenes to stand them in."""

from collections.abc import Callable
from functools import cache
from random import Random

from PIL import Image, ImageDraw

SIDE = 256
HORIZON = 0.5
COLOURS = {"red": "#e5484d", "blue": "#3e7bfa", "yellow": "#ffc53d", "purple": "#9b5de5"}
INK, WHITE, WOOD, GLASS, LEAF = "#2b2d42", "#fffdf7", "#8a5a36", "#cdeefd", "#2f9e5b"


class Pen:
    """Draws flat shapes, given in hundredths of the canvas, at twice the final size."""

    def __init__(self, mode: str) -> None:
        self.canvas = Image.new(mode, (2 * SIDE, 2 * SIDE))
        self._draw = ImageDraw.Draw(self.canvas)

    def _scaled(self, *numbers: float) -> list[float]:
        return [number * 2 * SIDE / 100 for number in numbers]

    def oval(self, fill: str, *corners: float) -> None:
        self._draw.ellipse(self._scaled(*corners), fill)

    def dot(self, fill: str, x: float, y: float, radius: float) -> None:
        self.oval(fill, x - radius, y - radius, x + radius, y + radius)

    def slab(self, fill: str, *corners: float, radius: float = 0) -> None:
        self._draw.rounded_rectangle(self._scaled(*corners), self._scaled(radius)[0], fill)

    def shape(self, fill: str, *points: float) -> None:
        self._draw.polygon(self._scaled(*points), fill)

    def slice(self, fill: str, start: float, end: float, *corners: float) -> None:
        self._draw.pieslice(self._scaled(*corners), start, end, fill)

    def line(self, fill: str, width: float, *points: float) -> None:
        self._draw.line(self._scaled(*points), fill, round(self._scaled(width)[0]), "curve")


def tree(pen: Pen, colour: str) -> None:
    pen.shape(WOOD, 45, 50, 55, 50, 58, 100, 42, 100)
    for x, y, radius in (28, 50, 20), (72, 50, 20), (50, 52, 20):
        pen.dot("#23824a", x, y, radius)
    for x, y, radius in (50, 25, 24), (31, 38, 18), (69, 38, 18):
        pen.dot(LEAF, x, y, radius)
    pen.dot("#4cb872", 43, 21, 12)


def house(pen: Pen, colour: str) -> None:
    pen.slab("#b0705a", 68, 14, 78, 40)
    pen.slab("#fbeed7", 12, 46, 88, 96)
    pen.shape(colour, 1, 49, 50, 8, 99, 49)
    pen.slab(WOOD, 42, 64, 58, 96, radius=1)
    pen.dot(WHITE, 50, 33, 5)
    for x in 19, 65:
        pen.slab("#7cc4ee", x, 60, x + 16, 77)
        pen.line(WHITE, 1.5, x + 8, 60, x + 8, 77)
        pen.line(WHITE, 1.5, x, 68, x + 16, 68)


def car(pen: Pen, colour: str) -> None:
    pen.shape(colour, 16, 50, 29, 29, 64, 29, 80, 50)
    pen.shape(GLASS, 23, 48, 32, 33, 62, 33, 73, 48)
    pen.line(colour, 3, 47, 31, 47, 50)
    pen.slab(colour, 1, 47, 99, 70, radius=8)
    pen.oval(WHITE, 91, 52, 98, 58)
    for x in 24, 76:
        pen.dot(INK, x, 69, 11)
        pen.dot("#d9dde3", x, 69, 5)


def boat(pen: Pen, colour: str) -> None:
    pen.line(WOOD, 2.5, 50, 2, 50, 80)
    pen.shape(WHITE, 53, 6, 90, 70, 53, 70)
    pen.shape("#ffe3b3", 47, 20, 47, 70, 15, 70)
    pen.shape(colour, 3, 76, 97, 76, 80, 96, 18, 96)
    pen.line(WHITE, 2, 10, 82, 89, 82)


def ball(pen: Pen, colour: str) -> None:
    for step, fill in enumerate((colour, WHITE, "#2ec4b6", WHITE, colour, WHITE)):
        pen.slice(fill, 60 * step + 15, 60 * step + 75, 2, 2, 98, 98)
    pen.dot(WHITE, 50, 50, 9)


def balloon(pen: Pen, colour: str) -> None:
    pen.line(INK, 1, 50, 66, 47, 77, 53, 88, 49, 99)
    pen.shape(colour, 50, 60, 45, 69, 55, 69)
    pen.oval(colour, 23, 1, 77, 65)
    pen.oval(WHITE, 33, 12, 40, 25)


def fish(pen: Pen, colour: str) -> None:
    pen.shape(colour, 28, 50, 2, 28, 8, 50, 2, 72)
    pen.shape(colour, 42, 32, 48, 14, 70, 29)
    pen.oval(colour, 20, 26, 98, 76)
    pen.shape(WHITE, 62, 52, 44, 46, 48, 64)
    pen.dot(WHITE, 80, 45, 6)
    pen.dot(INK, 81, 45, 3)


def flower(pen: Pen, colour: str) -> None:
    pen.line("#1f7a45", 4, 50, 40, 50, 100)
    pen.oval("#1f7a45", 50, 70, 76, 81)
    pen.oval("#1f7a45", 25, 79, 50, 90)
    for x, y in (50, 13), (66, 22), (66, 40), (50, 49), (34, 40), (34, 22):
        pen.dot(colour, x, y, 12)
    pen.dot("#fff1c2", 50, 31, 10)


def bird(pen: Pen, colour: str) -> None:
    for x in 46, 57:
        pen.line(WOOD, 2, x, 72, x, 90, x + 7, 90)
    pen.shape(colour, 2, 34, 40, 44, 30, 66)
    pen.oval(colour, 22, 36, 82, 78)
    pen.shape("#f77f00", 84, 26, 99, 33, 84, 38)
    pen.dot(colour, 71, 31, 16)
    pen.slice(WHITE, 10, 190, 32, 38, 64, 67)
    pen.dot(INK, 76, 28, 2.5)


def umbrella(pen: Pen, colour: str) -> None:
    pen.line(WOOD, 3, 50, 1, 50, 94, 47, 98, 42, 98, 39, 93)
    for fill, half_width in (colour, 49), (WHITE, 31), (colour, 12):
        pen.slice(fill, 180, 360, 50 - half_width, 6, 50 + half_width, 86)


def dog(pen: Pen, colour: str) -> None:
    fur, dark = "#d99a52", "#8f5a2b"
    pen.line(dark, 5, 16, 50, 7, 40, 5, 28)
    for x, fill in (24, dark), (52, dark), (13, fur), (62, fur):
        pen.slab(fill, x, 56, x + 9, 90, radius=4)
    pen.slab(fur, 12, 43, 72, 71, radius=13)
    pen.line(colour, 5, 57, 42, 74, 52)
    pen.dot(fur, 71, 31, 17)
    pen.slab("#f6dcb4", 76, 30, 97, 45, radius=7)
    pen.oval(dark, 54, 16, 68, 43)
    pen.dot(INK, 77, 26, 2.5)
    pen.dot(INK, 95, 33, 3.5)


def beach(pen: Pen, random: Random) -> None:
    pen.slab("#2fa8d5", 0, 44, 100, 64)
    shift = random.uniform(0, 25)
    for fill, y in (WHITE, 58), ("#f7dfa5", 60):
        for x in range(-50, 100, 25):
            pen.oval(fill, x + shift, y, x + shift + 45, y + 14)
    pen.slab("#f7dfa5", 0, 66, 100, 100)


def street(pen: Pen, random: Random) -> None:
    x = -random.uniform(0, 10)
    while x < 100:
        width, top = random.uniform(11, 18), random.uniform(24, 44)
        pen.slab(random.choice(("#a9bdd6", "#bccbe0", "#9db1cc")), x, top, x + width, 58)
        x += width
    pen.slab("#d8d5cf", 0, 56, 100, 68)
    pen.slab("#687083", 0, 68, 100, 100)
    for x in range(-random.randrange(24), 100, 24):
        pen.slab(WHITE, x, 84, x + 12, 85.5)


def park(pen: Pen, random: Random) -> None:
    for fill, y in ("#b5e0a0", 42), ("#9bd47f", 48):
        x = random.uniform(-60, 20)
        pen.oval(fill, x, y, x + 130, y + 60)
    pen.slab("#9bd47f", 0, 56, 100, 100)
    x = random.uniform(25, 75)
    pen.shape("#efe2bd", x - 2, 56, x + 2, 56, 110 - x + 8, 100, 110 - x - 22, 100)


def lake(pen: Pen, random: Random) -> None:
    for x in 10, 85, 48:
        x, top = x + random.randint(-10, 10), random.uniform(22, 34)
        pen.shape(random.choice(("#8fa8c8", "#7f9abd")), x - 32, 52, x, top, x + 32, 52)
    pen.slab("#7fbf7a", 0, 50, 100, 53)
    pen.slab("#6cc3e0", 0, 53, 100, 100)
    for _ in range(9):
        left, y = random.uniform(-5, 95), random.uniform(57, 97)
        pen.slab("#a5def0", left, y, left + 12, y + 1, radius=0.5)


@cache
def sprite(draw: Callable[[Pen, str], None], colour: str) -> Image.Image:
    """The thing alone, cropped to its outline, with premultiplied alpha for quick scaling."""
    pen = Pen("RGBA")
    draw(pen, COLOURS[colour])
    return pen.canvas.crop(pen.canvas.getbbox()).convert("RGBa").reduce(2)


@cache
def backdrop(draw: Callable[[Pen, Random], None], variant: int) -> Image.Image:
    random, pen = Random(variant), Pen("RGB")
    high, low = random.choice([("#79c2f2", "#e6f6ff")] * 2 + [("#9db8f0", "#ffe5cf")])
    blend = Image.linear_gradient("L").resize((2 * SIDE, round(2.4 * SIDE * HORIZON)))
    pen.canvas.paste(high, (0, 0, *pen.canvas.size))
    pen.canvas.paste(low, (0, 0), blend)
    for _ in range(2):
        x, y = random.uniform(0, 90), random.uniform(8, 24)
        pen.slab(WHITE, x - 10, y, x + 11, y + 5, radius=2.5)
        pen.dot(WHITE, x - 3, y + 0.5, 4)
        pen.dot(WHITE, x + 3, y, 5)
    draw(pen, random)
    return pen.canvas.reduce(2)
