from tagimp.language.content_words import content_words


def test_nouns_are_lemmas_and_compounds_stay_whole():
    sentences = [
        "A picture of two geese and a goose in front of some fire hydrants.",
        "A COUPLE OF MEN IN SHORTS WITH A BUNCH OF HOT DOGS",
        "A tram in Zürich, 2019",
        "",
    ]
    expected = [["goose", "fire hydrant"], ["man", "shorts", "hot dog"], ["tram", "zürich"], []]
    assert content_words(sentences) == expected


def test_verbs_and_adjectives_are_written_as_keywords():
    sentence = ["A happy dog sits and is lying down while several men are riding and surfing."]
    verbs = ["dog", "sitting", "lying", "man", "riding", "surfing"]
    assert content_words(sentence, verbs=True) == [verbs]
    assert content_words(sentence, adjectives=True) == [["happy", "dog", "man"]]
