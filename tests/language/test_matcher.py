import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagimp.errors import TagimpError
from tagimp.language.lexicon import Lexicon
from tagimp.language.matcher import Matcher
from tagimp.language.tagging import MAX_WORDS, split_words

OBJECTS = (
    "airplane,apple,baseball bat,bear,bicycle,bird,boat,bus,cake,car,cat,cell phone,chair,clock,"
    "couch,cow,dining table,dog,elephant,horse,hot dog,kite,motorcycle,orange,person,pizza,"
    "potted plant,remote,sheep,sink,skis,sports ball,surfboard,teddy bear,tie,toilet,"
    "traffic light,train,truck,umbrella,wine glass,zebra"
)


def matcher_of(tags, **options):
    return Matcher(Lexicon.choose(tags.split(","), **options))


def named(matcher, sentence, among="all"):
    """The tags named, among all as candidates, among some, or (None) without candidates."""
    vocabulary = matcher.lexicon.vocabulary
    if among is not None:
        tags = vocabulary if among == "all" else among.split(",")
        among = [vocabulary.index(tag) for tag in tags]
    return ",".join(sorted({vocabulary[m.tag] for m in matcher([sentence], [among])[0]}))


@pytest.fixture(scope="module")
def objects():
    return matcher_of(OBJECTS)


@pytest.mark.parametrize("among", ["all", None])
@pytest.mark.parametrize(
    ("sentence", "tags"),
    [
        ("A man eats a hot dog.", "hot dog,person"),
        ("A girl hugs her teddy bear.", "person,teddy bear"),
        ("A baby elephant by a passenger train.", "elephant,train"),
        ("The toilet seat is up.", "toilet"),
        ("An orange cat on a sofa.", "cat,couch"),
        ("Two puppies and some geese.", "bird,dog"),
        ("A woman on a scooter.", "motorcycle,person"),
        ("A LADY WITH AN UMBRELLA", "person,umbrella"),
        # Spellings
        ("Hotdogs, a surf board and two wine glasses", "hot dog,surfboard,wine glass"),
        ("The dog’s  hot-dog\n", "dog,hot dog"),
        # Kinds, young and groups
        ("A kitten, a lamb and a calf", "cat,cow,sheep"),
        ("A bull among cattle", "cow"),
        ("A crowd watches a cupcake", "cake,person"),
        ("A couple on the grass", "person"),
        ("A couple of zebras", "zebra"),
        ("A female with a black cat", "cat,person"),
        # Modifiers, parts and portions
        ("A train station with a clock tower", ""),
        ("A pizza slice by a car door", "car,pizza"),
        ("A plate of orange slices", "orange"),
        ("An orange and white cat", "cat"),
        ("A dog shaped cake", "cake"),
        # Verbs that look like nouns, and the reverse
        ("a woman stares as a bird flys through the air", "bird,person"),
        ("An airplane landing on a runway", "airplane"),
        ("A bird drinking water", "bird"),
        ("A bus stops at the corner", "bus"),
        ("A man in a suit and tie standing outside", "person,tie"),
        ("A boy holding a remote", "person,remote"),
        ("A woman trains her dog", "dog,person"),
        ("A man skiing down a hill", "person"),
        ("Two giraffe waling past a zebra", "zebra"),
        # Rare senses
        ("A stroller and a mug on a comforter", ""),
        ("", ""),
        ("?!", ""),
    ],
)
def test_captions_name_their_tags_and_no_others(objects, sentence, tags, among):
    assert named(objects, sentence, among) == tags


@pytest.mark.parametrize(
    ("sentence", "among", "tags"),
    [
        ("A man eats a hot dog.", "dog,person", "person"),
        ("A woman on a scooter.", "bicycle,person", "person"),
        ("A plant on a table", "dining table,potted plant", "dining table,potted plant"),
        ("A tree by a desk", "dining table,potted plant", ""),
        ("A stuffed bear", "teddy bear", "teddy bear"),
        ("A stuffed bear", "bear,teddy bear", "bear"),
        ("Some animals in a field", "cow,sheep,truck", "cow,sheep"),
        ("A bowl of fruit", "apple,orange", "apple,orange"),
        ("A plate of food", "pizza", ""),
        ("A cat by a bus", "dog,truck", ""),
        ("He hits a baseball", "sports ball", "sports ball"),
        ("They are playing baseball", "baseball bat,sports ball", ""),
        ("A toliet and an umbrela", "toilet,umbrella", "toilet,umbrella"),
        ("A smartphone in a firetruck", "cell phone,truck", "cell phone,truck"),
    ],
)
def test_the_images_own_tags_settle_vague_words(objects, sentence, among, tags):
    assert named(objects, sentence, among) == tags


def test_vague_words_name_nothing_in_a_whole_vocabulary(objects):
    assert named(objects, "An animal and some fruit under a light", None) == ""


@pytest.mark.parametrize(
    ("tag", "sentences"),
    [
        ("tvmonitor", ["A TV monitor.", "A television", "Two TVs", "a monitor"]),
        ("diningtable", ["A dining table", "Food on a table", "a dinner table"]),
        ("pottedplant", ["Potted plants", "A plant", "a houseplant"]),
        ("aeroplane", ["An airplane", "A plane", "two jets"]),
        ("motorbike", ["A motorcycle", "A motor bike", "a scooter"]),
    ],
)
def test_voc_names_match_like_their_ordinary_spellings(tag, sentences):
    matcher = matcher_of("aeroplane,diningtable,motorbike,pottedplant,tvmonitor")
    assert [named(matcher, sentence) for sentence in sentences] == [tag] * len(sentences)


@pytest.mark.parametrize(
    ("sentence", "tags"),
    [
        ("A man with a GoPro camera", "gopro"),
        ("A tram in Zu\u0308rich", "zürich"),
        ("ZÜRICH IN 2019", "2019,zürich"),
        ("Anna Müller waves", "anna müller"),
        ("Anna at home", "anna müller"),
        ("Anna Schmidt waves", ""),
        ("A baker", ""),
        ("Washington, D.C. at night", "washington, d.c."),
        ("He surfs", "surfing"),
        ("A man surfing a wave", "surfing"),
        ("A red car", "red"),
        ("A wedding cake", "wedding"),
        ("Two kids", "children"),
        ("A living room with a <b>x</b>", "<b>x</b>,living room"),
        ("A snowy slope", "ski slope"),
        ("A kitchen counter", ""),
        ("A small kitchen area", "kitchen"),
        ("OLYMPUS DIGITAL CAMERA", ""),
    ],
)
def test_keywords_and_scenes(sentence, tags):
    vocabulary = ["2019", "<b>x</b>", "anna müller", "children", "gopro", "kitchen", "living room"]
    vocabulary += ["red", "ski slope", "surfing", "tom baker", "washington, d.c.", "wedding"]
    assert named(Matcher(Lexicon.choose([*vocabulary, "zürich"])), sentence) == tags


def test_the_user_chooses_senses_and_aliases():
    sentence = "A rodent by the goggle box"
    assert named(matcher_of("mouse,screen"), "A harvest mouse") == "mouse"
    chosen = matcher_of(
        "mouse,screen", senses={"Mouse": "mouse.n.04"}, aliases={"screen": "Goggle box"}
    )
    assert named(chosen, sentence) == "screen"


def test_a_mention_spans_its_words(objects):
    sentence = "A man's hot dogs, by a fire truck."
    spans = [split_words(sentence)[m.start : m.end] for m in objects([sentence])[0]]
    assert spans == [["man"], ["hot", "dogs"], ["fire", "truck"]]


WORDS = "a the two of on and , 's man dog hot orange bear teddy table riding skis seat toilet ß 狗"
sentences = st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=6), max_size=12).map(
    " ".join
)


@given(sentences, st.sets(st.integers(0, OBJECTS.count(","))))
def test_any_text_gives_spans_within_it_and_tags_among_the_candidates(objects, sentence, among):
    mentions, louder = objects([sentence, f" {sentence.casefold()}\n"], [among, among])
    assert mentions == louder
    for mention in mentions:
        assert {mention.tag, *mention.also} <= among
        assert 0 <= mention.start < mention.end <= len(split_words(sentence))


def test_an_endless_caption_is_refused(objects):
    with pytest.raises(TagimpError, match=f"the limit is {MAX_WORDS}"):
        objects(["dog " * (MAX_WORDS + 1)])


def test_a_compound_that_names_a_tag_is_not_also_part_of_another():
    matcher = matcher_of("laptop,monitor", senses={"monitor": "monitor.n.04"})
    assert named(matcher, "Two computer monitors") == "monitor"
    assert named(matcher, "Two computer monitors", "laptop") == "laptop"
