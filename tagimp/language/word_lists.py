"""The classes of English words that WordNet does not mark."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Heads that leave a phrase about its modifier: a pizza slice, an oven door, a beach scene.
PORTIONS = _words("slice piece half chunk wedge segment portion floret spear stick strip peel")
PARTS = PORTIONS | _words(
    "bunch pile stack herd flock family cub set combo type section"
    " top side front interior head face body tail door handle lid screen engine wheel window"
    " cushion area scene setting"
)

# What follows a noun that only describes another: a heart shaped cake.
LIKENESSES = _words("shaped themed colored coloured sized")
SIZES = _words("big small little large long short tall old young new open full")
SINGULAR_DETERMINERS = _words("a an one another each every this")

# Words for the picture itself, for places within it and for amounts, which make poor tags.
EMPTY_NOUNS = _words(
    "picture photo photograph image shot view scene close closeup close-up background foreground"
    " distance front back side top bottom middle center centre edge end corner left right area lot"
    " bunch pair number variety assortment kind type sort piece set row line pile slice half part"
    " couple group thing item object stuff way time day body"
)
EMPTY_VERBS = _words("appear seem show feature contain include use look let")
EMPTY_ADJECTIVES = _words("next several various different ready close nearby")
