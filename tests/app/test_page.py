"""The page in Chromium, against `tagimp serve` on the colour model."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.api.colours import painted, photo, save
from tests.data.builders import encoded

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = '<img src=x onerror="document.title=1">'

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the browser tests need chromium on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM) as it,
    ):
        yield it


@pytest.fixture
def page(browser, model, index, album, start, request):
    """The open page. It may neither fail in a script nor ask another host for anything."""
    photo(album / "anna.jpg", ["Anna Müller", MARKUP], MARKUP, "2019", grass=1)
    index.update(album)
    save(model, parts=("predictor", *getattr(request, "param", ())))
    url = json.loads(start("serve", "--port", "0", "--json").stdout.readline())["url"]
    assert url.startswith("http://127.0.0.1:")
    faults = []
    with browser.new_context(base_url=url, reduced_motion="reduce") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda asked: asked.url.startswith(url) or faults.append(asked.url))
        page.goto("/")
        expect(page.locator(".card")).to_have_count(6)
        yield page
    assert not faults


def expect_first(page, image):
    expect(page.locator(".card img").first).to_have_attribute("alt", image)


def test_by_keyboard_from_completion_to_sliders_to_a_photo(page):
    keys = page.keyboard
    keys.type("do")
    expect(page.get_by_role("option")).to_have_text(["dog"])
    keys.press("ArrowDown")
    keys.press("Enter")
    expect_first(page, "dog.jpg")
    keys.type("person\n")
    expect_first(page, "walk.jpg")

    page.get_by_role("slider", name="Weight of dog").press("Home")
    expect_first(page, "trip/portrait.jpg")
    keys.press("End")
    expect_first(page, "dog.jpg")
    expect(page).to_have_url(re.compile(r"\?q=dog%3A3%2C\+person$"))
    page.reload()
    expect(page.get_by_role("slider", name="Weight of dog")).to_have_value("3")
    expect_first(page, "dog.jpg")

    page.locator(".open").first.press("ArrowRight")
    keys.press("Enter")
    dialog = page.get_by_role("dialog", name="walk.jpg")
    expect(dialog.locator(".bar").first).to_have_text("dog · pixels0.78")
    expect(dialog.get_by_role("button", name="Describe")).to_be_hidden()
    keys.press("ArrowLeft")
    expect(page.locator("#name")).to_have_text("dog.jpg")
    keys.press("Escape")
    expect(page.locator(".open").first).to_be_focused()
    keys.press("/")
    keys.press("Backspace")
    expect(page.locator(".chip b")).to_have_text(["dog"])
    page.go_back()
    expect(page.locator(".chip b")).to_have_text(["dog", "person"])


def test_by_mouse_a_slider_re_ranks_before_it_is_let_go_and_photos_are_queries(page):
    page.goto("/?q=dog:3,person")
    expect_first(page, "dog.jpg")
    box = page.get_by_role("slider", name="Weight of dog").bounding_box()
    page.mouse.move(box["x"] + box["width"] - 9, box["y"] + 3)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 3, steps=5)
    expect_first(page, "trip/portrait.jpg")
    page.mouse.up()

    card = page.locator(".card", has=page.get_by_alt_text("trip/street.jpg"))
    card.get_by_role("button", name="More like this").click()
    expect_first(page, "trip/street.jpg")
    expect(page.locator(".card img").first).to_have_js_property("naturalWidth", 128)

    page.get_by_role("button", name="Remove this photo").click()
    dropped = page.evaluate_handle(
        "bytes => { const data = new DataTransfer();"
        " data.items.add(new File([new Uint8Array(bytes)], 'wolf.jpg')); return data }",
        list(encoded(painted(wolf=1))),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator(".chip img")).to_be_visible()
    expect(page.locator(".score").first).to_be_visible()
    expect_first(page, "trip 2/wolf.jpg")

    page.get_by_role("button", name="Filters").click()
    page.get_by_label("Folder").fill("trip")
    page.keyboard.press("Enter")
    expect(page.locator(".card")).to_have_count(2)


def test_text_stays_text_and_mistakes_are_explained(page):
    page.keyboard.type("Ana Müller\n")
    expect(page.get_by_role("alert")).to_contain_text("did you mean 'Anna Müller'?")
    page.keyboard.press("Backspace")
    page.keyboard.type("<img")
    page.get_by_role("option").click()
    expect(page.locator(".chip b")).to_have_text(MARKUP)
    expect(page.locator(".card")).to_have_count(1)
    page.locator(".open").click()
    expect(page.locator("#details p")).to_have_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)
    page.goto("/?q=wolf")
    expect(page.locator("#status")).to_contain_text("searched by its meaning")


@pytest.mark.parametrize("page", [("localizer", "captioner")], indirect=True)
def test_boxes_and_a_sentence_come_on_demand_if_the_model_has_their_parts(page):
    page.goto("/?q=dog")
    expect_first(page, "dog.jpg")
    page.locator(".open").first.click()
    page.get_by_role("button", name="Describe").click()
    expect(page.locator("#answer")).to_have_text("A sentence about dog.jpg.")
    expect(page.locator("#large")).to_have_js_property("naturalWidth", 128)
    page.get_by_role("button", name="Show boxes").click()
    expect(page.locator(".box")).to_have_text("dog")
    whole, box = (page.locator(each).bounding_box() for each in ("#large", ".box"))
    assert (box["x"], box["y"], box["width"], box["height"]) == pytest.approx(
        (whole["x"], whole["y"] + whole["height"] / 4, whole["width"] / 2, whole["height"] / 2),
        abs=1,
    )
    page.get_by_role("button", name="Show boxes").click()
    expect(page.locator(".box")).to_have_count(0)
