"""Words, sentences and safe printing, in Japanese and English."""
