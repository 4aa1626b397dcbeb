from PIL import Image

from tagimp.api.model import Model
from tagimp.data.coco import read_coco


def test_the_shipped_model_finds_a_large_animal_in_its_half_of_a_picture(real_data, tmp_path):
    photos = read_coco(real_data / "coco-photos").records
    for tag in ("elephant", "zebra"):
        _, path = max(
            ((box.right - box.left) * (box.bottom - box.top), photo.path)
            for photo in photos
            for box in photo.boxes
            if box.tag == tag
        )
        picture = Image.new("RGB", (600, 300), "grey")
        picture.paste(Image.open(path).resize((300, 300)), (300, 0))
        picture.save(tmp_path / f"{tag}.png")
    for tag, photo in zip(("elephant", "zebra"), Model().locate(tmp_path), strict=True):
        x, _, width, _ = next(box.bbox for box in photo.boxes if box.tag == tag)
        assert x > 200
        assert width > 150
