"""From raw text to sentences, words and tokens, with exact offsets."""
