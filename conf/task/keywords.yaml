_target_: tagimp.experiments.tasks.keywords.KeywordTask
folds: 5
length: 40
# Places and abstract words, drawn at random, as stock photographers add them.
fillers: [outdoors, indoors, city, countryside, europe, america, asia, london, california, home,
          street, park, nature, urban, rural, travel, lifestyle, leisure, happiness, freedom, fun,
          beauty, summer, daytime, color, horizontal, background, concept, culture, tradition,
          success, love, friendship, health, adventure, relaxation, modern, vintage, holiday,
          everyday life, copy space, photography, texture, energy, tranquility]
