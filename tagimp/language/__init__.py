"""From words to tags: WordNet, matching, parsing and text vectors."""
